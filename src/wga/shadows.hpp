// Tells whether a piece lies within both ranges of an earlier alignment.
//
// Pieces come along the reference, so an alignment is dropped once they have passed it. The others
// are kept by their length and place in the query, so a test looks only at those nearby.
#pragma once

#include <bit>
#include <map>
#include <vector>

#include "wga/record_pair.hpp"

namespace warpwheel::detail::wga {

class Shadows {
 public:
  /// The alignment must begin in the reference no later than any piece that is yet to be tested.
  void add(Point begin, Point end) {
    const u32 level = std::bit_width(static_cast<u64>(end.query - begin.query)) / bits_per_level;
    if (level >= levels_.size()) levels_.resize(level + 1);
    levels_[level].emplace(begin.query, end);
  }

  bool cover(Point begin, Point end) {
    for (size_t level = levels_.size(); level-- > 0;) {
      std::multimap<i64, Point>& ends = levels_[level];
      const i64 longest = i64{1} << (bits_per_level * (level + 1) - 1);
      for (auto at = ends.lower_bound(end.query - longest);
           at != ends.end() && at->first <= begin.query;) {
        if (end.precedes(at->second)) return true;
        at = at->second.reference <= begin.reference ? ends.erase(at) : std::next(at);
      }
    }
    return false;
  }

 private:
  static constexpr u32 bits_per_level = 3;

  std::vector<std::multimap<i64, Point>> levels_;  // the alignments' ends, by their query begins
};

}  // namespace warpwheel::detail::wga
