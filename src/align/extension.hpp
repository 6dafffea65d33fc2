// Banded dynamic programming with affine gaps (Gotoh), from an alignment's anchor toward one end of
// the read. The cost is the number of rows times the band's width.
//
// Row i has taken i bases of the read. A band keeps the cells whose diagonal offset, the reference
// bases less the read bases taken, is within `half_width` of 0. H is a cell's best score, E its
// best that ends in a deletion, and F its best that ends in an insertion. The first step is along
// the diagonal, so the two directions are independent. Of equally good ends, a local alignment
// takes the nearer on the left, and on the right the farther unless the scoring ends early.
#pragma once

#include "align/direction.hpp"
#include "align/moves.hpp"

namespace warpwheel::detail {

/// Finds the stretch of rows in which a band's best score falls furthest beyond what scattered
/// errors explain. There the read has left the band, or is foreign to the reference.
class WorstStretch {
 public:
  WW_INLINE void add_row(const Direction& direction, u32 taken, i32 highest) {
    const Scoring& scoring = direction.scoring;
    const i32 error = scoring.match + min_of(scoring.penalty(direction.base(taken - 1)),
                                             scoring.insertion_next + scoring.deletion_next);
    const i32 loss = min_of(previous_ + scoring.match - highest, most / rows_per_error);
    excess_ = min_of(max_of(0, excess_ + rows_per_error * loss - error), most);
    worst_ = max_of(worst_, excess_);
    previous_ = highest;
  }
  /// Returns the most that a gap could win back in the stretch. Unrelated bases lose three times
  /// what add_row allows for errors.
  WW_INLINE i32 loss() const { return 3 * (worst_ / rows_per_error) / 2; }

 private:
  static constexpr i32 rows_per_error = 8;
  static constexpr i32 most = 1 << 29;

  i32 previous_ = 0;
  i32 excess_ = 0;  // `excess_` and `worst_` are scaled by rows_per_error
  i32 worst_ = 0;
};

/// Stands in for WorstStretch where the caller has no use for the rows' scores.
struct Unwatched {
  WW_INLINE void add_row(const Direction& /*direction*/, u32 /*taken*/, i32 /*highest*/) const {}
};

/// Finds the best local score, which an end at the read's tip may lie below.
struct Peak {
  i32 score = 0;
  WW_INLINE void add_row(const Direction& /*direction*/, u32 /*taken*/, i32 highest) {
    score = max_of(score, highest);
  }
};

// Each function below returns the best extension if that scores `needed` or more. Otherwise it
// returns some extension that scores less than `needed`.

WW_INLINE Extension extend_ungapped(Direction direction, i32 needed) {
  Extension best = direction.nothing();
  i32 total = 0;
  for (u32 taken = 0; taken < min_of(direction.rows(), direction.columns()) &&
                      direction.has_hope(total, taken, best, needed);
       ++taken) {
    total += direction.score(direction.base(taken), direction.reference_code(taken));
    if (direction.ends_better(total, taken + 1, best))
      best = {total, static_cast<u16>(taken + 1), 0};
  }
  return best;
}

/// Of cells with equal scores, the one nearest the diagonal is taken, and then the lower.
WW_INLINE constexpr i32 offset_by_preference(u32 rank) {
  return rank % 2 == 1 ? -static_cast<i32>(rank + 1) / 2 : static_cast<i32>(rank) / 2;
}

/// A band of fixed width that stays in registers. It gives the same results as extend_widely.
class NarrowBand {
 public:
  static constexpr u32 half_width = 15;

  template <class Watch = Unwatched>
  static WW_INLINE Extension extend(Direction direction, i32 needed, Watch&& watch = {}) {
    NarrowBand band;
    for (u32 column = 0; column < half_width; ++column)
      band.slide(direction.reference_code(column));
    Extension best = direction.nothing();
    for (u32 taken = 1; taken <= direction.rows(); ++taken) {
      band.slide(direction.reference_code(taken + half_width - 1));
      const i32 highest = band.advance(direction, taken);
      watch.add_row(direction, taken, highest);
      if (direction.ends_better(highest, taken, best))
        best = {highest, static_cast<u16>(taken), band.diagonal_offset_of(highest)};
      if (!direction.has_hope(highest, taken, best, needed)) break;
    }
    return best;
  }

