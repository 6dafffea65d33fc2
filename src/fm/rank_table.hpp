// The blocks that answer rank queries on long sequences, at one 32-byte read a query.
#pragma once

#include "backend/span.hpp"

namespace warpwheel::detail {

/// A block of rows, each with a digit below 4 or with none.
struct RankBlock {
  static constexpr u32 rows = 64;
  u64 low;  // the low bit of each row's digit
  u64 high;
  u64 present;
  u64 counts;  // 16 bits for each digit: its count in the superblock's earlier blocks

  WW_INLINE u64 rows_with(u32 digit) const {
    return (low ^ (u64{digit & 1} - 1)) & (high ^ (u64{digit >> 1} - 1)) & present;
  }
  WW_INLINE u32 rank(u32 digit, u32 row) const {
    return (counts >> (16 * digit) & 0xFFFF) + popcount(rows_with(digit) & low_bits(row));
  }
  WW_INLINE bool has_digit(u32 row) const { return (present >> row & 1) != 0; }
  WW_INLINE u32 digit(u32 row) const { return (low >> row & 1) | (high >> row & 1) << 1; }
};

/// One pass of a stable sort by digit, in which rows without one come first.
struct WaveletLevel {
  static constexpr u64 superblock_rows = 65536;
  Span<const RankBlock> blocks;
  /// For each superblock and digit, the sorted place of the first row with that digit. The array is
  /// small enough to stay in cache.
  Span<const u64> superblock_places;

  static WW_INLINE u64 blocks_for(u64 rows) { return rows / RankBlock::rows + 1; }
  static WW_INLINE u64 places_for(u64 rows) { return (rows / superblock_rows + 1) * 4; }

  WW_INLINE RankBlock block_of(u64 row) const { return load_whole(blocks[row / RankBlock::rows]); }

  /// Where the sort puts the first row from `row` on that has this digit.
  WW_INLINE u64 place(const RankBlock& block, u32 digit, u64 row) const {
    return superblock_places[row / superblock_rows * 4 + digit] +
           block.rank(digit, row % RankBlock::rows);
  }
};

/// A block of rows, each marked or not.
struct MarkBlock {
  static constexpr u32 rows = 192;
  u64 marks_before;
  Array<u64, 3> marks;

  static WW_INLINE u64 blocks_for(u64 count) { return count / rows + 1; }

  WW_INLINE bool is_marked(u32 row) const {
    return ((row < 64 ? marks[0] : row < 128 ? marks[1] : marks[2]) >> row % 64 & 1) != 0;
  }
  WW_INLINE u64 rank(u32 row) const {
    u64 count = marks_before;
    WW_UNROLL
    for (u32 i = 0; i < 3; ++i) count += popcount(marks[i] & low_bits(row - min_of(row, 64 * i)));
    return count;
  }
};

}  // namespace warpwheel::detail
