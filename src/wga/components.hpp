// Finds the connected components of matches, in which neighbours lie close along the query and on
// nearly the same diagonal.
//
// A sweep along the query keeps the matches that can still have a neighbour in lists by diagonal.
// Matches on one diagonal do not overlap, so those lists are short in any repeat, and the cost is
// linear. Each thread sweeps a part, and starts with the earlier matches that reach into it.
#pragma once

#include "host/thread_pool.hpp"
#include "wga/record_pair.hpp"

namespace warpwheel::detail::wga {

/// Whether a match could have a neighbour at `later` or beyond, in the order of the query.
inline bool reaches(const Anchor& match, const Anchor& later, const NucmerOptions& options) {
  return match.pair.strand == later.pair.strand &&
         later.begin.query - match.end().query <= options.max_gap;
}

/// Sets each match's root to the first match of its component. The matches must be ordered by
/// strand, and along it. A match whose flag is set in `is_alone` has no neighbours.
void find_components(std::span<const Anchor> matches, std::span<const u8> is_alone,
                     const NucmerOptions& options, ThreadPool& pool, std::span<u32> roots);

}  // namespace warpwheel::detail::wga