 private:
  static constexpr u32 width = 2 * half_width + 1;
  static constexpr u32 padded = width + 1;  // a whole number of a CPU's vectors

  WW_INLINE NarrowBand() {
    WW_UNROLL
    for (u32 d = 0; d <= padded; ++d) h_[d] = f_[d] = no_score;
    h_[half_width] = 0;
  }

  WW_INLINE void slide(u32 code) {
    low_ = low_ >> 1 | (code & 1) << (width - 1);
    high_ = high_ >> 1 | (code >> 1 & 1) << (width - 1);
    ns_ = ns_ >> 1 | code >> 2 << (width - 1);
  }

  /// Returns the row's highest score.
  WW_INLINE i32 advance(const Direction& direction, u32 taken) {
    const Scoring& scoring = direction.scoring;
    const ReadBase base = direction.base(taken - 1);
    const i32 mismatch = -scoring.penalty(base);
    const u32 equal =
        base.is_n() ? 0
                    : (low_ ^ ((base.code() & 1) - 1)) & (high_ ^ ((base.code() >> 1) - 1)) & ~ns_;
    const bool may_insert = direction.may_insert(taken);
    WW_UNROLL
    for (u32 d = 0; d < padded; ++d)
      f_[d] = max_of(h_[d + 1] - scoring.insertion_first, f_[d + 1] - scoring.insertion_next);
    if (!may_insert) {
      WW_UNROLL
      for (u32 d = 0; d < padded; ++d) f_[d] = no_score;
    }
    if (ns_ != 0) {
      WW_UNROLL
      for (u32 d = 0; d < padded; ++d)
        h_[d] -= (ns_ >> d & 1) != 0 ? mismatch + scoring.n_penalty : 0;
    }
    const i32 match = scoring.match;
    WW_UNROLL
    for (u32 d = 0; d < padded; ++d)
      h_[d] = max_of(h_[d] + ((equal >> d & 1) != 0 ? match : mismatch), f_[d]);
    h_[width] = f_[width] = no_score;
    if (direction.may_delete(taken)) {
      i32 e = no_score;
      i32 before = h_[0];
      WW_UNROLL
      for (u32 d = 1; d < width; ++d) {
        e = max_of(before - scoring.deletion_first, e - scoring.deletion_next);
        before = h_[d];
        h_[d] = max_of(before, e);
      }
    }
    if (taken + half_width > direction.columns()) {
      WW_UNROLL
      for (u32 d = 0; d < padded; ++d)
        h_[d] = taken + d > direction.columns() + half_width ? no_score : h_[d];
    }
    i32 highest = no_score;
    WW_UNROLL
    for (u32 d = 0; d < padded; ++d) highest = max_of(highest, h_[d]);
    return highest;
  }

  WW_INLINE std::int16_t diagonal_offset_of(i32 score) const {
    if (h_[half_width] == score) return 0;
    i32 diagonal_offset = 0;
    WW_UNROLL
    for (u32 rank = width - 1; rank > 0; --rank)
      diagonal_offset = h_[half_width + offset_by_preference(rank)] == score
                            ? offset_by_preference(rank)
                            : diagonal_offset;
    return static_cast<std::int16_t>(diagonal_offset);
  }

