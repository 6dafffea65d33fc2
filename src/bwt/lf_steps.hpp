// The LF mapping of a transform: from an index to its symbol, and to the index of the symbol before
// that in the text. Any bytes give a permutation; it is one cycle exactly when they are a BWT.
//
// Each form of the mapping is a struct of Steps. A step is finish(begin(index)); a CPU thread that
// interleaves walks begins all of their steps first, so that begin can prefetch a second read.
#pragma once

#include "backend/transfer.hpp"
#include "text/symbol_counts.hpp"

namespace warpwheel::detail {

struct Step {
  u64 next;
  u32 symbols;  // one byte, or what symbols_of takes if a step can pass two
  u32 count = 1;
};

/// The bytes that 16 codes stand for.
struct NibbleBytes {
  u64 low;
  u64 high;

  void set(u32 code, u64 byte) { (code < 8 ? low : high) |= byte << code % 8 * 8; }
  WW_INLINE u8 operator[](u32 code) const {
    return static_cast<u8>((code < 8 ? low : high) >> code % 8 * 8);
  }
};

/// Turns a symbol's place in the sorted transform into the next index. The text ends at `low`.
///
/// A plain transform lacks the primary row, so the places above it move down one. The copies of a
/// periodic cyclic text are separate cycles, and the same move joins them. The place that closes
/// the cycle leads to `exit`: to `low`, or in a batch on to the block before.
struct Closure {
  u64 low;
  u64 high;
  u64 exit;
  // For a set of strings: where each terminator leads, by place.
  Span<const u32> terminator_exits = {};

  static WW_INLINE Closure plain(u64 begin, u64 primary) { return {begin, begin + primary, begin}; }

  /// `primary` must be the first of the text's equal rotations, or the cycles stay apart.
  static WW_INLINE Closure cyclic(u64 begin, u64 primary, u64 copies) {
    const u64 low = begin + primary;
    return {low, primary % copies == 0 ? low + copies : low + 1, low};
  }

  WW_INLINE u64 index_at(u64 place) const {
    if (place < terminator_exits.size()) return terminator_exits[place];
    return place < low || place >= high ? place : place + 1 == high ? exit : place + 1;
  }

  /// Works like index_at for one text of under 2^32 symbols, in half of a GPU's instructions.
  WW_INLINE u32 narrow_index_at(u32 place) const {
    const u32 offset = place - static_cast<u32>(low);
    const auto last = static_cast<u32>(high - low - 1);
    return offset == last ? static_cast<u32>(low) : offset < last ? place + 1 : place;
  }
};

/// Counts the copies of its primitive root that make up each cyclic block. That number is the
/// greatest common divisor of the run lengths in its transform. `copies` must start as the blocks'
/// lengths.
struct CountCopies {
  static constexpr u32 max_threads = 256;
  TiledText tiled;
  Span<u64> copies;
  u64 skipped = 0;  // the symbols before `tiled`, if that is a piece of one block

  Grid grid() const { return {tiled.tiles, max_threads, 0}; }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    constexpr u32 section = 32;
    const SymbolTile tile = tiled.tile(block.index());
    const u64 begin = tiled.blocks.entries.empty() ? 0 : tiled.blocks.begin(tile.block);
    block.for_each(ceil_div(tile.size, section), [&](u32 part) {
      if (atomic_load(copies[tile.block]) == 1) return;
      const u64 end = tile.first + min_of(tile.size, (part + 1) * section);
      u64 own = 0;
      for (u64 i = max_of(begin + 1, tile.first + part * section); i < end && own != 1; ++i) {
        if (tiled.text[i] != tiled.text[i - 1]) own = common_divisor(skipped + i - begin, own);
      }
      if (own != 0)
        atomic_update(copies[tile.block], [=](u64 old) { return common_divisor(own, old); });
    });
  }

  static WW_INLINE u64 common_divisor(u64 a, u64 b) {
    while (b != 0) {
      const u64 rest = a % b;
      a = b;
      b = rest;
    }
    return a;
  }
};

/// For each segment of the transform and each symbol, the place of the first such symbol there.
struct SegmentPlaces {
  Span<u32> counts;
  Span<u64> places;
  Span<u64> totals;  // each symbol's count in the whole transform
  u32 bits;

  template <class Backend>
  SegmentPlaces(Backend& backend, u64 length, u32 segment_bits, Arena& arena) : bits(segment_bits) {
    const size_t entries = ceil_div(length, u64{1} << bits) * byte_values;
    counts = arena.take<u32>(entries);
    places = arena.take<u64>(entries);
    totals = arena.take<u64>(byte_values);
    fill(backend, counts, 0U);
  }

  static size_t bytes_needed(u64 length, u32 segment_bits) {
    return ((length >> segment_bits) + 2) * byte_values * 12;
  }

  template <class Backend>
  Array<u64, byte_values> read_totals(Backend& backend) const {
    return backend.read(reinterpret_cast<const Array<u64, byte_values>*>(totals.data()));
  }

  template <class Backend>
  Array<u32, byte_values> read_counts(Backend& backend, size_t segment) const {
    return backend.read(
        reinterpret_cast<const Array<u32, byte_values>*>(&counts[segment * byte_values]));
  }

  WW_INLINE u64 at(u64 index, u32 symbol) const {
    return places[(index >> bits) * byte_values + symbol];
  }
};

/// Turns the segments' counts into their places.
struct SumSegments {
  static constexpr u32 max_threads = byte_values;
  SegmentPlaces table;

  static Grid grid() { return {1, max_threads, shared_size<u64>(byte_values)}; }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    u64* totals = block.template shared<u64>(byte_values);
    block.for_each(byte_values, [&](u32 symbol) {
      u64 total = 0;
      for (size_t i = symbol; i < table.counts.size(); i += byte_values) total += table.counts[i];
      table.totals[symbol] = totals[symbol] = total;
    });
    block.for_each(byte_values, [&](u32 symbol) {
      u64 place = 0;
      for (u32 below = 0; below < symbol; ++below) place += totals[below];
      for (size_t i = symbol; i < table.counts.size(); i += byte_values) {
        table.places[i] = place;
        place += table.counts[i];
      }
    });
  }
};

/// LF steps at one scattered read each. A table entry is four bytes: the symbol, and its FM rank
/// within its segment.
struct TableSteps {
  static constexpr u32 symbols_per_step = 1;
  static constexpr u32 symbol_bits = 8;
  static constexpr bool is_short = true;
  static constexpr u32 rank_bits = 24;
  Span<u32> lf_table;
  SegmentPlaces segments;
  Closure closure;

  static WW_INLINE u64 begin(u64 index) { return index; }
  WW_INLINE Step finish(u64 index) const { return step_of(index, lf_table[index]); }
  WW_INLINE Step step_of(u64 index, u32 entry) const {
    const u32 symbol = entry >> rank_bits;
    return {closure.index_at(segments.at(index, symbol) + entry % (1U << rank_bits)), symbol};
  }
  WW_INLINE void prefetch(u64 index) const { detail::prefetch(&lf_table[index]); }
};

struct StoreLfEntry {
  Span<u32> lf_table;
  WW_INLINE void operator()(const SymbolTile& /*tile*/, size_t i, u32 symbol, u32 rank) const {
    lf_table[i] = symbol << TableSteps::rank_bits | rank;
  }
};

}  // namespace warpwheel::detail
