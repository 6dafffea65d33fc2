// A hash set of numbers that stand for strings of the caller's. It is cheap to empty.
#pragma once

#include <utility>
#include <vector>

#include "backend/portable.hpp"

namespace warpwheel::detail {

class IdTable {
 public:
  static constexpr u32 none = ~0U;

  IdTable() { clear(); }
  void clear(size_t expected = 0) {
    slots_.assign(size_t{16} << ceil_log2(static_cast<u32>(expected / 8 + 1)), {0, none});
    used_ = 0;
  }

  /// Returns the number with this hash for which is_equal(number) holds. If there is no such
  /// number, adds `fresh` unless that is `none`, and returns `fresh`.
  template <class IsEqual>
  u32 find_or_add(u32 hash, u32 fresh, IsEqual is_equal) {
    Slot& slot = probe(hash, is_equal);
    if (slot.id != none) return slot.id;
    if (fresh == none) return none;
    slot = {hash, fresh};
    if (2 * ++used_ > slots_.size()) grow();
    return fresh;
  }

 private:
  struct Slot {
    u32 hash;
    u32 id;
  };

  template <class IsEqual>
  Slot& probe(u32 hash, IsEqual is_equal) {
    const size_t mask = slots_.size() - 1;
    size_t i = hash & mask;
    while (slots_[i].id != none && !(slots_[i].hash == hash && is_equal(slots_[i].id)))
      i = (i + 1) & mask;
    return slots_[i];
  }

  void grow() {
    for (const Slot slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size(), {0, none}))) {
      if (slot.id != none) probe(slot.hash, [](u32 /*id*/) { return false; }) = slot;
    }
  }

  std::vector<Slot> slots_;
  size_t used_ = 0;
};

}  // namespace warpwheel::detail
