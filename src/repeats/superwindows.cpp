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

void hash_grams(const u8* __restrict text, u32 gram_bytes, u32 count, u32 offset_mask,
                u32* __restrict hashes) {
  const u8* const second = text + min_of(1U, gram_bytes - 1);
  const u8* const third = text + min_of(2U, gram_bytes - 1);
  const u8* const fourth = text + min_of(3U, gram_bytes - 1);
  for (size_t i = 0; i < count; ++i) {
    const u32 gram = text[i] | second[i] << 8 | third[i] << 16 | u32{fourth[i]} << 24;
    // A gram of one repeated byte ranks last. Otherwise indentation would make many superwindows.
    const u32 hash = gram == std::rotl(gram, 8) ? ~0U : gram * 0x9E3779B1;
    hashes[i] = (hash & ~offset_mask) | static_cast<u32>(i);
  }
}

/// Turns the minima of `width` values into those of `wider`, which is at most four times as many.
void widen_minima(const u32* __restrict minima, u32 width, u32 wider, u32 count,
                  u32* __restrict widened) {
  const u32* const second = minima + min_of(width, wider - width);
  const u32* const third = minima + min_of(2 * width, wider - width);
  const u32* const last = minima + (wider - width);
  for (size_t i = 0; i < count; ++i)
    widened[i] = min_of(min_of(minima[i], second[i]), min_of(third[i], last[i]));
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
      hashes_(block_windows_ + w_),
      spare_(hashes_.size()),
      changes_(block_windows_ + 64) {}

inline const u32* SuperwindowCutter::choose(const u8* text, u32 windows) {
  u32* minima = hashes_.data();
  u32* spare = spare_.data();
  hash_grams(text, min_of(k_, 4U), windows + w_ - 1, offset_mask_, minima);
  for (u32 width = 1; width < w_; width *= 4) {
    const u32 wider = min_of(4 * width, w_);
    widen_minima(minima, width, wider, windows + w_ - wider, spare);
    std::swap(minima, spare);
  }
  return minima;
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
    found.push_back({position + first, end - first, is_periodic ? 1U : 0U, key});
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
