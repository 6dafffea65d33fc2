// Finds the matches that only shift another along a short tandem repeat.
//
// Such a match starts where a longer one does in one sequence, and half of it overlaps that one in
// the other sequence. Of a series of equally long ones that overlap so, the first and the last
// stay. Without this, a run of n letters would give 2n clusters. The cost is that of a sort.
#pragma once

#include "text/joined_records.hpp"
#include "wga/record_pair.hpp"

namespace warpwheel::detail::wga {

/// Sets the flag of each such match, and clears none. The matches must be ordered by strand, and
/// along it.
void mark_shifted_matches(std::span<const Anchor> matches, const JoinedRecords& reference,
                          ThreadPool& pool, std::span<u8> is_shifted);

}  // namespace warpwheel::detail::wga
