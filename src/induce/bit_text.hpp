// A text as a big-endian stream of codes. One load gives a symbol of any width, or a sort key.
#pragma once

#include <bit>
#include <cstring>
#include <utility>

#include "backend/span.hpp"

namespace warpwheel::detail {

static_assert(std::endian::native == std::endian::little);

/// Ones stand before the first symbol, so suffix 0 never seems to follow an S-type suffix. Zeros
/// follow the last symbol.
struct BitText {
  static constexpr u32 front_bytes = 16;
  static constexpr u32 back_bytes = 32;
  /// A window has at least this many bits of the text.
  static constexpr u32 window_bits = 57;

  const u8* bytes;
  u64 length;
  u32 bits;

  static u32 bits_for(u64 alphabet) { return std::bit_width((alphabet - 1) | 1); }
  static size_t bytes_needed(u64 length, u32 bits) {
    return front_bytes + ceil_div<u64>(length, 8) * bits + back_bytes;
  }

  WW_INLINE u64 bit_of(u64 position) const { return position * bits + u64{8} * front_bytes; }

  WW_INLINE u64 window(u64 bit) const {
    u64 word = 0;
    std::memcpy(&word, bytes + bit / 8, sizeof word);
    return __builtin_bswap64(word) << bit % 8;
  }

  /// `position` may be -1.
  WW_INLINE u64 operator[](u64 position) const { return window(bit_of(position)) >> (64 - bits); }

  /// The two symbols before a position, which is not 0.
  WW_INLINE std::pair<u64, u64> pair_before(u64 position) const {
    const u64 both = window(bit_of(position - 2));
    const u64 second = 2 * bits <= window_bits ? both << bits : window(bit_of(position - 1));
    return {both >> (64 - bits), second >> (64 - bits)};
  }

  /// A window may lie across two cache lines.
  WW_INLINE void prefetch_bits(u64 bit) const {
    prefetch(bytes + bit / 8);
    prefetch(bytes + bit / 8 + 11);
  }
};

}  // namespace warpwheel::detail
