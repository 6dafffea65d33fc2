// LF steps that take two symbols at one scattered read.
//
// A table entry is the place that two steps lead to. Places are sorted by the two symbols just
// passed, so the place also tells those symbols. Where the first step reaches the start of another
// walk, the entry names that start instead, so that no walk jumps over its end.
//
// Cost: building an entry reads the transform at LF(i). Those reads advance in one stream for each
// symbol, so they mostly hit the cache.
#pragma once

#include "bwt/lf_walk.hpp"

namespace warpwheel::detail {

/// The LF mapping in two bytes a symbol, beside the transform.
struct SectionRanks {
  static constexpr u32 max_bits = 16;
  Span<const u8> transform;
  Span<u16> ranks;   // each symbol's FM rank within its section
  Span<u32> places;  // for each section and symbol, the place of the first such symbol there
  u32 bits;          // log2 of a section's length

  WW_INLINE u32 place(u32 index, u32 symbol) const {
    return places[(index >> bits) * byte_values + symbol] + ranks[index];
  }
};

struct StoreSectionRank {
  Span<u16> ranks;
  WW_INLINE void operator()(const SymbolTile& /*tile*/, size_t i, u32 /*symbol*/, u32 rank) const {
    ranks[i] = static_cast<u16>(rank);
  }
};

/// Ranks a segment of the transform from index `first`. Its places count from the segment's start.
template <class Backend>
void rank_in_sections(Backend& backend, const SectionRanks& lf, size_t first,
                      const TiledText& tiled, Span<const u32> offsets) {
  const size_t section_tiles = (size_t{1} << lf.bits) / SymbolTile::max_size;
  const size_t tiles = tiled.tiles;
  const Span<u32> places = lf.places.subspan((first >> lf.bits) * byte_values,
                                             ceil_div(tiles, section_tiles) * byte_values);
  place_symbols(backend, tiled, offsets, section_tiles,
                StoreSectionRank{lf.ranks.subspan(first, tiled.text.size())});
  backend.for_each(places.size(), [=] WW_HD(size_t i) {
    const size_t slot = i % byte_values * tiles;
    places[i] = offsets[slot + i / byte_values * section_tiles] - offsets[slot];
  });
}

struct PairSteps {
  static constexpr u32 symbols_per_step = 2;
  static constexpr u32 symbol_bits = 8;
  static constexpr bool is_short = true;
  static constexpr u32 pairs = byte_values * byte_values;
  static constexpr u32 most_cells = 1U << 14;
  /// An entry needs room for the numbers of the starts, above the places.
  static constexpr u64 max_length = u64{15} << 28;
  Span<u32> lf_table;
  Span<u32> first_places;    // by pair; the pair's low byte is the symbol passed first
  Span<u16> pair_of_cell;    // the pair at the first place of each cell of 2^cell_bits places
  Span<u8> closing_symbols;  // by start: the symbol of the step that reaches it
  u32 cell_bits;
  SparseIndexes starts;
  Closure closure;

  static size_t bytes_beside_table(u64 length, u32 walk_bits) {
    return pairs * sizeof(u32) + (most_cells + 2) * sizeof(u16) +
           walk_starts(walk_bits).count_below(length) + 6 * Arena::alignment;
  }

  /// The pair that leads to `place`, given that it lies from `low` to `high`.
  WW_INLINE u32 find_pair(u64 place, u32 low, u32 high) const {
    return low + last_where(high - low + 1, [&](u32 k) { return first_places[low + k] <= place; });
  }

  static WW_INLINE u64 begin(u64 index) { return index; }
  WW_INLINE Step finish(u64 index) const {
    const u32 entry = lf_table[index];
    if (entry < lf_table.size()) return {closure.narrow_index_at(entry), entry, 2};
    return {starts.at(static_cast<u32>(entry - lf_table.size())), entry, 1};
  }
  /// The symbols that a step has passed, the first in the low byte.
  WW_INLINE u32 symbols_of(u32 entry) const {
    if (entry >= lf_table.size()) return closing_symbols[entry - lf_table.size()];
    const u32 cell = entry >> cell_bits;
    return find_pair(entry, pair_of_cell[cell], pair_of_cell[cell + 1]);
  }
  WW_INLINE void prefetch(u64 index) const { detail::prefetch(&lf_table[index]); }
};

/// Finds the first place of each pair. A thread block takes one symbol, and counts the transform up
/// to the first index that this symbol leads to.
struct FindPairPlaces {
  static constexpr u32 max_threads = 1024;
  SectionRanks lf;
  PairSteps steps;

