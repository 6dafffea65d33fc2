// Aligns the letters between the anchors of each cluster. A cluster breaks where that fails, and
// what holds together is a *piece*.
#pragma once

#include "wga/clustering.hpp"
#include "wga/courses.hpp"

namespace warpwheel::detail::wga {

struct Piece {
  PairNumber pair;
  Point begin;
  Point end;
  std::span<const Anchor> anchors;
  std::span<const PlacedGap> gaps;
};

struct Pieces {
  LargeVector<Piece> list;  // by pair, and then by their beginnings
  LargeVector<PlacedGap> gaps;
};

/// The pieces refer to the clusters' anchors.
Pieces align_within_clusters(const Clusters& clusters, const Genomes& genomes, u32 break_length,
                             CourseRunner& runner, ThreadPool& pool);

}  // namespace warpwheel::detail::wga
