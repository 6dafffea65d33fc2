// The steps of an induction scan, for one direction. A scan down the rows places each L-type suffix
// after its successor is passed, and a scan up the rows does so for the S-type suffixes.
//
// Invariant: a row is marked if its suffix follows an S-type suffix, and an empty row is 0.
// Rows go through each step a block at a time, so that the scattered reads overlap and no branch
// depends on a suffix's type.
#pragma once

#include <algorithm>

#include "induce/batched.hpp"
#include "induce/bit_text.hpp"
#include "induce/sizes.hpp"

namespace warpwheel::detail {

/// Inner loops copy the view, so that no store can change it. A step counts rows in the scan's
/// direction.
template <class Index, bool down>
struct ScanView {
  static constexpr Index mark = row_mark<Index>;
  static constexpr u32 block_rows = 1024;
  static constexpr u32 ahead = 32;
  using Successors = std::array<Index, block_rows + ahead + batch_items>;

  BitText text;
  Span<Index> rows;
  u8* preceding;  // may be null
  u64* zero_row;

  /// Maps steps to rows, and rows to steps.
  WW_INLINE u64 row_at(u64 step) const { return down ? step : rows.size() - 1 - step; }

  static WW_INLINE bool induces(Index entry) {
    return down ? static_cast<std::make_signed_t<Index>>(entry) > 0 : entry >= mark;
  }
  static WW_INLINE Index claim(Index& bound) { return down ? bound++ : --bound; }
  static WW_INLINE Index entry_for(Index successor, u64 before, u64 code) {
    return successor - 1 + (Index{down ? before < code : before <= code} << mark_shift<Index>);
  }

  WW_INLINE void fetch(u64 successor) const { text.prefetch_bits(text.bit_of(successor - 2)); }

  /// Places the suffix before `successor`, and returns its row.
  WW_INLINE u64 induce(Index successor, Index* bounds) const {
    const auto [before, code] = text.pair_before(successor);
    const u64 row = claim(bounds[code]);
    rows[row] = entry_for(successor, before, code);
    if (preceding != nullptr) preceding[row] = static_cast<u8>(before);
    return row;
  }

  /// Lists the suffixes that induce another, among up to a block of steps. Returns their number.
  WW_INLINE size_t select(u64 begin, u64 end, Successors& found) const {
    size_t count = 0;
    load_then_store(
        end - begin, [&](size_t i) { return rows[row_at(begin + i)]; },
        [&](size_t /*i*/, Index entry) {
          found[count] = down ? entry : entry & ~mark;
          count += induces(entry);
        });
    std::fill_n(&found[count], ahead + batch_items, 1);
    for (u32 i = 0; i < ahead; ++i) fetch(found[i]);
    return count;
  }

  /// Ends the scan of these steps. On the way up, their rows are final.
  WW_INLINE void finish(u64 begin, u64 end) const {
    if constexpr (!down) {
      Index* const first = rows.data() + (rows.size() - end);
      Index least = mark;
      for (u64 i = 0; i < end - begin; ++i) least = std::min(least, first[i] &= ~mark);
      if (least == 0) *zero_row = std::find(first, first + (end - begin), 0) - rows.data();
    }
  }

  /// `position` has just been put in the row after `step`. While the symbol before it is the same,
  /// each suffix puts the next one in the row after its own. Returns the last step that was
  /// scanned.
  WW_INLINE u64 follow_run(u64 position, u64 step, u64 end, Index* bounds) const {
    const u64 code = text[position];
    const u64 first = step;
    if (position < 2 || text[position - 1] != code) return step;
    for (; step + 1 < end && position >= 2 && text[position - 2] == code; ++step, --position) {
      rows[row_at(step + 2)] = entry_for(static_cast<Index>(position), code, code);
      if (preceding != nullptr) preceding[row_at(step + 2)] = static_cast<u8>(code);
    }
    bounds[code] += static_cast<Index>(down ? step - first : first - step);
    return step;
  }

  /// Scans row by row. That is best within a long run, where each suffix lands just ahead.
  WW_INLINE void scan_singly(u64 begin, u64 end, Index* bounds) const {
    for (u64 step = begin; step < end; ++step) {
      const Index entry = rows[row_at(step)];
      if (!induces(entry)) continue;
      const u64 successor = entry & ~mark;
      if (row_at(induce(successor, bounds)) == step + 1)
        step = follow_run(successor - 1, step, end, bounds);
    }
    finish(begin, end);
  }

  /// Scans a block that can get no further suffix. Two symbols must fit a window.
  WW_INLINE void scan_settled(u64 begin, u64 end, Index* bounds) const {
    Successors successors;
    const size_t count = select(begin, end, successors);
    const u32 bits = text.bits;
    size_t i = 0;
    for (; i + batch_items <= count; i += batch_items) {
      std::array<u64, batch_items> codes;
      std::array<Index, batch_items> entries;
      std::array<u8, batch_items> befores;
      for_batch([&](u32 j) {
        fetch(successors[i + j + ahead]);
        const u64 both = text.window(text.bit_of(u64{successors[i + j]} - 2));
        const u64 before = both >> (64 - bits);
        codes[j] = both << bits >> (64 - bits);
        befores[j] = static_cast<u8>(before);
        entries[j] = entry_for(successors[i + j], before, codes[j]);
      });
      for_batch([&](u32 j) { codes[j] = claim(bounds[codes[j]]); });
      for_batch([&](u32 j) { rows[codes[j]] = entries[j]; });
      if (preceding != nullptr) for_batch([&](u32 j) { preceding[codes[j]] = befores[j]; });
    }
    for (; i < count; ++i) induce(successors[i], bounds);
    finish(begin, end);
  }

  /// Scans a block up to the first row that gets a suffix meanwhile, and returns where it stopped.
  /// The bounds and the rows to write are fetched ahead too, as a large alphabet needs.
  WW_INLINE u64 scan_until_written(u64 begin, u64 end, Index* bounds) const {
    Successors successors;
    size_t count = select(begin, end, successors);
    std::array<Index, block_rows> codes;
    std::array<Index, block_rows> entries;
    std::array<u8, block_rows> befores;
    for (size_t i = 0; i < count; ++i) {
      fetch(successors[i + ahead]);
      const auto [before, code] = text.pair_before(successors[i]);
      prefetch(bounds + (codes[i] = static_cast<Index>(code)));
      befores[i] = static_cast<u8>(before);
      entries[i] = entry_for(successors[i], before, code);
    }
    Successors& targets = successors;
    u64 nearest = end;
    load_then_store(
        count, [&](size_t i) { return codes[i]; },
        [&](size_t i, Index code) {
          prefetch(rows.data() + (targets[i] = claim(bounds[code])));
          nearest = min_of(nearest, row_at(targets[i]));
        });
    // The suffixes from the steps beyond the nearest target give their rows back.
    for (; end > nearest; --end) {
      if (induces(rows[row_at(end - 1)])) bounds[codes[--count]] += down ? ~Index{0} : 1;
    }
    load_then_store(
        count, [&](size_t i) { return targets[i]; },
        [&](size_t i, Index row) { rows[row] = entries[i]; });
    for (size_t i = 0; preceding != nullptr && i < count; ++i) preceding[targets[i]] = befores[i];
    finish(begin, end);
    return end;
  }
};

}  // namespace warpwheel::detail
