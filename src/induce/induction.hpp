// Induces the order of all suffixes from that of the LMS suffixes, in two scans of the rows.
//
// Cost: one scattered read of the text for each suffix, and two more accesses if the alphabet is
// large. With a small alphabet, threads share the rows that can get no further suffix. With a large
// one, they share the buckets.
#pragma once

#include <utility>
#include <vector>

#include "induce/dealt_scan.hpp"
#include "induce/level.hpp"
#include "induce/scan_view.hpp"

namespace warpwheel::detail {

template <class Index>
class Induction {
 public:
  static size_t bytes_needed(u64 length, u64 alphabet, unsigned threads, const InduceSizes& sizes) {
    return (alphabet + 1 + u64{threads} * sizes.small_alphabet) * sizeof(Index) +
           DealtScan<Index, true>::bytes_needed(shared_rows(length, threads, sizes)) +
           2 * Arena::alignment;
  }

  /// Unless `preceding` is null, it gets the low byte of the code before each row's suffix.
  Induction(const Level& level, Span<Index> rows, u8* preceding, const Workers& workers,
            const InduceSizes& sizes, Arena arena)
      : level_(level),
        rows_(rows),
        preceding_(preceding),
        workers_(workers),
        sizes_(sizes),
        bounds_(arena.take<Index>(level.alphabet + 1).data()),
        scratch_(arena) {
    if (level.alphabet > sizes.small_alphabet) return;
    counts_ = arena.take<Index>(size_t{workers.count} * sizes.small_alphabet);
    entries_ = arena.take<Index>(shared_rows(rows.size(), workers.count, sizes));
    codes_ = arena.take<u32>(entries_.size());
    befores_ = arena.take<u8>(entries_.size());
  }

  /// Takes the sorted LMS positions from the start of the rows, and leaves the suffix array.
  /// Returns the row of suffix 0.
  u64 run(const std::function<void(double)>& report) {
    const u64 n = rows_.size();
    level_.list_bucket_ends(bounds_);
    seed();
    bounds_[0] = 0;
    level_.list_bucket_ends(bounds_ + 1);
    view<true>().induce(static_cast<Index>(n), bounds_);
    scan<true>([&](double done) { report(done / 2); });
    level_.list_bucket_ends(bounds_);
    scan<false>([&](double done) { report(0.5 + done / 2); });
    if (preceding_ != nullptr) preceding_[zero_row_] = static_cast<u8>(level_.text[n - 1]);
    return zero_row_;
  }

 private:
  static constexpr u32 block_rows = ScanView<Index, true>::block_rows;
  static constexpr u32 ahead = ScanView<Index, true>::ahead;
  static constexpr u32 least_block_rows = 32;

  static size_t shared_rows(u64 length, unsigned threads, const InduceSizes& sizes) {
    return threads == 1 ? 0 : min_of<u64>(length / 8, u64{threads} * sizes.shared_rows);
  }

  /// The rows in a window of a DealtScan, or 0 if none pays. The smaller the window, the fewer
  /// suffixes land within it. Two threads gain less than the extra passes cost.
  u64 dealt_rows() const {
    const u64 window = shared_rows(rows_.size() / 4, workers_.count, sizes_);
    const bool pays = workers_.count > 2 && window > sizes_.shared_rows / 2;
    return pays && level_.alphabet > sizes_.small_alphabet ? window : 0;
  }

  template <bool down>
  ScanView<Index, down> view() {
    return {level_.text, rows_, preceding_, &zero_row_};
  }

  /// Moves the LMS positions to the ends of their buckets, and empties the other rows.
  void seed() const {
    const u64 count = level_.lms_count;
    Index* const rows = rows_.data();
    workers_.for_ranges(rows_.size() - count, size_t{4} * sizes_.piece, [=](u64 begin, u64 end) {
      std::fill(rows + count + begin, rows + count + end, 0);
    });
    if (const u64 window = dealt_rows(); window != 0) return seed_shared(window);
    run_tuned([=, text = level_.text, ends = bounds_] {
      std::array<Index, block_rows> positions;
      std::array<Index, block_rows> places;
      for (u64 end = count; end != 0;) {
        const size_t size = min_of<u64>(end, block_rows);
        end -= size;
        std::copy_n(rows + end, size, positions.data());
        std::fill_n(rows + end, size, 0);
        if (const u64 code = text[positions[0]]; code == text[positions[size - 1]]) {
          std::copy_n(positions.data(), size, rows + (ends[code] -= size));
          continue;
        }
        for (size_t i = 0; i < size; ++i) text.prefetch_bits(text.bit_of(positions[i]));
        for (size_t i = 0; i < size; ++i) places[i] = static_cast<Index>(text[positions[i]]);
        load_then_store(
            size, [&](size_t i) { return places[size - 1 - i]; },
            [&](size_t i, Index code) { places[size - 1 - i] = --ends[code]; });
        load_then_store(
            size, [&](size_t i) { return places[i]; },
            [&](size_t i, Index row) { rows[row] = positions[i]; });
      }
    });
  }

