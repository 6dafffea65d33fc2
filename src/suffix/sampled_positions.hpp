// Evenly spaced positions of a text, with a fast test of membership.
#pragma once

#include "backend/portable.hpp"

namespace warpwheel::detail {

/// The positions origin + j * step, found without dividing: multiplying by the inverse of the
/// step's odd part maps its multiples, and only those, to their quotients.
class SampledPositions {
 public:
  /// Makes an empty set.
  SampledPositions() = default;

  SampledPositions(u64 origin, u64 step, u64 count)
      : origin_(origin), count_(count), extent_(count == 0 ? 0 : (count - 1) * step + 1) {
    twos_ = __builtin_ctzll(step);
    for (int i = 0; i < 6; ++i) inverse_ *= 2 - (step >> twos_) * inverse_;
  }

  WW_INLINE bool contains(u64 position) const {
    return position - origin_ < extent_ && index_of(position) < count_;
  }
  WW_INLINE u64 end() const { return origin_ + extent_; }
  WW_INLINE u64 index_of(u64 position) const {
    const u64 product = (position - origin_) * inverse_;
    return product >> twos_ | product << 1 << (63 - twos_);
  }

 private:
  u64 origin_ = 0;
  u64 count_ = 0;
  u64 extent_ = 0;  // a quick test, which suffices where only the origin is sampled
  u64 inverse_ = 1;
  u32 twos_ = 0;
};

}  // namespace warpwheel::detail
