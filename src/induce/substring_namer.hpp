// Names a level's LMS substrings through a hash table, where few of them are distinct. Only one
// suffix for each distinct substring is then sorted.
//
// Cost: one scan of the text, two reads of the table for each LMS position, and one of the text for
// each long substring.
#pragma once

#include <atomic>
#include <cmath>
#include <span>

#include "induce/lms_sorter.hpp"
#include "induce/substring_table.hpp"

namespace warpwheel::detail {

template <class Index>
class SubstringNamer {
 public:
  /// A text whose symbols seldom recur has few equal substrings.
  static bool may_pay(const Level& level, const InduceSizes& sizes) {
    return level.lms_count >= sizes.least_hashed &&
           level.text.length / level.alphabet >= sizes.hashed_copies;
  }

  static size_t bytes_needed(u64 length, unsigned threads, const InduceSizes& sizes) {
    const u64 slots = slots_for(length, length / 2);
    return slots * sizeof(u64) + length / 8 + 3 * Arena::alignment +
           LmsSorter<Index>::bytes_needed(slots / 2, threads, sizes);
  }

  /// `rows` has at least two entries for each LMS position.
  SubstringNamer(const Level& level, Span<Index> rows, const Workers& workers,
                 const InduceSizes& sizes, Arena arena)
      : level_(level),
        rows_(rows),
        workers_(workers),
        sizes_(sizes),
        table_(arena.take<u64>(slots_to_take(level, workers.count, sizes))),
        chosen_(Bitmap::take_clear(level.text.length, arena)),
        scratch_(arena) {}

  /// Writes the m names, in text order, from row m on, and returns their alphabet's size. Returns 0
  /// instead if too many substrings are distinct.
  u64 run() {
    if (!fill_table()) return 0;
    const u64 distinct = distinct_;
    LmsSorter<Index>(level_.text, chosen_, distinct, rows_, workers_, sizes_)
        .run(false, scratch_, [](double /*done*/) {});
    Index* const rows = rows_.data();
    u64* const table = table_.data();
    workers_.for_ranges(distinct, sizes_.piece, [&](u64 begin, u64 end) {
      const SubstringTable view = this->view();
      for (u64 first = begin; first < end; first += tile) {
        const size_t size = min_of<u64>(tile, end - first);
        std::array<SubstringTable::Entry, tile> entries;
        for (u64 i = first; i < first + size; ++i) {
          view.text.prefetch_bits(view.text.bit_of(rows[i] & ~mark));
          prefetch(&view.lms.words[(rows[i] & ~mark) / 64]);
        }
        for (size_t i = 0; i < size; ++i)
          prefetch(table + (entries[i] = view.entry(rows[first + i] & ~mark)).home);
        for (size_t i = 0; i < size; ++i)
          rows[first + i] = static_cast<Index>(view.find(entries[i])) | (rows[first + i] & mark);
      }
    });
    u64 names = 0;
    for (u64 i = 0; i < distinct; ++i) {
      prefetch(table + (rows[min_of(i + tile, distinct - 1)] & ~mark));
      table[rows[i] & ~mark] = (names += rows[i] < mark) - 1;
    }
    Index* const slots = rows + level_.lms_count;
    workers_.for_ranges(level_.lms_count, sizes_.piece, [=](u64 begin, u64 end) {
      for (u64 i = begin; i < end; ++i) {
        prefetch(table + slots[min_of(i + tile, end - 1)]);
        slots[i] = static_cast<Index>(table[slots[i]]);
      }
    });
    return names;
  }

 private:
  static constexpr Index mark = row_mark<Index>;
  /// Unless the names are few, more threads than this are better used in sorting all LMS suffixes.
  static constexpr unsigned most_threads = 4;
  static constexpr size_t tile = 64;
  static constexpr size_t tile_words = 8;
  static constexpr size_t tile_positions = 32 * tile_words;

