// Ranks words in a thread block's shared memory: a sample splits them into buckets, and each word
// counts the words below it in its bucket.
//
// A word has word_bits bits and ends in its index, which does not affect its order. Equal words
// share a rank. A frequent word is likely to be a splitter and to get a bucket of its own, where
// nothing is counted.
#pragma once

#include "segsort/splitter_tree.hpp"

namespace warpwheel::detail {

/// Two numbers below 2^16, loaded as one.
struct alignas(4) ShortPair {
  u16 first;
  u16 second;
};

WW_INLINE ShortPair short_pair(u32 first, u32 second) {
  return {static_cast<u16>(first), static_cast<u16>(second)};
}

class WordRanks {
 public:
  /// Up to this many words are quicker to rank by counting than to split.
  static constexpr u32 most_counted = 40;

  static constexpr size_t bytes(u32 capacity) {
    return shared_size<u64>(capacity) + shared_size<u64>(capacity + padding) +
           shared_size<ShortPair>(capacity) + shared_size<u64>(samples_for(capacity)) +
           shared_size<u32>(2 * samples_for(capacity));
  }

  template <class Block>
  WW_KERNEL WordRanks(Block& block, u32 capacity)
      : given(block.template shared<u64>(capacity)),
        bucketed(block.template shared<u64>(capacity + padding)),
        ranges(block.template shared<ShortPair>(capacity)),
        splitters_(block.template shared<u64>(samples_for(capacity))),
        starts_(block.template shared<u32>(2 * samples_for(capacity))) {}

  /// Fills `bucketed` and `ranges` from more than most_counted words in `given`, and zeroes those.
  template <class Block>
  WW_KERNEL void split(Block& block, u32 count, u32 index_mask) const {
    const u32 samples = samples_for(count);
    block.for_each(samples, [&](u32 k) {
      bucketed[k] = given[draw(k, samples, count)];
      starts_[2 * k] = starts_[2 * k + 1] = 0;
      pad(k, count);
    });
    const SplitterTree tree(splitters_, samples);
    block.for_each(samples, [&](u32 k) {
      tree.set(count_below(short_pair(0, samples), bucketed[k]), bucketed[k] & ~u64{index_mask});
    });
    block.template for_strips<2>(count, [&](const auto& strip) {
      const auto found =
          tree.find(strip.map([&](u32 k) { return given[strip[k]] & ~u64{index_mask}; }));
      strip.for_each([&](u32 k, u32 i) {
        const u32 bucket = 2 * found[k].bucket + (found[k].is_equal ? 0 : 1);
        ranges[i] = short_pair(bucket, Block::add(starts_[bucket], 1));
      });
    });
    block.short_scan(starts_, 2 * samples);
    block.for_each(count, [&](u32 i) {
      const auto [bucket, place] = ranges[i];
      const u32 begin = starts_[bucket];
      const u32 end = bucket + 1U == 2 * samples ? count : starts_[bucket + bucket % 2];
      bucketed[begin + place] = given[i];
      given[i] = 0;
      ranges[i] = short_pair(begin, end);
    });
  }

  /// Writes the padding after `count` bucketed words. Before they are ranked, call this for every
  /// index `i` of some step.
  WW_INLINE void pad(u32 i, u32 count) const {
    if (i == 0) {
      for (u32 extra = 0; extra < padding; ++extra) bucketed[count + extra] = ~u64{0};
    }
  }

  /// The number of words below `bound`, given that all before `range` are below it and none after.
  WW_INLINE u32 count_below(ShortPair range, u64 bound) const {
    u32 below = range.first & ~1U;
    WW_NO_UNROLL
    for (u32 at = below; at < range.second; at += 4) {
      WW_UNROLL
      for (u32 i = 0; i < 4; i += 2) {
        const WordPair pair = *reinterpret_cast<const WordPair*>(bucketed + at + i);
        below = add_if_below(add_if_below(below, pair.first, bound), pair.second, bound);
      }
    }
    return below;
  }

  u64* given;
  u64* bucketed;
  ShortPair* ranges;  // by index: the part of `bucketed` that a word must be compared with

 private:
  struct alignas(16) WordPair {
    u64 first;
    u64 second;
  };

  static constexpr u32 padding = 3;
  static constexpr u32 least_samples = 16;

  /// The sample size is near count^(2/3), where ranking the sample costs as much as ranking the
  /// buckets.
  static WW_INLINE constexpr u32 samples_for(u32 count) {
    if (count <= 320) return count <= 80 ? least_samples : 32;
    return count <= 900 ? 64 : count <= 2400 ? 128 : 256;
  }

  /// Draws a stratified sample as sample_index does, but with no division: `samples` is a power of
  /// two.
  static WW_INLINE u32 draw(u32 k, u32 samples, u32 count) {
    const u32 shift = highest_bit(samples);
    const u32 begin = k * count >> shift;
    return begin + ((((k + 1) * count >> shift) - begin) * (scramble(k + count) >> 16) >> 16);
  }

  u64* splitters_;
  u32* starts_;  // two buckets for each splitter: the words equal to it, then those up to the next
};

}  // namespace warpwheel::detail
