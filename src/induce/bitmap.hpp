// One bit for each of many items, in an arena.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <vector>

#include "backend/arena.hpp"
#include "host/tuned.hpp"

namespace warpwheel::detail {

struct Bitmap {
  static constexpr u32 overrun = 12;

  Span<u64> words;

  static Bitmap take(u64 size, Arena& arena) { return {arena.take<u64>(size / 64 + 1)}; }
  static Bitmap take_clear(u64 size, Arena& arena) {
    const Bitmap map = take(size, arena);
    std::fill_n(map.words.data(), map.words.size(), 0);
    return map;
  }

  WW_INLINE bool operator[](u64 i) const { return (words[i / 64] >> i % 64 & 1) != 0; }
  WW_INLINE void set_if(u64 i, bool condition) const { words[i / 64] |= u64{condition} << i % 64; }
  WW_INLINE void merge_atomically(size_t word, u64 bits) const {
    std::atomic_ref(words[word]).fetch_or(bits, std::memory_order_relaxed);
  }

  /// Returns the number of set bits before each range of `grain` words.
  std::vector<u64> counts_before(size_t grain) const {
    std::vector<u64> counts(ceil_div(words.size(), grain));
    run_tuned([&] {
      for (size_t range = 1; range < counts.size(); ++range) {
        u64 sum = counts[range - 1];
        for (size_t w = (range - 1) * grain; w < range * grain; ++w) sum += popcount(words[w]);
        counts[range] = sum;
      }
    });
    return counts;
  }

  /// Lists the set bits of a range of words, and returns their number. It may write `overrun`
  /// further entries, which spares it most branches.
  template <class Index>
  WW_INLINE size_t list(size_t first_word, size_t end_word, Index* found) const {
    size_t count = 0;
    for (size_t w = first_word; w < end_word; ++w) {
      u64 word = words[w];
      Index* next = found + count;
      for (count += popcount(word); word != 0; next += overrun) {
#pragma GCC unroll 12
        for (u32 i = 0; i < overrun; ++i, word &= word - 1)
          next[i] = static_cast<Index>(64 * w + std::countr_zero(word));
      }
    }
    return count;
  }

  /// Calls visit(i) for each set bit in a range of words, in rising order.
  template <class Visit>
  WW_INLINE void for_set_bits(size_t first_word, size_t end_word, Visit visit) const {
    for (size_t w = first_word; w < end_word; ++w) {
      for (u64 word = words[w]; word != 0; word &= word - 1) visit(64 * w + trailing_zeros(word));
    }
  }
};

}  // namespace warpwheel::detail
