// Takes the sorted rows a window at a time, and sends the host the few that matches need.
//
// A query row near a window's end has not yet seen the reference rows below it, so it waits on the
// host until a later window brings some. Cost: a few LCP queries for each row.
#pragma once

#include <limits>
#include <vector>

#include "bwt/induced_jobs.hpp"
#include "match/row_tests.hpp"
#include "suffix/suffix_sorter.hpp"
#include "text/pack.hpp"

namespace warpwheel::detail {

template <class Backend, class Position>
class MatchFilter {
 public:
  /// The filter takes a small part of what `arena` has beyond `reserve`.
  MatchFilter(Backend& backend, const MatchRequest& request,
              const CommonPrefixes<Position>& prefixes, const Tuning& tuning, size_t reserve,
              SortedMatches& sorted, Arena& arena)
      : backend_(backend),
        request_(request),
        sorted_(sorted),
        size_(
            window_rows(request, tuning, arena.bytes_left() - min_of(arena.bytes_left(), reserve))),
        rows_(arena.take<u64>(size_ + most_carried)),
        pending_(arena.take<u64>(size_)),
        kept_rows_(arena.take<ReferenceRow>(request.is_unique ? 0 : size_)),
        of_reference_(size_, arena),
        kept_(size_ + most_carried, arena),
        judge_{{prefixes, rows_.subspan(0, 0), request.reference_end, request.min_length},
               {RowMarks(size_ + most_carried, arena),
                arena.take<u32>(request.is_unique ? 0 : rows_.size()),
                arena.take<u32>(request.is_unique ? 0 : rows_.size())},
               request.is_unique,
               request.is_unique ? 2U : 1U,
               arena.take<MatchCandidate>(size_),
               arena.take<u64>(size_),
               arena.take<MatchTally>(1).data()},
        scratch_(arena.take<u8>(Backend::scan_bytes(size_) + 2 * Arena::alignment)) {
    fill(backend, Span<MatchTally>(judge_.tally, 1), MatchTally{0, 0});
  }

  void add(Span<const Position> positions) {
    for (size_t first = 0; first < positions.size(); first += size_)
      add_window(positions.subspan(first, min_of(size_, positions.size() - first)));
  }

  void finish() {
    judge_.lookahead = 0;
    add_window(Span<const Position>());
    backend_.finish_downloads();
  }

  // The functions below are public only because nvcc requires it of those with device lambdas.

  void add_window(Span<const Position> positions) {
    const u32 added = gather_reference_rows(positions);
    const bool is_grouped = !request_.is_unique && carried_ + added != 0;
    std::vector<u64> waiting;
    if (added != 0 || judge_.lookahead == 0) waiting.swap(waiting_);
    if (is_grouped) find_groups();
    backend_.finish_downloads();
    judge_rows(positions);
    const u64 first_kept = sorted_.reference_rows.size() / sizeof(ReferenceRow) - carried_;
    if (is_grouped) keep_wanted_rows();
    collect(first_kept);
    for (size_t first = 0; first < waiting.size(); first += size_) {
      judge_waiting({&waiting[first], min_of(size_, waiting.size() - first)});
      collect(first_kept);
    }
    carry_last_rows();
  }

  u32 gather_reference_rows(Span<const Position> positions) {
    const RowMarks marks = of_reference_;
    const Span<u64> fresh = rows_.subspan(carried_, size_);
    mark_rows(backend_, marks, positions.size(),
              IsOfReference<Position>{positions, request_.reference_end}, scratch_);
    backend_.for_each(positions.size(), [=] WW_HD(size_t i) {
      if (marks.has(i)) fresh[marks.rank(i)] = positions[i];
    });
    const u32 added = backend_.read(marks.total(positions.size()));
    judge_.window.rows = rows_.subspan(0, carried_ + added);
    return added;
  }

  /// Marks the groups of reference rows. The groups at the window's ends may go on beyond it, and
  /// the second row's may be a waiting query's, so those always count as wanted and mixed.
  void find_groups() {
    const ReferenceWindow<Position> window = judge_.window;
    const RowGroups groups = judge_.groups;
    const size_t count = window.rows.size();
    mark_rows(backend_, groups.starts, count, StartsGroup<Position>{window}, scratch_);
    backend_.for_each(count, [=] WW_HD(size_t j) { groups.is_mixed[j] = groups.is_wanted[j] = 0; });
    backend_.for_each(count, [=] WW_HD(size_t j) {
      const u32 group = groups.of(static_cast<u32>(j));
      const bool is_open = j < 2 || j + 1 == count;
      if (is_open) raise_flag(groups.is_wanted[group]);
      if (is_open || (!groups.starts.has(j) &&
                      window.code_before(window.rows[j]) != window.code_before(window.rows[j - 1])))
        raise_flag(groups.is_mixed[group]);
    });
  }

  void judge_rows(Span<const Position> positions) {
    const JudgeQuery<Position> judge = judge_;
    const RowMarks marks = of_reference_;
    const u32 carried = carried_;
    backend_.for_each(positions.size(), [=] WW_HD(size_t i) {
      if (i + 16 < positions.size())
        judge.window.prefixes.order.text.prefetch_context(positions[i + 16]);
      if (!marks.has(i)) judge(positions[i], carried + marks.rank(i));
    });
  }

  void judge_waiting(Span<const u64> queries) {
    const JudgeQuery<Position> judge = judge_;
    const Span<const u64> pending = pending_;
    const u32 carried = carried_;
    backend_.finish_downloads();
    backend_.upload(pending_.data(), queries.data(), queries.bytes());
    backend_.for_each(queries.size(), [=] WW_HD(size_t i) {
      judge(pending[i] >> 1, carried - static_cast<u32>(pending[i] & 1));
    });
  }

