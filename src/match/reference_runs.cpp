#include "match/reference_runs.hpp"

#include <numeric>
#include <vector>

namespace warpwheel::detail {

ReferenceRuns::ReferenceRuns(std::span<const ReferenceRow> rows, ThreadPool& pool) : rows_(rows) {
  constexpr size_t grain = 65536;
  std::vector<u64> runs_before(ceil_div(rows.size(), grain) + 1);
  for_ranges(pool, rows.size(), grain, [&](size_t begin, size_t end) {
    u64 count = 0;
    for (size_t row = begin; row < end; ++row) count += starts_run(row) ? 1 : 0;
    runs_before[begin / grain + 1] = count;
  });
  std::partial_sum(runs_before.begin(), runs_before.end(), runs_before.begin());
  run_memory_ = Mapping::anonymous((runs_before.back() + 1) * sizeof(Run));
  within_memory_ = Mapping::anonymous(rows.size() * sizeof(Within));
  runs_ = reinterpret_cast<Run*>(run_memory_.bytes().data());
  within_ = reinterpret_cast<Within*>(within_memory_.bytes().data());
  runs_[runs_before.back()] = {rows.size(), {}, 0, 0};
  // A range takes the runs that start in it, however far they reach.
  for_ranges(pool, rows.size(), grain, [&](size_t row, size_t end) {
    u64 run = runs_before[row / grain];
    while (row < end && !starts_run(row)) ++row;
    for (; row < end; ++run) {
      const size_t first = row;
      u64 least = ~u64{0};
      within_[first] = {run, least, 0};
      for (++row; row < rows.size() && !starts_run(row); ++row)
        within_[row] = {run, least = min_of(least, rows[row].common), 0};
      runs_[run] = {first, rows[first].suffix, rows[first].common, least};
      least = ~u64{0};
      for (size_t back = row; back-- > first; least = min_of(least, rows[back].common))
        within_[back].least_below = least;
    }
  });
}

}  // namespace warpwheel::detail
