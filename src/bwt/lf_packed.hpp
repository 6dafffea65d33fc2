// LF steps in 1.82 bytes a symbol, without the transform.
//
// An index holds its position in a stable sort of its section, in 13 bits. The section's table
// tells which symbol's run has that position. A few symbols usually make up most of a section.
// Their runs come first, and 32 bytes in the section's head describe them. The heads tend to stay
// in the cache, so most steps make one scattered read.
#pragma once

#include "bwt/lf_steps.hpp"
#include "text/pack.hpp"

namespace warpwheel::detail {

/// Where 16 runs of a sorted section start.
struct alignas(32) RunStarts {
  Array<u16, 16> starts;

  /// The last run that starts at or before `position`.
  WW_INLINE u32 find(u32 position) const {
    constexpr u64 ones = 0x0001000100010001;
    const auto words = bit_cast<Array<u64, 4>>(load_whole(*this));
    u64 reached = 0;  // a count in each 16 bits
    WW_UNROLL
    for (u32 w = 0; w < 4; ++w) reached += ((position | 0x8000) * ones - words[w]) >> 15 & ones;
    return static_cast<u32>(reached * ones >> 48) - 1;
  }
};

/// The runs of a section's commonest symbols. A run starts where the one before it ends.
struct alignas(32) CommonRuns {
  static constexpr u32 count = 5;
  Array<u32, count> entries;  // as in TableSteps, for the first index of each run
  Array<u16, count> ends;
  u16 padding;  // is loaded with the rest, so it must be initialised
};

/// What every step in a section may read. It is one line of a CPU's cache.
struct alignas(64) SectionHead {
  CommonRuns common;
  RunStarts group_starts;
};

/// The runs of the other symbols, in order. A common symbol's run is empty here.
struct SectionTable {
  /// Sixteen neighbouring symbols.
  struct Group {
    RunStarts symbols;
    Array<u32, 16> shifts;  // from a position to its LF entry, modulo 2^32
  };
  Array<Group, 16> groups;
};

struct PackedSteps {
  static constexpr u32 symbols_per_step = 1;
  static constexpr u32 symbol_bits = 8;
  static constexpr u32 section_bits = 13;
  static_assert(SymbolTile::max_size == 1U << section_bits);
  PackedText positions;
  Span<SectionHead> heads;
  Span<SectionTable> tables;
  SegmentPlaces segments;
  Closure closure;

  static size_t bytes_needed(u64 length) {
    return PackedText::words_needed(length, section_bits) * sizeof(u32) +
           ((length >> section_bits) + 1) * (sizeof(SectionHead) + sizeof(SectionTable)) +
           5 * Arena::alignment;
  }

  struct Begun {
    static constexpr u32 is_common = ~0U;
    u64 index;
    u32 group;
    u32 value;  // an LF entry if the symbol is common, and otherwise the position
  };

  WW_INLINE void prefetch(u64 index) const {
    detail::prefetch(&positions.words[positions.bit_of(index) / 32]);
    detail::prefetch(&heads[index >> section_bits]);
  }

  WW_INLINE u32 position_of(u64 index) const {
    const u64 bit = positions.bit_of(index);
    const u32 first = load_once(positions.words[bit / 32]);
    const u32 second = bit % 32 + section_bits > 32 ? load_once(positions.words[bit / 32 + 1]) : 0;
    return funnel_left(first, second, static_cast<u32>(bit)) >> (32 - section_bits);
  }

  WW_INLINE Begun begin(u64 index) const {
    const SectionHead& head = heads[index >> section_bits];
    const CommonRuns common = load_whole(head.common);
    const u32 position = position_of(index);
    u32 entry = common.entries[0];
    WW_UNROLL
    for (u32 k = 1; k < CommonRuns::count; ++k)
      entry = position >= common.ends[k - 1] ? common.entries[k] - common.ends[k - 1] : entry;
    if (position < common.ends[CommonRuns::count - 1])
      return {index, Begun::is_common, entry + position};
    const SectionTable& table = tables[index >> section_bits];
    const u32 group = head.group_starts.find(position);
    detail::prefetch(&table.groups[group]);
    detail::prefetch(&table.groups[group].shifts[15]);
    return {index, group, position};
  }

