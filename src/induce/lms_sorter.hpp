// Sorts a level's LMS suffixes by their first bits, which takes the place of the first induction of
// SA-IS. All of it runs in parallel, and a text without long repeats needs no recursion.
//
// Cost: two scans of the text, and about one scattered read for each LMS suffix.
#pragma once

#include <atomic>

#include "induce/group_refiner.hpp"
#include "induce/level.hpp"

namespace warpwheel::detail {

template <class Index>
class LmsSorter {
 public:
  static size_t bytes_needed(u64 lms_count, unsigned threads, const InduceSizes& sizes) {
    return parts_for(lms_count, threads, sizes) *
           ((sizeof(Index) << digit_bits_for(lms_count)) + refiner_bytes(lms_count, sizes) +
            2 * Arena::alignment);
  }

  /// Sorts the `count` LMS positions that are set in `chosen`. `rows` has at least two entries for
  /// each.
  LmsSorter(const BitText& text, Bitmap chosen, u64 count, Span<Index> rows, const Workers& workers,
            const InduceSizes& sizes)
      : text_(text),
        chosen_(chosen),
        count_(count),
        rows_(rows),
        workers_(workers),
        sizes_(sizes),
        digit_bits_(digit_bits_for(count)),
        parts_(parts_for(count, workers.count, sizes)) {}

  /// Lists the positions in order, and marks each that ties with the one before. Returns whether
  /// any does. Unless it `persists`, it compares little more than the LMS substrings. The caller's
  /// thread calls report(the fraction done) now and then.
  bool run(bool persists, Arena arena, const std::function<void(double)>& report) const {
    const u64 count = count_;
    const Span<const Index> starts = distribute(arena);
    std::vector<GroupRefiner<Index>> refiners;
    for (size_t part = 0; part < parts_; ++part) {
      refiners.emplace_back(text_, rows_.subspan(0, count), rows_.data() + count, persists, sizes_,
                            Arena(arena.take<u8>(refiner_bytes(count, sizes_))));
    }
    const auto group_from = [&](u64 row) {
      const Index* const end = starts.data() + starts.size();
      const Index* const found = std::lower_bound(starts.data(), end, row);
      return found == end ? count : u64{*found};
    };
    const u64 piece = sizes_.piece / 4;
    const u64 pieces = ceil_div(count, piece);
    const u64 between_reports = max_of<u64>(pieces / 8, 64 * parts_);
    for (u64 first = 0; first < pieces; first += between_reports) {
      report(static_cast<double>(first) / static_cast<double>(pieces));
      const u64 last = min_of(pieces, first + between_reports);
      std::atomic<u64> next = first;
      workers_.run(parts_, [&](size_t part) {
        for (u64 i = next++; i < last; i = next++, allow_interrupt()) {
          const u64 begin = group_from(i * piece);
          const u64 end = group_from((i + 1) * piece);
          if (begin != end) run_tuned([&] { refiners[part].refine(begin, end, digit_bits_); });
        }
      });
    }
    return std::ranges::any_of(refiners, [](const auto& refiner) { return refiner.tied() != 0; });
  }

 private:
  static constexpr size_t tile_words = 8;

  static size_t parts_for(u64 count, unsigned threads, const InduceSizes& sizes) {
    return min_of<u64>(threads, count / sizes.piece + 1);
  }
  static u32 digit_bits_for(u64 count) { return std::clamp<u32>(std::bit_width(count / 8), 1, 16); }
  static size_t refiner_bytes(u64 count, const InduceSizes& sizes) {
    return GroupRefiner<Index>::bytes_needed(min_of<u64>(count, sizes.cached_rows)) +
           Arena::alignment;
  }

  /// Calls visit(the part's counters, positions, their digits, their number) for tiles of LMS
  /// positions, in rising order in each part.
  template <class Visit>
  void for_tiles(Span<Index> counters, Visit visit) const {
    const size_t words = chosen_.words.size();
    const size_t grain = ceil_div(words, parts_);
    workers_.for_ranges(words, grain, [&](size_t begin, size_t end) {
      const BitText text = text_;
      const u32 shift = 64 - digit_bits_;
      Index* const own = &counters[begin / grain << digit_bits_];
      std::array<Index, 32 * tile_words + Bitmap::overrun> positions;
      std::array<Index, 32 * tile_words> digits;
      for (size_t first = begin; first < end; first += tile_words) {
        const size_t size = chosen_.list(first, min_of(end, first + tile_words), positions.data());
        for (size_t i = 0; i < size; ++i)
          prefetch(own + (digits[i] = text.window(text.bit_of(positions[i])) >> shift));
        visit(own, positions.data(), digits.data(), size);
      }
    });
  }

  /// Turns each part's count of a digit into the end of its rows. Later parts get earlier rows.
  void find_ends(Span<Index> counters) const {
    const size_t digits = size_t{1} << digit_bits_;
    // The parts' counters share cache sets, so each pass takes one part.
    std::array<Index, 1024> ends;
    const size_t tile = min_of(digits, ends.size());
    Index sum = 0;
    for (size_t first = 0; first < digits; first += tile) {
      std::fill_n(ends.data(), tile, 0);
      for (size_t part = 0; part < parts_; ++part) {
        for (size_t i = 0; i < tile; ++i) ends[i] += counters[part * digits + first + i];
      }
      for (size_t i = 0; i < tile; ++i) ends[i] = sum += ends[i];
      for (size_t part = 0; part < parts_; ++part) {
        for (size_t i = 0; i < tile; ++i)
          ends[i] -= std::exchange(counters[part * digits + first + i], ends[i]);
      }
    }
  }

  /// Groups the positions by their first digit, and returns where each digit's group starts.
  Span<const Index> distribute(Arena& arena) const {
    const size_t digits = size_t{1} << digit_bits_;
    const Span<Index> counters = arena.take<Index>(parts_ * digits);
    std::fill_n(counters.data(), counters.size(), 0);
    for_tiles(counters, [](Index* own, const Index* /*positions*/, Index* digit_of, size_t size) {
      load_then_store(
          size, [=](size_t i) { return digit_of[i]; },
          [=](size_t /*i*/, Index digit) { ++own[digit]; });
    });
    find_ends(counters);
    Index* const rows = rows_.data();
    for_tiles(counters, [=](Index* own, const Index* positions, Index* places, size_t size) {
      const auto place_of = [=](size_t i) { return places[i]; };
      load_then_store(size, place_of,
                      [=](size_t i, Index digit) { prefetch(rows + (places[i] = --own[digit])); });
      load_then_store(size, place_of,
                      [=](size_t i, Index row) { rows[row] = positions[i] | row_mark<Index>; });
    });
    const Span<const Index> starts = counters.subspan((parts_ - 1) * digits, digits);
    for (size_t digit = 0; digit < digits && starts[digit] < count_; ++digit)
      rows_[starts[digit]] &= ~row_mark<Index>;
    return starts;
  }

  BitText text_;
  Bitmap chosen_;
  u64 count_;
  Span<Index> rows_;
  const Workers& workers_;
  const InduceSizes& sizes_;
  u32 digit_bits_;
  size_t parts_;
};

}  // namespace warpwheel::detail
