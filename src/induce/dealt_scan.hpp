// Shares an induction scan among threads where the alphabet is large, a window of rows at a time.
//
// All threads read the suffixes that the window induces. One thread then places those that may land
// within the window. The other buckets are dealt out to the threads, and each fills its own.
// Invariant: a row that gets a suffix induced none before, so nothing that was read goes stale.
#pragma once

#include "induce/level.hpp"
#include "induce/scan_view.hpp"

namespace warpwheel::detail {

template <class Index, bool down>
class DealtScan {
 public:
  static size_t bytes_needed(u64 window) {
    return window * (2 * sizeof(Index) + 2) + 5 * Arena::alignment;
  }

  /// The window has `size` steps from `first` on. `bounds` says where each bucket takes its next
  /// suffix.
  DealtScan(ScanView<Index, down> scan, Span<Index> bounds, u64 first, u64 size, unsigned threads,
            Arena arena)
      : scan_(scan),
        bounds_(bounds),
        first_(first),
        size_(size),
        threads_(min_of<u32>(threads, nobody)),
        entries_(arena.take<Index>(size)),
        codes_(arena.take<Index>(size)),
        befores_(arena.take<u8>(size)),
        owners_(arena.take<u8>(ceil_div<u64>(size, 64) * 64)) {
    const u64 edge = down ? first + size : scan.rows.size() - (first + size) + 1;
    edge_code_ =
        std::lower_bound(bounds.data(), bounds.data() + bounds.size(), edge) - bounds.data();
    std::fill(owners_.data() + size, owners_.data() + owners_.size(), nobody);
  }

  /// Each loop copies the scan, so that no store can change it.
  void run(const Workers& workers) const {
    const u64 grain = ceil_div<u64>(size_, threads_);
    workers.for_ranges(size_, grain,
                       [&](u64 begin, u64 end) { DealtScan(*this).read(begin, end); });
    run_tuned([&] { DealtScan(*this).place_near(); });
    workers.for_ranges(threads_, 1, [&](u64 owner, u64 /*end*/) {
      DealtScan(*this).place_owned(static_cast<u8>(owner));
      scan_.finish(first_ + min_of(size_, owner * grain),
                   first_ + min_of(size_, (owner + 1) * grain));
    });
  }

 private:
  using View = ScanView<Index, down>;
  static constexpr u32 block = View::block_rows;

  /// A step's owner is a thread's number or one of these.
  static constexpr u8 nobody = 253;  // the step induces no suffix
  static constexpr u8 near = 254;    // its suffix may land within the window
  static constexpr u8 unread = 255;  // its row was filled after the window was read

  /// Neighbouring buckets have one owner, so that threads seldom write to the same cache line.
  WW_INLINE u8 owner_of(u64 code) const {
    const u32 hash = static_cast<u32>(code / 32) * 0x9E3779B1;
    const auto owner = static_cast<u8>(u64{hash} * threads_ >> 32);
    return (code < edge_code_) == down ? near : owner;
  }

  WW_INLINE Index successor_at(u64 i) const {
    return scan_.rows[scan_.row_at(first_ + i)] & ~View::mark;
  }

  WW_INLINE void read_one(u64 i, Index successor) const {
    const auto [before, code] = scan_.text.pair_before(successor);
    entries_[i] = View::entry_for(successor, before, code);
    codes_[i] = static_cast<Index>(code);
    befores_[i] = static_cast<u8>(before);
    owners_[i] = owner_of(code);
  }

  WW_INLINE void read(u64 begin, u64 end) const {
    std::fill(owners_.data() + begin, owners_.data() + end, nobody);
    for (u64 first = begin; first < end; first += block) {
      std::array<u32, block> steps;
      size_t count = 0;
      load_then_store(
          min_of<u64>(block, end - first),
          [&](size_t i) { return scan_.rows[scan_.row_at(first_ + first + i)]; },
          [&](size_t i, Index entry) {
            steps[count] = static_cast<u32>(first + i);
            count += View::induces(entry);
          });
      for (size_t i = 0; i < min_of<size_t>(count, View::ahead); ++i)
        scan_.fetch(successor_at(steps[i]));
      for (size_t i = 0; i < count; ++i) {
        scan_.fetch(successor_at(steps[min_of(i + View::ahead, count - 1)]));
        read_one(steps[i], successor_at(steps[i]));
      }
    }
  }

  WW_INLINE void write(u64 i, u64 row) const {
    scan_.rows[row] = entries_[i];
    if (scan_.preceding != nullptr) scan_.preceding[row] = befores_[i];
  }

  WW_INLINE void place_near() const {
    for (u64 word = 0; word < size_; word += 64) {
      u64 left = gather_bits([own = &owners_[word]](u32 j) { return own[j] >= near; });
      while (left != 0) {
        const u64 i = word + trailing_zeros(left);
        left &= left - 1;
        if (owners_[i] == unread) read_one(i, successor_at(i));
        if (owners_[i] != near) continue;
        const u64 row = View::claim(bounds_[codes_[i]]);
        write(i, row);
        const u64 target = scan_.row_at(row) - first_;
        if (target >= size_ || !View::induces(entries_[i])) continue;
        scan_.fetch(entries_[i] & ~View::mark);
        owners_[target] = unread;
        left |= u64{target - word < 64} << target % 64;
      }
    }
  }

  WW_INLINE void place_owned(u8 owner) const {
    std::array<u32, block + 64> steps;
    std::array<Index, block + 64> places;
    for (u64 word = 0; word < size_;) {
      size_t count = 0;
      for (; word < size_ && count < block; word += 64) {
        u64 left = gather_bits([=, own = &owners_[word]](u32 j) { return own[j] == owner; });
        for (; left != 0; left &= left - 1)
          steps[count++] = static_cast<u32>(word + trailing_zeros(left));
      }
      for (size_t i = 0; i < count; ++i) {
        prefetch(&bounds_[places[i] = codes_[steps[i]]]);
        prefetch(&entries_[steps[i]]);
      }
      const auto place_of = [&](size_t i) { return places[i]; };
      load_then_store(count, place_of, [&](size_t i, Index code) {
        prefetch(&scan_.rows[places[i] = View::claim(bounds_[code])]);
      });
      load_then_store(count, place_of, [&](size_t i, Index row) { write(steps[i], row); });
    }
  }

  View scan_;
  Span<Index> bounds_;
  u64 first_;
  u64 size_;
  u32 threads_;
  // These four describe the suffix that each step of the window induces.
  Span<Index> entries_;
  Span<Index> codes_;
  Span<u8> befores_;
  Span<u8> owners_;
  u64 edge_code_ = 0;  // the buckets on one side of it may get suffixes within the window
};

}  // namespace warpwheel::detail
