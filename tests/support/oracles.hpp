// Right answers that share no code with the library.
#pragma once

#include "support/texts.hpp"

namespace warpwheel::test {

struct Transform {
  Text bytes;
  std::uint64_t primary = 0;
  bool operator==(const Transform&) const = default;
};

Positions sort_by_brute_force(const Text& text);
Positions sort_by_divsufsort(const Text& text);
Transform transform_by_divsufsort(const Text& text);

/// Rotations by prefix doubling; equal ones by position.
Positions sort_rotations(const Text& text);
Transform transform_rotations(const Text& text);

/// Kasai's algorithm. If `cyclic`, comparisons wrap around, for one turn at most.
Positions common_prefixes(const Text& text, const Positions& suffix_array, bool cyclic = false);

/// The row, from 1, of every `step`-th suffix.
Positions sampled_rows(const Positions& suffix_array, size_t step);

}  // namespace warpwheel::test
