// One of the two directions in which an alignment is extended from its anchor: the bases that lie
// that way, their scores, and the rules for where a path may end.
#pragma once

#include "align/views.hpp"

namespace warpwheel::detail {

/// The read and the reference as they are seen from an anchor, looking left or right.
class Direction {
 public:
  static constexpr u32 n_code = 4;

  WW_INLINE Direction(const Scoring& given, const Strand& strand, const ReferenceView& reference,
                      const Alignment& alignment, bool is_right)
      : scoring(given),
        strand_(strand),
        reference_(reference),
        text_anchor_(alignment.text_anchor),
        read_anchor_(alignment.read_anchor),
        is_right_(is_right),
        tie_bonus_(is_right && !given.ends_early ? 1 : 0),
        clip_(alignment.clips_freely             ? 0
              : is_right != alignment.is_reverse ? given.clip[1]
                                                 : given.clip[0]) {
    constexpr u64 far = 1 << 20;
    const size_t gap = reference.gaps_before(is_right ? text_anchor_ : text_anchor_ - 1);
    const bool starts_in_gap = gap < reference.gaps.size() &&
                               reference.gaps[gap].begin < text_anchor_ + (is_right ? 1 : 0);
    const u64 to_gap =
        starts_in_gap ? 0
        : is_right    ? (gap < reference.gaps.size() ? reference.gaps[gap].begin - text_anchor_ : 0)
                      : text_anchor_ - (gap == 0 ? 0 : reference.gaps[gap - 1].end);
    columns_ = static_cast<u32>(
        min_of(far, is_right ? reference.record_end(alignment.record) - text_anchor_
                             : text_anchor_ - reference.record_starts[alignment.record]));
    clean_columns_ = static_cast<u32>(min_of<u64>(columns_, to_gap));
  }

  WW_INLINE u32 rows() const { return is_right_ ? strand_.length - read_anchor_ : read_anchor_; }
  /// Returns how many bases the record has in this direction.
  WW_INLINE u32 columns() const { return columns_; }
  WW_INLINE bool is_right() const { return is_right_; }
  WW_INLINE i32 perfect() const { return scoring.match * static_cast<i32>(rows()); }

  /// Returns what an end at the read's tip may score less than a clipped one, and still be better.
  WW_INLINE i32 clip() const { return clip_; }

  /// Counts up to 32 matches in a row on the anchor's diagonal, and stops before the first N.
  WW_INLINE u32 matches_after(u32 taken) const {
    const u32 clean = min_of(rows(), clean_columns_);
    if (taken >= clean) return 0;
    const u32 count = min_of(clean - taken, 32U);
    const u32 first = offset(is_right_ ? taken : taken + count);
    const u64 unequal =
        ~equal_bases(strand_.word_at(first, count),
                     reference_.word_at(static_cast<i64>(text_anchor_ + first - read_anchor_))) &
        even_bits & low_bits(2 * count);
    if (unequal == 0) return count;
    return is_right_ ? trailing_zeros(unequal) / 2 : leading_zeros(unequal) / 2 - (32 - count);
  }

  /// Moves the anchor along the matches ahead of it, but for the last, and returns by how many
  /// bases. Some best path takes those matches.
  WW_INLINE u32 skip_matches() {
    u32 taken = 0;
    for (u32 run = 32; run == 32; taken += run) run = matches_after(taken);
    taken -= min_of(taken, 1U);
    read_anchor_ = offset(taken);
    text_anchor_ = is_right_ ? text_anchor_ + taken : text_anchor_ - taken;
    columns_ -= taken;
    clean_columns_ -= taken;
    return taken;
  }

  /// Returns the offset in the read after `taken` bases.
  WW_INLINE u32 offset(u32 taken) const {
    return is_right_ ? read_anchor_ + taken : read_anchor_ - taken;
  }
  WW_INLINE ReadBase base(u32 taken) const {
    return strand_[is_right_ ? read_anchor_ + taken : read_anchor_ - taken - 1];
  }

  /// As in bowtie2, a deletion belongs to the base on its left, which must be past the barrier.
  WW_INLINE bool may_delete(u32 taken) const {
    return offset(taken) != 0 && is_past_barrier(offset(taken) - 1);
  }
  /// Returns whether the last of `taken` bases may be an insertion.
  WW_INLINE bool may_insert(u32 taken) const {
    return taken > 1 && is_past_barrier(min_of(offset(taken), offset(taken - 1)));
  }

  /// The last word is cached, so consecutive columns are cheap.
  WW_INLINE u32 reference_code(u32 column) {
    const u64 position = is_right_ ? text_anchor_ + column : text_anchor_ - column - 1;
    if (column >= clean_columns_ && (column >= columns_ || reference_.is_n(position)))
      return n_code;
    if (position / 32 != word_number_) word_ = reference_.bases[word_number_ = position / 32];
    return word_ >> (position % 32 * 2) & 3;
  }

  WW_INLINE i32 score(ReadBase own, u32 code) const {
    return code == n_code                      ? -scoring.n_penalty
           : code == own.code() && !own.is_n() ? scoring.match
                                               : -scoring.penalty(own);
  }

  WW_INLINE Extension nothing() const {
    return {scoring.is_local || rows() == 0 ? 0 : no_score, 0, 0};
  }
  /// Returns whether a path with this score after `taken` bases is the best end so far.
  WW_INLINE bool ends_better(i32 total, u32 taken, const Extension& best) const {
    return scoring.is_local ? total + tie_bonus_ + (taken == rows() ? clip_ : 0) > best.score
                            : taken == rows() && total > no_score / 4 * 3;
  }
  /// Returns whether such a path could still reach both `needed` and the best end's score.
  WW_INLINE bool has_hope(i32 total, u32 taken, const Extension& best, i32 needed) const {
    return total >= floor && total + scoring.z_drop >= best.score &&
           total + clip_ + scoring.match * static_cast<i32>(rows() - taken) >=
               max_of(needed, best.score);
  }

  Scoring scoring;
  i32 floor = 2 * no_score;  // the search ends where all paths score less

 private:
  WW_INLINE bool is_past_barrier(u32 at) const {
    return at >= scoring.gap_barrier && strand_.length - at > scoring.gap_barrier;
  }

  Strand strand_;
  ReferenceView reference_;
  u64 text_anchor_;
  u32 read_anchor_;
  bool is_right_;
  i32 tie_bonus_;
  i32 clip_;
  u32 columns_;
  u32 clean_columns_;  // the columns before the first N
  u64 word_number_ = ~u64{0};
  u64 word_ = 0;
};

}  // namespace warpwheel::detail
