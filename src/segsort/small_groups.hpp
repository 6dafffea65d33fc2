// Finishes the small groups that start in one section of rows. Each member finds its rank by
// counting the members below it, so a group of g rows costs g^2 comparisons. Small groups are often
// sparse, so a section is long, and its groups are dealt into batches.
#pragma once

#include <algorithm>

#include "segsort/finish_groups.hpp"

namespace warpwheel::detail {

template <class Keys, class Sink>
struct SortSmallGroups {
  static constexpr bool reads_scattered = true;
  static constexpr u32 max_threads = 256;
  static constexpr u32 batch_rows = 512;
  static constexpr u32 rows_per_mark = sizeof(u64);  // small_sizes is read a word at a time
  static constexpr int words = Keys::words;
  using Item = typename Keys::Item;
  Round<Keys, Sink> round;
  u32 section =
      batch_rows *
      static_cast<u32>(std::clamp<size_t>(
          round.items.size() / batch_rows / (8 * round.current.tuning.least_chunks), 1, 8));

  struct alignas(8) Member {
    u16 group_row;  // within the section
    u16 group_slot;
    u8 group_size;
    u8 rank;   // within the group
    u8 place;  // among the members with the same rank
  };

  /// A batch takes whole marks until it has batch_rows.
  WW_INLINE u32 capacity() const {
    return batch_rows + rows_per_mark + round.current.tuning.small_group;
  }

  Grid grid() const {
    return {ceil_div<size_t>(round.items.size(), section), max_threads,
            SharedKeys<words>::bytes(capacity()) + shared_size<Item>(capacity()) +
                shared_size<Member>(capacity()) + shared_size<Tie>(capacity()) +
                shared_size<u32>(capacity()) + shared_size<u8>(section / rows_per_mark) +
                shared_size<u32>(2)};
  }

  static WW_INLINE u32 rows_of(u64 sizes) {
    u32 total = 0;
    for (u32 shift = 0; shift < 64; shift += 8) total += sizes >> shift & 0xFF;
    return total;
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    constexpr u8 no_batch = 0xFF;
    Member* members = block.template shared<Member>(capacity());
    u8* batch_of = block.template shared<u8>(section / rows_per_mark);
    u32* dealt = block.template shared<u32>(2);
    u32* listed = dealt + 1;
    const auto first = static_cast<u32>(block.index() * section);
    const u32 mark_count = ceil_div(
        static_cast<u32>(min_of<size_t>(section, round.items.size() - first)), rows_per_mark);
    u64* const marks = reinterpret_cast<u64*>(&round.current.small_sizes[first]);
    const Batch batch{members,
                      {block, capacity()},
                      block.template shared<Item>(capacity()),
                      block.template shared<u32>(capacity()),
                      block.template shared<Tie>(capacity())};

    block.for_lanes(1, [&](u32) { *dealt = *listed = 0; });
    block.template for_each_fetched<4>(
        mark_count, [&](u32 i) { return marks[i]; },
        [&](u32 i, u64 sizes) {
          batch_of[i] = sizes == 0 ? no_batch : Block::add(*dealt, rows_of(sizes)) / batch_rows;
        });
    for (u32 number = 0, done = 0; done < *dealt; ++number) {
      block.for_each(mark_count, [&](u32 i) {
        if (batch_of[i] != number) return;
        u64 sizes = marks[i];
        marks[i] = 0;  // leaves the set empty for its next use
        u32 slot = Block::add(*listed, rows_of(sizes)) - done;
        for (auto row = static_cast<u16>(i * rows_per_mark); sizes != 0; sizes >>= 8, ++row) {
          const Member member{row, static_cast<u16>(slot), static_cast<u8>(sizes), 0, 0};
          for (u32 k = 0; k < member.group_size; ++k) members[slot++] = member;
        }
      });
      const u32 count = *listed - done;
      sort(block, batch, count, first);
      done += count;
    }
  }

  /// A batch's arrays in shared memory, indexed by slot.
  struct Batch {
    Member* members;
    SharedKeys<words> keys;
    Item* items;
    u32* payloads;
    Tie* ties;  // indexed by a group's first slot plus a rank
  };

  template <class Block>
  WW_KERNEL void sort(Block& block, const Batch& batch, u32 count, u32 first_row) const {
    block.for_each(count, [&](u32 slot) {
      const Member member = batch.members[slot];
      const u32 row = first_row + member.group_row + slot - member.group_slot;
      const Item item = round.items[row];
      const Key<words> key = bare_key(round.keys, item);
      batch.payloads[slot] = round.sink.recall(row, [&] { return round.keys.payload(item); });
      batch.keys.store(slot, key);
      batch.items[slot] = item;
      batch.ties[slot] = {};
    });
    block.for_each(count, [&](u32 slot) {
      const Member member = batch.members[slot];
      const Key<words> key = batch.keys.load(slot);
      u32 rank = 0;
      WW_NO_UNROLL
      for (u32 k = 0; k < member.group_size; ++k)
        rank += key_less(batch.keys.load(member.group_slot + k), key) ? 1 : 0;
      const bool needs_own_row =
          round.sink.needs_own_row({batch.items[slot], batch.payloads[slot]});
      batch.members[slot].rank = static_cast<u8>(rank);
      batch.members[slot].place =
          static_cast<u8>(batch.ties[member.group_slot + rank].template join<Block>(
              batch.payloads[slot] + (needs_own_row ? own_row_tag : 0)));
    });
    block.for_each(count, [&](u32 slot) {
      const Member member = batch.members[slot];
      const Tie tie = batch.ties[member.group_slot + member.rank];
      const u32 head = first_row + member.group_row + member.rank;
      if (tie.matters() || round.sink.needs_items())
        round.items[head + member.place] = batch.items[slot];
      round.sink(head + member.place, {batch.items[slot], batch.payloads[slot]}, head,
                 tie.size() > 1);
      if (member.place == 0 && tie.matters()) round.next.add_tied({head, tie.size()});
    });
  }
};

}  // namespace warpwheel::detail
