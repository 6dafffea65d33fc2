// A text as dense codes of `bits` bits, most significant first, so that words compare as text.
// The text's last symbol also stands before its first, and zeros follow its end.
#pragma once

#include "backend/span.hpp"

namespace warpwheel::detail {

/// A word that needs no more work.
struct ReadyWord {
  u64 word;
  WW_INLINE u64 get() const { return word; }
};

/// The loads that hold a word at any bit. A GPU's thread waits for them only in get(), so it can
/// have several words under way.
struct PendingWord {
  Quad quad;
  Array<u32, 2> more;
  u32 shift;

  WW_INLINE u64 get() const {
    const bool far = (shift & 64) != 0;
    const bool odd = (shift & 32) != 0;
    const Array<u32, 4> near{far ? quad[2] : quad[0], far ? quad[3] : quad[1],
                             far ? more[0] : quad[2], far ? more[1] : quad[3]};
    const u32 middle = odd ? near[2] : near[1];
    return u64{funnel_left(odd ? near[1] : near[0], middle, shift)} << 32 |
           funnel_left(middle, odd ? near[3] : near[2], shift);
  }
};

struct PackedText {
  static constexpr u32 front_words = 4;
  static constexpr u32 back_words = 16;
  /// A context is context_bits of text, and then the history_bits that stand before them.
  static constexpr u32 history_bits = 24;
  static constexpr u32 context_bits = 256 - history_bits;
  static constexpr u64 history_mask = (1U << history_bits) - 1;

  Span<const u32> words;
  Span<const u8> byte_of_code;  // indexed by a code's low byte
  u64 length;
  u32 bits;  // the bits of a code, up to 32
  u32 max_code;
  bool is_spilled;
  u32 first_bit = front_words * 32;

  static size_t words_needed(size_t length, u32 bits) {
    return front_words + ceil_div<size_t>(length, 32) * bits + back_words;
  }

  WW_INLINE u32 context_symbols() const { return context_bits / bits; }
  WW_INLINE u32 code_mask() const { return ~0U >> (32 - bits); }
  WW_INLINE u64 bit_of(u64 position) const { return position * bits + first_bit; }

  // A GPU and a CPU load the same bits in different ways. `as_gpu` lets a test run either way.
  template <bool as_gpu = is_device_code>
  WW_INLINE u64 word_at_bit(u64 bit) const {
    const Span<const u32> at = words.subspan(bit / 32, 3);
    const auto shift = static_cast<u32>(bit);
    if constexpr (as_gpu) {
      return u64{funnel_left(at[0], at[1], shift)} << 32 | funnel_left(at[1], at[2], shift);
    } else {
      return pair_at(&at[0]) << (shift % 32) | u64{at[2]} << (shift % 32) >> 32;
    }
  }

  /// Works like word_at_bit where neighbouring threads read far apart, but only the first `Count`
  /// bits are right. A GPU pays for each load of each thread, so most threads make only one.
  template <u32 Count = 64, bool as_gpu = is_device_code>
  WW_INLINE auto scattered_word(u64 bit) const {
    if constexpr (as_gpu) {
      const u32* first = words.subspan(bit / 128 * 4, 6).data();
      PendingWord word{load_quad(first), {}, static_cast<u32>(bit)};
      if (word.shift % 128 > 128 - Count) word.more = load_pair(first + 4);
      return word;
    } else {
      return ReadyWord{word_at_bit<false>(bit)};
    }
  }

  /// Returns the first 32 bits of a suffix.
  WW_INLINE u32 head(u64 position) const { return head_at_bit(bit_of(position)); }
  WW_INLINE u32 code(u64 position) const { return head(position) >> (32 - bits); }
  WW_INLINE u32 code_before(u64 position) const {
    return head_at_bit(bit_of(position) - bits) >> (32 - bits);
  }

  /// Works like code, but reads only the words that the symbol lies in.
  WW_INLINE u32 code_within(u64 position) const {
    const u64 bit = bit_of(position);
    return funnel_left(words[bit / 32], words[(bit + bits - 1) / 32], static_cast<u32>(bit)) >>
           (32 - bits);
  }

