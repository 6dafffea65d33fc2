// Aligns legs by antidiagonals, with affine gaps and an X-drop. Each block takes one leg after
// another, and its threads share the cells of an antidiagonal.
//
// Cell i of antidiagonal d has taken i letters of the reference and d - i of the query. The band
// loses the cells at its ends that lie 3 * break_length below the best score. A leg ends when its
// band is empty, or break_length antidiagonals after its best score. The cost is the number of
// antidiagonals times the band's width, which is about 0.4 * break_length.
#pragma once

#include "align/moves.hpp"
#include "wga/leg.hpp"

#if defined(__CUDACC__) || defined(WARPWHEEL_CHECK_BOUNDS)
#define WW_INDEPENDENT
#elif defined(__clang__)
#define WW_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define WW_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace warpwheel::detail::wga {

/// A step's index covers `Cells` cells: one on a GPU, and a few vectors on a CPU.
template <u32 Cells>
struct AlignLegs {
  static constexpr u32 max_threads = 32;

  struct Counters {
    u32 legs;
    u32 gaps;
  };

  LegBatch batch;
  Span<LegEnd> ends;
  Span<LegGap> gaps;
  Counters* counters;
  size_t blocks = 0;
  Span<u8> moves = {};         // moves_per_block() for each block
  Span<LegGap> backward = {};  // batch.longest for each block

  /// The most cells in an antidiagonal. Only in a short repeat does the band grow so wide.
  WW_INLINE u32 widest() const { return min_of(batch.break_length + 23, 2000U); }
  /// The cells that are computed, of which the last is always out of the band.
  static WW_INLINE u32 padded(u32 count) { return count / max_threads * max_threads + max_threads; }
  WW_INLINE u32 stride() const { return padded(min_of(widest(), batch.longest / 2 + 1)); }
  WW_INLINE size_t moves_per_block() const { return size_t{batch.longest + 1} * (stride() + 1); }
  WW_INLINE u32 slots() const { return stride() + max_threads + 4; }

  Grid grid() const {
    return {blocks, max_threads, shared_size<i32>(7 * slots()) + shared_size<u32>(1)};
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    i32* const scores = block.template shared<i32>(7 * slots());
    u32* const ticket = block.template shared<u32>(1);
    block.for_each(7 * slots(), [&](u32 i) { scores[i] = none; });
    while (true) {
      block.for_each(1, [&](u32) { *ticket = atomic_add(counters->legs, 1U); });
      const u32 number = *ticket;
      if (number >= batch.legs.size()) return;
      const LegEnd end = search(block, batch.legs[number], scores);
      block.for_each(1, [&](u32) { ends[number] = with_gaps(end, block.index()); });
    }
  }

 private:
  static constexpr i32 none = -(1 << 29);
  static constexpr u32 cell_bits = 11;
  static constexpr i32 most_loss = (1 << 20) - 1;

  /// Slot k + 1 of each array is for cell first + k, and slot 0 is always out of the band.
  struct Antidiagonal {
    i32* best;
    i32* inserted;
    i32* deleted;
    u32 first;
  };

  struct Cell {
    i32 score;
    u32 reference;
    u32 query;
  };

  WW_INLINE u8* moves_of(size_t block) const {
    return moves.subspan(block * moves_per_block(), moves_per_block()).data();
  }

  /// Fills `count` cells, and returns the best one's loss against `ceiling`, above its number.
  template <class Block>
  WW_KERNEL u32 fill(Block& block, const Antidiagonal& now, const Antidiagonal& last,
                     const i32* before_last, const u8* middle, u32 d, u32 count,
                     i32 ceiling) const {
    const u8* const reference = middle + now.first - 1;
    const u8* const query = middle - (d - now.first);
    u8* const own_moves = moves_of(block.index()) + size_t{d} * stride() + now.first;
    const u32 shift = now.first - last.first;
    return block.least(padded(count) / Cells, [=](u32 part) {
      u32 least = ~0U;
      const size_t begin = size_t{part} * Cells;
      WW_INDEPENDENT
      for (u32 lane = 0; lane < Cells; ++lane) {
        const size_t k = begin + lane;
        const u32 cell = part * Cells + lane;
        const i32 deletion_opened = last.best[shift + k] - Scores::gap_first;
        const i32 insertion_opened = last.best[shift + k + 1] - Scores::gap_first;
        const i32 deleted = max_of(deletion_opened, last.deleted[shift + k] - Scores::gap_next);
        const i32 inserted =
            max_of(insertion_opened, last.inserted[shift + k + 1] - Scores::gap_next);
        const i32 along =
            before_last[k] + (reference[k] == query[k] ? Scores::match : -Scores::mismatch);
        const i32 inside = cell < count ? ~0 : 0;
        const auto in_band = [=](i32 score) { return (score & inside) | (none & ~inside); };
        const i32 best = in_band(max_of(along, max_of(inserted, deleted)));
        now.best[k + 1] = best;
        now.inserted[k + 1] = in_band(inserted);
        now.deleted[k + 1] = in_band(deleted);
        own_moves[k] = Move::of(along, inserted, deleted, insertion_opened, deletion_opened);
        const auto loss = static_cast<u32>(min_of(ceiling - best, i32{most_loss}));
        least = min_of(least, loss << cell_bits | cell);
      }
      return least;
    });
  }

