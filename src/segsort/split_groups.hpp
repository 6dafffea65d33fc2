// One pass of a sample sort over all large groups at once. Only items move, not their keys.
//
// Splitters are whole keys, so skew cannot unbalance the buckets. A key that is drawn twice gets
// a bucket to itself, which is why every pass makes progress. A bucket is found by the short key
// after the prefix that the group shares. The whole key is compared only with splitters that share
// their short key; any other splitter stands for the least key that starts as it does.
#pragma once

#include "backend/deferred_rows.hpp"
#include "segsort/group_set.hpp"
#include "segsort/sample_index.hpp"
#include "segsort/splitter_tree.hpp"
#include "segsort/tile_sorter.hpp"

namespace warpwheel::detail {

/// What is known of a bucket and of the splitter at its start.
struct BucketFacts {
  static constexpr u16 one_key = 0xFFFF;
  u16 common_bits;  // the length of the prefix that its keys are known to share, or one_key
  u16 first_alike;  // the first splitter with the same short key
};

template <class Keys>
WW_INLINE u32 skipped_bits(const LargeGroup& group) {
  return min_of(group.common_bits, Keys::max_skipped);
}

/// The word by which a split classifies an item. It is odd, so that a splitter's word can be
/// lowered by one to lie below its equals and above all lesser words.
template <class ShortKey>
WW_INLINE u64 split_word(const ShortKey& short_key) {
  return word_of(short_key) | 1;
}

/// The state that the kernels of one pass share.
struct Split {
  Tuning tuning;
  Span<u16> bucket_of;
  Span<LargeGroup> groups;  // a copy, since the pass refills the set's own list
  Span<u32> group_of_chunk;
  Span<u32> cursors;  // each bucket's count at first, then its next free row
  Span<u64> short_splitters;
  Span<BucketFacts> facts;
  u32 largest;

  WW_INLINE u32 buckets_of(const LargeGroup& group) const {
    return 1U << tuning.fan_bits(group.rows.size);
  }
  WW_INLINE u32 chunks_of(u32 rows) const { return ceil_div(rows, tuning.chunk_rows); }
  WW_INLINE Segment chunk_of(const LargeGroup& group, u32 chunk) const {
    const u32 skipped = chunk * tuning.chunk_rows;
    return {group.rows.begin + skipped, min_of(tuning.chunk_rows, group.rows.size - skipped)};
  }

  /// The most fan bits of any group. A smaller group may have more than the largest, which may take
  /// two narrower passes.
  u32 widest_fan_bits() const {
    u32 widest = tuning.fan_bits(largest);
    for (u32 rows = largest; rows > tuning.largest_tile() / 2; rows /= 2)
      widest = max_of(widest, tuning.fan_bits(rows));
    return widest;
  }
};

template <class Keys>
struct ChooseSplitters {
  static constexpr bool reads_scattered = true;
  static constexpr u32 max_threads = 1024;
  static constexpr int words = Keys::words;
  using Item = typename Keys::Item;
  Split split;
  Keys keys;
  Span<const Item> items;
  Span<const LargeGroup> groups;
  Span<Key<words>> splitters;  // the first of each group is a placeholder

  Grid grid() const {
    const u32 bits = split.widest_fan_bits();
    const u32 samples = split.tuning.sample_rows(bits);
    // With few groups, more warps keep the GPU busy.
    const u32 samples_per_warp = split.groups.size() < 128 ? 32 : 128;
    return {split.groups.size(), min_of(max_threads, 32 * ceil_div(samples, samples_per_warp)),
            TileSorter<Keys>::bytes(samples) + shared_size<Item>(size_t{1} << bits)};
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    const LargeGroup group = groups[block.index()];
    const Segment rows = group.rows;
    const u32 bits = split.tuning.fan_bits(rows.size);
    const u32 step = split.tuning.sample_rows(bits) >> bits;
    const u32 samples = step << bits;
    Item* chosen = block.template shared<Item>(1U << bits);
    TileSorter<Keys>(block, keys, samples)
        .sort(
            block, samples,
            [&](u32 k) {
              return items[rows.begin + sample_index(k, samples, rows.size, rows.begin)];
            },
            Tile::unknown, [](Entry /*entry*/) { return true; },
            [&](const Placed& placed) {
              if (placed.row % step == 0)
                chosen[placed.row / step] = static_cast<Item>(placed.entry.item);
            });
    block.for_each(1U << bits,
                   [&](u32 rank) { describe(group, chosen, rank, rank + 1 == 1U << bits); });
    block.for_each(split.chunks_of(rows.size), [&](u32 chunk) {
      if (chunk == 0) split.groups[block.index()] = group;
      split.group_of_chunk[group.first_chunk + chunk] = static_cast<u32>(block.index());
    });
  }

