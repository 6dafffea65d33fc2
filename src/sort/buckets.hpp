// A sample sort's splitters: drawing them, and finding each key's bucket among them.
#pragma once

#include "backend/span.hpp"
#include "sort/key.hpp"

namespace warpwheel::detail {

/// The place, in heap order from 1, of splitter `rank` (from 1) among 2^bits - 1.
WW_INLINE u32 tree_node(u32 rank, u32 bits) {
  return ((1U << bits) + rank) >> (lowest_bit(rank) + 1);
}

/// The index of the k-th of `samples` draws from `size` rows, one from each of equal strata.
WW_INLINE u64 sample_index(u32 k, u32 samples, u64 size, u32 seed) {
  const u64 stratum = size / samples;
  const u64 start = k * stratum + min_of<u64>(k, size - stratum * samples);
  return start + (scramble(k + scramble(seed + 1)) * min_of<u64>(stratum, ~0U) >> 32);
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

  /// Counts a key, and returns its bucket: the number of splitters not above it.
  template <class Block>
  WW_KERNEL u16 count(const Key<Words>& key) const {
    u32 node = 1;
    do {
      const u64 first_word = splitters_.word(node, 0);
      bool below = key[0] < first_word;
      if (key[0] == first_word) below = key_less<1>(key, splitters_.load(node));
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

}  // namespace warpwheel::detail
