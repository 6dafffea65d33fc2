// An FM-index, as views of its arrays. docs/index-format.md defines them.
//
// The text is each record followed by a separator, which also stands for each ambiguous base and
// which no pattern holds. A symbol is a code from 1, and code - 1 is read as base-4 digits. Sorting
// the BWT by one digit after another, lowest first, is the LF mapping; DNA needs a single level.
//
// Rows that come from the arrays are clamped, so that no content can lead a read astray.
#pragma once

#include "fm/rank_table.hpp"

namespace warpwheel::detail {

struct SaInterval {
  u64 begin;
  u64 end;

  WW_INLINE bool empty() const { return begin >= end; }
  WW_INLINE u64 size() const { return end - begin; }
};

/// An SA interval packed in one word. An interval whose size does not fit must be searched for.
struct PackedInterval {
  static constexpr u64 too_many = (1U << 24) - 1;
  u64 word;

  static PackedInterval of(SaInterval rows) {
    return {rows.empty() ? 0 : rows.begin << 24 | min_of(rows.size(), too_many)};
  }
  WW_INLINE bool is_known() const { return (word & too_many) != too_many; }
  WW_INLINE SaInterval rows() const { return {word >> 24, (word >> 24) + (word & too_many)}; }
};

struct FmShape {
  u64 rows;
  u64 primary;  // the row of suffix 0
  u32 alphabet;
  u32 sample_step;
  u32 prefix_length;  // the length of the strings in `prefixes`; 0 unless the text is DNA
  u32 is_dna;

  WW_INLINE u32 levels() const { return max_of(1U, (ceil_log2(alphabet) + 1) / 2); }
  WW_INLINE u64 sample_count() const { return ceil_div<u64>(rows, sample_step); }
};

/// A backward search that has taken the last codes of its pattern.
struct PartialMatch {
  SaInterval rows;
  u64 taken;
};

struct FmIndex : FmShape {
  static constexpr u32 dna_codes = 4;

  Span<const u16> code_of_byte;  // 0 for a byte that the text lacks
  Span<const u64> superblock_places;
  Span<const RankBlock> blocks;
  Span<const PackedInterval> prefixes;  // indexed by the string as a number, its first base highest
  // Marks the rows whose positions are multiples of sample_step.
  Span<const MarkBlock> marks;
  Span<const u32> samples;  // those positions divided by sample_step, in row order

  WW_INLINE SaInterval all_rows() const { return {0, rows}; }

  WW_INLINE WaveletLevel level(u32 number) const {
    const u64 block_count = WaveletLevel::blocks_for(rows);
    const u64 place_count = WaveletLevel::places_for(rows);
    return {blocks.subspan(number * block_count, block_count),
            superblock_places.subspan(number * place_count, place_count)};
  }

  WW_INLINE SaInterval clamped(SaInterval range) const {
    return {min_of(range.begin, rows), min_of(range.end, rows)};
  }

  /// Takes the first steps of a search for `length` codes from the prefix table. code_at(i) is the
  /// i-th code from the pattern's end, or 0 for a letter that matches nothing.
  template <class CodeAt>
  WW_INLINE PartialMatch start_search(u64 length, CodeAt code_at) const {
    if (length < prefix_length) return {all_rows(), 0};
    u64 key = 0;
    for (u32 i = 0; i < prefix_length; ++i) {
      const u32 code = code_at(i);
      if (code == 0) return {{0, 0}, i + 1};
      key |= u64{(code - 1) % 4} << (2 * i);
    }
    const PackedInterval entry = prefixes[key];
    if (!entry.is_known()) return {all_rows(), 0};
    return {clamped(entry.rows()), prefix_length};
  }

  WW_INLINE SaInterval backward_step(const WaveletLevel& ranks, SaInterval range, u32 digit) const {
    return clamped({ranks.place(ranks.block_of(range.begin), digit, range.begin),
                    ranks.place(ranks.block_of(range.end), digit, range.end)});
  }

  /// Turns the SA interval of a string into that of the string with `code` in front.
  WW_INLINE SaInterval prepend(SaInterval range, u32 code) const {
    if (code == 0) return {};
    range = backward_step(level(0), range, (code - 1) % 4);
    for (u32 l = 1; l < levels() && !range.empty(); ++l)
      range = backward_step(level(l), range, (code - 1) >> (2 * l) & 3);
    return range;
  }

  struct Step {
    u64 row;
    u32 code;
  };

  /// The row of the suffix that starts one symbol earlier, and that symbol.
  WW_INLINE Step lf(u64 row) const {
    u32 value = 0;
    for (u32 l = 0; l < levels(); ++l) {
      const WaveletLevel ranks = level(l);
      const RankBlock block = ranks.block_of(row);
      if (!block.has_digit(row % RankBlock::rows)) return {step_over_separator(row), 0};
      const u32 digit = block.digit(row % RankBlock::rows);
      value |= digit << (2 * l);
      row = min_of(ranks.place(block, digit, row), rows - 1);
    }
    return {row, value + 1};
  }

  WW_INLINE void prefetch_ranks(u64 row) const {
    prefetch(blocks.data() + row / RankBlock::rows);
    prefetch(superblock_places.data() + row / WaveletLevel::superblock_rows * 4);
  }

 private:
  /// The LF step from a row whose symbol is a separator. Suffix 0 follows the last separator, whose
  /// row is the first.
  WW_INLINE u64 step_over_separator(u64 row) const {
    const WaveletLevel ranks = level(0);
    const RankBlock block = ranks.block_of(row);
    u64 separators = row + (row < primary ? 1 : 0);
    for (u32 digit = 0; digit < 4; ++digit)
      separators -= ranks.place(block, digit, row) - ranks.superblock_places[digit];
    return row == primary ? 0 : min_of(separators, rows - 1);
  }
};

/// Finds the positions of `Lanes` rows in step, so that their reads overlap. Each row walks back to
/// a marked row, which takes fewer than sample_step steps.
template <int Lanes>
WW_INLINE Array<u64, Lanes> find_positions(const FmIndex& index, Array<u64, Lanes> rows) {
  Array<u32, Lanes> steps;
  u32 walking = (1U << Lanes) - 1;
  for (u32 step = 0; walking != 0; ++step) {
    for (u32 i = 0; Lanes > 1 && i < Lanes; ++i) {
      if ((walking >> i & 1) == 0) continue;
      prefetch(index.marks.data() + rows[i] / MarkBlock::rows);
      index.prefetch_ranks(rows[i]);
    }
    for (u32 i = 0; i < Lanes; ++i) {
      if ((walking >> i & 1) == 0) continue;
      const MarkBlock block = load_whole(index.marks[rows[i] / MarkBlock::rows]);
      const u32 within = rows[i] % MarkBlock::rows;
      if (block.is_marked(within) || step == index.sample_step) {
        rows[i] = min_of(block.rank(within), index.samples.size() - 1);
        prefetch(index.samples.data() + rows[i]);
        steps[i] = step;
        walking ^= 1U << i;
      } else {
        rows[i] = index.lf(rows[i]).row;
      }
    }
  }
  for (u32 i = 0; i < Lanes; ++i)
    rows[i] = min_of(u64{index.samples[rows[i]]} * index.sample_step + steps[i], index.rows - 1);
  return rows;
}

}  // namespace warpwheel::detail