  static Grid grid() { return {byte_values, max_threads, shared_size<u32>(byte_values)}; }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    const u32 place = lf.places[block.index()];
    const u32 end = place + (place >= steps.closure.low && place < steps.closure.high ? 1 : 0);
    const u32 section = min_of(end, static_cast<u32>(lf.transform.size() - 1)) >> lf.bits;
    const u32 first = section << lf.bits;
    u32* counts = block.template shared<u32>(byte_values);
    block.for_each(byte_values, [&](u32 symbol) { counts[symbol] = 0; });
    block.template for_each_fetched<16>(
        end - first, [&](u32 i) { return lf.transform[first + i]; },
        [&](u32, u8 symbol) { Block::add(counts[symbol], 1); });
    block.for_each(byte_values, [&](u32 symbol) {
      steps.first_places[symbol * byte_values + block.index()] =
          lf.places[section * byte_values + symbol] + counts[symbol];
    });
  }
};

struct BuildPairEntries {
  static constexpr u32 max_threads = 256;
  static constexpr u32 each =
      4;  // entries that a thread builds in step, so that their reads overlap
  SectionRanks lf;
  PairSteps steps;

  Grid grid() const {
    return {ceil_div<size_t>(lf.transform.size(), size_t{each} * max_threads), max_threads, 0};
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    const auto n = static_cast<u32>(lf.transform.size());
    block.for_lanes(max_threads, [&](u32 lane) {
      const auto first = static_cast<u32>(block.index() * each * max_threads + lane);
      Array<u32, each> middles;
      Array<u32, each> entries;
      WW_UNROLL
      for (u32 k = 0; k < each; ++k) {
        const u32 index = min_of(first + k * max_threads, n - 1);
        middles[k] = steps.closure.narrow_index_at(lf.place(index, lf.transform[index]));
      }
      WW_UNROLL
      for (u32 k = 0; k < each; ++k) entries[k] = lf.place(middles[k], lf.transform[middles[k]]);
      WW_UNROLL
      for (u32 k = 0; k < each; ++k) {
        const u32 index = first + k * max_threads;
        if (index >= n) break;
        if (steps.starts.contains(middles[k])) {
          const u32 start = steps.starts.number_of(middles[k]);
          steps.closing_symbols[start] = lf.transform[index];
          entries[k] = n + start;
        }
        steps.lf_table[index] = entries[k];
      }
    });
  }
};

/// Fills `lf_table`, and takes the small tables from `arena`.
template <class Backend>
PairSteps build_pair_steps(Backend& backend, const SectionRanks& lf, Span<u32> lf_table,
                           const Closure& closure, u32 walk_bits, Arena arena) {
  const auto n = static_cast<u32>(lf_table.size());
  const SparseIndexes starts = walk_starts(walk_bits, closure.low);
  const u32 cell_bits = ceil_log2(ceil_div(n, PairSteps::most_cells));
  const PairSteps steps{lf_table,
                        arena.take<u32>(PairSteps::pairs),
                        arena.take<u16>((n >> cell_bits) + 2),
                        arena.take<u8>(starts.count_below(n)),
                        cell_bits,
                        starts,
                        closure};
  backend.launch(FindPairPlaces{lf, steps});
  backend.for_each(steps.pair_of_cell.size(), [=] WW_HD(size_t cell) {
    const u64 place = min_of<u64>(cell << cell_bits, n - 1);
    steps.pair_of_cell[cell] = static_cast<u16>(steps.find_pair(place, 0, PairSteps::pairs - 1));
  });
  backend.launch(BuildPairEntries{lf, steps});
  return steps;
}

}  // namespace warpwheel::detail
