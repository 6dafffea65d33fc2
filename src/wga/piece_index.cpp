#include "wga/piece_index.hpp"

#include <bit>
#include <utility>

namespace warpwheel::detail::wga {
namespace {

/// How far into an anchor an extension enters it, if that has gone `passed` beyond its near end.
/// As in nucmer, it may change diagonals only if it has passed one letter.
std::optional<Point> way_into(const Anchor& anchor, Point passed) {
  const i64 overlap = max_of(passed.reference, passed.query);
  if (overlap >= anchor.length || (passed.diagonal() != 0 && overlap != 1)) return std::nullopt;
  return Point{overlap, overlap};
}

std::optional<Point> entry_ahead(std::span<const Anchor> anchors, Point point) {
  const auto next = std::ranges::partition_point(
      anchors, [&](const Anchor& anchor) { return !point.precedes(anchor.begin); });
  if (next != anchors.begin()) {
    if (const auto way = way_into(next[-1], point - next[-1].begin)) return next[-1].begin + *way;
  }
  return next == anchors.end() ? std::nullopt : std::optional(next->begin);
}

std::optional<Point> entry_behind(std::span<const Anchor> anchors, Point point) {
  const auto next = std::ranges::partition_point(
      anchors, [&](const Anchor& anchor) { return anchor.end().precedes(point); });
  if (next != anchors.end()) {
    if (const auto way = way_into(*next, next->end() - point)) return next->end() - *way;
  }
  return next == anchors.begin() ? std::nullopt : std::optional(next[-1].end());
}

}  // namespace

PieceIndex::PieceIndex(std::span<const Piece> pieces, u32 break_length)
    : pieces_(pieces), shift_(std::bit_width(max_of(break_length, 128U))) {
  constexpr size_t sample_step = 32;
  constexpr i64 long_anchor = 1024;
  for (u32 piece = 0; piece < pieces.size(); ++piece) {
    const std::span<const Anchor> anchors = pieces[piece].anchors;
    for (size_t i = 0; i < anchors.size(); ++i) {
      const bool is_long = anchors[i].length >= long_anchor;
      if (is_long || i % sample_step == 0 || i + 1 == anchors.size())
        lists_[is_long ? 1 : 0].push_back(
            {band_of(anchors[i].begin), anchors[i].begin.reference, piece});
    }
  }
  for (std::vector<Entry>& list : lists_) std::sort(list.begin(), list.end());
}

std::optional<Target> PieceIndex::target_from(Point point, bool is_backward) const {
  std::optional<Target> best;
  u32 previous = ~0U;
  for_near(point, [&](u32 number) {
    const Piece& piece = pieces_[number];
    if (std::exchange(previous, number) == number ||
        !(is_backward ? piece.begin.precedes(point) : point.precedes(piece.end)))
      return;
    const std::optional<Point> entry =
        is_backward ? entry_behind(piece.anchors, point) : entry_ahead(piece.anchors, point);
    if (entry && (!best || cost_between(point, *entry) < cost_between(point, best->point)))
      best = {number, *entry};
  });
  return best;
}

}  // namespace warpwheel::detail::wga
