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
  using Successors = std::array<Index, block_rows + ahead>;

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
  static WW_INLINE Index entry_for(Index successor, Index before, Index code) {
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
    std::fill_n(&found[count], ahead, 1);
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

  /// Finds the suffixes before the successors, for symbols of up to 12 bits. The scattered reads
  /// have a loop of their own, so that the other two vectorise.
  WW_INLINE void read(const Successors& successors, size_t count, Index* __restrict entries,
                      u32* __restrict codes, u8* __restrict befores) const {
    const u32 bits = text.bits;
    std::array<Index, block_rows + ahead> offsets;
    std::array<u32, block_rows> pairs;
    for (size_t i = 0; i < count + ahead; ++i) {
      // `origin` is eight symbols before the text, so the pair starts at this symbol from it.
      const Index shifted = successors[i] + 6;
      offsets[i] = shifted / 8 * bits + shifted % 8 * bits / 8;
    }
    const u8* const origin = text.bytes + (BitText::front_bytes - bits);
    for (size_t i = 0; i < ahead; ++i) prefetch(origin + offsets[i]);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; ++i) {
      prefetch(origin + offsets[i + ahead]);
      prefetch(origin + offsets[i + ahead] + 3);
      std::memcpy(&pairs[i], origin + offsets[i], sizeof(u32));
    }
    for (size_t i = 0; i < count; ++i) {
      const u32 both = __builtin_bswap32(pairs[i])
                       << (static_cast<u32>(successors[i] + 6) * bits % 8);
      const u32 before = both >> (32 - bits);
      const u32 code = both << bits >> (32 - bits);
      entries[i] = entry_for(successors[i], before, code);
      codes[i] = code;
      befores[i] = static_cast<u8>(before);
    }
  }

  /// Puts the suffixes that `read` found in their buckets.
  WW_INLINE void place(size_t count, const Index* entries, const u32* codes, const u8* befores,
                       Index* bounds) const {
    size_t i = 0;
    for (; i + batch_items <= count; i += batch_items) {
      std::array<u64, batch_items> places;
      for_batch([&](u32 j) { places[j] = codes[i + j]; });
      for_batch([&](u32 j) { places[j] = claim(bounds[places[j]]); });
      for_batch([&](u32 j) { rows[places[j]] = entries[i + j]; });
      if (preceding != nullptr) for_batch([&](u32 j) { preceding[places[j]] = befores[i + j]; });
    }
#pragma GCC unroll 1
    for (; i < count; ++i) {
      const u64 row = claim(bounds[codes[i]]);
      rows[row] = entries[i];
      if (preceding != nullptr) preceding[row] = befores[i];
    }
  }

  /// Scans a block that can get no further suffix.
  WW_INLINE void scan_settled(u64 begin, u64 end, Index* bounds) const {
    Successors successors;
    const size_t count = select(begin, end, successors);
    std::array<Index, block_rows> entries;
    std::array<u32, block_rows> codes;
    std::array<u8, block_rows> befores;
    read(successors, count, entries.data(), codes.data(), befores.data());
    place(count, entries.data(), codes.data(), befores.data(), bounds);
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
    for (u32 i = 0; i < ahead; ++i) fetch(successors[i]);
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
