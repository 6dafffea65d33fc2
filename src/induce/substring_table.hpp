// A hash table of a level's distinct LMS substrings, which threads fill together.
//
// A *short* substring, of up to 57 bits, is its own key. The key of a *long* one, of up to 511
// symbols, holds its length, some bits of its hash, and the position of a copy to compare with.
// A longer substring, and the text's last, gets a slot to itself. The sort that follows finds
// which of those are equal.
#pragma once

#include <atomic>

#include "induce/bit_text.hpp"
#include "induce/bitmap.hpp"

namespace warpwheel::detail {

/// Inner loops copy this view, so that no store can change it. An empty slot is 0.
struct SubstringTable {
  static constexpr u64 full = ~u64{0};

  /// A key, and the slot where the search for it starts.
  struct Entry {
    u64 key;
    u64 home;
  };

  BitText text;
  Bitmap lms;
  Span<u64> slots;

  /// Returns the next LMS position. If none is near, it returns a position so far on that the
  /// substring gets a slot to itself.
  WW_INLINE u64 next_lms(u64 position) const {
    size_t w = position / 64;
    u64 word = lms.words[w] & ~u64{1} << position % 64;
    const size_t last = min_of<size_t>(w + most_symbols / 64 + 1, lms.words.size() - 1);
    while (word == 0 && w < last) word = lms.words[++w];
    return word == 0 ? position + most_symbols : 64 * w + trailing_zeros(word);
  }

  WW_INLINE bool is_short(u64 position, u64 next) const {
    return (next + 1 - position) * text.bits <= BitText::window_bits;
  }

  /// A substring does not end in the highest code, so padding with ones keeps short ones apart.
  /// Their keys are odd, and the others are even.
  WW_INLINE Entry short_entry(u64 position, u64 next) const {
    const u64 key =
        text.window(text.bit_of(position)) | ~u64{0} >> (next + 1 - position) * text.bits % 64;
    return {key, home_of(mix(key))};
  }

  WW_INLINE Entry long_entry(u64 position, u64 next) const {
    const u64 symbols = next + 1 - position;
    if (symbols > most_symbols) return {2 * position, home_of(mix(position))};
    u64 hash = symbols;
    for_windows(symbols, [&](u64 bit) { hash = mix(hash + word_at(position, bit)); });
    return {hash >> 16 << hash_shift | symbols << length_shift | 2 * position, home_of(hash)};
  }

  WW_INLINE Entry entry(u64 position) const {
    const u64 next = next_lms(position);
    return is_short(position, next) ? short_entry(position, next) : long_entry(position, next);
  }

  /// Returns the slot of a key that was added.
  WW_INLINE u64 find(Entry entry) const {
    u64 slot = entry.home;
    while (slots[slot] != entry.key) slot = after(slot);
    return slot;
  }

  /// Returns the substring's slot, and calls added() if it is new. A search too long returns
  /// `full`, which bounds the cost of any text.
  template <class Added>
  WW_INLINE u64 find_or_add(Entry entry, Added added) const {
    u64 slot = entry.home;
    for (u32 probes = 0; probes < 128; ++probes, slot = after(slot)) {
      u64 held = atomic_load(slots[slot]);
      if (held == 0 && std::atomic_ref(slots[slot])
                           .compare_exchange_strong(held, entry.key, std::memory_order_relaxed)) {
        added();
        return slot;
      }
      if (held == entry.key || are_copies(held, entry.key)) return slot;
    }
    return full;
  }

 private:
  static constexpr u32 length_shift = 44;
  static constexpr u32 hash_shift = 53;
  static constexpr u64 most_symbols = (1 << (hash_shift - length_shift)) - 1;
  static constexpr u32 word_bits = BitText::window_bits;

  static WW_INLINE u64 mix(u64 word) { return (word ^ word >> 31) * 0x9E3779B97F4A7C15; }
  WW_INLINE u64 home_of(u64 hash) const { return (hash >> 32) * slots.size() >> 32; }
  WW_INLINE u64 after(u64 slot) const { return slot + 1 == slots.size() ? 0 : slot + 1; }

  WW_INLINE u64 word_at(u64 position, u64 bit) const {
    return text.window(text.bit_of(position) + bit) >> (64 - word_bits);
  }

  /// Calls visit(the first bit) for windows that cover a long substring and nothing beyond it.
  template <class Visit>
  WW_INLINE void for_windows(u64 symbols, Visit visit) const {
    const u64 last = symbols * text.bits - word_bits;
    visit(0);
    for (u64 bit = word_bits; bit < last; bit += word_bits) visit(bit);
    visit(last);
  }

  WW_INLINE bool are_copies(u64 key, u64 other) const {
    const u64 symbols = key >> length_shift & most_symbols;
    if ((key ^ other) >> length_shift != 0 || (key | other) % 2 != 0 || symbols == 0) return false;
    const u64 first = (key & low_bits(length_shift)) / 2;
    const u64 second = (other & low_bits(length_shift)) / 2;
    u64 differing = 0;
    for_windows(symbols, [&](u64 bit) { differing |= word_at(first, bit) ^ word_at(second, bit); });
    return differing == 0;
  }
};

}  // namespace warpwheel::detail
