// What a caller asks of a forward job.
#pragma once

#include "backend/span.hpp"

namespace warpwheel::detail {

/// The caller's array of 32- or 64-bit integers, wherever it is.
struct IndexArray {
  u32* narrow;
  u64* wide;

  WW_INLINE const void* address() const {
    return narrow != nullptr ? static_cast<void*>(narrow) : wide;
  }
  WW_INLINE void store(size_t i, u32 value) const {
    if (narrow != nullptr) {
      narrow[i] = value;
    } else {
      wide[i] = value;
    }
  }
};

/// Outputs that are null are not wanted.
struct ForwardRequest {
  Span<const u8> text;  // not empty
  u8* transform;
  bool overwrites_text;
  IndexArray suffix_array;
  IndexArray samples;
  u32 sample_step;
};

}  // namespace warpwheel::detail
