// A tile of keys in shared memory, and their order.
//
// The keys stay put. What moves is a proxy for each: the 51 bits after the prefix that the whole
// tile shares, then its slot. Whole keys are read only where two proxies agree.
#pragma once

#include "sort/key.hpp"
#include "sort/merge_sort.hpp"

namespace warpwheel::detail {

template <int Words>
class KeyTile {
 public:
  static constexpr size_t bytes(u32 capacity) {
    return SharedKeys<Words>::bytes(capacity) + shared_size<u64>(capacity + 1);
  }

  template <class Block>
  WW_KERNEL KeyTile(Block& block, u32 capacity)
      : keys(block, capacity), proxies_(block.template shared<u64>(capacity + 1)) {}

  /// Orders the first `count` keys.
  template <class Block>
  WW_KERNEL void sort(Block& block, u32 count) const {
    const Key<Words> first = keys.load(0);
    const u32 shared = block.least(count, [&](u32 i) { return common_bits(first, keys.load(i)); });
    if (shared == Words * 64) return block.for_each(count, [&](u32 i) { proxies_[i] = i; });
    const u32 word = shared / 64;
    block.for_each(count, [&](u32 slot) {
      const u64 following = word + 1 < Words ? keys.word(slot, word + 1) : 0;
      const u64 bits =
          keys.word(slot, word) << (shared % 64) | following >> 1 >> (63 - shared % 64);
      proxies_[slot] = (bits >> 1 & ~slot_mask) | slot;
    });
    merge_sort(
        block, proxies_, count,
        [&](u64 a, u64 b) {
          if ((a ^ b) > slot_mask) return a < b;
          return key_less(keys.load(a & slot_mask), keys.load(b & slot_mask));
        },
        [](u32 i) { return u64{1} << 63 | u64{i} << 32; });
  }

  /// After sort: the slot of the key with this rank.
  WW_INLINE u32 slot_at(u32 rank) const { return static_cast<u32>(proxies_[rank] & slot_mask); }

  /// After sort: whether the keys of this rank and the one before are equal, payload aside.
  WW_INLINE bool ties_with_previous(u32 rank, u64 payload_mask) const {
    const u32 a = slot_at(rank - 1);
    const u32 b = slot_at(rank);
    if (Words > 2 && keys.word(a, 1) != keys.word(b, 1)) return false;  // the likeliest to differ
    return key_equal(keys.load(a), keys.load(b), payload_mask);
  }

  SharedKeys<Words> keys;

 private:
  static constexpr u64 slot_mask = 4095;
  static_assert(tile_rows(max_tile_classes - 1) <= slot_mask + 1);

  u64* proxies_;
};

}  // namespace warpwheel::detail
