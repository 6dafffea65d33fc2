// A thread block's list of rows that need a slow path.
#pragma once

#include "backend/portable.hpp"

namespace warpwheel::detail {

/// One step adds entries, and a later step takes them on neighbouring threads. Otherwise a whole
/// warp would run the slow path for the sake of one thread.
template <class Entry>
class DeferredRows {
 public:
  static constexpr size_t bytes(u32 capacity) {
    return shared_size<Entry>(capacity) + shared_size<u32>(1);
  }

  template <class Block>
  WW_KERNEL DeferredRows(Block& block, u32 capacity)
      : entries_(block.template shared<Entry>(capacity)), count_(block.template shared<u32>(1)) {}

  /// Empties the list. Call it from a step before the one that adds.
  WW_INLINE void clear() const { *count_ = 0; }

  template <class Block>
  WW_KERNEL void add(u32 entry) const {
    entries_[Block::add(*count_, 1)] = static_cast<Entry>(entry);
  }

  /// Adds first + k * stride for each bit k that is set.
  template <class Block>
  WW_KERNEL void add_each(u32 bits, u32 first, u32 stride) const {
    if (bits == 0) return;
    for (Entry* next = entries_ + Block::add(*count_, popcount(bits)); bits != 0; bits &= bits - 1)
      *next++ = static_cast<Entry>(first + lowest_bit(bits) * stride);
  }

  template <class Block, class Visit>
  WW_KERNEL void for_each(Block& block, Visit visit) const {
    block.for_each(*count_, [&](u32 k) { visit(entries_[k]); });
  }

  /// The list's memory, which is free for other use once the entries are taken.
  WW_INLINE Entry* memory() const { return entries_; }

 private:
  Entry* entries_;
  u32* count_;
};

}  // namespace warpwheel::detail
