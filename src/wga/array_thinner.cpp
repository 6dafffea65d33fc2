#include "wga/array_thinner.hpp"

#include "backend/host_sort.hpp"

namespace warpwheel::detail::wga {
namespace {

/// The places of some arrays in the sorted text.
class TextArrays {
 public:
  void add(u64 record_start, const TandemArray& array) {
    bounds_.push_back(record_start + array.begin);
    bounds_.push_back(record_start + array.end);
  }
  void sort() { std::ranges::sort(bounds_); }

  bool contain(Suffix suffix) const { return next_bound(suffix.position()) % 2 == 1; }

  /// Takes the copies of one word. Sets the flag of each that lies in an array, and more than
  /// `border` beyond the first copy there. Returns the number of arrays that have a copy.
  size_t mark_late(std::span<const Suffix> copies, u64 border, std::vector<u8>& is_late) const {
    std::vector<std::pair<u64, size_t>> order;
    order.reserve(copies.size());
    for (const Suffix copy : copies) order.emplace_back(copy.position(), order.size());
    std::ranges::sort(order);
    is_late.assign(copies.size(), 0);
    size_t arrays = 0;
    u64 first = 0;
    u64 end = 0;
    for (const auto& [position, index] : order) {
      if (position < end) {
        is_late[index] = position - first > border ? 1 : 0;
      } else if (const size_t bound = next_bound(position); bound % 2 == 1) {
        first = position;
        end = bounds_[bound];
        ++arrays;
      }
    }
    return arrays;
  }

 private:
  size_t next_bound(u64 position) const {
    return std::ranges::upper_bound(bounds_, position) - bounds_.begin();
  }

  std::vector<u64> bounds_;  // the begins and ends, in turn
};

struct ThinningRule {
  TextArrays arrays;
  u64 border;
};

/// New rows, and the candidates that refer to them by their index here.
struct Thinned {
  std::vector<ReferenceRow> rows;
  std::vector<MatchCandidate> candidates;
};

/// Replaces the late candidates of each *group*, a run of rows that start with the same word.
class GroupThinner {
 public:
  GroupThinner(std::span<const ReferenceRow> rows, const ThinningRule& rule)
      : all_rows_(rows), rule_(rule) {}

  /// Takes candidates that are ordered by row. A replaced one is left with the length 0.
  Thinned run(std::span<MatchCandidate* const> candidates) && {
    for (size_t begin = 0, end = 0; begin < candidates.size(); begin = end) {
      enter_group_of(candidates[begin]->reference);
      while (end < candidates.size() && candidates[end]->reference < first_ + rows_.size()) ++end;
      if (rows_.size() > rare_copies) thin(candidates.subspan(begin, end - begin));
    }
    return std::move(thinned_);
  }

 private:
  /// A rare match has at most this many copies, and one more for each array with its first word.
  static constexpr size_t rare_copies = 16;

  /// A row, and its LCP with another suffix.
  struct Copy {
    u64 row = 0;
    u64 common = 0;
  };

  void enter_group_of(size_t row) {
    size_t end = row + 1;
    for (first_ = row; all_rows_[first_].common != 0;) --first_;
    while (end < all_rows_.size() && all_rows_[end].common != 0) ++end;
    rows_ = all_rows_.subspan(first_, end - first_);
  }

  u64 common_above(size_t row) const { return row < rows_.size() ? rows_[row].common : 0; }

  void thin(std::span<MatchCandidate* const> candidates) {
    std::vector<Suffix> copies;
    for (const ReferenceRow& row : rows_) copies.push_back(row.suffix);
    const size_t arrays = rule_.arrays.mark_late(copies, rule_.border, is_late_row_);
    if (arrays == 0) return;
    // Whether a suffix without a match is a candidate depends on the budget, so it must not count.
    const u32 code = copies[0].code_before();
    const bool is_mixed =
        std::ranges::any_of(copies, [&](Suffix copy) { return copy.code_before() != code; });
    std::vector<MatchCandidate*> matching;
    copies.clear();
    for (MatchCandidate* const candidate : candidates) {
      if (!is_mixed && candidate->query.code_before() == code) continue;
      matching.push_back(candidate);
      copies.push_back(candidate->query);
    }
    std::vector<u8> is_late;
    rule_.arrays.mark_late(copies, rule_.border, is_late);
    copy_early_rows();
    for (size_t i = 0; i < matching.size(); ++i) {
      if (is_late[i] == 0) continue;
      add_early_matches(*matching[i]);
      add_rare_matches(*matching[i], rare_copies + arrays);
      matching[i]->length = 0;
    }
  }

  /// Makes a new group of the rows that are not late.
  void copy_early_rows() {
    nearest_.clear();
    Copy near;
    for (size_t row = 0; row < rows_.size(); ++row) {
      near.common = min_of(near.common, rows_[row].common);
      if (is_late_row_[row] == 0) {
        thinned_.rows.push_back({rows_[row].suffix, near.common});
        near = {thinned_.rows.size() - 1, ~u64{0}};
      }
      nearest_.push_back(near);
    }
    for (size_t row = rows_.size(); row-- > 1;) {
      const u64 common = min_of(nearest_[row].common, rows_[row].common);
      if (common > nearest_[row - 1].common) nearest_[row - 1] = {nearest_[row].row, common};
    }
  }

  void add_early_matches(const MatchCandidate& candidate) {
    const Copy& near = nearest_[candidate.reference - first_];
    thinned_.candidates.push_back(
        {candidate.query, near.row, min_of(candidate.length, near.common)});
  }

