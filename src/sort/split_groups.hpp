// One pass of a sample sort over all large groups at once. Only items move, not their keys.
//
// Splitters are whole keys, so skew cannot unbalance the buckets. A key that is drawn twice gets
// a bucket to itself, which is why every pass makes progress.
#pragma once

#include "sort/buckets.hpp"
#include "sort/group_set.hpp"
#include "sort/key_tile.hpp"

namespace warpwheel::detail {

/// What the kernels of one pass share.
struct Split {
  Tuning tuning;
  Span<u16> bucket_of;
  Span<LargeGroup> groups;  // a copy, since the pass refills the set's own list
  Span<u32> group_of_chunk;
  Span<u32> cursors;  // each bucket's count at first, then its next free row
  Span<u8> holds_one_key;
  u32 largest;

  WW_INLINE u32 buckets_of(const LargeGroup& group) const {
    return 1U << tuning.fan_bits(group.rows.size);
  }
  WW_INLINE u32 chunks_of(u32 rows) const { return ceil_div(rows, tuning.chunk_rows); }
  WW_INLINE Segment chunk_of(const LargeGroup& group, u32 chunk) const {
    const u32 skipped = chunk * tuning.chunk_rows;
    return {group.rows.begin + skipped, min_of(tuning.chunk_rows, group.rows.size - skipped)};
  }

  /// A size whose fan is the widest of any group's: a larger group may take two narrower passes.
  u32 widest_fan_rows() const {
    u32 widest = largest;
    for (u32 rows = largest; rows > tuning.largest_tile() / 2; rows /= 2) {
      if (tuning.fan_bits(rows) > tuning.fan_bits(widest)) widest = rows;
    }
    return widest;
  }
  u32 widest_fan_bits() const { return tuning.fan_bits(widest_fan_rows()); }
};

template <class Keys>
struct ChooseSplitters {
  static constexpr u32 max_threads = tile_threads(max_tile_classes - 1);
  static constexpr int words = Keys::words;
  Split split;
  Keys keys;
  Span<const typename Keys::Item> items;
  Span<const LargeGroup> groups;
  Span<Key<words>> trees;

  Grid grid() const {
    const u32 tile_class = tile_class_of(split.tuning.sample_rows(split.widest_fan_rows()));
    return {split.groups.size(), tile_threads(tile_class),
            KeyTile<words>::bytes(tile_rows(tile_class))};
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    const LargeGroup group = groups[block.index()];
    const KeyTile<words> tile(block, block.threads() * rows_per_thread);
    const u32 samples = split.tuning.sample_rows(group.rows.size);
    const u32 bits = split.tuning.fan_bits(group.rows.size);
    block.for_each(samples, [&](u32 k) {
      const u64 row =
          group.rows.begin + sample_index(k, samples, group.rows.size, group.rows.begin);
      tile.keys.store(k, bare_key(keys, items[row]));
    });
    tile.sort(block, samples);
    const auto splitter = [&](u32 rank) {
      return tile.keys.load(tile.slot_at(rank * samples >> bits));
    };
    block.for_each(1U << bits, [&](u32 rank) {
      Key<words> key = splitter(rank);
      split.cursors[group.first_bucket + rank] = 0;
      split.holds_one_key[group.first_bucket + rank] =
          rank > 0 && rank + 1 < 1U << bits && key_equal(key, splitter(rank + 1));
      if (rank > 1 && key_equal(key, splitter(rank - 1))) ++key[words - 1];
      if (rank > 0) trees[group.first_bucket + tree_node(rank, bits)] = key;
    });
    block.for_each(split.chunks_of(group.rows.size), [&](u32 chunk) {
      if (chunk == 0) split.groups[block.index()] = group;
      split.group_of_chunk[group.first_chunk + chunk] = static_cast<u32>(block.index());
    });
  }
};

template <class Keys>
struct FindBuckets {
  static constexpr u32 max_threads = 512;
  static constexpr int words = Keys::words;
  Split split;
  Keys keys;
  Span<const typename Keys::Item> items;
  Span<typename Keys::Item> copies;
  Span<const Key<words>> trees;

  /// Items lie roughly in text order within a group. So where groups are of like size, blocks take
  /// the same fraction of every group in turn, and find their keys in the cache.
  WW_INLINE size_t steps() const { return split.chunks_of(split.largest); }
  WW_INLINE bool in_step() const {
    return steps() * split.groups.size() <= 4 * split.group_of_chunk.size();
  }

  Grid grid() const {
    return {in_step() ? steps() * split.groups.size() : split.group_of_chunk.size(), max_threads,
            BucketCounter<words>::bytes(split.widest_fan_bits())};
  }

  struct Work {
    LargeGroup group;
    Segment rows;  // may be empty
  };

