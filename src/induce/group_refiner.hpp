// Sorts groups of LMS suffixes by ever more of their bits, for as long as that pays.
//
// Invariant: a marked row is in the group of the row before it, and a group's positions fall. So a
// suffix that ends among the compared bits is first in its group. A group is left tied only if its
// common prefix covers an LMS substring, which makes the groups valid names for the recursion.
#pragma once

#include <numeric>
#include <vector>

#include "host/interrupts.hpp"
#include "induce/bit_text.hpp"
#include "induce/sizes.hpp"
#include "induce/word_sorter.hpp"

namespace warpwheel::detail {

template <class Index>
class GroupRefiner {
 public:
  static size_t bytes_needed(size_t capacity) {
    return WordSorter::bytes_needed(capacity) + capacity * (sizeof(Index) + sizeof(u32)) +
           2 * Arena::alignment;
  }

  /// `spare` is as long as `rows`. Refiners that work on different rows may share both.
  GroupRefiner(const BitText& text, Span<Index> rows, Index* spare, bool persists,
               const InduceSizes& sizes, Arena arena)
      : text_(text),
        rows_(rows),
        spare_(spare),
        persists_(persists),
        chunk_rows_(sizes.chunk_rows),
        capacity_(min_of<size_t>(sizes.cached_rows, rows.size())),
        sorter_(capacity_, arena),
        positions_(arena.take<Index>(capacity_).data()),
        open_(arena.take<u32>(capacity_).data()) {}

  /// Refines whole groups, whose suffixes agree on `depth` bits.
  void refine(u64 begin, u64 end, u64 depth) {
    ranges_.push_back({begin, end, depth});
    while (!ranges_.empty()) {
      const Range range = ranges_.back();
      const u64 stop = cut(range.begin, range.end, [&](u64 row) { return rows_[row]; });
      ranges_.back().begin = stop;
      if (stop == range.end) ranges_.pop_back();
      if (stop - range.begin > capacity_) {
        split_in_place({range.begin, stop, range.depth});
      } else {
        refine_cached(&rows_[range.begin], static_cast<u32>(stop - range.begin), range.depth);
      }
    }
  }

  /// The number of rows that were left in groups of several.
  u64 tied() const { return tied_; }

 private:
  static constexpr Index mark = row_mark<Index>;
  static constexpr u32 ahead = 32;
  /// A row costs the recursion about as much as this many rounds.
  static constexpr float recursion_rounds = 6;

  struct Range {
    u64 begin;
    u64 end;
    u64 depth;
  };

  /// A range of `open_`.
  struct Chunk {
    u32 begin;
    u32 end;
    u64 depth;
    u64 next_check;  // the depth from which its groups are tested again for whether they may stop
    float losses;    // the rounds by which its recent work has exceeded its gains
  };

  /// Returns the end of the first few groups of a range, or of the first if that is large.
  template <class RowAt>
  u64 cut(u64 begin, u64 end, RowAt row_at) const {
    if (end - begin <= chunk_rows_) return end;
    u64 stop = begin + chunk_rows_;
    while (row_at(stop) >= mark) --stop;
    if (stop != begin) return stop;
    for (stop += chunk_rows_; stop < end && row_at(stop) >= mark;) ++stop;
    return stop;
  }

  /// The positions from this one on have no more than `depth` bits.
  u64 first_ended(u64 depth) const {
    return text_.length - min_of(text_.length, depth / text_.bits);
  }

  /// Whether the first `depth` bits of a suffix fall and then rise. They then hold the next LMS
  /// position, and show it to be one.
  bool covers_substring(u64 position, u64 depth) const {
    const u64 last = position + depth / text_.bits;
    u64 at = position + 1;
    while (at < last && text_[at - 1] <= text_[at]) ++at;
    while (at < last && text_[at - 1] >= text_[at]) ++at;
    return at < last;
  }

  /// Splits one group that exceeds the cache by its next few bits.
  void split_in_place(Range group) {
    allow_interrupt();
    if (rows_[group.begin] >= first_ended(group.depth)) {
      rows_[++group.begin] &= ~mark;
      return ranges_.push_back(group);
    }
    const u64 size = group.end - group.begin;
    Index* const rows = &rows_[group.begin];
    if ((group.depth >= 64 || size > rows_.size() / 64) && covers_substring(rows[0], group.depth)) {
      seen_ += size;
      tied_ += size;
      return;
    }
    const BitText text = text_;
    const u32 digit_bits = highest_bit(capacity_) - 1;
    Index* const copy = spare_ + group.begin;
    Index* const next = positions_;
    const auto digit_in = [&](const Index* source) {
      return [=, depth = group.depth](size_t i) {
        text.prefetch_bits(text.bit_of(source[min_of(i + ahead, size - 1)] & ~mark) + depth);
        return text.window(text.bit_of(source[i] & ~mark) + depth) >> (64 - digit_bits);
      };
    };
    const size_t digits = size_t{1} << digit_bits;
    std::fill_n(next, digits, 0);
    for (u64 i = 0; i < size; ++i) copy[i] = rows[i] | mark;
    load_then_store(size, digit_in(copy), [=](size_t /*i*/, u64 digit) { ++next[digit]; });
    std::exclusive_scan(next, next + digits, next, Index{0});
    deal(size, next, digit_in(copy), [=](size_t i, size_t row) { rows[row] = copy[i]; });
    rows[0] &= ~mark;
    for (size_t digit = 0; next[digit] < size; ++digit) rows[next[digit]] &= ~mark;
    ranges_.push_back({group.begin, group.end, group.depth + digit_bits});
  }