  template <class Block>
  WW_KERNEL LegEnd search(Block& block, const Leg leg, i32* scores) const {
    const LegShape shape = leg.shape;
    const u32 size = slots();
    Antidiagonal last{scores, scores + size, scores + 2 * size, 0};
    Antidiagonal now{scores + 3 * size, scores + 4 * size, scores + 5 * size, 0};
    i32* before_last = scores + 6 * size;
    u32 first_before_last = 0;
    block.for_each(14, [&](u32 i) { scores[i / 2 * size + i % 2 + 1] = i == 0 ? 0 : none; });
    const i32 drop = Scores::match * static_cast<i32>(batch.break_length);
    const bool has_goal = (shape.flags & LegShape::has_goal) != 0;
    Cell best{0, 0, 0};
    Cell at_record_end{none, 0, 0};
    bool is_hemmed = false;
    for (u32 d = 1, low = 0, high = 0; d <= shape.reference + shape.query &&
                                       d - best.reference - best.query <= batch.break_length;
         ++d) {
      low = now.first = max_of(low, d - min_of(d, shape.query));
      high = min_of(high + 1, shape.reference);
      const i32 ceiling = best.score + Scores::match;
      const u32 found = fill(block, now, last, before_last + (low - first_before_last),
                             &batch.letters[leg.middle], d, high - low + 1, ceiling);
      const i32 highest = ceiling - static_cast<i32>(found >> cell_bits);
      const u32 cell = low + found % (1U << cell_bits);
      if (highest >= best.score) best = {highest, cell, d - cell};
      const i32 floor = best.score - drop;
      if (highest < floor) break;
      // A goal is a match, and the antidiagonal that enters it must be alive too.
      if (has_goal && d == shape.reference + shape.query && highest - Scores::gap_first >= floor)
        return {LegEnd::arrived, shape.reference, shape.query, 0, 0};
      const auto score_of = [&](u32 i) { return now.best[i - now.first + 1]; };
      while (score_of(low) < floor) ++low;
      while (score_of(high) < floor) --high;
      if (high - low + 2 > widest()) score_of(low) < score_of(high) ? ++low : --high;
      const auto meet_edge = [&](u32 i, u32 goes_on) {
        if ((shape.flags & goes_on) != 0) {
          is_hemmed = true;
        } else if (score_of(i) >= at_record_end.score) {
          at_record_end = {score_of(i), i, d - i};
        }
      };
      if (high == shape.reference) meet_edge(high, LegShape::reference_goes_on);
      if (d - low == shape.query) meet_edge(low, LegShape::query_goes_on);
      if (is_hemmed && !has_goal) break;
      const Antidiagonal spare{before_last, last.inserted, last.deleted, 0};
      before_last = last.best;
      first_before_last = last.first;
      last = now;
      now = spare;
    }
    if (!is_hemmed && (shape.flags & LegShape::keeps_record_end) != 0 &&
        at_record_end.score != none)
      return {LegEnd::arrived, at_record_end.reference, at_record_end.query, 0, 0};
    return {is_hemmed ? LegEnd::hemmed : LegEnd::stopped, best.reference, best.query, 0, 0};
  }

  WW_INLINE LegEnd with_gaps(LegEnd end, size_t block) const {
    const u8* const own_moves = moves_of(block);
    const size_t step = stride();
    const Span<LegGap> found = backward.subspan(block * batch.longest, batch.longest);
    follow_moves(
        end.query, end.reference,
        [&](u32 row, u32 column) { return own_moves[(row + column) * step + column]; },
        [&](u32 row, u32 column, i32 length) {
          found[end.gap_count++] = {column, row, length};
        });
    if (end.gap_count != 0) end.first_gap = atomic_add(counters->gaps, end.gap_count);
    for (u32 i = 0; i < end.gap_count; ++i) gaps[end.first_gap + i] = found[end.gap_count - 1 - i];
    return end;
  }
};

}  // namespace warpwheel::detail::wga
