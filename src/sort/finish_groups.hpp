// The kernels that finish a group: each puts its items in order, hands every row to the sink, and
// adds the ties that the sink cares about to the next set.
#pragma once

#include "sort/group_set.hpp"
#include "sort/tile_sorter.hpp"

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

/// Sorts one group in each block: all those of the classes from `lowest` to `highest`.
template <class Keys, class Sink>
struct SortTiles {
  static constexpr bool reads_scattered = true;
  static constexpr u32 max_threads = 512;
  using Item = typename Keys::Item;
  Round<Keys, Sink> round;
  Array<u32, max_tile_classes> counts;
  u32 lowest;
  u32 highest;
  u32 capacity = tile_rows(highest);

  Grid grid() const {
    size_t blocks = 0;
    for (u32 c = lowest; c <= highest; ++c) blocks += counts[c];
    return {blocks, min_of(max_threads, 32 * ceil_div(capacity, 3 * 32U)),
            TileSorter<Keys>::bytes(capacity)};
  }

  WW_INLINE Segment group_of(size_t block_index) const {
    auto slot = static_cast<u32>(block_index);
    u32 tile_class = highest;
    while (slot >= counts[tile_class]) slot -= counts[tile_class--];
    return round.current.tile(tile_class, slot);
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    const Segment group = group_of(block.index());
    const Span<Item> items = round.items.subspan(group.begin, group.size);
    TileSorter<Keys>(block, round.keys, capacity)
        .sort(
            block, group.size, [&](u32 i) { return items[i]; },
            [&](Entry entry) { return round.sink.needs_own_row(entry); },
            [&](const Placed& placed) {
              const u32 head = group.begin + placed.head;
              items[placed.row] = static_cast<Item>(placed.entry.item);
              round.sink(group.begin + placed.row, placed.entry, head, placed.tie_size > 1);
              if (placed.matters && placed.row == placed.head)
                round.next.add_tied({head, placed.tie_size});
            });
  }
};

/// Sorts the small groups that start in a window of rows: each member counts those before it.
template <class Keys, class Sink>
struct SortSmallGroups {
  static constexpr bool reads_scattered = true;
  static constexpr u32 max_threads = 256;
  static constexpr u32 window = 1024;
  static constexpr int words = Keys::words;
  using Item = typename Keys::Item;
  Round<Keys, Sink> round;

  struct Member {
    u16 group_row;  // within the window
    u8 index;
    u8 group_size;
  };

  WW_INLINE u32 capacity() const { return window + round.current.tuning.small_group; }

  Grid grid() const {
    return {ceil_div<size_t>(round.items.size(), window), words == 1 ? 128 : max_threads,
            SharedKeys<words>::bytes(capacity()) + shared_size<Item>(capacity()) +
                shared_size<Member>(capacity()) + shared_size<u32>(1)};
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    const SharedKeys<words> keys(block, capacity());
    Item* items = block.template shared<Item>(capacity());
    Member* members = block.template shared<Member>(capacity());
    u32* used = block.template shared<u32>(1);
    const auto first = static_cast<u32>(block.index() * window);
    const auto rows = static_cast<u32>(min_of<size_t>(window, round.items.size() - first));

    block.for_lanes(1, [&](u32) { *used = 0; });
    block.for_each(ceil_div(rows, 8U), [&](u32 i) {
      u64& marks = reinterpret_cast<u64*>(&round.current.small_sizes[first])[i];
      u64 sizes = marks;
      if (sizes == 0) return;
      marks = 0;  // leaves the set empty for its next use
      u32 total = 0;
      for (u32 shift = 0; shift < 64; shift += 8) total += sizes >> shift & 0xFF;
      u32 slot = Block::add(*used, total);
      for (auto row = static_cast<u16>(i * 8); sizes != 0; sizes >>= 8, ++row) {
        const auto size = static_cast<u8>(sizes);
        for (u8 index = 0; index < size; ++index) members[slot++] = {row, index, size};
      }
    });
    const u32 count = *used;
    block.for_each(count, [&](u32 slot) {
      items[slot] = round.items[first + members[slot].group_row + members[slot].index];
      keys.store(slot, round.keys(items[slot]));
    });
    block.for_each(count, [&](u32 slot) { place(slot, first, members[slot], keys, items); });
  }

  WW_INLINE void place(u32 slot, u32 first, Member member, const SharedKeys<words>& keys,
                       const Item* items) const {
    const Key<words> key = keys.load(slot);
    const Entry own = round.entry(items[slot], key[words - 1]);
    u32 less = 0;
    u32 equal = 0;
    u32 equal_before = 0;
    bool conflict = false;
    const u32 begin = slot - member.index;
    for (u32 other = begin; other < begin + member.group_size; ++other) {
      const Key<words> other_key = keys.load(other);
      const bool same = key_equal(other_key, key, Keys::payload_mask);
      less += !same && key_less(other_key, key);
      equal += same;
      equal_before += same && other < slot;
      if constexpr (Keys::payload_mask != 0) {
        conflict |=
            same && must_separate(round.sink, own, round.entry(items[other], other_key[words - 1]));
      }
    }
    const u32 head = first + member.group_row + less;
    round.items[head + equal_before] = items[slot];
    round.sink(head + equal_before, own, head, equal > 1);
    if (equal > 1 && equal_before == 0 && (conflict || Keys::payload_mask == 0)) {
      round.next.add_tied({head, equal});
    }
  }
};

/// Passes on large groups of equal keys as they are, a chunk in each block.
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