  WW_INLINE Work work_of(size_t block_index) const {
    const auto index = static_cast<u32>(block_index);
    const auto groups = static_cast<u32>(split.groups.size());
    const LargeGroup group = split.groups[in_step() ? index % groups : split.group_of_chunk[index]];
    if (!in_step()) return {group, split.chunk_of(group, index - group.first_chunk)};
    const size_t chunks = split.chunks_of(group.rows.size);
    const size_t step = index / groups;
    const auto chunk = static_cast<u32>(step * chunks / steps());
    return {group,
            (step + 1) * chunks / steps() == chunk ? Segment{} : split.chunk_of(group, chunk)};
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    const Work work = work_of(block.index());
    const LargeGroup group = work.group;
    const Segment rows = work.rows;
    if (rows.size == 0) return;
    const u32 buckets = split.buckets_of(group);
    const BucketCounter<words> counter(block, trees.subspan(group.first_bucket, buckets));
    block.for_each(rows.size, [&](u32 i) {
      const auto item = copies[rows.begin + i] = items[rows.begin + i];
      split.bucket_of[rows.begin + i] = counter.template count<Block>(bare_key(keys, item));
    });
    counter.add_to(block, split.cursors.subspan(group.first_bucket, buckets));
  }
};

/// Turns each group's counts into places, and files its buckets as groups.
struct FileBuckets {
  static constexpr u32 max_threads = 256;
  Split split;
  GroupSet set;
  Array<u32, max_tile_classes> waiting;  // tiles that are listed already, but not counted

  Grid grid() const {
    return {split.groups.size(), max_threads,
            2 * shared_size<u32>(size_t{1} << split.widest_fan_bits()) +
                shared_size<u32>(max_tile_classes)};
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    const LargeGroup group = split.groups[block.index()];
    const u32 buckets = split.buckets_of(group);
    u32* sizes = block.template shared<u32>(buckets);
    u32* starts = block.template shared<u32>(buckets);
    u32* tiles = block.template shared<u32>(max_tile_classes);
    const auto is_tile = [&](u32 size) { return size != 0 && size <= split.tuning.largest_tile(); };
    block.for_each(max_tile_classes, [&](u32 c) { tiles[c] = 0; });
    block.for_each(buckets, [&](u32 b) {
      sizes[b] = starts[b] = split.cursors[group.first_bucket + b];
      if (is_tile(sizes[b])) Block::add(tiles[tile_class_of(sizes[b])], 1);
    });
    block.for_each(max_tile_classes, [&](u32 c) {
      tiles[c] = waiting[c] + atomic_add(set.counts->tiles[c], tiles[c]);
    });
    block.exclusive_scan(starts, buckets);
    block.for_each(buckets, [&](u32 b) {
      const Segment rows{group.rows.begin + starts[b], sizes[b]};
      split.cursors[group.first_bucket + b] = rows.begin;
      if (is_tile(rows.size)) {
        const u32 tile_class = tile_class_of(rows.size);
        set.tile(tile_class, Block::add(tiles[tile_class], 1)) = rows;
      } else if (rows.size != 0) {
        split.holds_one_key[group.first_bucket + b] != 0 ? set.add_equal(rows) : set.add(rows);
      }
    });
  }
};

/// Moves a chunk's items to their buckets through shared memory, so that writes come in runs.
template <class Item>
struct MoveToBuckets {
  static constexpr u32 max_threads = 512;
  Split split;
  Span<const Item> source;
  Span<Item> target;

  Grid grid() const {
    return {split.group_of_chunk.size(), max_threads,
            shared_size<Item>(split.tuning.chunk_rows) + shared_size<u16>(split.tuning.chunk_rows) +
                2 * shared_size<u32>(size_t{1} << split.widest_fan_bits())};
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    const LargeGroup group = split.groups[split.group_of_chunk[block.index()]];
    const Segment rows = split.chunk_of(group, static_cast<u32>(block.index()) - group.first_chunk);
    const u32 buckets = split.buckets_of(group);
    const Span<const u16> bucket_of = split.bucket_of.subspan(rows.begin, rows.size);
    const Span<const Item> items = source.subspan(rows.begin, rows.size);
    const Span<u32> cursors = split.cursors.subspan(group.first_bucket, buckets);
    Item* staged_items = block.template shared<Item>(rows.size);
    u16* staged_buckets = block.template shared<u16>(rows.size);
    u32* next_slot = block.template shared<u32>(buckets);
    u32* shifts = block.template shared<u32>(buckets);
    block.for_each(buckets, [&](u32 b) { next_slot[b] = 0; });
    block.for_each(rows.size, [&](u32 i) { Block::add(next_slot[bucket_of[i]], 1); });
    block.for_each(buckets, [&](u32 b) {
      shifts[b] = next_slot[b] == 0 ? 0 : atomic_add(cursors[b], next_slot[b]);
    });
    block.exclusive_scan(next_slot, buckets);
    block.for_each(buckets, [&](u32 b) { shifts[b] -= next_slot[b]; });
    block.for_each(rows.size, [&](u32 i) {
      const u16 bucket = bucket_of[i];
      const Item item = items[i];
      const u32 slot = Block::add(next_slot[bucket], 1);
      staged_items[slot] = item;
      staged_buckets[slot] = bucket;
    });
    block.for_each(rows.size, [&](u32 slot) {
      target[shifts[staged_buckets[slot]] + slot] = staged_items[slot];
    });
  }
};

}  // namespace warpwheel::detail
