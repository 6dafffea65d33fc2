// Adapts the shadows of one record pair to its tandem arrays, whether thinned or not.
//
// Between arrays an alignment comes in pieces, and a worse alignment could shadow each of
// them though it would not shadow the whole. So a piece is tested with its *trail*, the pieces that
// follow it closely on its diagonal. Only where the arrays are most alike is a trail long.
//
// Elsewhere the pieces are too far apart to guess an alignment's course from. So while its ends are
// unknown, a pass guesses that it follows its diagonal toward the edges of the arrays. The length
// of that guess is the *hope*.
#pragma once

#include <map>

#include "wga/pieces.hpp"
#include "wga/tandem_arrays.hpp"

namespace warpwheel::detail::wga {

class ArrayShadows {
 public:
  /// The pieces are those of one pair, in order.
  ArrayShadows(std::span<const Piece> pieces, const Genomes& genomes)
      : pieces_(pieces), genomes_(genomes) {
    if (!genomes.query_arrays.empty()) follow_trails();
  }

  bool is_between_arrays(Point point) const { return around(point).has_value(); }

  /// Returns the end of a piece's trail, which stops short of a near piece that is in use.
  template <class IsUsed>
  Point trail_end(u32 piece, const IsUsed& is_used) const {
    constexpr u32 near = 16;
    if (trails_.empty()) return pieces_[piece].end;
    for (u32 at = piece, steps = 0; trails_[at].next != at && steps < near; ++steps) {
      if (is_used(trails_[at].next)) return pieces_[at].end;
      at = trails_[at].next;
    }
    return trails_[piece].end;
  }

  /// Returns what an unfinished alignment is hoped to shadow, if one of its ends is between arrays.
  std::optional<Box> hoped_shadow(Box known) const {
    const i64 hope = max_of(hope_, 8 * (known.end.query - known.begin.query));
    const auto step_within = [&](Point room) {
      // Gaps may carry the alignment a little way off its diagonal.
      const i64 step = min_of(hope, min_of(room.reference, room.query)) * 65 / 64;
      return Point{min_of(step, room.reference), min_of(step, room.query)};
    };
    const std::optional<Box> behind = around(known.begin);
    const std::optional<Box> ahead = around(known.end);
    if (!behind && !ahead) return std::nullopt;
    return Box{behind ? known.begin - step_within(known.begin - behind->begin) : known.begin,
               ahead ? known.end + step_within(ahead->end - known.end) : known.end};
  }

  /// Takes the end of a finished alignment. Hopes shrink while alignments stop within arrays.
  void revise_hope(Point end) {
    constexpr i64 near_edge = 512;
    const std::optional<Box> arrays = around(end);
    if (!arrays) return;
    const bool has_stopped = (end + Point{near_edge, near_edge}).precedes(arrays->end);
    hope_ = std::clamp(has_stopped ? hope_ / 2 : hope_ * 2, near_edge, longest_hope);
  }

 private:
  static constexpr i64 longest_hope = 1 << 26;

  struct Trail {
    Point end;
    u32 next;  // the piece itself, if none follows it
  };

  std::optional<Box> around(Point point) const {
    return arrays_around(genomes_, pieces_[0].pair, point);
  }

  void follow_trails() {
    constexpr i64 longest_step = 1024;
    constexpr i64 longest_overlap = 32;  // the matches on both sides of a gap may share letters
    constexpr i64 widest_shift = 10;
    std::map<i64, u32> later;  // by diagonal: the first of the later pieces that begins on it
    trails_.resize(pieces_.size());
    for (u32 piece = pieces_.size(); piece-- > 0;) {
      const Point end = pieces_[piece].end;
      Trail& trail = trails_[piece] = {end, piece};
      for (auto at = later.lower_bound(end.diagonal() - widest_shift);
           at != later.end() && at->first <= end.diagonal() + widest_shift; ++at) {
        const i64 step = pieces_[at->second].begin.query - end.query;
        if (step >= -longest_overlap && step <= longest_step && trails_[at->second].end > trail.end)
          trail = {trails_[at->second].end, at->second};
      }
      if (is_between_arrays(pieces_[piece].begin)) later[pieces_[piece].begin.diagonal()] = piece;
    }
  }

  std::span<const Piece> pieces_;
  const Genomes& genomes_;
  std::vector<Trail> trails_;  // by piece; empty if the queries have no array
  i64 hope_ = longest_hope;    // in letters
};

}  // namespace warpwheel::detail::wga
