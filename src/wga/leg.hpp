// What the host asks of a back end when it aligns genomes. A *leg* is one bounded run of dynamic
// programming, from a point on an alignment outward. A long extension is a series of legs.
#pragma once

#include <cstdint>
#include <vector>

#include "backend/span.hpp"

namespace warpwheel::detail::wga {

using i32 = std::int32_t;
using i64 = std::int64_t;

/// nucmer's scores. A gap of k letters costs gap_first + (k - 1) * gap_next.
struct Scores {
  static constexpr i32 match = 3;
  static constexpr i32 mismatch = 7;
  static constexpr i32 gap_first = 10;
  static constexpr i32 gap_next = 7;
};

struct LegShape {
  enum Flag : u32 {
    has_goal = 1,           // the leg ends at the far corner if it gets there
    reference_goes_on = 2,  // the record has letters beyond those of the leg
    query_goes_on = 4,
    keeps_record_end = 8  // a path that gets to a record's end stays there
  };

  u32 reference;  // the numbers of letters
  u32 query;
  u32 flags;
};

struct Leg {
  /// The offset of the reference's first letter. The query's letters run backward from the byte
  /// before it, so that both are consecutive along an antidiagonal.
  u32 middle;
  LegShape shape;
};

struct LegGap {
  u32 reference;  // the letters that the leg has taken before the gap
  u32 query;
  i32 length;  // as in an AlignmentGap
};

struct LegEnd {
  enum Outcome : u32 {
    stopped,  // at the best score, since no path goes further
    hemmed,   // at the best score so far, since a path met the leg's edge
    arrived   // at the goal, or at a record's end that is kept
  };

  Outcome outcome;
  u32 reference;  // the letters taken
  u32 query;
  u32 gap_count;
  u64 first_gap;
};

struct LegBatch {
  /// The letters have this many spare bytes at each end, which a kernel may read.
  static constexpr u32 margin = 64;

  Span<const Leg> legs;
  Span<const u8> letters;  // codes that are equal exactly if the letters match
  u32 longest;             // the most letters of one leg
  u32 break_length;
};

class LegAligner {
 public:
  virtual ~LegAligner() = default;
  /// A batch should have at most this weight: one for each letter, and `leg_weight` for each leg.
  virtual size_t most_weight() const = 0;
  /// Sets each leg's end, and appends the legs' gaps to `gaps`. The legs' lists come in any order.
  virtual void align(const LegBatch& batch, Span<LegEnd> ends, std::vector<LegGap>& gaps) = 0;

  static constexpr size_t leg_weight = 4;
};

}  // namespace warpwheel::detail::wga