  void refine_cached(Index* rows, u32 size, u64 depth) {
    std::iota(open_, open_ + size, 0U);
    seen_ += size;
    // Where most rows go to the recursion anyway, the others save little by staying out of it.
    const float patience = tied_ > seen_ / 2 ? 0.5F : tied_ > seen_ / 8 ? 1.5F : 8;
    chunks_.push_back({0, size, depth, 0, 0});
    while (!chunks_.empty()) {
      Chunk chunk = chunks_.back();
      const auto stop =
          static_cast<u32>(cut(chunk.begin, chunk.end, [&](u64 i) { return rows[open_[i]]; }));
      chunks_.back().begin = stop;
      if (stop == chunk.end) chunks_.pop_back();
      chunk.end = stop;
      sort_round(rows, chunk);
      if ((!persists_ || chunk.losses >= patience) && chunk.depth >= chunk.next_check)
        leave_ties(rows, chunk);
      if (chunk.begin != chunk.end) chunks_.push_back(chunk);
    }
  }

  /// Sorts each group of a chunk by one more key, and keeps only the rows that still tie. A word
  /// holds the group's number, the key, and the row's place in the chunk.
  void sort_round(Index* rows, Chunk& chunk) {
    const BitText text = text_;
    const u64 depth = chunk.depth;
    const u32 size = chunk.end - chunk.begin;
    u32* const open = open_ + chunk.begin;
    Index* const positions = positions_;
    u32 groups = 0;
    for (u32 i = 0; i < size; ++i) groups += (positions[i] = rows[open[i]]) < mark;
    const u32 index_bits = std::bit_width(size - 1);
    const u32 group_shift = 63 - std::bit_width(groups - 1);
    const u32 key_bits = min_of(BitText::window_bits, group_shift - index_bits);
    const u32 key_shift = group_shift - key_bits;

    WordSorter::Word* const words = sorter_.words();
    for (u32 i = 0; i < min_of(size, ahead); ++i)
      text.prefetch_bits(text.bit_of(positions[i] & ~mark) + depth);
    u64 group = ~u64{0};
    for (u32 i = 0; i < size; ++i) {
      text.prefetch_bits(text.bit_of(positions[min_of(i + ahead, size - 1)] & ~mark) + depth);
      group += positions[i] < mark;
      const u64 key = text.window(text.bit_of(positions[i] &= ~mark) + depth) >> (64 - key_bits);
      words[i] = static_cast<WordSorter::Word>(group << group_shift | key << key_shift | i);
    }
    const WordSorter::Word* const sorted = sorter_.sort(size, group_shift, key_shift);

    chunk.depth += key_bits;
    const u64 ended = first_ended(chunk.depth);
    const u64 index_mask = low_bits(index_bits);
    Index* const entries = reinterpret_cast<Index*>(words);
    u32 kept = 0;
    u32 joins = 0;
    u32 follows = 0;
    // The words' memory takes the new entries, so that the loop that scatters them loads little.
    for (u32 i = 0; i < size; ++i) {
      const Index position = positions[sorted[i] & index_mask];
      const u32 leads =
          u32{static_cast<u64>(sorted[i] ^ sorted[i + 1]) <= index_mask} & u32{position < ended};
      entries[i] = position | Index{follows} << mark_shift<Index>;
      joins += follows = leads;
    }
    entries[size] = 0;
    load_then_store(
        size,
        [=](size_t i) {
          return std::pair<u32, u32>{open[i], (entries[i] | entries[i + 1]) >> mark_shift<Index>};
        },
        [&](size_t i, std::pair<u32, u32> row) {
          rows[row.first] = entries[i];
          open[kept] = row.first;
          kept += row.second;
        });
    chunk.end = chunk.begin + kept;
    const float gain = static_cast<float>(size - joins - groups) / static_cast<float>(size);
    chunk.losses = max_of(0.0F, chunk.losses + 1 - recursion_rounds * gain);
  }

  /// Drops the groups of a chunk that may stay tied.
  void leave_ties(const Index* rows, Chunk& chunk) {
    u32 kept = chunk.begin;
    bool stays = false;
    for (u32 i = chunk.begin; i < chunk.end; ++i) {
      const Index row = rows[open_[i]];
      if (row < mark) stays = !covers_substring(row, chunk.depth);
      open_[kept] = open_[i];
      kept += stays;
    }
    tied_ += chunk.end - kept;
    chunk.end = kept;
    // Each test starts from the suffix's first symbol, so tests grow rarer within a long run.
    chunk.next_check = chunk.depth + chunk.depth / 4;
  }

  BitText text_;
  Span<Index> rows_;
  Index* spare_;
  bool persists_;
  u32 chunk_rows_;
  u32 capacity_;
  WordSorter sorter_;
  Index* positions_;
  u32* open_;  // the rows that are being refined
  std::vector<Range> ranges_;
  std::vector<Chunk> chunks_;
  u64 seen_ = 0;
  u64 tied_ = 0;
};

}  // namespace warpwheel::detail