  /// The slots for `count` LMS positions: a sixth of them, or up to half while the table stays in
  /// the cache. At most length / 7 slots fit in the memory that the induction scans need anyway.
  static u64 slots_for(u64 length, u64 count) {
    constexpr u64 cached_slots = 1 << 20;
    const u64 wanted = std::clamp(cached_slots, count / 6, count / 2);
    return min_of<u64>(min_of(wanted, length / 7) + 8, ~0U);
  }

  static u64 slots_to_take(const Level& level, unsigned threads, const InduceSizes& sizes) {
    const u64 slots = slots_for(level.text.length, level.lms_count);
    return threads > most_threads ? min_of<u64>(slots, 2 * sizes.small_alphabet + 8) : slots;
  }

  SubstringTable view() const { return {level_.text, level_.lms, table_}; }

  /// Writes each LMS position's slot, and chooses the position that took each slot.
  bool fill_table() {
    u64* const table = table_.data();
    workers_.for_ranges(table_.size(), sizes_.piece,
                        [=](u64 begin, u64 end) { std::fill(table + begin, table + end, 0); });
    const size_t words = level_.lms.words.size();
    const size_t grain = sizes_.piece / 16;
    const std::vector<u64> starts = level_.lms.counts_before(grain);
    workers_.for_ranges(words, grain, [&](size_t begin, size_t end) {
      // The distinct substrings of a usual text grow about as the root of its length.
      const double passed = static_cast<double>(end) / static_cast<double>(words);
      if (static_cast<double>(distinct_) > std::sqrt(max_of(passed, 0.02)) * table_.size() / 2)
        distinct_ = table_.size();
      Index* slots = rows_.data() + level_.lms_count + starts[begin / grain];
      for (size_t first = begin; first < end && !is_crowded(); first += tile_words)
        slots += add_tile(first, min_of(end, first + tile_words), slots);
    });
    return !is_crowded();
  }

  bool is_crowded() const { return distinct_.load(std::memory_order_relaxed) > table_.size() / 2; }

  /// Adds the substrings that start in a few words of the bitmap, and returns their number.
  WW_INLINE size_t add_tile(size_t first_word, size_t end_word, Index* slots) {
    const SubstringTable view = this->view();
    const u64* const table = table_.data();
    std::array<Index, tile_positions + Bitmap::overrun> listed;
    const size_t size = view.lms.list(first_word, end_word, listed.data());
    if (size == 0) return 0;
    listed[size] = static_cast<Index>(view.next_lms(listed[size - 1]));
    std::array<u64, tile_positions> keys;
    // `open` lists the long substrings, and later those that are not in their first slot. So the
    // loops over all substrings need no branch.
    std::array<u32, tile_positions> open;
    size_t count = 0;
    for (u32 i = 0; i < size; ++i) {
      const auto [key, home] = view.short_entry(listed[i], listed[i + 1]);
      keys[i] = key;
      prefetch(table + (slots[i] = static_cast<Index>(home)));
      open[count] = i;
      count += !view.is_short(listed[i], listed[i + 1]);
    }
    for (const u32 i : std::span(open.data(), count)) {
      const auto [key, home] = view.long_entry(listed[i], listed[i + 1]);
      keys[i] = key;
      prefetch(table + (slots[i] = static_cast<Index>(home)));
    }
    count = 0;
    for (u32 i = 0; i < size; ++i) {
      open[count] = i;
      count += atomic_load(table[slots[i]]) != keys[i];
    }
    u64 added = 0;
    for (const u32 i : std::span(open.data(), count)) {
      const u64 slot = view.find_or_add({keys[i], slots[i]}, [&] {
        chosen_.set_if(listed[i], true);
        ++added;
      });
      if (slot == SubstringTable::full) added = table_.size();
      slots[i] = static_cast<Index>(slot);
    }
    if (added != 0) distinct_ += added;
    return size;
  }

  const Level& level_;
  Span<Index> rows_;
  const Workers& workers_;
  const InduceSizes& sizes_;
  Span<u64> table_;
  Bitmap chosen_;
  Arena scratch_;
  alignas(64) std::atomic<u64> distinct_ = 0;
};

}  // namespace warpwheel::detail
