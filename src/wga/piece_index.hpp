// Finds the pieces of one record pair that lie near a point, in time logarithmic in their number.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "wga/pieces.hpp"

namespace warpwheel::detail::wga {

/// A place at which an extension could join a piece.
struct Target {
  u32 piece;
  Point point;
};

/// Estimates how much score a path loses between two points, against one of matches alone.
inline i64 cost_between(Point a, Point b) {
  const Point size = a.precedes(b) ? b - a : a - b;
  return min_of(size.reference, size.query) + 2 * std::abs(size.diagonal());
}

class PieceIndex {
 public:
  PieceIndex(std::span<const Piece> pieces, u32 break_length);

  /// Calls visit(piece), perhaps repeatedly, for the few pieces on each side of a point whose
  /// diagonals an extension could reach.
  template <class Visit>
  void for_near(Point point, const Visit& visit) const {
    constexpr std::ptrdiff_t each_side = 4;
    for (const std::vector<Entry>& list : lists_) {
      auto at = list.begin();
      for (i64 band = band_of(point) - 1; band <= band_of(point) + 1; ++band) {
        at = std::lower_bound(at, list.end(), Entry{band, point.reference, 0});
        const auto end = at + min_of(each_side, list.end() - at);
        for (auto entry = at - min_of(each_side, at - list.begin()); entry != end; ++entry) {
          if (entry->band == band) visit(entry->piece);
        }
      }
    }
  }

  /// Returns the point itself if an anchor goes on from there, and otherwise the near end of the
  /// cheapest anchor that lies ahead.
  std::optional<Target> target_from(Point point, bool is_backward) const;

 private:
  struct Entry {
    i64 band;
    i64 reference;
    u32 piece;

    // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the 0 in the generated comparison.
    auto operator<=>(const Entry&) const = default;
  };

  i64 band_of(Point point) const { return point.diagonal() >> shift_; }

  std::span<const Piece> pieces_;
  u32 shift_;
  /// The first has a sample of each piece's anchors. The second has the long anchors, which many
  /// short ones on the diagonals beside them could hide.
  std::array<std::vector<Entry>, 2> lists_;
};

}  // namespace warpwheel::detail::wga
