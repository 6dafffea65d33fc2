// Sorts the suffixes of a packed text in the memory given, one slab of rows at a time.
//
// Invariant: whole keys (suffix_order.hpp) are distinct, so each slab is sorted without the others.
// Cost: the minimizers are ranked once; then each slab takes a scan of the text and a segmented
// sort.
#pragma once

#include <limits>

#include "backend/monitor.hpp"
#include "suffix/choose_minimizers.hpp"
#include "suffix/rank_minimizers.hpp"
#include "suffix/slabs.hpp"

namespace warpwheel::detail {

/// Finishes the choice of the minimizers, and ranks them. They stay in `arena`. See rank_minimizers
/// for `blocks`. If `ranking` is given, it may be set to a ranking that runs beside later work and
/// keeps its memory.
template <class Position, class Backend>
SuffixOrder<Position> finish_order(Backend& backend, const PackedText& text,
                                   MinimizerChooser<Backend>& chooser, const Framing& blocks,
                                   const Tuning& tuning, Monitor& monitor, Arena& arena, Team& team,
                                   std::future<void>* ranking = nullptr) {
  monitor.stage("choose anchors");
  const auto minimizers = chooser.template finish<Position>(arena);
  monitor.stage("rank anchors");
  monitor.progress(0.05);
  const auto rank = [=, &team](Backend& own, Arena scratch) {
    rank_minimizers(own, text, minimizers, blocks, tuning, scratch, team);
  };
  // A short text's ranking is many small launches, which leave most of a GPU idle.
  const size_t bytes = bytes_to_rank<Backend>(minimizers.list.size(), tuning) + Arena::alignment;
  if (Backend::is_gpu && ranking != nullptr && text.length <= tuning.async_ranking &&
      5 * bytes + least_slab_bytes(text.length) <= arena.bytes_left()) {
    const Arena scratch(arena.take<u8>(bytes + Arena::alignment));
    *ranking = backend.run_concurrently([=](Backend& own) { rank(own, scratch); });
  } else {
    rank(backend, arena);
  }
  monitor.progress(0.2);
  return {text, minimizers};
}

/// Chooses and ranks the minimizers, which stay in `arena` and leave `reserve` bytes of it free.
template <class Position, class Backend>
SuffixOrder<Position> prepare_order(Backend& backend, const PackedText& text, const Framing& blocks,
                                    const Tuning& tuning, size_t reserve, Monitor& monitor,
                                    Arena& arena, Team& team = Team::alone()) {
  MinimizerChooser<Backend> chooser(backend, text, sizeof(Position) == 8, tuning, reserve, 0, arena,
                                    team);
  return finish_order<Position>(backend, text, chooser, blocks, tuning, monitor, arena, team);
}

/// A finished range of rows. Its positions are valid only if the sink is exact.
template <class Position>
struct Slab {
  u64 first_row;
  Span<const Position> positions;
  /// The suffix in the row before, set only in the first slab of an MPI rank other than the root.
  const Position* before;
};

template <class Backend, class Position>
class SlabSorter {
 public:
  /// The most rows that a slab will have, if its consumer takes `spare_row_bytes` for each.
  static u32 plan_rows(const PackedText& text, const Selection& selection, size_t spare_row_bytes,
                       const Tuning& tuning, const Arena& arena, Team& team = Team::alone()) {
    const u64 fewest = min_of(selection.rows, least_slab_rows(selection.count));
    // Several slabs let a slab's output travel while the next is sorted.
    const u64 wanted = max_of(
        fewest, min_of<u64>(min_of<u64>(max_of<u64>(tuning.min_slab_rows, selection.count / 3),
                                        tuning.max_slab_rows),
                            selection.rows / team.size * 6 / 5 + 5));
    for (const bool fetches : {text.is_spilled, false}) {
      const size_t rows = largest_fitting(min_of(selection.rows, wanted), [&](size_t count) {
        const size_t row_bytes =
            spare_row_bytes + sizeof(Position) + (fetches ? FetchedContexts::row_bytes : 0);
        return count * row_bytes + samples_for(selection, count) * sizeof(Position) +
                   16 * Arena::alignment +
                   SegmentedSorter<Backend, Position>::bytes_needed(count, tuning) <=
               arena.bytes_left();
      });
      // With slabs of one size, all MPI ranks draw the same samples.
      if (rows >= fewest) return static_cast<u32>(allreduce_min(team, rows));
    }
    throw OutOfMemory("too little working memory for a slab");
  }

  /// The sorter takes all of `arena`.
  SlabSorter(Backend& backend, const SuffixOrder<Position>& order, Selection selection,
             u32 slab_rows, const Tuning& tuning, Arena arena)
      : backend_(backend),
        order_(order),
        selection_(selection),
        positions_(arena.take<Position>(slab_rows)),
        samples_(arena.take<Position>(samples_for(selection, slab_rows))),
        count_(arena.take<u64>(1)),
        fetched_(take_fetched(order.text, slab_rows, tuning, arena)),
        sorter_(backend, slab_rows, tuning, arena) {}

  /// Memory that is free while a slab is consumed: at least four bytes a row.
  Arena scratch() const { return sorter_.scratch(); }

