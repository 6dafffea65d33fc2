// Reduces the ties among a level's LMS suffixes to a shorter text, and applies that text's order.
//
// Each group of LMS suffixes is a name. No comparison goes past a unique name, so the reduced text
// keeps only the tied positions, and the position after each run of them.
//
// Of m LMS positions, let k be kept. The rows then hold, in this order: the m - k others, sorted;
// k entries for the reduced text; and k for its suffix array.
#pragma once

#include "induce/batched.hpp"
#include "induce/level.hpp"

namespace warpwheel::detail {

template <class Index>
class Reduction {
 public:
  Reduction(const Level& level, Span<Index> rows, const Workers& workers, const InduceSizes& sizes)
      : kept_(level.lms), count_(level.lms_count), rows_(rows), workers_(workers), sizes_(sizes) {}

  /// Makes the next level from LmsSorter's result. That level stays in `arena` and in the rows.
  /// This level's bitmap is overwritten with the kept positions.
  Level from_ties(Arena& arena) {
    kept_rows_ = Bitmap::take(count_, arena);
    keep_ties(arena);
    const std::vector<Tally> before = find_kept_rows(arena);
    // Each name has at least one position.
    const Bitmap bucket_ends = Bitmap::take_clear(2 * length_, arena);
    write_names(before, bucket_ends);
    gather_others();
    return pack(before.back().names, bucket_ends, arena);
  }

  /// Makes the next level from SubstringNamer's result, which keeps every position.
  Level from_names(u64 alphabet, Arena& arena) {
    length_ = count_;
    const Bitmap bucket_ends = Bitmap::take_clear(length_ + alphabet, arena);
    count_codes(
        length_, alphabet, [names = &rows_[count_]](u64 i) { return names[i]; },
        rows_.subspan(0, count_), workers_, sizes_);
    mark_bucket_ends(rows_.data(), alphabet, bucket_ends);
    return pack(alphabet, bucket_ends, arena);
  }

  Span<Index> reduced_rows() const { return rows_.subspan(count_, length_); }

  /// Once the reduced rows are sorted, puts all LMS positions in order at the start of the rows.
  void expand() const {
    Index* const rows = rows_.data();
    Index* const positions = rows + (count_ - length_);
    Index* const order = rows + count_;
    const size_t grain = sizes_.piece / 16;
    const std::vector<u64> starts = kept_.counts_before(grain);
    workers_.for_ranges(kept_.words.size(), grain, [&](size_t begin, size_t end) {
      std::array<Index, 32 * 16 + Bitmap::overrun> found;
      Index* next = positions + starts[begin / grain];
      for (size_t w = begin; w < end; w += 16)
        next = std::copy_n(found.data(), kept_.list(w, min_of(end, w + 16), found.data()), next);
    });
    workers_.for_ranges(length_, sizes_.piece, [=](u64 begin, u64 end) {
      for (u64 i = begin; i < end; ++i) {
        prefetch(positions + order[min_of(i + ahead, end - 1)]);
        order[i] = positions[order[i]];
      }
    });
    // The merge goes up the rows, until those that are left are all kept or all in place.
    const Bitmap kept_rows = kept_rows_;
    u64 left = length_;
    for (u64 row = count_; left != 0 && left != row;) {
      if (row % 64 == 0 && kept_rows.words[row / 64 - 1] == 0) {
        row -= 64;
        std::memmove(rows + row, rows + (row - left), 64 * sizeof(Index));
        continue;
      }
      const u64 is_kept = kept_rows[--row];
      left -= is_kept;
      rows[row] = rows[((count_ + left) & -is_kept) | ((row - left) & (is_kept - 1))];
    }
    workers_.for_ranges(left, size_t{4} * sizes_.piece, [=](u64 begin, u64 end) {
      std::copy(order + begin, order + end, rows + begin);
    });
  }

 private:
  static constexpr Index mark = row_mark<Index>;
  static constexpr u64 ahead = 48;

  struct RankedWord {
    u64 bits;
    u64 before;
  };

  struct Tally {
    u64 kept;
    u64 names;
  };

  Level pack(u64 alphabet, Bitmap bucket_ends, Arena& arena) const {
    const Index* const names = &rows_[count_];
    const Span<Index> gap = rows_.subspan(count_ - length_, length_);
    const size_t bytes = BitText::bytes_needed(length_, BitText::bits_for(alphabet));
    const Span<u8> storage = bytes <= gap.bytes()
                                 ? Span<u8>(reinterpret_cast<u8*>(gap.data()), bytes)
                                 : arena.take<u8>(bytes);
    Level next = make_level<Index>(
        length_, alphabet,
        [&](u64 first, size_t size, Index* codes) { std::copy_n(names + first, size, codes); },
        storage, workers_, sizes_, arena);
    next.bucket_ends = bucket_ends;
    return next;
  }

