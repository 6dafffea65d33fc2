// Drops most matches between two tandem arrays, before any of them is listed.
//
// Two exact arrays have one match on each diagonal that is in phase, and it starts where one of the
// arrays does. Two diverged arrays have matches all along those diagonals, so their number is the
// product of the lengths. An extension follows a diagonal without them, if it has a cluster to
// start from. So only two kinds of match stay:
//
// - One whose first word is *early* in either array, that is, near that word's first copy there.
//   These start each diagonal, and each family of repeats that an array holds.
// - One that is *rare*: the reference has few copies of its letters. These lie where the arrays are
//   most alike, or lead out of them.
//
// The matches that stay, and the cost, grow with the sum of the two lengths.
#pragma once

#include "match/match_listing.hpp"
#include "wga/record_pair.hpp"

namespace warpwheel::detail::wga {

/// Only all matches are so many, and only extensions and shadows make up for the dropped ones.
inline bool may_thin_arrays(const NucmerOptions& options) {
  return options.mode == MatchMode::all && options.extend && options.simplify;
}

/// Rewrites the batch's candidates and rows, so that list_matches lists only what stays.
void thin_arrays(MatchBatch& batch, const Genomes& genomes, const NucmerOptions& options,
                 ThreadPool& pool);

}  // namespace warpwheel::detail::wga
