// Ranks the minimizers as suffixes.
//
// The D symbols from a minimizer, and the length of any run that they lie in, determine where the
// next minimizer is. Naming each minimizer by those two gives a short text with the same order,
// which prefix doubling sorts.
//
// Invariant: entering the round for h, tied minimizers have the same next h names. Cost: a round
// reads four ranks, so it multiplies h by five, and there are O(log n) rounds.
#pragma once

#include "segsort/segmented_sorter.hpp"
#include "suffix/minimizer_partition.hpp"
#include "suffix/minimizers.hpp"
#include "text/framing.hpp"

namespace warpwheel::detail {

struct MinimizerKeys {
  using Item = u32;
  static constexpr u64 payload_mask = 0;
  static WW_INLINE u32 payload(u64 /*item*/, u64 /*last_word*/ = 0) { return 0; }
  static WW_INLINE ReadyWord payload_source(u64 /*item*/) { return {0}; }
  static WW_INLINE u32 payload_from(u64 /*source*/) { return 0; }
};

/// The keys for one context of a minimizer's name. The last context is followed by way_to() the
/// next minimizer.
template <class Position>
struct NameKeys : MinimizerKeys {
  static constexpr int words = 5;
  static constexpr u32 max_skipped = PackedText::context_bits - 64;
  PackedText text;
  Minimizers<Position> minimizers;
  u32 offset;
  bool is_last;

  WW_INLINE u64 first_bit(u64 minimizer) const {
    return text.bit_of(min_of(u64{minimizers.list[minimizer].position} + offset, text.length));
  }
  WW_INLINE Key<words> operator()(u64 minimizer) const {
    const u64 position = minimizers.list[minimizer].position;
    const Key<4> context = text.context_at_bit(first_bit(minimizer));
    u64 tail = 0;
    if (is_last) {
      tail = minimizers.is_short(text, position)
                 ? text.length - position
                 : minimizers.way_to(position, minimizers.list[minimizer + 1]) << 16;
    }
    return {context[0], context[1], context[2], context[3] & ~PackedText::history_mask, tail};
  }
  WW_INLINE auto short_key(u64 minimizer, u32 skipped) const {
    return text.scattered_word(first_bit(minimizer) + skipped);
  }
  WW_INLINE void prefetch(u64 minimizer) const {
    text.prefetch_context(minimizers.list[minimizer].position + offset);
  }
};

struct StoredKeys : MinimizerKeys {
  static constexpr int words = 2;
  static constexpr u32 max_skipped = 0;
  Span<const Quad> keys;

  WW_INLINE Key<words> operator()(u64 minimizer) const {
    const Quad key = load_quad(&keys[minimizer]);
    return {u64{key[0]} << 32 | key[1], u64{key[2]} << 32 | key[3]};
  }
  WW_INLINE ReadyWord short_key(u64 minimizer, u32 /*skipped*/) const {
    return {(*this)(minimizer)[0]};
  }
  WW_INLINE void prefetch(u64 minimizer) const { detail::prefetch(&keys[minimizer]); }
};

/// A rank is twice the first row of its group, plus one while the group has other rows.
struct RankSink {
  Span<u32> ranks;
  u32 first_row;  // the first row of this process's partition

  static WW_INLINE bool needs_items() { return false; }
  static WW_INLINE bool needs_own_row(Entry /*entry*/) { return true; }
  template <class Fetch>
  static WW_INLINE u32 recall(u32 /*row*/, Fetch /*fetch*/) {
    return 0;
  }
  WW_INLINE void operator()(u32 /*row*/, Entry entry, u32 head, bool tied) const {
    ranks[entry.item] = 2 * (first_row + head) + (tied ? 1 : 0);
  }
};

template <class Backend>
size_t bytes_to_rank(size_t minimizers, const Tuning& tuning) {
  return minimizers * (2 * sizeof(u32) + sizeof(Quad)) + 4 * Arena::alignment +
         SegmentedSorter<Backend, u32>::bytes_needed(minimizers, tuning);
}

/// Makes a group of the minimizers in each block's frame.
template <class Backend, class Position>
void group_by_block(Backend& backend, Span<Minimizer<Position>> list, const Framing& blocks,
                    const GroupSet& groups) {
  backend.for_each(blocks.count(), [=] WW_HD(size_t block) {
    Array<u32, 2> ends{};
    for (u32 side = 0; side < 2; ++side) {
      const u64 position = blocks.frame_of(static_cast<u32>(block) + side);
      ends[side] = last_where(static_cast<u32>(list.size()) + 1,
                              [&](u32 count) { return list[count - 1].position < position; });
    }
    if (ends[0] < ends[1]) groups.add_tied({ends[0], ends[1] - ends[0]});
  });
}

/// Stores the ranks at h, 2h, 3h and 4h names ahead as the key of each minimizer that still ties.
struct StoreKeys {
  Span<const u32> ranks;
  Span<Quad> keys;
  size_t h;
  Span<const u32> minimizers;  // the minimizers to visit; empty means all

