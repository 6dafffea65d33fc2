// Sorts about half of a text's suffixes with a SlabSorter, and induces the others from them. Its
// consumer sees whole slabs in order, as a SlabSorter's consumer does.
//
// Cost: the induced rows take 4 bytes each, or 8 with their positions, until the job ends.
#pragma once

#include <algorithm>
#include <optional>

#include "backend/transfer.hpp"
#include "suffix/induce_rows.hpp"
#include "suffix/suffix_sorter.hpp"

namespace warpwheel::detail {

template <class Backend, class Position>
class InducingSorter {
 public:
  /// The bytes that it takes for each row of a slab, besides those of a SlabSorter.
  static constexpr size_t row_bytes = sizeof(RowToken);

  /// Returns a sorter for all suffixes of the text, unless induction would not pay or not fit. The
  /// induced rows stay in `arena`. The consumer takes `spare_row_bytes` for each row of a slab. If
  /// `suffix_array` is not empty, the positions are put there.
  static std::optional<InducingSorter> make(Backend& backend, const SuffixOrder<Position>& order,
                                            bool exact, Span<Position> suffix_array,
                                            size_t spare_row_bytes, const Tuning& tuning,
                                            Arena& arena) {
    const PackedText& text = order.text;
    const u64 n = text.length;
    const u64 steps = min_of<u64>(tuning.induction_steps, n / tuning.least_step_rows);
    if (steps < 2 || text.bits > 8 || text.is_spilled || n > RowToken::first_history) return {};
    // Each slab scans the text, so many slabs would cost more than induction saves.
    constexpr u64 most_slabs = 14;
    const size_t for_slabs =
        least_slab_bytes(n) +
        ChainedScan::bytes_needed(range_tiles(text, tuning), text.max_code + 1) +
        n / most_slabs * (spare_row_bytes + row_bytes + 14);
    const auto fits = [&](u64 induced) {
      return n / 8 + induced * (exact && suffix_array.empty() ? 8 : 4) + for_slabs <=
             arena.bytes_left();
    };
    const u64 fewest = n / 8;
    if (!fits(fewest)) return {};
    Arena rest = arena;
    InductionPlan plan =
        plan_induction(backend, text, static_cast<u32>(steps), tuning.induction_tile, rest);
    if (plan.induced_rows() < fewest || !fits(plan.induced_rows())) return {};
    arena = rest;
    return InducingSorter(backend, order, std::move(plan), exact, suffix_array, tuning, arena);
  }

  bool fills_suffix_array() const { return range_.positions_by_row; }

  /// Suffix 0 lies in no row before this one.
  u32 least_zero_row() const { return plan_.runs[size_t{2} * plan_.first_code].first_row; }

  /// Works like SlabSorter::run, with slabs of up to `slab_rows` rows, in all of `arena`.
  template <class SinkFor, class Consume>
  void run(u32 slab_rows, Monitor& monitor, SinkFor sink_for, Consume consume, PendingRanks ranks,
           Arena arena) {
    const auto n = static_cast<u32>(order_.text.length);
    const u32 capacity = min_of(slab_rows, plan_.sorted_rows());
    RowSink sorted_sink = sink_for(0);
    sorted_sink.rule = range_.rule;
    sorted_sink.tokens = arena.take<RowToken>(capacity);
    range_.sampled = sorted_sink.sampled;
    backend_.for_each(codes(), StartInduction<Position>{range_, plan_.marks});
    const Selection selection{0, n, plan_.sorted_rows(), ~0U, plan_.marks};
    SlabSorter<Backend, Position> sorter(backend_, order_, selection, capacity, tuning_, arena,
                                         std::move(ranks));
    const Span<Position> scratch = sorter.scratch().template take<Position>(
        min_of<size_t>(slab_rows, sorter.scratch().bytes_left() / sizeof(Position)));
    range_.sorted_tokens = sorted_sink.tokens;

    u32 row = 0;
    const auto finish_slab = [&](const Slab<Position>& slab) {
      const auto sorted = static_cast<u32>(slab.first_row + slab.positions.size());
      range_.sorted_before = static_cast<u32>(slab.first_row);
      range_.sorted_positions = slab.positions;
      const u32 end = plan_.row_of_sorted(sorted);
      backend_.finish_downloads();
      for (const u32 count : divide_into_parts(end - row, static_cast<u32>(scratch.size()))) {
        const Span<Position> positions = range_.positions_by_row
                                             ? range_.induced_positions.subspan(row, count)
                                             : scratch.subspan(0, count);
        complete(row, row + count, sink_for(row), sorted_sink.exact ? positions : Span<Position>());
        consume(Slab<Position>{row, positions, nullptr, row + count == end});
        row += count;
      }
    };
    sorter.size_slabs_by([&](u64 sorted) {
      return plan_.row_of_sorted(static_cast<u32>(min_of<u64>(sorted, plan_.sorted_rows())));
    });
    sorter.run(
        monitor, [&](u64 /*first_row*/) { return sorted_sink; }, finish_slab);
  }

