// Sort keys of several words, most significant first, and the two interfaces that a sort uses.
//
// Keys turns an item into its key:
//   Item             the type of what is sorted
//   words            the key's length
//   payload_mask     bits of the last word that ride along and do not order
//   (item)           the key; its last word, payload aside, is not all ones
//   short_key(item, skipped)   starts to load the 64 bits after the first `skipped`, which is at
//                              most max_skipped; get() of the result has them
//   max_skipped      a limit low enough that a short key holds no payload
//   payload(item, last_word)   up to 24 bits
//   payload_source(item)       starts to load a word like short_key, if max_skipped is not 0
//   payload_from(word)         the payload, from that word
//   prefetch(item)   hints that its key will be needed
// A Sink receives the rows:
//   needs_own_row(entry)       whether its order matters even among entries with its payload
//   needs_items()              whether finished rows must keep their items
//   recall(row, fetch)         the payload that an earlier round left in a row, or fetch()
//   (row, entry, head, tied)   `head` is the first row with the same key, `tied` whether there
//                              are two; both are right if all entries need their own rows
#pragma once

#include "backend/portable.hpp"

namespace warpwheel::detail {

template <int Words>
using Key = Array<u64, Words>;

struct Entry {
  u64 item;
  u32 payload;
};

/// Whether the order of two entries matters to the sink. Not mattering is transitive.
template <class Sink>
WW_INLINE bool must_separate(const Sink& sink, Entry a, Entry b) {
  return a.payload != b.payload || sink.needs_own_row(a) || sink.needs_own_row(b);
}

/// Compares two keys without branches.
template <int Words>
WW_INLINE bool key_less(const Key<Words>& a, const Key<Words>& b) {
  bool less = false;
  WW_UNROLL
  for (int w = Words - 1; w >= 0; --w) less = a[w] == b[w] ? less : a[w] < b[w];
  return less;
}

template <int Words>
WW_INLINE bool key_equal(const Key<Words>& a, const Key<Words>& b, u64 payload_mask = 0) {
  u64 difference = (a[Words - 1] ^ b[Words - 1]) & ~payload_mask;
  WW_UNROLL
  for (int w = 0; w + 1 < Words; ++w) difference |= a[w] ^ b[w];
  return difference == 0;
}

/// The length in bits of the prefix that two keys share.
template <int Words>
WW_INLINE u32 common_bits(const Key<Words>& a, const Key<Words>& b) {
  u64 difference = 0;
  u32 before = 0;
  WW_UNROLL
  for (int w = Words - 1; w >= 0; --w) {
    before = a[w] != b[w] ? w * 64 : before;
    difference = a[w] != b[w] ? a[w] ^ b[w] : difference;
  }
  return difference == 0 ? Words * 64 : before + leading_zeros(difference);
}

/// The 64 bits of a key after its first `skipped`. On a GPU the key should lie in memory.
template <int Words>
WW_INLINE u64 bits_after(const Key<Words>& key, u32 skipped) {
  const u32 word = skipped / 64;
  const u64 following = word + 1 < Words ? key[word + 1] : 0;
  return key[word] << (skipped % 64) | following >> 1 >> (63 - skipped % 64);
}

/// The bits of a word that add_if_below can compare.
constexpr u32 word_bits = 62;

/// The word by which an item is first classified: the start of its short key.
template <class ShortKey>
WW_INLINE u64 word_of(const ShortKey& short_key) {
  return short_key.get() >> (64 - word_bits);
}

/// A search that counts in bytes saves a GPU one instruction at each level.
WW_INLINE const u64& word_at(const u64* words, u32 byte_offset) {
  return *reinterpret_cast<const u64*>(reinterpret_cast<const u8*>(words) + byte_offset);
}

/// An item's key without its payload.
template <class Keys>
WW_INLINE Key<Keys::words> bare_key(const Keys& keys, typename Keys::Item item) {
  Key<Keys::words> key = keys(item);
  key[Keys::words - 1] &= ~Keys::payload_mask;
  return key;
}

/// Keys in shared memory, an array for each word.
template <int Words>
class SharedKeys {
 public:
  static constexpr size_t bytes(u32 capacity) { return shared_size<u64>(size_t{capacity} * Words); }

  template <class Block>
  WW_KERNEL SharedKeys(Block& block, u32 capacity)
      : words_(block.template shared<u64>(capacity * Words)), capacity_(capacity) {}

  WW_INLINE u64 word(u32 slot, u32 w) const { return words_[w * capacity_ + slot]; }

  WW_INLINE Key<Words> load(u32 slot) const {
    Key<Words> key;
    WW_UNROLL
    for (u32 w = 0; w < Words; ++w) key[w] = word(slot, w);
    return key;
  }

  WW_INLINE void store(u32 slot, const Key<Words>& key) const {
    WW_UNROLL
    for (u32 w = 0; w < Words; ++w) words_[w * capacity_ + slot] = key[w];
  }

 private:
  u64* words_;
  u32 capacity_;
};

}  // namespace warpwheel::detail