  WW_INLINE void operator()(size_t item) const {
    const size_t i = minimizers.empty() ? item : minimizers[item];
    if (ranks[i] % 2 == 0) return;
    Quad key;
    // The last minimizer's name is unique, so what stands past it never decides.
    for (u32 step = 0; step < 4; ++step)
      key[step] = ranks[min_of(i + (step + 1) * h, ranks.size() - 1)];
    keys[i] = key;
  }
};

/// Adds each minimizer's rank to its `order`. If the text is a framing of several `blocks`,
/// minimizers of different blocks are never compared, so each block is ranked by itself. A team
/// always has one block.
template <class Backend, class Position>
void rank_minimizers(Backend& backend, const PackedText& text,
                     const Minimizers<Position>& minimizers, const Framing& blocks,
                     const Tuning& tuning, Arena arena, Team& team) {
  const Span<Minimizer<Position>> list = minimizers.list;
  const size_t count = list.size();
  if (count == 0) return;
  arena = arena_or_spill(backend, arena, bytes_to_rank<Backend>(count, tuning));
  const Span<u32> ranks = arena.take<u32>(count);
  Span<u32> items = arena.take<u32>(count);
  const Span<Quad> keys = arena.take<Quad>(count);
  // Between the rounds, the keys' memory is free for the team's messages.
  ListRankChanges changes{{},
                          {},
                          ranks,
                          {reinterpret_cast<RankChange*>(keys.data()), 2 * count},
                          arena.take<u32>(1).data()};
  if (team.is_alone()) {
    count_up(backend, items);
  } else {
    fill(backend, Span<u32>(changes.count, 1), 0U);
    items = list_own_minimizers(backend, team, MinimizerHeads<Position>{text, list}, items,
                                {reinterpret_cast<u64*>(keys.data()), count}, changes.count);
    const Span<u32> own =
        take_or_spill<u32>(backend, arena, 2 * items.size(),
                           SegmentedSorter<Backend, u32>::bytes_needed(items.size(), tuning));
    changes.own = own.subspan(0, items.size());
    changes.told = own.subspan(items.size(), items.size());
    copy_values(backend, Span<const u32>(items), own.data());
    fill(backend, changes.told, ~0U);
  }
  const RankSink sink{ranks, static_cast<u32>(exclusive_scan_ranks(team, items.size())[team.rank])};
  const size_t rows = max_of<size_t>(items.size(), 1);
  SegmentedSorter<Backend, u32> sorter(
      backend, rows, tuning,
      arena_or_spill(backend, arena, SegmentedSorter<Backend, u32>::bytes_needed(rows, tuning)));
  if (blocks.count() != 1) {
    group_by_block(backend, list, blocks, sorter.groups());
    sorter.start_with_added_groups(items);
  } else if (!items.empty()) {
    sorter.start(items);
  }
  for (u32 c = 0; c < minimizers.contexts; ++c) {
    sorter.refine(
        NameKeys<Position>{
            {}, text, minimizers, c * text.context_symbols(), c + 1 == minimizers.contexts},
        sink);
  }
  for (size_t h = 1;; h *= 5) {
    if (!team.is_alone()) exchange_ranks(backend, team, changes, ranks);
    if (allreduce_min(team, sorter.done() ? 1 : 0) == 1) break;
    if (!sorter.done()) backend.for_each(items.size(), StoreKeys{ranks, keys, h, changes.own});
    sorter.refine(StoredKeys{{}, keys}, sink);
  }
  backend.for_each(count, [=] WW_HD(size_t i) { list[i].order |= ranks[i] / 2; });
}

}  // namespace warpwheel::detail
