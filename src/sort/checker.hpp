// Proves a suffix array right without sorting. Cost: two scattered reads a row; 1.2 bytes a row.
//
// Put the empty suffix above row 0. Going down the rows, the suffixes one symbol longer than those
// met must fill their first symbols' buckets in order. If they do, every position is present,
// since each leads to the one before, and by induction on length every pair is in order.
#pragma once

#include "text/symbol_counts.hpp"

namespace warpwheel::detail {

/// Each row is stored inverted, so that zero means none and the maximum is the first.
struct CheckFindings {
  u32 row_out_of_range;
  u32 row_of_zero;
  u32 zeros;
  u32 row_out_of_order;
};

template <class Index>
struct CheckPlace {
  Span<const Index> positions;
  u32 zero_row;
  CheckFindings* findings;

  /// The i-th position that has a symbol before it.
  WW_INLINE size_t source(size_t i) const {
    return i == 0 ? positions.size() : positions[i <= zero_row ? i - 1 : i];
  }
  WW_INLINE void operator()(size_t i, u32 row) const {
    if (positions[row] != source(i) - 1) atomic_max(findings->row_out_of_order, ~row);
  }
};

inline size_t bytes_to_check(size_t length) {
  return length + TileOffsets::bytes_needed(length) + length / 64 + (size_t{1} << 20);
}

/// The text is not empty, and has as many symbols as there are positions.
template <class Backend, class Index>
CheckFindings check_suffix_array(Backend& backend, Span<const u8> text, Span<const Index> positions,
                                 Arena arena) {
  const size_t n = text.size();
  const Span<CheckFindings> findings = arena.take<CheckFindings>(1);
  fill(backend, findings, CheckFindings{});
  backend.for_each(n, [=] WW_HD(size_t row) {
    if (positions[row] >= n) atomic_max(findings[0].row_out_of_range, ~static_cast<u32>(row));
    if (positions[row] != 0) return;
    atomic_add(findings[0].zeros, 1);
    atomic_max(findings[0].row_of_zero, ~static_cast<u32>(row));
  });
  const CheckFindings so_far = backend.read(findings.data());
  if (so_far.row_out_of_range != 0 || so_far.zeros != 1) return so_far;

  const CheckPlace<Index> check{positions, ~so_far.row_of_zero, findings.data()};
  const Span<u8> preceding = arena.take<u8>(n);
  backend.for_each(n, [=] WW_HD(size_t i) { preceding[i] = text[check.source(i) - 1]; });
  const TileOffsets offsets = find_tile_offsets(backend, preceding, arena);
  backend.launch(PlaceSymbols<CheckPlace<Index>>{preceding, offsets, check});
  return backend.read(findings.data());
}

}  // namespace warpwheel::detail
