// The indexes that one thread takes together in a step of a kernel.
#pragma once

#include "backend/portable.hpp"

namespace warpwheel::detail {

/// A thread that does each part of its work for all `Width` indexes has their loads under way at
/// once. Indexes past the step's end repeat its last; a whole strip has none of those.
template <u32 Width, bool IsWhole = false>
struct Strip {
  u32 first;
  u32 stride;
  u32 end;

  WW_INLINE u32 operator[](u32 k) const {
    return IsWhole ? first + k * stride : min_of(first + k * stride, end - 1);
  }

  /// Calls visit(k, index) for the indexes before the step's end.
  template <class Visit>
  WW_INLINE void for_each(Visit visit) const {
    WW_UNROLL
    for (u32 k = 0; k < Width; ++k) {
      if (IsWhole || k == 0 || first + k * stride < end) visit(k, first + k * stride);
    }
  }

  /// Returns value(k) for each k, also for those past the step's end.
  template <class Value>
  static WW_INLINE auto map(Value value) {
    Array<decltype(value(0)), Width> values;
    WW_UNROLL
    for (u32 k = 0; k < Width; ++k) values[k] = value(k);
    return values;
  }
};

}  // namespace warpwheel::detail