 private:
  InducingSorter(Backend& backend, const SuffixOrder<Position>& order, InductionPlan plan,
                 bool exact, Span<Position> suffix_array, const Tuning& tuning, Arena& arena)
      : backend_(backend),
        order_(order),
        tuning_(tuning),
        plan_(std::move(plan)),
        range_{order.text,
               {order.text.bits, true},
               upload_copy(backend,
                           Span<const InductionPlan::Run>(plan_.runs.data(), plan_.runs.size()), 0,
                           arena),
               tuning.induction_tile,
               arena.take<RowToken>(plan_.induced_rows()),
               suffix_array.empty() ? arena.take<Position>(exact ? plan_.induced_rows() : 0)
                                    : suffix_array,
               !suffix_array.empty(),
               ChainedScan(backend, range_tiles(order.text, tuning), codes(), arena)} {}

  u32 codes() const { return order_.text.max_code + 1; }

  /// A range has at most this many rows, which bounds the memory for its tiles' cursors. The more
  /// codes a text has, the shorter its steps are.
  static u32 range_rows(const PackedText& text) {
    return static_cast<u32>(ceil_div<u64>(text.length, text.max_code / 20 + 1));
  }

  /// Each run of a range may add a tile that is not full.
  static size_t range_tiles(const PackedText& text, const Tuning& tuning) {
    return range_rows(text) / tuning.induction_tile + 2 * size_t{text.max_code} + 4;
  }

  /// Divides a slab's rows into parts of up to `most`, so that the output of each part travels
  /// while a longer one is induced.
  std::vector<u32> divide_into_parts(u32 rows, u32 most) const {
    std::vector<u32> parts;
    for (; rows != 0; rows -= parts.back()) {
      const bool divides =
          !range_.positions_by_row && parts.size() < 2 && rows >= 2 * tuning_.least_step_rows;
      parts.push_back(min_of(most, divides ? rows - rows / 3 : rows));
    }
    std::ranges::reverse(parts);
    return parts;
  }

  u32 run_of(u32 row) const {
    const auto after =
        std::ranges::upper_bound(plan_.runs, row, {}, &InductionPlan::Run::first_row);
    return static_cast<u32>(after - plan_.runs.begin() - 1);
  }

  u32 tile_of(u32 row) const {
    const InductionPlan::Run run = plan_.runs[run_of(row)];
    return run.first_tile + (row - run.first_row) / range_.tile_rows;
  }

  /// Passes rows to the sink one step at a time, and induces what they can.
  void complete(u32 first_row, u32 end_row, const RowSink& sink, Span<Position> positions) {
    while (first_row < end_row) {
      const InductionPlan::Step step =
          *std::ranges::upper_bound(plan_.steps, first_row, {}, &InductionPlan::Step::end_row);
      range_.first_row = first_row;
      range_.end_row =
          first_row + min_of(min_of(step.end_row, end_row) - first_row, range_rows(order_.text));
      range_.first_run = run_of(first_row);
      range_.run_count = run_of(range_.end_row - 1) + 1 - range_.first_run;
      range_.first_tile = tile_of(first_row);
      range_.tiles = tile_of(range_.end_row - 1) + 1 - range_.first_tile;
      range_.first_code = step.first_code;
      first_row = range_.end_row;
      using Induce = InduceRows<Position>;
      backend_.launch(Induce{range_, sink, positions, multisplit_warps<Backend, Induce>});
      range_.first_ticket += range_.tiles;
    }
  }

  Backend& backend_;
  SuffixOrder<Position> order_;
  Tuning tuning_;
  InductionPlan plan_;
  InductionRange<Position> range_;
};

}  // namespace warpwheel::detail
