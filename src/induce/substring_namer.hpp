// Names a level's LMS substrings through a hash table, where few of them are distinct. Only one
// suffix for each distinct substring is then sorted.
//
// A short substring is its own key. A long one is keyed by its position, so the sort names it.
// Cost: one scan of the text, and two reads of the table for each LMS position.
#pragma once

#include <atomic>
#include <cmath>

#include "induce/lms_sorter.hpp"

namespace warpwheel::detail {

template <class Index>
class SubstringNamer {
 public:
  /// Most substrings of wider symbols would be long.
  static constexpr u32 most_bits = 10;

  static size_t bytes_needed(u64 length, unsigned threads, const InduceSizes& sizes) {
    const u64 slots = slots_for(length / 2);
    return slots * sizeof(u64) + length / 8 + 3 * Arena::alignment +
           LmsSorter<Index>::bytes_needed(slots, threads, sizes);
  }

  /// `rows` has at least two entries for each LMS position.
  SubstringNamer(const Level& level, Span<Index> rows, const Workers& workers,
                 const InduceSizes& sizes, Arena arena)
      : level_(level),
        rows_(rows),
        workers_(workers),
        sizes_(sizes),
        table_(arena.take<u64>(slots_for(
            workers.count > most_threads ? min_of<u64>(level.lms_count, 12 * sizes.small_alphabet)
                                         : level.lms_count))),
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
      const Keys keys = this->keys();
      for (u64 first = begin; first < end; first += tile) {
        const size_t size = min_of<u64>(tile, end - first);
        std::array<u64, tile> found;
        for (u64 i = first; i < first + size; ++i) {
          keys.text.prefetch_bits(keys.text.bit_of(rows[i] & ~mark));
          prefetch(&keys.lms.words[(rows[i] & ~mark) / 64]);
        }
        for (size_t i = 0; i < size; ++i) {
          const u64 position = rows[first + i] & ~mark;
          prefetch(table + keys.home(found[i] = keys.of(position, keys.next_lms(position))));
        }
        for (size_t i = 0; i < size; ++i) {
          u64 slot = keys.home(found[i]);
          while (table[slot] != found[i]) slot = keys.after(slot);
          rows[first + i] = static_cast<Index>(slot) | (rows[first + i] & mark);
        }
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

  static u64 slots_for(u64 count) { return min_of<u64>(count / 6 + 8, ~0U); }

  struct Keys {
    BitText text;
    Bitmap lms;
    u64 slots;

    /// Returns the next LMS position if it is near, and otherwise some position that is not near.
    WW_INLINE u64 next_lms(u64 position) const {
      const size_t w = position / 64;
      const u64 later = w + 1 < lms.words.size() ? lms.words[w + 1] : 0;
      return position + 1 +
             std::countr_zero(lms.words[w] >> position % 64 >> 1 | later << (63 - position % 64));
    }

    /// A substring does not end in the highest code, so padding with ones keeps substrings apart.
    /// Their keys are odd, those of positions are even, and none is 0.
    WW_INLINE u64 of(u64 position, u64 next) const {
      const u64 bits = (next + 1 - position) * text.bits;
      const u64 padded = text.window(text.bit_of(position)) | ~u64{0} >> bits % 64;
      return bits <= BitText::window_bits ? padded : 2 * position;
    }

    WW_INLINE u64 home(u64 key) const {
      return ((key ^ key >> 31) * 0x9E3779B97F4A7C15 >> 32) * slots >> 32;
    }
    WW_INLINE u64 after(u64 slot) const { return slot + 1 == slots ? 0 : slot + 1; }
  };

  Keys keys() const { return {level_.text, level_.lms, table_.size()}; }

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
      const Keys keys = this->keys();
      Index* slots = rows_.data() + level_.lms_count + starts[begin / grain];
      std::array<Index, 32 * tile_words + Bitmap::overrun> positions;
      std::array<u64, 32 * tile_words> found;
      for (size_t first = begin; first < end && !is_crowded(); first += tile_words) {
        const size_t size = keys.lms.list(first, min_of(end, first + tile_words), positions.data());
        if (size == 0) continue;
        positions[size] = static_cast<Index>(keys.next_lms(positions[size - 1]));
        for (size_t i = 0; i < size; ++i) {
          found[i] = keys.of(positions[i], positions[i + 1]);
          prefetch(table + (slots[i] = static_cast<Index>(keys.home(found[i]))));
        }
        u64 added = 0;
        for (size_t i = 0; i < size; ++i) {
          if (atomic_load(table[slots[i]]) != found[i])
            added += find_or_add(keys, found[i], positions[i], slots[i]);
        }
        if (added != 0) distinct_ += added;
        slots += size;
      }
    });
    return !is_crowded();
  }

  bool is_crowded() const { return distinct_.load(std::memory_order_relaxed) > table_.size() / 2; }

  /// Moves `slot` on to the key's, and returns the number of keys to count for that. A search too
  /// long counts as a full table, which bounds the cost of any text.
  WW_INLINE u64 find_or_add(const Keys& keys, u64 key, u64 position, Index& slot) const {
    for (u32 probes = 0; probes < 128; ++probes, slot = static_cast<Index>(keys.after(slot))) {
      u64 held = atomic_load(table_[slot]);
      if (held == 0 && std::atomic_ref(table_[slot])
                           .compare_exchange_strong(held, key, std::memory_order_relaxed)) {
        chosen_.set_if(position, true);
        return 1;
      }
      if (held == key) return 0;
    }
    return table_.size();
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
