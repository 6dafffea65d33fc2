// Sorts the suffixes of a packed text in the memory given, one slab of rows at a time.
//
// Invariant: whole keys (suffix_order.hpp) are distinct, so each slab is sorted without the others.
// Cost: the minimizers are ranked once; then each slab takes a scan of the text and a segmented
// sort.
#pragma once

#include <functional>
#include <limits>

#include "backend/monitor.hpp"
#include "suffix/choose_minimizers.hpp"
#include "suffix/pending_ranks.hpp"
#include "suffix/rank_minimizers.hpp"
#include "suffix/slabs.hpp"

namespace warpwheel::detail {

/// Finishes the choice of the minimizers, and ranks them. They stay in `arena`. See rank_minimizers
/// for `blocks`. If `pending` is given, the ranking may be left to it.
template <class Position, class Backend>
SuffixOrder<Position> finish_order(Backend& backend, const PackedText& text,
                                   MinimizerChooser<Backend>& chooser, const Framing& blocks,
                                   const Tuning& tuning, Monitor& monitor, Arena& arena, Team& team,
                                   PendingRanks* pending = nullptr) {
  monitor.stage("choose anchors");
  const auto minimizers = chooser.template finish<Position>(arena);
  monitor.stage("rank anchors");
  monitor.progress(0.05);
  const auto rank = [=, &team](Backend& own, Arena scratch) {
    rank_minimizers(own, text, minimizers, blocks, tuning, scratch, team);
  };
  const size_t bytes = bytes_to_rank<Backend>(minimizers.list.size(), tuning) + Arena::alignment;
  if (pending == nullptr || 5 * bytes + least_slab_bytes(text.length) > arena.bytes_left()) {
    rank(backend, arena);
  } else if (Backend::is_gpu && text.length <= tuning.async_ranking) {
    // A short text's ranking is many small launches, which leave most of a GPU idle.
    const Arena scratch(arena.take<u8>(bytes + Arena::alignment));
    *pending = PendingRanks(backend.run_concurrently([=](Backend& own) { rank(own, scratch); }));
  } else {
    *pending = {[=, &backend](Arena scratch) { rank(backend, scratch); }, bytes};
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

/// A finished range of rows. Its positions are valid only if the sink needs its items.
template <class Position>
struct Slab {
  u64 first_row;
  Span<const Position> positions;
  /// The suffix in the row before, set only in the first slab of an MPI rank other than the root.
  const Position* before;
  /// Whether the sorter waits for all downloads before it writes to the sink again. If so, the
  /// consumer need not wait for a download merely to free the sink's next buffer.
  bool is_awaited = false;
};

template <class Backend, class Position>
void draw_samples(Backend& backend, const Selection& selection, Span<Position> samples) {
  backend.for_each(samples.size(), [=] WW_HD(size_t k) {
    const auto size = static_cast<u32>(samples.size());
    samples[k] = selection.begin + sample_index(static_cast<u32>(k), size, selection.count, 0);
  });
}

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
             u32 slab_rows, const Tuning& tuning, Arena arena, PendingRanks ranks = {})
      : backend_(backend),
        memory_(arena),
        order_(order),
        selection_(selection),
        positions_(arena.take<Position>(slab_rows)),
        samples_(arena.take<Position>(samples_for(selection, slab_rows))),
        count_(arena.take<u64>(1)),
        fetched_(take_fetched(order.text, slab_rows, tuning, arena)),
        sorter_(backend, slab_rows, tuning, arena),
        ranks_(std::move(ranks)) {
    if (ranks_.can_wait_for(scratch())) return;
    ranks_.complete(memory_);
    sorter_.clear();
  }

  /// Memory that is free while a slab is consumed: at least four bytes a row.
  Arena scratch() const { return sorter_.scratch(); }

  /// rows_below(k) must count the suffixes, selected or not, that sort below the k-th selected one.
  /// Without it, slabs are sized as if all were selected.
  void size_slabs_by(std::function<u64(u64)> rows_below) { rows_below_ = std::move(rows_below); }

  /// Sorts each slab of this process's range into sink_for(the slab's first row), then calls
  /// consume(slab). Slabs come in order.
  template <class SinkFor, class Consume>
  void run(Monitor& monitor, SinkFor sink_for, Consume consume, Team& team = Team::alone()) {
    sort_slabs(monitor, sink_for, consume, team);
    ranks_.join();
  }

 private:
  template <class SinkFor, class Consume>
  void sort_slabs(Monitor& monitor, SinkFor sink_for, Consume consume, Team& team) {
    const Position* before = nullptr;
    const auto sort = [&](u64 first_row, Span<Position> slab, const FetchedContexts& fetched) {
      sorter_.start(slab);
      const RowSink sink = sink_for(first_row);
      order_.sort_by_contexts(sorter_, sink, fetched);
      sort_long_ties(sink);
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
    const size_t usual_step = samples_within(positions_.size());
    sort_samples(usual_step / 3);
    const Range own = choose_range(team);
    if (own.first_row != 0 && own.first_row != own.end_row) before = &samples_[own.first];
    const auto step_from = [&](u64 row) {
      if (selection_.rows - row <= positions_.size()) return samples_.size();
      return samples_within(rows_below_(row + positions_.size()) - rows_below_(row));
    };
    size_t step = step_from(own.first_row);
    for (u64 first_row = own.first_row, first = own.first; first_row < own.end_row;) {
      monitor.progress(0.2 + 0.8 * (first_row - own.first_row) / (own.end_row - own.first_row));
      // The last slab must take long enough to hide the download of the one before.
      if (own.end - first > min_of(step, usual_step))
        step = min_of<size_t>(step, (own.end - first) * 3 / 5);
      const u64 rows = gather(first, min_of(first + step, own.end), positions_);
      if (rows > positions_.size()) {
        if (step == 1) throw OutOfMemory("this text cannot be divided into slabs that fit");
        step /= 2;
        continue;
      }
      if (rows != 0) sort(first_row, positions_.subspan(0, rows), fetched_);
      first_row += rows;
      first += std::exchange(step, step_from(first_row));
    }
  }

  /// The number of samples that very likely span no more than `suffixes` suffixes. A slab's size
  /// strays from what its samples suggest by 1 / sqrt(their number).
  size_t samples_within(u64 suffixes) const {
    const double expected = static_cast<double>(suffixes) * samples_.size() / selection_.count;
    return static_cast<size_t>(max_of(1.0, expected - 3 * std::sqrt(expected)));
  }

  void sort_long_ties(const RowSink& sink) {
    if (sorter_.done()) return;
    ranks_.complete(scratch());
    order_.sort_by_tails(sorter_, sink);
  }

  /// While the ranks are pending, slabs keep long ties whole if none has over `most_tied` samples.
  void sort_samples(size_t most_tied) {
    draw_samples(backend_, selection_, samples_);
    sorter_.start(samples_);
    order_.sort_by_contexts(sorter_, RowSink{true});
    ends_by_tails_ = !ranks_.is_pending() || sorter_.largest_group() >= most_tied;
    if (ends_by_tails_) {
      ranks_.complete(scratch());
      order_.sort_by_tails(sorter_, RowSink{true});
    } else if (!sorter_.done()) {
      sorter_.clear();
    }
  }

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
    const size_t needed = rows * FetchedContexts::row_bytes + 3 * Arena::alignment +
                          SegmentedSorter<Backend, Position>::bytes_needed(rows, tuning);
    if (!text.is_spilled || needed > arena.bytes_left() ||
        rows - 1 > std::numeric_limits<Position>::max())
      return {};
    return {rows, arena};
  }

  /// Gathers the suffixes after sample `first` up to sample `end` into `slab`, if they fit. Returns
  /// their number even if they do not.
  u64 gather(size_t first, size_t end, Span<Position> slab) {
    backend_.launch(GatherSlab<Position>{order_, selection_,
                                         first == 0 ? nullptr : &samples_[first],
                                         end == samples_.size() ? nullptr : &samples_[end],
                                         ends_by_tails_, slab, fetched_, count_.data()});
    return backend_.read_and_clear(count_.data());
  }

  Backend& backend_;
  Arena memory_;
  SuffixOrder<Position> order_;
  Selection selection_;
  Span<Position> positions_;
  Span<Position> samples_;
  Span<u64> count_;
  FetchedContexts fetched_;
  SegmentedSorter<Backend, Position> sorter_;
  PendingRanks ranks_;
  bool ends_by_tails_ = true;
  std::function<u64(u64)> rows_below_ = std::identity();
};

}  // namespace warpwheel::detail
