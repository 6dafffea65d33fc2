// What a caller asks of the inverse transform.
#pragma once

#include "backend/span.hpp"

namespace warpwheel::detail {

struct InverseRequest {
  Span<const u8> transform;  // not empty
  u64 primary;               // already checked to be in range
  u8* text;
  bool overwrites_transform = false;
  bool cyclic = false;
  /// For a set of strings, whose terminators are zeros: the index that each terminator leads to.
  /// The text ends at `primary`.
  Span<const u32> exits = {};
};

/// The least memory that the inverse needs, not counting the transform itself.
inline size_t least_bytes_to_invert(u64 length) { return length / 3 * 2 + (size_t{64} << 10); }

}  // namespace warpwheel::detail
