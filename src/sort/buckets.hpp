// The two halves of a sample sort's pass: finding each key's bucket, and moving items to theirs.
#pragma once

#include "backend/span.hpp"
#include "sort/key.hpp"

namespace warpwheel::detail {

/// The place, in heap order from 1, of splitter `rank` (from 1) among 2^bits - 1.
WW_INLINE u32 tree_node(u32 rank, u32 bits) {
  return ((1U << bits) + rank) >> (lowest_bit(rank) + 1);
}

/// The index of the k-th of `samples` draws from `size` rows, one from each of equal strata.
WW_INLINE u32 sample_index(u32 k, u32 samples, u32 size, u32 seed) {
  const u32 stratum = size / samples;
  const u32 start = k * stratum + min_of(k, size % samples);
  return start + static_cast<u32>(u64{scramble(k + scramble(seed + 1))} * stratum >> 32);
}

/// A block's copy of a tree of splitters, and its count of the keys in each bucket.
template <int Words>
class BucketCounter {
 public:
  static constexpr size_t bytes(u32 bits) {
    return SharedKeys<Words>::bytes(1U << bits) + shared_size<u32>(size_t{1} << bits);
  }

  template <class Block>
  WW_KERNEL BucketCounter(Block& block, Span<const Key<Words>> tree)
      : buckets_(static_cast<u32>(tree.size())),
        splitters_(block, buckets_),
        counts_(block.template shared<u32>(buckets_)) {
    block.for_each(buckets_, [&](u32 node) {
      if (node != 0) splitters_.store(node, tree[node]);
      counts_[node] = 0;
    });
  }

  /// Counts a key, and returns its bucket: the number of splitters not above it. Where it equals
  /// the splitter at a node, is_below(node) decides.
  template <class Block, class IsBelow>
  WW_KERNEL u16 count(const Key<Words>& key, IsBelow is_below) const {
    u32 node = 1;
    do {
      const u64 first_word = splitters_.word(node, 0);
      bool below = key[0] < first_word;
      if (key[0] == first_word) {
        Key<Words> splitter = splitters_.load(node);
        splitter[0] = key[0];
        below = key_less<1>(key, splitter) || (key_equal(key, splitter) && is_below(node));
      }
      node = 2 * node + (below ? 0 : 1);
    } while (node < buckets_);
    Block::add(counts_[node - buckets_], 1);
    return static_cast<u16>(node - buckets_);
  }

  template <class Block>
  WW_KERNEL void add_to(Block& block, Span<u32> totals) const {
    block.for_each(buckets_, [&](u32 bucket) {
      if (counts_[bucket] != 0) atomic_add(totals[bucket], counts_[bucket]);
    });
  }

 private:
  u32 buckets_;
  SharedKeys<Words> splitters_;
  u32* counts_;
};

/// Moves a chunk's items to their buckets through shared memory, so that writes come in runs.
struct ChunkScatter {
  static constexpr size_t bytes(u32 rows, u32 buckets) {
    return shared_size<u32>(rows) + shared_size<u16>(rows) + 2 * shared_size<u32>(buckets);
  }

  Span<const u16> bucket_of;  // of each row in the chunk
  u32 first_bucket;   // rows outside the buckets of `cursors`, which start here, are skipped
  Span<u32> cursors;  // the next free place of each bucket
  Span<u32> target;

  template <class Block, class ItemOf>
  WW_KERNEL void run(Block& block, ItemOf item_of) const {
    const auto rows = static_cast<u32>(bucket_of.size());
    const auto buckets = static_cast<u32>(cursors.size());
    u32* staged_items = block.template shared<u32>(rows);
    u16* staged_buckets = block.template shared<u16>(rows);
    u32* next_slot = block.template shared<u32>(buckets);
    u32* shifts = block.template shared<u32>(buckets);
    block.for_each(buckets, [&](u32 bucket) { next_slot[bucket] = 0; });
    block.for_each(rows, [&](u32 i) {
      const u32 bucket = bucket_of[i] - first_bucket;
      if (bucket < buckets) Block::add(next_slot[bucket], 1);
    });
    block.for_each(buckets, [&](u32 bucket) {
      shifts[bucket] = next_slot[bucket] == 0 ? 0 : atomic_add(cursors[bucket], next_slot[bucket]);
    });
    const u32 staged = block.exclusive_scan(next_slot, buckets);
    block.for_each(buckets, [&](u32 bucket) { shifts[bucket] -= next_slot[bucket]; });
    block.for_each(rows, [&](u32 i) {
      const u32 bucket = bucket_of[i] - first_bucket;
      const u32 item = item_of(i);
      if (bucket >= buckets) return;
      const u32 slot = Block::add(next_slot[bucket], 1);
      staged_items[slot] = item;
      staged_buckets[slot] = static_cast<u16>(bucket);
    });
    block.for_each(staged, [&](u32 slot) {
      target[shifts[staged_buckets[slot]] + slot] = staged_items[slot];
    });
  }
};

}  // namespace warpwheel::detail
