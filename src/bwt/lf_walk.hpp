// Walks the LF cycle of a transform from many starts at once, and records the text in sublists.
#pragma once

#include "bwt/lf_steps.hpp"

namespace warpwheel::detail {

/// One index out of each 2^bits, in runs of 2^run_bits neighbours. Each run has a pseudo-random
/// offset: evenly spaced runs would fall in step with periodic texts and leave very long gaps.
/// `origin` trades places with index 0, which is always the first.
struct SparseIndexes {
  u32 bits;
  u32 run_bits = 0;
  u64 origin = 0;

  /// The number of indexes that cover [0, end). Those of the last run may be `end` or more.
  u32 count_below(u64 end) const {
    return static_cast<u32>(ceil_div(end, u64{1} << (bits + run_bits)) << run_bits);
  }
  WW_INLINE u64 at(u32 number) const {
    const u32 run = number >> run_bits;
    return traded((u64{run} << bits | offset(run)) << run_bits | within_run(number));
  }
  template <class Index>
  WW_INLINE u32 number_of(Index index) const {
    return run_of(traded(index)) << run_bits | within_run(static_cast<u32>(traded(index)));
  }
  template <class Index>
  WW_INLINE bool contains(Index index) const {
    const u32 slot = static_cast<u32>(traded(index)) >> run_bits & ((1U << bits) - 1);
    return slot == offset(run_of(traded(index)));
  }

 private:
  WW_INLINE u32 offset(u32 run) const { return scramble(run) >> (32 - bits); }
  WW_INLINE u32 within_run(u32 value) const { return value & ((1U << run_bits) - 1); }
  template <class Index>
  WW_INLINE u32 run_of(Index index) const {
    return static_cast<u32>(index >> (bits + run_bits));
  }
  template <class Index>
  WW_INLINE Index traded(Index index) const {
    const auto own_origin = static_cast<Index>(origin);
    return index == own_origin ? 0 : index == 0 ? own_origin : index;
  }
};

/// Walks from neighbouring indexes stay neighbours for as long as they pass the same symbols. So
/// within a text's repeats, one scattered read serves a whole run of starts. But within a run of
/// one symbol, one walk covers the whole gap between two runs of starts, which must therefore be
/// short.
inline SparseIndexes walk_starts(u32 walk_bits, u64 origin = 0) {
  return {walk_bits, walk_bits < 7 ? 3U : walk_bits == 7 ? 4U : 0U, origin};
}

/// log2 of a sublist's greatest length. Its symbols are stored in whole sectors of 32 bytes.
WW_INLINE u32 slot_bits(u32 walk_bits) { return max_of(walk_bits, 5U); }

/// A part of the LF cycle, and so of the text read backwards. Sublist 0 starts at the text's end.
struct Sublist {
  alignas(8) u32 next;
  u32 length;
};

struct WalkCounts {
  u32 starts_taken;
  u32 extra_sublists;
  u64 cycle_length;  // of the cycle through sublist 0, once that is ranked
};

/// Steps that are one read of a table declare `is_short`. Only those are worth unrolling.
template <class Steps>
concept ShortSteps = Steps::is_short;

/// Walks from each start to the next. The walk from start s writes sublist s, and takes an extra
/// sublist whenever it fills a sublist's slot. Each thread interleaves `Walks` walks. Without
/// `Stores`, it only measures the sublists.
template <class Steps, int Walks, bool Stores>
struct WalkCycle {
  static constexpr u32 burst = 32;  // symbols that are stored at once, a whole sector of bytes
  static constexpr u32 burst_quads = burst * Steps::symbol_bits / 128;
  Steps steps;
  u64 length;
  SparseIndexes starts;
  u32 start_count;
  Span<Sublist> sublists;
  Span<Quad> slots;        // a slot for each sublist, if Stores is set
  Span<u64> extra_starts;  // each extra sublist's first index, unless Stores is set
  WalkCounts* counts;

  struct Walk {
    u64 index = 0;
    u32 sublist = 0;
    u32 length = 0;
    bool active = false;
  };