  void keep_wanted_rows() {
    const ReferenceWindow<Position> window = judge_.window;
    const RowMarks starts = judge_.groups.starts;
    const RowMarks kept = kept_;
    const Span<ReferenceRow> target = kept_rows_;
    const u32 carried = carried_;
    mark_rows(backend_, kept, window.rows.size(), IsInWantedGroup{judge_.groups}, scratch_);
    backend_.for_each(window.rows.size(), [=] WW_HD(size_t j) {
      if (j < carried || !kept.has(j)) return;
      const u64 position = window.rows[j];
      target[kept.rank(j) - carried] = {
          Suffix::of(position, window.code_before(position)),
          starts.has(j) ? 0 : window.prefixes.of(window.rows[j - 1], position)};
    });
    append(sorted_.reference_rows,
           target.subspan(0, backend_.read(kept.total(window.rows.size())) - carried));
  }

  /// Downloads the window's candidates and deferred queries. `first_kept` is the index that the
  /// window's first row has on the host.
  void collect(u64 first_kept) {
    const MatchTally tally = backend_.read_and_clear(judge_.tally);
    const Span<MatchCandidate> candidates = judge_.candidates.subspan(0, tally.candidates);
    const RowMarks kept = kept_;
    backend_.for_each(request_.is_unique ? 0 : candidates.size(), [=] WW_HD(size_t i) {
      candidates[i].reference = first_kept + kept.rank(candidates[i].reference);
    });
    if (tally.deferred != 0) {
      waiting_.resize(waiting_.size() + tally.deferred);
      backend_.download(&waiting_[waiting_.size() - tally.deferred], judge_.deferred.data(),
                        tally.deferred * sizeof(u64));
      backend_.finish_downloads();
    }
    append(sorted_.candidates, candidates);
  }

  void carry_last_rows() {
    const Span<u64> rows = rows_.subspan(0, judge_.window.rows.size());
    const u32 count = carried_ =
        static_cast<u32>(min_of<size_t>(rows.size(), request_.is_unique ? most_carried : 1));
    backend_.for_each(1, [=] WW_HD(size_t) {
      for (u32 i = 0; i < count; ++i) rows[i] = rows[rows.size() - count + i];
    });
  }

 private:
  /// A waiting query with one reference row below it needs that row and the two above.
  static constexpr u32 most_carried = 3;

  static size_t window_rows(const MatchRequest& request, const Tuning& tuning, size_t spare_bytes) {
    constexpr size_t row_bytes = 74;
    return min_of<u64>(min_of<u64>(tuning.match_window, request.letter_count),
                       max_of<size_t>(256, spare_bytes / 8 / row_bytes));
  }

  /// Starts to download `values` to the end of `target`. No other download into `target` may be
  /// under way, since it can move.
  template <class T>
  void append(Buffer& target, Span<T> values) {
    if (!values.empty())
      backend_.download(target.extend(values.bytes()).data(), values.data(), values.bytes());
  }

  Backend& backend_;
  const MatchRequest& request_;
  SortedMatches& sorted_;
  size_t size_;  // the most rows in a window
  Span<u64> rows_;
  Span<u64> pending_;
  Span<ReferenceRow> kept_rows_;
  RowMarks of_reference_;
  RowMarks kept_;
  JudgeQuery<Position> judge_;
  Arena scratch_;
  u32 carried_ = 0;
  std::vector<u64> waiting_;
};

template <class Position, class Backend>
void sort_and_filter(Backend& backend, const MatchRequest& request, const PackedText& text,
                     const Tuning& tuning, const Inducer& inducer, SortedMatches& sorted,
                     Monitor& monitor, Arena arena) {
  const size_t reserve = least_slab_bytes(text.length);
  const auto order = prepare_order<Position>(backend, text, {}, tuning, reserve, monitor, arena);
  monitor.stage("compare anchors");
  const auto prefixes = prepare_common_prefixes(backend, order, reserve, arena);
  MatchFilter<Backend, Position> filter(backend, request, prefixes, tuning, reserve, sorted, arena);
  if constexpr (std::is_same_v<Position, u32> && !Backend::is_gpu) {
    if (const auto all = induce_positions(inducer, text, monitor, arena); !all.empty()) {
      monitor.stage("filter");
      filter.add(all.subspan(0, request.letter_count));
      return filter.finish();
    }
  }
  const Selection selection = select_below(text, request.letters, request.letter_count);
  const u32 rows = SlabSorter<Backend, Position>::plan_rows(text, selection, 0, tuning, arena);
  SlabSorter<Backend, Position>(backend, order, selection, rows, tuning, arena)
      .run(
          monitor, [](u64 /*first_row*/) { return RowSink{true}; },
          [&](const Slab<Position>& slab) { filter.add(slab.positions); });
  filter.finish();
}

template <class Narrow, class Backend>
void run_match(Backend& backend, const MatchRequest& request, const Tuning& tuning,
               const Inducer& inducer, SortedMatches& sorted, Monitor& monitor) {
  Arena arena = backend.arena();
  monitor.stage("pack");
  const PackedText text = pack_text(backend, request.text, tuning.min_symbol_bits,
                                    least_slab_bytes(request.text.length), arena);
  text.length - 1 <= std::numeric_limits<Narrow>::max()
      ? sort_and_filter<Narrow>(backend, request, text, tuning, inducer, sorted, monitor, arena)
      : sort_and_filter<u64>(backend, request, text, tuning, inducer, sorted, monitor, arena);
}

}  // namespace warpwheel::detail