  /// Sorts each slab of this process's range into sink_for(the slab's first row), then calls
  /// consume(slab). Slabs come in order. See finish_order for `ranking`.
  template <class SinkFor, class Consume>
  void run(Monitor& monitor, SinkFor sink_for, Consume consume, Team& team = Team::alone(),
           std::future<void> ranking = {}) {
    const Position* before = nullptr;
    const auto sort = [&](u64 first_row, Span<Position> slab, const FetchedContexts& fetched) {
      sorter_.start(slab);
      order_.sort(sorter_, sink_for(first_row), fetched, std::move(ranking));
      consume(Slab<Position>{first_row, slab, std::exchange(before, nullptr)});
    };
    monitor.stage("sort");
    if (samples_.empty() && !team.leads()) return;
    if (positions_.size() == selection_.count) {
      count_up(backend_, positions_, selection_.begin);
      return sort(0, positions_, {});
    }
    fill(backend_, count_, u64{0});
    if (samples_.empty()) return sort(0, positions_.subspan(0, gather(0, 0, positions_)), fetched_);
    if (ranking.valid()) ranking.get();
    sort_samples();
    const Range own = choose_range(team);
    if (own.first_row != 0 && own.first_row != own.end_row) before = &samples_[own.first];
    // A slab's size strays from what its samples suggest by 1 / sqrt(their number).
    const double at_capacity =
        static_cast<double>(positions_.size()) * samples_.size() / selection_.count;
    const size_t usual_step = max_of<size_t>(1, at_capacity - 3 * std::sqrt(at_capacity));
    size_t step = usual_step;
    for (u64 first_row = own.first_row, first = own.first; first_row < own.end_row;) {
      monitor.progress(0.2 + 0.8 * (first_row - own.first_row) / (own.end_row - own.first_row));
      const u64 rows = gather(first, min_of(first + step, own.end), positions_);
      if (rows > positions_.size()) {
        if (step == 1) throw OutOfMemory("this text cannot be divided into slabs that fit");
        step /= 2;
        continue;
      }
      if (rows != 0) sort(first_row, positions_.subspan(0, rows), fetched_);
      first_row += rows;
      first += std::exchange(step, usual_step);
    }
  }

  void sort_samples() {
    const Span<Position> samples = samples_;
    const Selection selection = selection_;

    backend_.for_each(samples.size(), [=] WW_HD(size_t k) {
      const auto size = static_cast<u32>(samples.size());
      samples[k] = selection.begin + sample_index(static_cast<u32>(k), size, selection.count, 0);
    });
    sorter_.start(samples);
    order_.sort(sorter_, RowSink{true});
  }

 private:
  /// One process's range of samples, as gather() takes them, and its range of rows.
  struct Range {
    u64 first;
    u64 end;
    u64 first_row;
    u64 end_row;
  };

  Range choose_range(Team& team) {
    if (team.is_alone()) return {0, samples_.size(), 0, selection_.rows};
    // The samples that are not selected sort last.
    const auto selected = static_cast<u64>(static_cast<double>(samples_.size() - 1) *
                                           selection_.rows / selection_.count);
    const u64 first = partition_begin(team, team.rank, selected);
    const u64 end = team.rank + 1 == team.size ? samples_.size()
                                               : partition_begin(team, team.rank + 1, selected);
    const std::vector<u64> starts =
        exclusive_scan_ranks(team, first == end ? 0 : gather(first, end, {}));
    return {first, end, starts[team.rank], starts[team.rank + 1]};
  }

  /// The number of samples: up to a thousand for each slab, and none if there is only one slab.
  static size_t samples_for(const Selection& selection, size_t slab_rows) {
    if (slab_rows >= selection.rows || slab_rows == 0) return 0;
    return min_of<size_t>(slab_rows / 4, 1000 * selection.count / slab_rows);
  }

  static FetchedContexts take_fetched(const PackedText& text, size_t rows, const Tuning& tuning,
                                      Arena& arena) {
    const size_t needed = rows * FetchedContexts::row_bytes + 2 * Arena::alignment +
                          SegmentedSorter<Backend, Position>::bytes_needed(rows, tuning);
    if (!text.is_spilled || needed > arena.bytes_left() ||
        rows - 1 > std::numeric_limits<Position>::max())
      return {};
    return {arena.take<Quad>(2 * rows), arena.take<u64>(rows)};
  }

  /// Gathers the suffixes after sample `first` up to sample `end` into `slab`, if they fit. Returns
  /// their number even if they do not.
  u64 gather(size_t first, size_t end, Span<Position> slab) {
    backend_.launch(GatherSlab<Position>{
        order_, selection_, first == 0 ? nullptr : &samples_[first],
        end == samples_.size() ? nullptr : &samples_[end], slab, fetched_, count_.data()});
    return backend_.read_and_clear(count_.data());
  }

  Backend& backend_;
  SuffixOrder<Position> order_;
  Selection selection_;
  Span<Position> positions_;
  Span<Position> samples_;
  Span<u64> count_;
  FetchedContexts fetched_;
  SegmentedSorter<Backend, Position> sorter_;
};

}  // namespace warpwheel::detail
