// A thread block's copy of the short keys of a group's splitters, and the search among them.
#pragma once

#include "segsort/key.hpp"
#include "segsort/tuning.hpp"

namespace warpwheel::detail {

class SplitterTree {
 public:
  static constexpr size_t bytes(u32 buckets) { return 2 * shared_size<u64>(buckets); }

  template <class Block>
  WW_KERNEL SplitterTree(Block& block, u32 buckets)
      : buckets_(buckets),
        tree_(block.template shared<u64>(buckets)),
        by_rank_(block.template shared<u64>(buckets)) {}

  WW_INLINE void set(u32 rank, u64 word) const {
    const u32 leaf = 2 * buckets_ - rank;
    if (rank != 0) tree_[leaf >> (lowest_bit(leaf) + 1)] = word;
    by_rank_[rank] = rank == 0 ? ~u64{0} : word;
  }

  /// The number of splitters whose words are not above `word`.
  WW_INLINE u32 count_up_to(u64 word) const {
    const u32 levels = highest_bit(buckets_);
    u32 offset = sizeof(u64);
    WW_UNROLL
    for (u32 count = 8; count != 0; count /= 2) {
      if ((levels & count) == 0) continue;
      WW_UNROLL
      for (u32 level = 0; level < count; ++level)
        offset = add_if_below<sizeof(u64)>(2 * offset, word, word_at(tree_, offset));
    }
    return 2 * buckets_ - 1 - offset / static_cast<u32>(sizeof(u64));
  }

  WW_INLINE bool has_word(u32 rank, u64 word) const { return by_rank_[rank] == word; }

 private:
  u32 buckets_;
  u64* tree_;  // in heap order from 1, the greater on the left
  u64* by_rank_;
};

}  // namespace warpwheel::detail