  /// Gives each rare match with a late row a candidate and a group of its own.
  void add_rare_matches(const MatchCandidate& candidate, size_t most_copies) {
    size_t top = candidate.reference - first_;
    size_t bottom = top;
    longest_.assign(1, {top, candidate.length});
    while (longest_.size() <= most_copies && longest_.back().common != 0) {
      const u64 above = common_above(top);
      const u64 below = common_above(bottom + 1);
      longest_.push_back({above >= below ? --top : ++bottom,
                          min_of(longest_.back().common, max_of(above, below))});
    }
    for (const Copy& copy : longest_) {
      if (copy.common == longest_.back().common) break;
      const Suffix suffix = rows_[copy.row].suffix;
      if (is_late_row_[copy.row] == 0 || suffix.code_before() == candidate.query.code_before())
        continue;
      thinned_.candidates.push_back({candidate.query, thinned_.rows.size(), copy.common});
      thinned_.rows.push_back({suffix, 0});
    }
  }

  std::span<const ReferenceRow> all_rows_;
  const ThinningRule& rule_;
  size_t first_ = 0;
  std::span<const ReferenceRow> rows_;  // the group's, from first_ on
  std::vector<u8> is_late_row_;
  std::vector<Copy> nearest_;  // by row: the new row that has the longest LCP with it
  std::vector<Copy> longest_;
  Thinned thinned_;
};

TextArrays place_arrays(const Genomes& genomes, const QueryStrands& strands) {
  TextArrays placed;
  JoinedRecords reference(1);
  for (const NamedSequence& record : genomes.reference) reference.add(record.letters.size());
  for (const TandemArray& array : genomes.reference_arrays)
    placed.add(reference.start(array.record), array);
  for (size_t i = 0; i < strands.joined.size(); ++i) {
    const auto length = static_cast<i64>(strands.joined.length(i));
    const size_t query = strands.query_of(strands.first + i);
    auto array = std::ranges::lower_bound(genomes.query_arrays, query, {}, &TandemArray::record);
    for (; array != genomes.query_arrays.end() && array->record == query; ++array) {
      placed.add(strands.joined.start(i),
                 strands.is_reverse(strands.first + i) ? array->reversed(length) : *array);
    }
  }
  placed.sort();
  return placed;
}

std::vector<MatchCandidate*> candidates_within(const TextArrays& arrays,
                                               std::span<MatchCandidate> all, ThreadPool& pool) {
  constexpr size_t grain = 65536;
  std::vector<std::vector<MatchCandidate*>> parts(ceil_div(all.size(), grain));
  for_ranges(pool, all.size(), grain, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      if (arrays.contain(all[i].query)) parts[begin / grain].push_back(&all[i]);
    }
  });
  std::vector<MatchCandidate*> within;
  for (const auto& part : parts) within.insert(within.end(), part.begin(), part.end());
  return within;
}

u64 row_of(const MatchCandidate* candidate) { return candidate->reference; }

/// Cuts candidates that are ordered by row into tasks, and cuts no group.
std::vector<size_t> cuts_between_groups(std::span<MatchCandidate* const> candidates,
                                        std::span<const ReferenceRow> rows) {
  constexpr size_t per_task = 16384;
  std::vector<size_t> cuts{0};
  while (cuts.back() != candidates.size()) {
    size_t row = row_of(candidates[min_of(cuts.back() + per_task, candidates.size() - 1)]) + 1;
    while (row < rows.size() && rows[row].common != 0) ++row;
    cuts.push_back(std::ranges::lower_bound(candidates, row, {}, row_of) - candidates.begin());
  }
  return cuts;
}

template <class T>
std::span<T> append_items(Buffer& buffer, const std::vector<T>& items) {
  buffer.extend(items.size() * sizeof(T));
  const std::span<T> added = buffer.as<T>().last(items.size());
  std::ranges::copy(items, added.begin());
  return added;
}

}  // namespace

void thin_arrays(MatchBatch& batch, const Genomes& genomes, const NucmerOptions& options,
                 ThreadPool& pool) {
  if (genomes.reference_arrays.empty() || genomes.query_arrays.empty()) return;
  // The early words have room for a cluster.
  const ThinningRule rule{
      place_arrays(genomes, batch.strands),
      max_of<u64>(256, 4 * u64{max_of(options.min_cluster, options.min_match)})};
  SortedMatches& sorted = batch.sorted;
  const std::span<const ReferenceRow> rows = sorted.reference_rows.as<ReferenceRow>();
  std::vector<MatchCandidate*> within =
      candidates_within(rule.arrays, sorted.candidates.as<MatchCandidate>(), pool);
  sort_by_key(std::span(within), 0, rows.size(), pool, row_of);
  const std::vector<size_t> cuts = cuts_between_groups(within, rows);
  std::vector<Thinned> parts(cuts.size() - 1);
  pool.run(parts.size(), [&](size_t i, unsigned /*worker*/) {
    parts[i] =
        GroupThinner(rows, rule).run(std::span(within).subspan(cuts[i], cuts[i + 1] - cuts[i]));
  });
  for (Thinned& part : parts) {
    const size_t rows_before = sorted.reference_rows.as<ReferenceRow>().size();
    append_items(sorted.reference_rows, part.rows);
    for (MatchCandidate& candidate : append_items(sorted.candidates, part.candidates))
      candidate.reference += rows_before;
    part = {};
  }
}

}  // namespace warpwheel::detail::wga