  void keep_ties(Arena scratch) {
    const Bitmap tied = Bitmap::take_clear(64 * kept_.words.size() - 1, scratch);
    const Index* const rows = rows_.data();
    const bool is_shared = workers_.count > 1;
    workers_.for_ranges(count_, sizes_.piece, [=, count = count_](u64 begin, u64 end) {
      std::array<Index, 512> found;
      for (u64 first = begin; first < end; first += found.size()) {
        size_t size = 0;
        for (u64 row = first; row < min_of<u64>(end, first + found.size()); ++row) {
          found[size] = rows[row] & ~mark;
          size += (rows[row] | (row + 1 < count ? rows[row + 1] : 0)) >> mark_shift<Index>;
        }
        for (size_t i = 0; i < size; ++i) prefetch(&tied.words[found[i] / 64]);
        for (size_t i = 0; i < size; ++i) {
          is_shared ? tied.merge_atomically(found[i] / 64, u64{1} << found[i] % 64)
                    : tied.set_if(found[i], true);
        }
      }
    });
    run_tuned([&] {
      // A carry runs from each tied position to the next LMS position.
      u64 carry = 0;
      for (size_t w = 0; w < kept_.words.size(); ++w) {
        const u64 gaps = ~kept_.words[w];
        const u64 sum = gaps + (tied.words[w] << 1 | carry);
        carry = u64{sum < gaps} | tied.words[w] >> 63;
        length_ += popcount(kept_.words[w] &= sum | tied.words[w]);
      }
    });
  }

  /// Notes which rows are kept, and replaces their positions by their places in the reduced text.
  /// Returns the tally before each piece of the rows, and then the total.
  std::vector<Tally> find_kept_rows(Arena scratch) const {
    std::vector<Tally> tallies(ceil_div<u64>(count_, sizes_.piece) + 1);
    const Span<RankedWord> ranks = scratch.take<RankedWord>(kept_.words.size());
    run_tuned([&] {
      for (u64 w = 0, sum = 0; w < ranks.size(); sum += popcount(kept_.words[w++]))
        ranks[w] = {kept_.words[w], sum};
    });
    Index* const rows = rows_.data();
    workers_.for_ranges(
        count_, sizes_.piece, [&, rows, ranks, kept_rows = kept_rows_](u64 begin, u64 end) {
          Tally tally{};
          for (u64 first = begin; first < end; first += 64) {
            u64 kept = 0;
            for (u64 row = first; row < min_of(end, first + 64); ++row) {
              prefetch(&ranks[(rows[min_of(row + ahead, end - 1)] & ~mark) / 64]);
              kept |= (ranks[(rows[row] & ~mark) / 64].bits >> rows[row] % 64 & 1) << row % 64;
            }
            kept_rows.words[first / 64] = kept;
            kept_rows.for_set_bits(first / 64, first / 64 + 1, [&](u64 row) {
              const RankedWord word = ranks[(rows[row] & ~mark) / 64];
              const u64 place = word.before + popcount(word.bits & low_bits(rows[row] % 64));
              tally.names += rows[row] < mark;
              rows[row] = static_cast<Index>(place) | (rows[row] & mark);
            });
            tally.kept += popcount(kept);
          }
          tallies[begin / sizes_.piece + 1] = tally;
        });
    for (size_t i = 1; i < tallies.size(); ++i) {
      tallies[i].kept += tallies[i - 1].kept;
      tallies[i].names += tallies[i - 1].names;
    }
    return tallies;
  }

  /// Writes the reduced text after the rows.
  void write_names(const std::vector<Tally>& before, Bitmap bucket_ends) const {
    workers_.for_ranges(count_, sizes_.piece, [&, rows = rows_.data()](u64 begin, u64 end) {
      constexpr size_t tile_words = 8;
      Index* const text = rows + count_;
      auto [kept, names] = before[begin / sizes_.piece];
      for (u64 w = begin / 64, stop = ceil_div<u64>(end, 64); w < stop; w += tile_words) {
        std::array<Index, 64 * tile_words + Bitmap::overrun> places;
        const size_t size = kept_rows_.list(w, min_of(stop, w + tile_words), places.data());
        for (size_t i = 0; i < size; ++i) prefetch(text + ((places[i] = rows[places[i]]) & ~mark));
        // A bucket ends before each name but the first. Pieces may share a word of those bits.
        std::array<u64, 2 * tile_words + 1> ends{};
        const u64 first_word = (max_of<u64>(kept + names, 1) - 1) / 64;
        for (size_t i = 0; i < size; ++i, ++kept) {
          const u64 is_new = places[i] < mark;
          if (const u64 bit = kept + names - 1; kept != 0)
            ends[bit / 64 - first_word] |= is_new << bit % 64;
          names += is_new;
          text[places[i] & ~mark] = static_cast<Index>(names - 1);
        }
        for (size_t i = 0; i < ends.size(); ++i) {
          if (ends[i] != 0) bucket_ends.merge_atomically(first_word + i, ends[i]);
        }
      }
    });
    bucket_ends.set_if(length_ + before.back().names - 1, true);
  }

  /// Moves the rows that are not kept to the front.
  void gather_others() const {
    run_tuned([count = count_, rows = rows_.data(), kept_rows = kept_rows_] {
      Index* others = rows;
      for (u64 row = 0; row < count; row += 64) {
        const u64 kept = kept_rows.words[row / 64];
        const u64 width = min_of<u64>(64, count - row);
        if (kept == 0) {
          std::memmove(others, rows + row, width * sizeof(Index));
          others += width;
          continue;
        }
        for (u64 bits = ~kept & low_bits(width); bits != 0; bits &= bits - 1)
          *others++ = rows[row + trailing_zeros(bits)];
      }
    });
  }

  Bitmap kept_;
  Bitmap kept_rows_;
  u64 count_;
  u64 length_ = 0;  // of the reduced text
  Span<Index> rows_;
  const Workers& workers_;
  const InduceSizes& sizes_;
};

}  // namespace warpwheel::detail
