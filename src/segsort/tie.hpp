// A tie is the entries in a thread block that have the same rank. It records their number, and
// whether their order matters.
#pragma once

#include "backend/portable.hpp"

namespace warpwheel::detail {

/// An entry's tag is its payload, plus own_row_tag if the entry needs its own row.
constexpr u32 own_row_tag = 1U << 24;

/// A Tie lies in shared memory, and starts as Tie{}.
struct Tie {
  alignas(8) u32 counts;  // 16 bits each: the entries, and those that make the order matter
  u32 last_tag;           // one more than the tag of the entry that joined last, or 0

  /// Adds an entry, and returns its place among the tie's entries.
  template <class Block>
  WW_KERNEL u32 join(u32 tag) {
    bool differs = tag >= own_row_tag;
    if (!differs) {
      const u32 before = Block::exchange(last_tag, tag + 1);
      differs = before != 0 && before != tag + 1;
    }
    return Block::add(counts, differs ? 0x10001 : 1) & 0xFFFF;
  }

  WW_INLINE u32 size() const { return counts & 0xFFFF; }
  WW_INLINE bool matters() const { return size() > 1 && counts >> 16 != 0; }
};

}  // namespace warpwheel::detail