  WW_INLINE void describe(const LargeGroup& group, const Item* chosen, u32 rank,
                          bool is_last) const {
    const auto short_key = [&](u32 at) {
      return split_word(keys.short_key(chosen[at], skipped_bits<Keys>(group)));
    };
    const u64 own = short_key(rank);
    Key<words> key = bare_key(keys, chosen[rank]);
    u32 common = group.common_bits;
    if (rank != 0 && !is_last) common = common_bits(key, bare_key(keys, chosen[rank + 1]));
    u32 first_alike = rank;
    if (rank > 1 && short_key(rank - 1) == own) {
      first_alike = 1 + last_where(rank, [&](u32 other) { return short_key(other) < own; });
      if (key_equal(key, bare_key(keys, chosen[rank - 1]))) ++key[words - 1];
    }
    const u32 bucket = group.first_bucket + rank;
    split.cursors[bucket] = 0;
    const bool is_shared = first_alike != rank || (!is_last && short_key(rank + 1) == own);
    split.short_splitters[bucket] = is_shared ? own : own - 1;
    split.facts[bucket] = {static_cast<u16>(common == words * 64 ? BucketFacts::one_key : common),
                           static_cast<u16>(first_alike)};
    splitters[bucket] = key;
  }
};

template <class Keys>
struct FindBuckets {
  static constexpr bool reads_scattered = true;
  static constexpr u32 max_threads = 512;
  static constexpr bool has_max_threads = true;
  static constexpr u32 min_blocks = 3;
  static constexpr u32 batch_rows = 4096;
  static constexpr int words = Keys::words;
  using Item = typename Keys::Item;
  Split split;
  Keys keys;
  Span<const Item> items;
  Span<Item> copies;
  Span<const Key<words>> splitters;
  u32 steps = count_steps();

  /// Returns the number of steps in which thread blocks take the same fraction of every group.
  /// Items lie roughly in text order within a group, so the blocks of one step find their keys in
  /// the cache. Returns 0 if the groups' sizes differ so much that most blocks would get nothing,
  /// or some too much.
  u32 count_steps() const {
    const size_t chunks = split.group_of_chunk.size();
    const size_t most_per_block = chunks / split.tuning.least_chunks / 4 + 1;
    const size_t needed = ceil_div<size_t>(split.chunks_of(split.largest), most_per_block);
    const size_t most = 4 * chunks / split.groups.size();
    return needed > most ? 0
                         : static_cast<u32>(min_of<size_t>(split.chunks_of(split.largest), most));
  }

  Grid grid() const {
    const u32 buckets = 1U << split.widest_fan_bits();
    return {steps != 0 ? steps * split.groups.size() : split.group_of_chunk.size(), max_threads,
            shared_size<u64>(buckets) + shared_size<u32>(buckets) +
                DeferredRows<u32>::bytes(batch_rows)};
  }

  static WW_INLINE Key<words> load_key(const Key<words>& key) {
    if constexpr (words % 2 == 0) {
      return load_whole(key);
    } else {
      return key;
    }
  }

  struct Work {
    LargeGroup group;
    Segment rows;  // may be empty
  };

