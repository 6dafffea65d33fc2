// Drops most matches between two crowded tandem arrays, before any of them is listed.
//
// Two diverged arrays have matches all along each diagonal that is in phase, so their number is the
// product of the lengths. An extension follows a diagonal without them, if it has a cluster to
// start from.
//
// A word's first and last copies in an array are *outer*, and the others are *inner*. A match is
// inner if its first word is so in both arrays. Two arrays are *crowded* if they have many inner
// matches for their lengths. Only then is a match dropped, and two kinds still stay:
//
// - One that is not inner. These start and end each diagonal. They also pair each copy with many
//   of the other array, of which only a few may be alike enough to give a cluster.
// - One that is *rare*: the reference has few copies of its letters. These lie where the arrays are
//   most alike, or lead out of them.
//
// The matches that stay, and the cost, grow with the sum of the two lengths. Whether two arrays are
// crowded depends on no other query.
#pragma once

#include "match/match_listing.hpp"
#include "wga/record_pair.hpp"

namespace warpwheel::detail::wga {

/// Only --maxmatch lists that many matches. Extension and simplifying must be on, since they make
/// up for the dropped ones.
inline bool may_thin_arrays(const NucmerOptions& options) {
  return options.mode == MatchMode::all && options.extend && options.simplify;
}

struct ThinningRule {
  explicit ThinningRule(const NucmerOptions& options);

  /// Whether two arrays of these lengths have so many inner matches that they are thinned.
  bool is_crowded(u64 inner_matches, u64 length, u64 other_length) const;

  /// This many of a word's copies are outer at each end of an array.
  u64 outer_copies = 64;
  /// So are the copies this near its first or last, which leaves room for a cluster.
  u64 outer_letters;
  /// Crowded arrays have more inner matches than this for each of their letters.
  u64 matches_per_letter = 4;
};

/// Rewrites the batch's candidates and rows, so that list_matches lists only what stays. Returns
/// the crowded pairs, in order.
std::vector<ArrayPair> thin_arrays(MatchBatch& batch, const Genomes& genomes,
                                   const ThinningRule& rule, ThreadPool& pool);

}  // namespace warpwheel::detail::wga
