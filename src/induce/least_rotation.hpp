// Finds the least rotation of a text. The suffixes of that rotation are in the order of the
// rotations that start with them, so a cyclic text is sorted at its own length.
//
// Invariant: no rotation before `rival`, except the one at `best`, can be the least.
#pragma once

#include <cstring>
#include <utility>

#include "text/symbols.hpp"

namespace warpwheel::detail {

struct LeastRotation {
  u64 shift;
  u64 period;  // the least distance between equal rotations, which divides the length
};

inline LeastRotation find_least_rotation(const Symbols& text) {
  const u64 n = text.length;
  const auto at = [&](u64 i) { return text[i < n ? i : i - n]; };
  const auto eight_at = [&](u64 i) {
    u64 word = 0;
    std::memcpy(&word, text.data + i, sizeof word);
    return __builtin_bswap64(word);
  };
  u64 best = 0;
  u64 rival = 1;
  while (rival < n) {
    // Eight bytes nearly always rule a rival out, so this loop's branch is predictable.
    while (text.bits == 8 && rival + 8 < n && eight_at(rival) > eight_at(best)) ++rival;
    u64 common = 0;
    while (common < n && at(best + common) == at(rival + common)) ++common;
    if (common == n) return {best, rival - best};
    if (at(best + common) < at(rival + common)) {
      rival += common + 1;
    } else {
      best = max_of(best + common + 1, rival);
      rival = best + 1;
    }
  }
  return {best, n};
}

}  // namespace warpwheel::detail