  /// Calls visit(1 << i, head(first + i)) for i below 32. `first` is a multiple of 32.
  /// Widths up to a byte each get code of their own, in which every shift is a constant.
  template <u32 Bits = 8, class Visit>
  WW_INLINE void for_heads_of_group(u64 first, Visit visit) const {
    if constexpr (Bits == 0) {
      WW_NO_UNROLL
      for (u32 i = 0; i < 32; ++i) visit(1U << i, head(first + i));
    } else if (bits != Bits) {
      for_heads_of_group<Bits - 1>(first, visit);
    } else {
      // The known alignment lets a GPU load several words at once.
      constexpr size_t alignment = Bits % 4 == 0 ? 16 : Bits % 2 == 0 ? 8 : 4;
      const auto* source = static_cast<const u32*>(
          __builtin_assume_aligned(words.subspan(bit_of(first) / 32, Bits + 1).data(), alignment));
      Array<u32, Bits + 1> at;
      WW_UNROLL
      for (u32 w = 0; w <= Bits; ++w) at[w] = source[w];
      WW_UNROLL
      for (u32 i = 0; i < 32; ++i)
        visit(1U << i, funnel_left(at[i * Bits / 32], at[i * Bits / 32 + 1], i * Bits));
    }
  }

  WW_INLINE void prefetch_context(u64 position) const {
    const u32* first = words.data() + (bit_of(min_of(position, length)) - history_bits) / 32;
    prefetch(first);
    prefetch(first + 8);
  }

  /// Returns the context that starts at a position's bit. The position may be `length`.
  template <bool as_gpu = is_device_code>
  WW_INLINE Array<u64, 4> context_at_bit(u64 first) const {
    Array<u64, 4> result;
    if constexpr (as_gpu) {
      const u64 bit = first - history_bits;
      const Array<u32, 12> raw = nine_words_at(bit);
      Array<u32, 8> aligned;
      WW_UNROLL
      for (u32 i = 0; i < 8; ++i)
        aligned[i] = funnel_left(raw[i], raw[i + 1], static_cast<u32>(bit));
      WW_UNROLL
      for (u32 i = 0; i < 8; i += 2) {
        result[i / 2] = u64{funnel_left(aligned[i], aligned[i + 1], history_bits)} << 32 |
                        funnel_left(aligned[i + 1], aligned[(i + 2) % 8], history_bits);
      }
    } else {
      const u64 bit = first;
      const Span<const u32> at = words.subspan(bit / 32, 9);
      for (u32 i = 0; i < 8; i += 2)
        result[i / 2] = pair_at(&at[i]) << (bit % 32) | u64{at[i + 2]} << (bit % 32) >> 32;
      result[3] = (result[3] & ~history_mask) |
                  (pair_at(&words[bit / 32 - 1]) << (bit % 32) >> 32 & history_mask);
    }
    return result;
  }

 private:
  WW_INLINE u32 head_at_bit(u64 bit) const {
    return funnel_left(words[bit / 32], words[bit / 32 + 1], static_cast<u32>(bit));
  }

  /// Loads two words from an address that is a multiple of 8.
  static WW_INLINE Array<u32, 2> load_pair(const u32* first) {
#ifdef __CUDA_ARCH__
    const uint2 pair = __ldg(reinterpret_cast<const uint2*>(first));
    return {{pair.x, pair.y}};
#else
    return {{first[0], first[1]}};
#endif
  }

  static WW_INLINE u64 pair_at(const u32* first) {
    u64 pair = 0;
    std::memcpy(&pair, first, sizeof pair);
    return pair << 32 | pair >> 32;
  }

  /// A scattered load costs a GPU by the instruction, so three wide ones beat nine narrow ones.
  WW_INLINE Array<u32, 12> nine_words_at(u64 bit) const {
    Array<u32, 12> raw;
    WW_UNROLL
    for (u32 q = 0; q < 3; ++q) {
      const Quad quad = load_quad(&words[(bit / 128 + q) * 4]);
      WW_UNROLL
      for (u32 i = 0; i < 4; ++i) raw[q * 4 + i] = quad[i];
    }
    WW_UNROLL
    for (u32 i = 0; i < 10; ++i) raw[i] = (bit & 64) != 0 ? raw[i + 2] : raw[i];
    WW_UNROLL
    for (u32 i = 0; i < 9; ++i) raw[i] = (bit & 32) != 0 ? raw[i + 1] : raw[i];
    return raw;
  }
};

}  // namespace warpwheel::detail
