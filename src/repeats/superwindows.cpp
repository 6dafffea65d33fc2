#include "repeats/superwindows.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "host/tuned.hpp"

namespace warpwheel::detail {
namespace {

constexpr u32 most_choices = 8192;

/// Folds values that each stand for `width` neighbours into values for `wider`, which is at most
/// four times as many. fold(a, b, c, d, i) gets four values that cover the neighbours from i.
template <class Value, class Fold>
void widen(const Value* __restrict values, u32 width, u32 wider, u32 count, u32* __restrict widened,
           Fold fold) {
  const Value* const second = values + min_of(width, wider - width);
  const Value* const third = values + min_of(2 * width, wider - width);
  const Value* const last = values + (wider - width);
  for (size_t i = 0; i < count; ++i)
    widened[i] = fold(values[i], second[i], third[i], last[i], static_cast<u32>(i));
}

/// Widens values step by step to `most` neighbours. `values` then has `count` results.
template <class Fold>
void widen_fully(u32*& values, u32*& spare, u32 width, u32 most, u32 count, Fold fold) {
  for (; width < most; width *= 4) {
    const u32 wider = min_of(4 * width, most);
    widen(values, width, wider, count + most - wider, spare, fold);
    std::swap(values, spare);
  }
}

inline u32 hash_of(u32 a, u32 b, u32 c, u32 d) {
  const u32 left = (a * 0x9E3779B1 + b) ^ b >> 15;
  return (left * 0x85EBCA6B + (c * 0xC2B2AE35 ^ d ^ d >> 13)) * 0x27D4EB2F;
}

void flag_changes(const u32* __restrict values, u32 count, u8* __restrict flags) {
  flags[0] = 1;
  for (size_t i = 1; i < count; ++i) flags[i] = values[i] != values[i - 1] ? 1 : 0;
  std::fill_n(flags + count, 64, u8{0});
}

u64 mask_of_flags(const u8* flags) {
  u64 mask = 0;
  for (size_t i = 0; i < 64; i += 8) {
    u64 eight = 0;
    std::memcpy(&eight, flags + i, sizeof eight);
    mask |= eight * 0x0102040810204080 >> 56 << i;
  }
  return mask;
}

/// Tells whether each k-mer of a rising series equals the one before. In a periodic text, it reads
/// each byte only once.
class KmerComparer {
 public:
  KmerComparer(const u8* text, u32 k) : text_(text), k_(k) {}

  bool repeats(u32 previous, u32 start) {
    if (std::exchange(period_, start - previous) != start - previous || end_ < start) end_ = start;
    while (end_ < start + k_ && text_[end_] == text_[end_ - period_]) ++end_;
    return end_ == start + k_;
  }

 private:
  const u8* text_;
  u32 k_;
  u32 period_ = 0;
  u32 end_ = 0;  // the text has the period from the last k-mer's start up to here
};

}  // namespace

SuperwindowCutter::SuperwindowCutter(u32 window_length, u32 level)
    : length_(window_length),
      w_(max_of(1U, min_of(window_length / 2 + 1, most_choices) >> min_of(2 * level, 31U))),
      k_(length_ - w_ + 1),
      block_windows_(max_of(2048U, 3 * w_)),
      offset_mask_(std::bit_ceil(block_windows_ + w_) - 1),
      hashes_(block_windows_ + length_),
      spare_(hashes_.size()),
      changes_(block_windows_ + 64) {}

inline const u32* SuperwindowCutter::choose(const u8* text, u32 windows) {
  u32* values = hashes_.data();
  u32* spare = spare_.data();
  const u32 kmers = windows + w_ - 1;
  const u32 gram = min_of(k_, 4U);
  widen(text, 1, gram, kmers + k_ - gram, values,
        [](u32 a, u32 b, u32 c, u32 d, u32 /*i*/) { return a | b << 8 | c << 16 | d << 24; });
  u32 width = gram;
  while (4 * width < k_) width *= 4;
  widen_fully(values, spare, gram, width, kmers + k_ - width,
              [](u32 a, u32 b, u32 c, u32 d, u32 /*i*/) { return hash_of(a, b, c, d); });
  widen(values, width, k_, kmers, spare, [mask = offset_mask_](u32 a, u32 b, u32 c, u32 d, u32 i) {
    return (hash_of(a, b, c, d) & ~mask) | i;
  });
  std::swap(values, spare);
  widen_fully(values, spare, 1, w_, windows, [](u32 a, u32 b, u32 c, u32 d, u32 /*i*/) {
    return min_of(min_of(a, b), min_of(c, d));
  });
  return values;
}

inline void SuperwindowCutter::cut_block(const u8* text, u32 windows, u64 position,
                                         std::vector<Superwindow>& found) {
  const u32* const chosen = choose(text, windows);
  flag_changes(chosen, windows, changes_.data());
  KmerComparer comparer(text, k_);
  u32 first = 0;
  u32 previous = chosen[0] & offset_mask_;
  bool is_periodic = false;
  const auto close = [&, k = k_](u32 end) {
    const u64 key = XXH3_64bits(text + previous, k) >> (64 - Superwindow::key_bits);
    found.emplace_back() = {position + first, end - first, is_periodic ? 1U : 0U, key};
    first = end;
  };
  for (u32 base = 0; base < windows; base += 64) {
    for (u64 mask = mask_of_flags(&changes_[base]) & ~u64{base == 0}; mask != 0; mask &= mask - 1) {
      const u32 window = base + std::countr_zero(mask);
      const u32 start = chosen[window] & offset_mask_;
      const bool repeats = comparer.repeats(previous, start);
      if (!repeats) close(window);
      is_periodic = repeats;
      previous = start;
    }
  }
  close(windows);
}

void SuperwindowCutter::cut(std::string_view text, u64 position, std::vector<Superwindow>& found) {
  run_tuned([&] {
    for (size_t done = 0; done + length_ <= text.size(); done += block_windows_) {
      const size_t windows = min_of<size_t>(block_windows_, text.size() - done - length_ + 1);
      cut_block(reinterpret_cast<const u8*>(&text[done]), static_cast<u32>(windows),
                position + done, found);
    }
  });
}

}  // namespace warpwheel::detail
