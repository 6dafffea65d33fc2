// Walks the LF cycle of a transform from many starts at once, and records the text in pieces.
#pragma once

#include "text/symbol_counts.hpp"

namespace warpwheel::detail {

/// One index out of each 2^bits, at an offset that looks random: evenly spaced ones fall in step
/// with periodic texts and leave very long gaps. Index 0 is among them.
struct SparseIndexes {
  u32 bits;

  WW_INLINE u32 at(u32 number) const { return number << bits | scramble(number) >> (32 - bits); }
  WW_INLINE bool contains(u32 index) const { return at(index >> bits) == index; }
  u32 count_below(u32 end) const { return ceil_div(end, 1U << bits); }  // the last may reach `end`
};

/// Finds the symbol at a place in the sorted transform.
struct FirstColumn {
  static constexpr u32 cells = 1024;
  Span<u32> ends;         // of each symbol's places
  Span<u8> cell_symbols;  // at the first place of each cell
  u32 cell_bits;

  WW_INLINE u32 search(u32 symbol, u32 place) const {
    while (ends[symbol] <= place) ++symbol;
    return symbol;
  }
  WW_INLINE u32 symbol_at(u32 place) const {
    return search(cell_symbols[place >> cell_bits], place);
  }
};

/// A stretch of the cycle, so of the text read backwards. Piece 0 starts at the text's end.
struct Piece {
  alignas(8) u32 next;
  u32 length;
};

struct WalkCounts {
  u32 starts_taken;
  u32 extra_pieces;
};

/// Each walk runs from a start to the next one. Piece s is the first of start s, and a walk that
/// fills a piece's slot takes an extra piece. A thread keeps `Walks` of them going.
template <int Walks>
struct WalkCycle {
  static constexpr u32 burst = 32;  // symbols that are stored at once, a whole sector
  Span<const u32> places;           // of each symbol of the transform, when sorted
  u32 primary;
  FirstColumn column;
  SparseIndexes starts;
  u32 start_count;
  Span<Piece> pieces;
  Span<Quad> slots;  // 2^starts.bits symbols for each piece
  WalkCounts* counts;

  struct Walk {
    u32 index = 0;
    u32 piece = 0;
    u32 length = 0;
    bool active = false;
  };

  /// The transform lacks the primary row, and reaching that row closes the cycle.
  WW_INLINE u32 index_at(u32 place) const {
    return place >= primary ? place : place + 1 == primary ? 0 : place + 1;
  }

  WW_INLINE void operator()(size_t /*thread*/) const {
    Array<Walk, Walks> walks;
    for (bool starts_left = true;;) {
      bool any = false;
      for (Walk& walk : walks.values) {
        if (!walk.active && starts_left) starts_left = restart(walk);
        any |= walk.active;
      }
      if (!any) return;
      advance(walks);
    }
  }

  WW_INLINE bool restart(Walk& walk) const {
    const u32 start = atomic_add(counts->starts_taken, 1);
    if (start >= start_count) return false;
    walk = {starts.at(start), start, 0, starts.at(start) < places.size()};
    if (!walk.active) pieces[start] = {0, 0};
    return walk.active;
  }

  WW_INLINE void advance(Array<Walk, Walks>& walks) const {
    const Array<Walk, Walks> before = walks;
    Array<Array<Quad, burst / 16>, Walks> symbols{};
    WW_UNROLL
    for (u32 step = 0; step < burst; ++step) {
      for (u32 w = 0; w < Walks; ++w) {
        Walk& walk = walks[w];
        if (!walk.active) continue;
        const u32 place = places[walk.index];
        walk.index = index_at(place);
        if (Walks > 1) prefetch(&places[walk.index]);
        walk.active = !starts.contains(walk.index);
        ++walk.length;
        symbols[w][step / 16][step / 4 % 4] |= column.symbol_at(place) << (step % 4 * 8);
      }
    }
    for (u32 w = 0; w < Walks; ++w) {
      if (!before[w].active) continue;
      Walk& walk = walks[w];
      const size_t quad = ((size_t{walk.piece} << starts.bits) + before[w].length) / 16;
      slots[quad] = symbols[w][0];
      slots[quad + 1] = symbols[w][1];
      if (!walk.active) {
        pieces[walk.piece] = {walk.index >> starts.bits, walk.length};
      } else if (walk.length == 1U << starts.bits) {
        const u32 extra = start_count + atomic_add(counts->extra_pieces, 1);
        pieces[walk.piece] = {extra, walk.length};
        walk = {walk.index, extra, 0, true};
      }
    }
  }
};

template <class Backend>
FirstColumn find_first_column(Backend& backend, const TileOffsets& offsets, u32 length,
                              FirstColumn column) {
  column.cell_bits = ceil_log2(ceil_div(length, FirstColumn::cells));
  backend.for_each(byte_values, [=] WW_HD(size_t symbol) {
    const auto next = static_cast<u32>(symbol + 1);
    column.ends[symbol] = next < byte_values ? offsets.at(0, next) : length;
  });
  backend.for_each(ceil_div(length, 1U << column.cell_bits), [=] WW_HD(size_t cell) {
    const auto place = static_cast<u32>(cell << column.cell_bits);
    u32 symbol = 0;
    for (u32 step = byte_values / 2; step > 0; step /= 2) {
      if (column.ends[symbol + step - 1] <= place) symbol += step;
    }
    column.cell_symbols[cell] = static_cast<u8>(symbol);
  });
  return column;
}

}  // namespace warpwheel::detail
