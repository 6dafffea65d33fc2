// The short keys of some splitters in shared memory, and the search among them.
#pragma once

#include "segsort/key.hpp"

namespace warpwheel::detail {

/// The words lie in heap order from slot 1, the greater on the left, so that the words of a level
/// lie in different banks. Splitter 0 is below every word.
class SplitterTree {
 public:
  /// `buckets` is a power of two, from 4 to 2^15.
  WW_INLINE SplitterTree(u64* words, u32 buckets) : buckets_(buckets), words_(words) {}

  WW_INLINE void set(u32 rank, u64 word) const {
    words_[slot_above(2 * buckets_ - 1 - rank)] = rank == 0 ? ~u64{0} : word;
  }

  struct Found {
    u32 bucket;  // the number of splitters whose words are not above the word
    bool is_equal;
  };

  /// Searches for several words in step.
  template <int Count>
  WW_INLINE Array<Found, Count> find(const Array<u64, Count>& sought) const {
    Array<u32, Count> offsets;
    const auto descend = [&](u32 k, u32 offset) {
      offsets[k] = add_if_below<sizeof(u64)>(2 * offset, sought[k], word_at(words_, offset));
    };
    WW_UNROLL
    for (u32 k = 0; k < Count; ++k) descend(k, sizeof(u64));
    WW_NO_UNROLL
    for (u32 level = 2; level < buckets_; level *= 2) {
      WW_UNROLL
      for (u32 k = 0; k < Count; ++k) descend(k, offsets[k]);
    }
    Array<Found, Count> found;
    WW_UNROLL
    for (u32 k = 0; k < Count; ++k) {
      const u32 leaf = offsets[k] / sizeof(u64);
      found[k] = {2 * buckets_ - 1 - leaf, words_[slot_above(leaf)] == sought[k]};
    }
    return found;
  }

 private:
  /// The slot of the splitter that starts a leaf's bucket: the last at which its path turned left.
  static WW_INLINE u32 slot_above(u32 leaf) { return leaf >> (lowest_bit(~leaf) + 1); }

  u32 buckets_;
  u64* words_;
};

}  // namespace warpwheel::detail