  Array<i32, padded + 1> h_;
  Array<i32, padded + 1> f_;
  u32 low_ = 0;  // `low_` and `high_` hold the two bits of each cell's reference code
  u32 high_ = 0;
  u32 ns_ = 0;
};

/// One worker's slice of an array. On a GPU the slices interleave, so that a warp's reads coalesce.
template <class T>
struct Strided {
  Span<T> all;
  size_t first;
  size_t stride;
  WW_INLINE T& operator[](size_t i) const { return all[first + i * stride]; }
};

/// The memory for `rows` rows of a band of `width` cells, with the size of each array.
struct BandMemory {
  Strided<i32> scores;  // 2 * (width + 1)
  Strided<u8> codes;    // rows + width
  Strided<u8> moves;    // rows * width, or none
};

/// Extends in a band of any width, up to row `rows`.
template <class Watch = Unwatched>
WW_INLINE Extension extend_widely(Direction direction, i32 needed, u32 half_width, u32 rows,
                                  const BandMemory& memory, Watch&& watch = {}) {
  const Scoring& scoring = direction.scoring;
  const u32 width = 2 * half_width + 1;
  const auto h_at = [&](u32 d) -> i32& { return memory.scores[2 * d]; };
  const auto f_at = [&](u32 d) -> i32& { return memory.scores[2 * d + 1]; };
  for (u32 d = 0; d <= width; ++d) h_at(d) = f_at(d) = no_score;
  h_at(half_width) = 0;
  for (u32 i = 0; i < 2 * half_width; ++i)
    memory.codes[i] = i < half_width ? Direction::n_code : direction.reference_code(i - half_width);
  Extension best = direction.nothing();
  for (u32 taken = 1; taken <= rows; ++taken) {
    memory.codes[taken + width - 2] = direction.reference_code(taken + half_width - 1);
    const ReadBase base = direction.base(taken - 1);
    const bool may_insert = direction.may_insert(taken);
    const bool may_delete = direction.may_delete(taken);
    i32 e = no_score;
    i32 before = no_score;
    i32 highest = no_score;
    for (u32 d = 0; d < width; ++d) {
      const i32 opened = h_at(d + 1) - scoring.insertion_first;
      const i32 f = may_insert ? max_of(opened, f_at(d + 1) - scoring.insertion_next) : no_score;
      const i32 along = h_at(d) + direction.score(base, memory.codes[taken - 1 + d]);
      e = may_delete ? max_of(before - scoring.deletion_first, e - scoring.deletion_next)
                     : no_score;
      if (!memory.moves.all.empty()) {
        memory.moves[size_t{taken - 1} * width + d] =
            Move::of(along, f, e, opened, before - scoring.deletion_first);
      }
      before = max_of(along, f);
      f_at(d) = f;
      highest = max_of(highest, h_at(d) = taken + d > direction.columns() + half_width
                                              ? no_score
                                              : max_of(before, e));
    }
    watch.add_row(direction, taken, highest);
    if (direction.ends_better(highest, taken, best)) {
      u32 rank = 0;
      while (h_at(half_width + offset_by_preference(rank)) != highest) ++rank;
      best = {highest, static_cast<u16>(taken),
              static_cast<std::int16_t>(offset_by_preference(rank))};
    }
    if (!direction.has_hope(highest, taken, best, needed)) break;
  }
  return best;
}

/// Writes the gaps on the path to a known end, from left to right, and returns their number.
WW_INLINE u32 trace_back(const Direction& direction, const Extension& end, u32 half_width,
                         const BandMemory& memory, Span<Indel> indels) {
  Direction unbounded = direction;
  unbounded.scoring.z_drop = -no_score;
  extend_widely(unbounded, no_score, half_width, end.rows, memory);
  u32 count = 0;
  follow_moves(
      end.rows, end.rows + end.diagonal_offset,
      [&](u32 taken, u32 column) {
        return memory
            .moves[size_t{taken - 1} * (2 * half_width + 1) + (half_width + column - taken)];
      },
      [&](u32 taken, u32 /*column*/, i32 length) {
        const u32 last = taken + max_of(0, -length);
        indels[count++] = {min_of(direction.offset(taken), direction.offset(last)), length};
      });
  for (u32 i = 0; direction.is_right() && i < count / 2; ++i) {
    const Indel other = indels[count - 1 - i];
    indels[count - 1 - i] = indels[i];
    indels[i] = other;
  }
  return count;
}

}  // namespace warpwheel::detail
