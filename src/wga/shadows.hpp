// What the alignments of one record pair cover: their shadows, and the holes between them.
#pragma once

#include <algorithm>
#include <bit>
#include <map>
#include <optional>
#include <vector>

#include "wga/record_pair.hpp"

namespace warpwheel::detail::wga {

/// Tells whether a piece lies within both ranges of an earlier alignment.
///
/// Between thinned arrays, each piece that juts out by a letter would cost a whole shifted copy of
/// that alignment. So there a shadow has a *fringe* at each end: a share of its length between the
/// arrays, less the piece's own length. Each shifted copy is then longer than the last by a factor,
/// so there are few of them.
///
/// Pieces come along the reference, so an alignment is dropped once they have passed it. The others
/// are kept by their length and place in the query, so a test looks only at those nearby.
class Shadows {
 public:
  /// Whether an alignment can shadow a piece that begins at this point, or later in the reference.
  static bool reaches(Box alignment, Point point) {
    return alignment.end.reference + alignment.size().query / fringe_divisor > point.reference;
  }

  /// The alignment must begin in the reference no later than any piece that is yet to be tested.
  void add(Box alignment) {
    const u32 level = std::bit_width(static_cast<u64>(alignment.size().query)) / bits_per_level;
    if (level >= levels_.size()) levels_.resize(level + 1);
    levels_[level].emplace(alignment.begin.query, alignment);
  }

  /// Takes the thinned arrays in which the piece begins, if there are any.
  bool cover(Box piece, const std::optional<Box>& arrays) {
    const auto fringe_of = [&](i64 length) {
      return arrays ? max_of<i64>(0, length / fringe_divisor - piece.size().query) : 0;
    };
    for (size_t level = levels_.size(); level-- > 0;) {
      std::multimap<i64, Box>& boxes = levels_[level];
      const i64 longest = i64{1} << (bits_per_level * (level + 1) - 1);
      const i64 widest = fringe_of(longest);
      for (auto at = boxes.lower_bound(piece.end.query - longest - widest);
           at != boxes.end() && at->first <= piece.begin.query + widest;) {
        const Box& box = at->second;
        const i64 fringe = widest == 0 ? 0 : fringe_of(shared_length(box, *arrays));
        if (box.begin.query - fringe <= piece.begin.query &&
            piece.end.precedes(box.end + Point{fringe, fringe}))
          return true;
        at = reaches(box, piece.begin) ? std::next(at) : boxes.erase(at);
      }
    }
    return false;
  }

 private:
  static constexpr u32 bits_per_level = 3;
  static constexpr i64 fringe_divisor = 4;

  static i64 shared_length(const Box& a, const Box& b) {
    const auto along = [&](i64 Point::*axis) {
      return min_of(a.end.*axis, b.end.*axis) - max_of(a.begin.*axis, b.begin.*axis);
    };
    return min_of(along(&Point::reference), along(&Point::query));
  }

  std::vector<std::multimap<i64, Box>> levels_;  // the alignments, by their query begins
};

/// The *holes* of one sequence: the stretches that no alignment has.
class Holes {
 public:
  /// The first hole begins, and the last one ends, far outside the record.
  struct Hole {
    i64 begin;
    i64 end;

    /// How far from all aligned letters a range gets in this hole.
    i64 depth_of(i64 from, i64 to) const {
      return min_of(min_of(to - begin, end - from), (end - begin) / 2);
    }
  };

  /// Chance can carry an extension this deep into a hole.
  static constexpr i64 shallow = 20;

  Holes(std::vector<Box> alignments, i64 Point::*axis) {
    constexpr i64 far = i64{1} << 60;
    std::ranges::sort(alignments, {}, [&](const Box& box) { return box.begin.*axis; });
    i64 begin = -far;
    for (const Box& box : alignments) {
      if (box.begin.*axis - begin > 2 * shallow) list_.push_back({begin, box.begin.*axis});
      begin = max_of(begin, box.end.*axis);
    }
    list_.push_back({begin, far});
  }

  size_t size() const { return list_.size(); }
  const Hole& operator[](size_t hole) const { return list_[hole]; }

  /// The first hole that ends after a place.
  size_t after(i64 place) const {
    return std::ranges::upper_bound(list_, place, {}, &Hole::end) - list_.begin();
  }
  /// The last hole that begins before a place.
  size_t before(i64 place) const {
    return std::ranges::lower_bound(list_, place, {}, &Hole::begin) - list_.begin() - 1;
  }

 private:
  std::vector<Hole> list_;
};

}  // namespace warpwheel::detail::wga