  WW_INLINE Work work_of(size_t block_index) const {
    const auto index = static_cast<u32>(block_index);
    const auto groups = static_cast<u32>(split.groups.size());
    const LargeGroup group =
        split.groups[steps != 0 ? index % groups : split.group_of_chunk[index]];
    if (steps == 0) return {group, split.chunk_of(group, index - group.first_chunk)};
    const u64 chunks = split.chunks_of(group.rows.size);
    const auto rows_before = [&](u32 step) {
      return static_cast<u32>(
          min_of<u64>(step * chunks / steps * split.tuning.chunk_rows, group.rows.size));
    };
    const u32 skipped = rows_before(index / groups);
    return {group, {group.rows.begin + skipped, rows_before(index / groups + 1) - skipped}};
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    const Work work = work_of(block.index());
    const Segment rows = work.rows;
    if (rows.size == 0) return;
    const u32 first = work.group.first_bucket;
    const u32 buckets = split.buckets_of(work.group);
    const u32 skipped = skipped_bits<Keys>(work.group);
    const SplitterTree tree(block.template shared<u64>(buckets), buckets);
    u32* counts = block.template shared<u32>(buckets);
    const DeferredRows<u32> tied(block, batch_rows);
    block.for_each(buckets, [&](u32 b) {
      tree.set(b, split.short_splitters[first + b]);
      counts[b] = 0;
    });
    for (u32 done = 0; done < rows.size; done += batch_rows) {
      const u32 size = min_of(batch_rows, rows.size - done);
      const Item* own_items = items.subspan(rows.begin + done, size).data();
      Item* own_copies = copies.subspan(rows.begin + done, size).data();
      u16* bucket_of = split.bucket_of.subspan(rows.begin + done, size).data();
      const auto file = [&](u32 i, u32 bucket) {
        bucket_of[i] = static_cast<u16>(bucket);
        Block::add(counts[bucket], 1);
      };
      block.for_lanes(1, [&](u32) { tied.clear(); });
      block.template for_strips<4>(size, [&](const auto& strip) {
        const auto own = strip.map([&](u32 k) { return own_items[strip[k]]; });
        const auto pending = strip.map([&](u32 k) { return keys.short_key(own[k], skipped); });
        const auto found = tree.find(strip.map([&](u32 k) { return split_word(pending[k]); }));
        strip.for_each([&](u32 k, u32 i) {
          own_copies[i] = own[k];
          if (found[k].is_equal) return tied.add<Block>(found[k].bucket * batch_rows + i);
          file(i, found[k].bucket);
        });
      });
      tied.for_each(block, [&](u32 entry) {
        const u32 i = entry % batch_rows;
        const u32 highest = entry / batch_rows;
        const Key<words> key = bare_key(keys, own_items[i]);
        const u32 lowest = split.facts[first + highest].first_alike - 1;
        file(i, lowest + last_where(highest - lowest + 1, [&](u32 k) {
                  return !key_less(key, load_key(splitters[first + lowest + k]));
                }));
      });
    }
    block.for_each(buckets, [&](u32 b) {
      if (counts[b] != 0) atomic_add(split.cursors[first + b], counts[b]);
    });
  }
};

/// Turns each group's bucket counts into starting rows, and adds the buckets to the set as groups.
struct ClassifyRows {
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
      const u32 common = split.facts[group.first_bucket + b].common_bits;
      if (is_tile(rows.size)) {
        const u32 tile_class = tile_class_of(rows.size);
        set.tile(tile_class, Block::add(tiles[tile_class], 1)) = Tile(rows, common);
      } else if (rows.size != 0) {
        common == BucketFacts::one_key ? set.add_equal(rows) : set.add(rows, common);
      }
    });
  }
};

/// Moves a chunk's items to their buckets through shared memory, so that writes come in runs.
template <class Item>
struct MoveToBuckets {
  static constexpr u32 max_threads = 512;
  static constexpr bool has_max_threads = true;
  Split split;
  Span<const Item> source;
  Span<Item> target;

  struct Routed {
    Item item;
    u16 bucket;
  };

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
    block.template for_each_fetched<16>(
        rows.size, [&](u32 i) { return bucket_of[i]; },
        [&](u32, u16 bucket) { Block::add(next_slot[bucket], 1); });
    block.for_each(buckets, [&](u32 b) {
      shifts[b] = next_slot[b] == 0 ? 0 : atomic_add(cursors[b], next_slot[b]);
    });
    block.exclusive_scan(next_slot, buckets);
    block.for_each(buckets, [&](u32 b) { shifts[b] -= next_slot[b]; });
    block.template for_each_fetched<8>(
        rows.size,
        [&](u32 i) {
          return Routed{items[i], bucket_of[i]};
        },
        [&](u32, Routed own) {
          const u32 slot = Block::add(next_slot[own.bucket], 1);
          staged_items[slot] = own.item;
          staged_buckets[slot] = own.bucket;
        });
    block.for_each(rows.size, [&](u32 slot) {
      target[shifts[staged_buckets[slot]] + slot] = staged_items[slot];
    });
  }
};

}  // namespace warpwheel::detail
