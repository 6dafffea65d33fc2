// Sorts a cacheful of distinct 63-bit words, with few branches that depend on them.
//
// Radix passes from the top split the words until each is within `reach` places of its own. Then
// each word finds its place by counting the inversions with its neighbours, which vectorises.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <utility>
#include <vector>

#include "backend/arena.hpp"
#include "induce/batched.hpp"

namespace warpwheel::detail {

class WordSorter {
 public:
  using Word = std::int64_t;
  static constexpr u32 reach = 12;

  static size_t bytes_needed(size_t capacity) {
    return 2 * (capacity + 2 * margin) * sizeof(Word) + 2 * Arena::alignment;
  }

  WordSorter(size_t capacity, Arena& arena)
      : words_(arena.take<Word>(capacity + 2 * margin).data() + margin),
        sorted_(arena.take<Word>(capacity + 2 * margin).data() + margin) {
    std::fill_n(words_ - margin, margin, -1);
  }

  Word* words() const { return words_; }

  /// Sorts the first `count` words, and returns them, followed by -1. The words must already be in
  /// order by their bits from `group_shift` up, and by their low `index_bits`.
  const Word* sort(u32 count, u32 group_shift, u32 index_bits) {
    const Word* const words = words_;
    for (u32 i = 0; i + reach / 2 < count;) {
      // A group of more than `reach` words has two that are half as far apart, at even steps.
      const Word group = words[i] >> group_shift;
      if (words[i + reach / 2] >> group_shift != group) {
        i += reach / 2;
        continue;
      }
      u32 first = i;
      while (words[first - std::ptrdiff_t{1}] >> group_shift == group) --first;
      for (i += reach / 2; i < count && words[i] >> group_shift == group;) ++i;
      if (i - first > reach) pending_.push_back({first, i - first});
    }
    while (!pending_.empty()) {
      const Range range = pending_.back();
      pending_.pop_back();
      split(range, index_bits);
    }
    settle(count);
    return sorted_;
  }

 private:
  static constexpr u32 margin = 32;
  static constexpr u32 most_digit_bits = 11;

  struct Range {
    u32 first;
    u32 size;
  };

  /// Makes one stable radix pass, on the highest bits that differ.
  void split(Range range, u32 index_bits) {
    Word* const words = words_ + range.first;
    Word* const copy = sorted_;
    const u32 size = range.size;
    u64 differing = 0;
    for (u32 i = 0; i < size; ++i) differing |= (copy[i] = words[i]) ^ words[0];
    const u32 top = std::bit_width(differing);
    if (top <= index_bits) return;
    const u32 digit_bits = min_of(min_of(most_digit_bits, top - index_bits), highest_bit(size));
    const u32 shift = top - digit_bits;
    const u32 mask = (1U << digit_bits) - 1;
    std::array<u32, size_t{1} << most_digit_bits> next;
    std::fill_n(next.data(), mask + 1, 0);
    const auto digit_of = [=](size_t i) { return static_cast<size_t>(copy[i] >> shift & mask); };
    load_then_store(size, digit_of, [&](size_t /*i*/, size_t digit) { ++next[digit]; });
    for (u32 digit = 0, sum = 0; digit <= mask; ++digit) {
      const u32 members = std::exchange(next[digit], sum);
      if (members > reach) pending_.push_back({range.first + sum, members});
      sum += members;
    }
    deal(size, next.data(), digit_of, [=](size_t i, size_t place) { words[place] = copy[i]; });
  }

  void settle(u32 count) {
    constexpr std::ptrdiff_t tile = 256;
    using Lanes = Word __attribute__((vector_size(4 * sizeof(Word))));
    Word* const words = words_;
    Word* const sorted = sorted_;
    std::fill_n(words + count, margin, std::numeric_limits<Word>::max());
    for (std::ptrdiff_t first = 0; first < count; first += tile) {
      const std::ptrdiff_t size = min_of<std::ptrdiff_t>(tile, count - first);
      const Word* const own = words + first;
      std::array<Word, tile> moves;
      for (std::ptrdiff_t i = 0; i < size; i += 4) {
        Lanes middle;
        Lanes before;
        Lanes after;
        std::memcpy(&middle, own + i, sizeof middle);
        Lanes sum = {};
#pragma GCC unroll 16
        for (std::ptrdiff_t distance = 1; distance < reach; ++distance) {
          std::memcpy(&before, own + i - distance, sizeof before);
          std::memcpy(&after, own + i + distance, sizeof after);
          sum += (before > middle) - (middle > after);
        }
        std::memcpy(&moves[i], &sum, sizeof sum);
      }
      load_then_store(
          size, [&](size_t i) { return moves[i]; },
          [&](size_t i, Word move) { sorted[first + i + move] = own[i]; });
    }
    sorted[count] = -1;
  }

  Word* words_;
  Word* sorted_;
  std::vector<Range> pending_;
};

}  // namespace warpwheel::detail
