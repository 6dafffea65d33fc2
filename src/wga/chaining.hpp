// Cuts a component of matches into clusters, the best first. A cluster is a chain that rises in
// both sequences, and scores its matches' letters less their overlaps and changes of diagonal.
//
// A match's predecessor is one of the 64 before it, or the best before it, so the cost is that of
// a sort.
#pragma once

#include <vector>

#include "wga/record_pair.hpp"

namespace warpwheel::detail::wga {

class Chainer {
 public:
  explicit Chainer(u32 min_cluster) : min_cluster_(min_cluster) {}

  /// Adds the clusters of the component that `members` lists, in the order of the query.
  void add(std::span<const Anchor> matches, std::span<const u32> members);

  std::vector<Anchor> anchors;
  std::vector<u32> sizes;  // of the clusters, whose anchors follow each other

 private:
  static constexpr u32 no_member = ~0U;

  struct Link {
    i64 score;
    u32 predecessor;
    u32 best_so_far;  // the member with the best score up to this one
    bool is_taken;
  };

  void score(std::span<const Anchor> matches, std::span<const u32> members);
  void take_chain(std::span<const Anchor> matches, std::span<const u32> members, u32 last);

  u32 min_cluster_;
  std::vector<Link> links_;
  std::vector<u32> chain_;
  std::vector<u32> order_;
};

}  // namespace warpwheel::detail::wga
