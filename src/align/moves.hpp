// What dynamic programming with affine gaps (Gotoh) notes in each cell, and the walk back along
// those notes. The aligners of reads and of genomes share both, and differ in the cells they fill.
//
// A row has taken letters of the read or query, and a column letters of the reference.
#pragma once

#include "backend/portable.hpp"

namespace warpwheel::detail {

struct Move {
  static constexpr u8 from_insertion = 1;
  static constexpr u8 from_deletion = 2;
  static constexpr u8 insertion_goes_on = 4;
  static constexpr u8 deletion_goes_on = 8;

  /// `along`, `inserted` and `deleted` are the best scores that end in each kind of step, and the
  /// others are the scores of a gap that opens here. Ties put gaps near the path's start.
  template <class Score>
  static WW_INLINE u8 of(Score along, Score inserted, Score deleted, Score insertion_opened,
                         Score deletion_opened) {
    return (inserted > along ? from_insertion : 0) |
           (deleted > max_of(along, inserted) ? from_deletion : 0) |
           (inserted != insertion_opened ? insertion_goes_on : 0) |
           (deleted != deletion_opened ? deletion_goes_on : 0);
  }
};

/// Walks from a cell back to row 0, and calls on_gap(row, column, length) with the cell at which
/// each gap starts, the last gap first. A deletion's length is positive.
template <class MoveAt, class OnGap>
WW_INLINE void follow_moves(u32 row, u32 column, const MoveAt& move_at, const OnGap& on_gap) {
  while (row != 0) {
    u8 move = move_at(row, column);
    if ((move & Move::from_deletion) != 0) {
      const u32 last = column;
      for (bool goes_on = true; goes_on; --column)
        goes_on = (move_at(row, column) & Move::deletion_goes_on) != 0;
      on_gap(row, column, static_cast<int>(last - column));
      move = move_at(row, column);
    }
    if ((move & Move::from_insertion) == 0) {
      --row;
      --column;
      continue;
    }
    const u32 last = row;
    for (bool goes_on = true; goes_on; --row)
      goes_on = (move_at(row, column) & Move::insertion_goes_on) != 0;
    on_gap(row, column, -static_cast<int>(last - row));
  }
  if (column != 0) on_gap(0U, 0U, static_cast<int>(column));
}

}  // namespace warpwheel::detail
