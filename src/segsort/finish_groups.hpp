// The kernels that finish a group; small_groups.hpp has one more. Each kernel sorts a group's
// items, hands every row to the sink, and adds the ties that matter to the sink to the next set.
#pragma once

#include "segsort/group_set.hpp"
#include "segsort/tile_sorter.hpp"

namespace warpwheel::detail {

template <class Keys, class Sink>
struct Round {
  Keys keys;
  Sink sink;
  Span<typename Keys::Item> items;
  GroupSet current;
  GroupSet next;

  WW_INLINE Entry entry(u64 item, u64 last_word) const {
    return {item, keys.payload(item, last_word)};
  }
};

/// Sorts the groups of the tile classes from `lowest` to `highest`, one in each thread block.
template <class Keys, class Sink>
struct SortTiles {
  static constexpr bool reads_scattered = true;
  static constexpr u32 max_threads = 640;
  static constexpr u32 min_blocks = Keys::words > 2 ? 2 : 0;
  static constexpr u32 rows_per_thread = 4;
  using Item = typename Keys::Item;
  Round<Keys, Sink> round;
  Array<u32, max_tile_classes> counts;
  u32 lowest;
  u32 highest;
  u32 capacity = tile_rows(highest);

  Grid grid() const {
    size_t blocks = 0;
    for (u32 c = lowest; c <= highest; ++c) blocks += counts[c];
    return {blocks, min_of(max_threads, 32 * ceil_div(capacity, 32 * rows_per_thread)),
            TileSorter<Keys>::bytes(capacity)};
  }

  WW_INLINE Tile tile_of(size_t block_index) const {
    auto slot = static_cast<u32>(block_index);
    u32 tile_class = highest;
    while (slot >= counts[tile_class]) slot -= counts[tile_class--];
    return round.current.tile(tile_class, slot);
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    const Tile tile = tile_of(block.index());
    const Segment group = tile.rows();
    const Span<Item> items = round.items.subspan(group.begin, group.size);
    TileSorter<Keys>(block, round.keys, capacity)
        .sort(
            block, group.size, [&](u32 i) { return items[i]; }, tile.common_bits,
            [&](Entry entry) { return round.sink.needs_own_row(entry); },
            [&](const Placed& placed) {
              const u32 head = group.begin + placed.head;
              if (placed.matters || round.sink.needs_items())
                items[placed.row] = static_cast<Item>(placed.entry.item);
              round.sink(group.begin + placed.row, placed.entry, head, placed.tie_size > 1);
              if (placed.matters && placed.row == placed.head)
                round.next.add_tied({head, placed.tie_size});
            });
  }
};

/// Passes large groups of equal keys to the sink unsorted, one chunk in each thread block.
template <class Keys, class Sink>
struct PassEqualGroups {
  static constexpr u32 max_threads = 512;
  Round<Keys, Sink> round;
  u32 chunks;

  Grid grid() const { return {chunks, max_threads, 0}; }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    const Segment group = round.current.equal[block.index()].group;
    const u32 chunk = round.current.equal[block.index()].chunk;
    const u32 skipped = chunk * round.current.tuning.chunk_rows;
    const auto entry = [&](u32 row) {
      return Entry{round.items[row], round.keys.payload(round.items[row])};
    };
    const Entry first = entry(group.begin);
    const bool conflict =
        block.any(min_of(round.current.tuning.chunk_rows, group.size - skipped), [&](u32 i) {
          const Entry own = entry(group.begin + skipped + i);
          round.sink(group.begin + skipped + i, own, group.begin, true);
          return must_separate(round.sink, first, own);
        });
    block.for_lanes(conflict ? 1 : 0, [&](u32) {
      u32& reported = round.current.equal[block.index() - chunk].reported;
      if (atomic_or(reported, 1) == 0) round.next.add(group);
    });
  }
};

}  // namespace warpwheel::detail