  WW_INLINE void operator()(size_t /*thread*/) const {
    Array<Walk, Walks> walks;
    for (bool starts_left = true;;) {
      bool any = false;
      for (Walk& walk : walks.values) {
        if (!walk.active && starts_left) starts_left = restart(walk);
        any |= walk.active;
      }
      if (!any) return;
      advance(walks);
    }
  }

  WW_INLINE bool restart(Walk& walk) const {
    for (;;) {
      const u32 start = atomic_add(counts->starts_taken, 1);
      if (start >= start_count) return false;
      walk = {starts.at(start), start, 0, starts.at(start) < length};
      if (walk.active) return true;
      sublists[start] = {0, 0};
    }
  }

  /// What the steps of a burst have passed. Pairs of symbols are looked up afterwards, so that no
  /// step waits for that.
  static constexpr u32 per_word = Steps::symbols_per_step == 1 ? 32 / Steps::symbol_bits : 2;
  using Passed = Array<u32, burst / per_word>;

  /// A GPU keeps `passed` in registers only if every index is a constant.
  static WW_INLINE void note(Passed& passed, u32 i, u32 symbols) {
    const u32 shifted = symbols << (i % per_word * Steps::symbol_bits);
    if constexpr (is_device_code) {
      WW_UNROLL
      for (u32 k = 0; k < burst / per_word; ++k) passed[k] |= k == i / per_word ? shifted : 0;
    } else {
      passed[i / per_word] |= shifted;
    }
  }

  WW_INLINE Array<Quad, burst_quads> symbols_of(const Passed& passed) const {
    Array<Quad, burst_quads> symbols;
    WW_UNROLL
    for (u32 k = 0; k < 4 * burst_quads; ++k) {
      if constexpr (Steps::symbols_per_step == 1) {
        symbols[k / 4][k % 4] = passed[k];
      } else {
        symbols[k / 4][k % 4] =
            steps.symbols_of(passed[2 * k]) | steps.symbols_of(passed[2 * k + 1]) << 16;
      }
    }
    return symbols;
  }

  WW_INLINE void advance(Array<Walk, Walks>& walks) const {
    const Array<Walk, Walks> before = walks;
    Array<Passed, Walks> passed{};
    Array<decltype(steps.begin(0)), Walks> begun{};
    const auto step_all = [&](u32 i) {
      for (u32 w = 0; w < Walks; ++w) {
        if (walks[w].active) begun[w] = steps.begin(walks[w].index);
      }
      for (u32 w = 0; w < Walks; ++w) {
        Walk& walk = walks[w];
        if (!walk.active) continue;
        const Step step = steps.finish(begun[w]);
        walk.index = step.next;
        if (Walks > 1) steps.prefetch(walk.index);
        walk.active = !starts.contains(walk.index);
        walk.length += step.count;
        if (Stores) note(passed[w], i, step.symbols);
      }
    };
    if constexpr (ShortSteps<Steps>) {
      WW_UNROLL
      for (u32 i = 0; i < burst; i += Steps::symbols_per_step) step_all(i);
    } else {
      WW_NO_UNROLL
      for (u32 i = 0; i < burst; i += Steps::symbols_per_step) step_all(i);
    }
    for (u32 w = 0; w < Walks; ++w) {
      if (!before[w].active) continue;
      Walk& walk = walks[w];
      if constexpr (Stores) {
        const size_t bursts =
            ((size_t{walk.sublist} << slot_bits(starts.bits)) + before[w].length) / burst;
        const auto symbols = symbols_of(passed[w]);
        WW_UNROLL
        for (u32 q = 0; q < burst_quads; ++q) slots[bursts * burst_quads + q] = symbols[q];
      }
      if (!walk.active) {
        sublists[walk.sublist] = {starts.number_of(walk.index), walk.length};
      } else if (walk.length == 1U << slot_bits(starts.bits)) {
        const u32 extra = start_count + atomic_add(counts->extra_sublists, 1);
        sublists[walk.sublist] = {extra, walk.length};
        if (!Stores) extra_starts[extra - start_count] = walk.index;
        walk = {walk.index, extra, 0, true};
      }
    }
  }
};

}  // namespace warpwheel::detail