  WW_INLINE Step finish(Begun begun) const {
    u32 entry = begun.value;
    if (begun.group != Begun::is_common) {
      const SectionTable::Group& group = tables[begun.index >> section_bits].groups[begun.group];
      entry += group.shifts[group.symbols.find(begun.value)];
    }
    return TableSteps{{}, segments, closure}.step_of(begun.index, entry);
  }
};

/// Builds the tables of one of a segment's sections in each thread block.
struct BuildSectionTables {
  static constexpr u32 max_threads = byte_values;
  Span<const u32> offsets;  // by symbol, then by section
  u32 length;               // of the segment
  Span<SectionHead> heads;
  Span<SectionTable> tables;
  Span<u16> run_starts;  // by section, then by symbol

  Grid grid() const { return {tables.size(), max_threads, 3 * shared_size<u32>(byte_values)}; }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    u32* counts = block.template shared<u32>(byte_values);
    u32* unlisted = block.template shared<u32>(byte_values);  // least for the commonest symbol
    u32* starts = block.template shared<u32>(byte_values);
    const size_t section = block.index();
    const auto slot = [&](u32 symbol) { return symbol * tables.size() + section; };
    const auto first_entry = [&](u32 symbol) {
      return (symbol << TableSteps::rank_bits) + offsets[slot(symbol)] -
             offsets[symbol * tables.size()];
    };
    block.for_each(byte_values, [&](u32 symbol) {
      const size_t next = slot(symbol) + 1;
      starts[symbol] = counts[symbol] =
          (next == offsets.size() ? length : offsets[next]) - offsets[slot(symbol)];
      unlisted[symbol] = (SymbolTile::max_size - counts[symbol]) << 8 | symbol;
    });
    u32 end = 0;
    for (u32 k = 0; k < CommonRuns::count; ++k) {
      const u32 symbol = block.least(byte_values, [&](u32 i) { return unlisted[i]; }) & 0xFF;
      block.for_lanes(1, [&](u32) {
        heads[section].common.entries[k] = first_entry(symbol);
        heads[section].common.ends[k] = static_cast<u16>(end + counts[symbol]);
        run_starts[section * byte_values + symbol] = static_cast<u16>(end);
        heads[section].common.padding = 0;
        unlisted[symbol] = ~0U;
        starts[symbol] = 0;
      });
      end += counts[symbol];
    }
    block.exclusive_scan(starts, byte_values);
    block.for_each(byte_values, [&](u32 symbol) {
      SectionTable& table = tables[section];
      const auto start = static_cast<u16>(end + starts[symbol]);
      if (symbol % 16 == 0) heads[section].group_starts.starts[symbol / 16] = start;
      table.groups[symbol / 16].symbols.starts[symbol % 16] = start;
      table.groups[symbol / 16].shifts[symbol % 16] = first_entry(symbol) - start;
      if (unlisted[symbol] != ~0U) run_starts[section * byte_values + symbol] = start;
    });
  }
};

struct StoreSectionPosition {
  Span<const u16> run_starts;
  Span<u16> positions;
  WW_INLINE void operator()(const SymbolTile& /*tile*/, size_t i, u32 symbol, u32 rank) const {
    const size_t section = i >> PackedSteps::section_bits;
    positions[i] = static_cast<u16>(run_starts[section * byte_values + symbol] + rank);
  }
};

/// Builds the tables and the positions of the segment that starts at index `first`.
template <class Backend>
void pack_segment(Backend& backend, const PackedSteps& steps, const PackedWords& packed,
                  size_t first, const TiledText& tiled, Span<const u32> offsets, Arena arena) {
  const size_t section = first >> PackedSteps::section_bits;
  const Span<u16> run_starts = arena.take<u16>(tiled.tiles * byte_values);
  const Span<u16> positions = arena.take<u16>(tiled.text.size());
  backend.launch(BuildSectionTables{offsets, static_cast<u32>(positions.size()),
                                    steps.heads.subspan(section, tiled.tiles),
                                    steps.tables.subspan(section, tiled.tiles), run_starts});
  place_symbols(backend, tiled, offsets, 1, StoreSectionPosition{run_starts, positions});
  const Symbols symbols{reinterpret_cast<const u8*>(positions.data()), positions.size(), 16};
  backend.launch(PackGroups<ValueCodes>{
      {symbols, 0}, PackedSteps::section_bits, packed.of(first, positions.size())});
}

}  // namespace warpwheel::detail