  /// Seeds likewise, with the scattered reads on all threads.
  void seed_shared(u64 window) const {
    Arena scratch = scratch_;
    Index* const positions = scratch.take<Index>(window).data();
    Index* const codes = scratch.take<Index>(window).data();
    Index* const rows = rows_.data();
    for (u64 first = level_.lms_count; first != 0;) {
      const u64 size = min_of(first, window);
      first -= size;
      const u64 grain = ceil_div<u64>(size, workers_.count);
      workers_.for_ranges(size, grain, [=, text = level_.text](u64 begin, u64 end) {
        for (u64 i = begin; i < end; ++i) {
          text.prefetch_bits(text.bit_of(rows[first + min_of(i + ahead, end - 1)]));
          codes[i] = static_cast<Index>(text[positions[i] = std::exchange(rows[first + i], 0)]);
        }
      });
      load_then_store(
          size, [=](size_t i) { return codes[size - 1 - i]; },
          [=, ends = bounds_](size_t i, Index code) { codes[size - 1 - i] = --ends[code]; });
      workers_.for_ranges(size, grain, [=](u64 begin, u64 end) {
        for (u64 i = begin; i < end; ++i) rows[codes[i]] = positions[i];
      });
    }
  }

  template <bool down>
  void scan(const std::function<void(double)>& report) {
    const u64 n = rows_.size();
    const u64 between_reports = max_of<u64>(n / 8, u64{16} * sizes_.piece);
    const u64 least_shared = sizes_.shared_rows / 4;
    const u64 window = dealt_rows();
    for (u64 step = 0, reported = 0; step < n; allow_interrupt()) {
      if (step - reported >= between_reports)
        report(static_cast<double>(reported = step) / static_cast<double>(n));
      if (window != 0) {
        const u64 size = min_of(window, n - step);
        DealtScan<Index, down>(view<down>(), {bounds_, level_.alphabet}, step, size, workers_.count,
                               scratch_)
            .run(workers_);
        step += size;
        continue;
      }
      const u64 shared =
          entries_.empty() ? 0 : min_of<u64>(settled_end<down>(step) - step, entries_.size());
      const u64 end = shared > least_shared ? step + shared : min_of(n, step + least_shared);
      if (shared > least_shared) {
        scan_shared<down>(step, shared);
      } else {
        run_tuned([&] { scan_alone<down>(step, end); });
      }
      step = end;
    }
  }

  template <bool down>
  void scan_alone(u64 step, u64 stop) {
    const ScanView<Index, down> scan = view<down>();
    const bool is_small = level_.alphabet <= sizes_.small_alphabet;
    for (u64 settled = step; step < stop;) {
      if (is_small && settled <= step) settled = settled_end<down>(step);
      if (is_small) block_ = min_of<u64>(block_rows, settled - step);
      u64 end = min_of(stop, step + block_);
      if (block_ < least_block_rows) {
        end = min_of<u64>(stop, step + block_rows / 4);
        scan.scan_singly(step, end, bounds_);
        block_ = least_block_rows;
      } else if (is_small) {
        scan.scan_settled(step, end, bounds_);
      } else {
        const u64 reached = scan.scan_until_written(step, end, bounds_);
        block_ = min_of<u64>(block_rows, reached == end ? 2 * block_ : reached - step);
        end = reached;
      }
      step = end;
    }
  }

  /// Returns the first step after this one whose row may yet get a suffix.
  template <bool down>
  u64 settled_end(u64 step) const {
    const auto n = static_cast<Index>(rows_.size());
    const auto after = static_cast<Index>(step + 1);
    Index distance = n - after;
    for (u64 code = 0; code < level_.alphabet; ++code)
      distance = min_of<Index>(distance, (down ? bounds_[code] : n - bounds_[code]) - after);
    return u64{after} + distance;
  }

  /// Scans settled rows on all threads. Each reads its part, and then writes after the parts
  /// before.
  template <bool down>
  void scan_shared(u64 first, u64 size) {
    using View = ScanView<Index, down>;
    const size_t alphabet = level_.alphabet;
    const u64 grain = max_of<u64>(ceil_div<u64>(size, workers_.count), sizes_.shared_rows / 8);
    std::vector<u64> found(ceil_div(size, grain));
    workers_.for_ranges(size, grain, [&](u64 begin, u64 end) {
      const View scan = view<down>();
      Index* const counts = &counts_[begin / grain * sizes_.small_alphabet];
      std::fill_n(counts, alphabet, 0);
      u64 next = begin;
      typename View::Successors successors;
      for (u64 step = first + begin; step < first + end; step += block_rows) {
        const u64 stop = min_of(first + end, step + block_rows);
        const size_t count = scan.select(step, stop, successors);
        scan.finish(step, stop);
        u32* const codes = &codes_[next];
        scan.read(successors, count, &entries_[next], codes, &befores_[next]);
        load_then_store(
            count, [=](size_t i) { return codes[i]; },
            [=](size_t /*i*/, u32 code) { ++counts[code]; });
        next += count;
      }
      found[begin / grain] = next - begin;
    });
    // Each part fills its range of a bucket in the scan's direction.
    for (size_t part = 0; part < found.size(); ++part) {
      for (size_t code = 0; code < alphabet; ++code) {
        Index& own = counts_[part * sizes_.small_alphabet + code];
        const Index count = std::exchange(own, bounds_[code]);
        bounds_[code] += down ? count : -count;
      }
    }
    workers_.for_ranges(size, grain, [&](u64 begin, u64 /*end*/) {
      const View scan = view<down>();
      scan.place(found[begin / grain], &entries_[begin], &codes_[begin], &befores_[begin],
                 &counts_[begin / grain * sizes_.small_alphabet]);
    });
  }

  const Level& level_;
  Span<Index> rows_;
  u8* preceding_;
  const Workers& workers_;
  const InduceSizes& sizes_;
  Index* bounds_;  // where each bucket takes its next suffix
  Arena scratch_;
  Span<Index> counts_;
  // These three hold the suffixes that the threads have read and not yet placed.
  Span<Index> entries_;
  Span<u32> codes_;
  Span<u8> befores_;
  u64 zero_row_ = 0;
  u64 block_ = block_rows;
};

}  // namespace warpwheel::detail
