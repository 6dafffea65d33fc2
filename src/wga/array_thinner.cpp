#include "wga/array_thinner.hpp"

#include <map>

#include "backend/host_sort.hpp"

namespace warpwheel::detail::wga {
namespace {

/// An array of the reference, or of a strand, and its place in the sorted text.
struct TextArray {
  u64 text_begin;
  u32 owner;  // the number of its record or strand
  i64 begin;
  u64 length;
};

/// A copy of a word that is inner in its array.
struct InnerCopy {
  size_t array;
  size_t index;  // among the copies
};

class TextArrays {
 public:
  void add(u64 owner_start, u64 owner, const TandemArray& array) {
    arrays_.push_back({owner_start + array.begin, static_cast<u32>(owner), array.begin,
                       static_cast<u64>(array.end - array.begin)});
  }
  void sort() { std::ranges::sort(arrays_, {}, &TextArray::text_begin); }

  const TextArray& operator[](size_t array) const { return arrays_[array]; }

  std::optional<size_t> array_at(u64 position) const {
    const auto next = std::ranges::upper_bound(arrays_, position, {}, &TextArray::text_begin);
    if (next == arrays_.begin() || position - next[-1].text_begin >= next[-1].length)
      return std::nullopt;
    return next - arrays_.begin() - 1;
  }

  /// Takes the copies of one word, and lists the inner ones by array. Returns the number of arrays
  /// that have a copy.
  size_t find_inner(std::span<const Suffix> copies, const ThinningRule& rule,
                    std::vector<InnerCopy>& inner) const {
    std::vector<std::pair<u64, size_t>> order;
    order.reserve(copies.size());
    for (const Suffix copy : copies) order.emplace_back(copy.position(), order.size());
    std::ranges::sort(order);
    inner.clear();
    size_t count = 0;
    for (size_t first = 0, next = 1; first < order.size(); first = next++) {
      const std::optional<size_t> array = array_at(order[first].first);
      if (!array) continue;
      ++count;
      const u64 end = arrays_[*array].text_begin + arrays_[*array].length;
      while (next < order.size() && order[next].first < end) ++next;
      for (size_t i = first + rule.outer_copies; i + rule.outer_copies < next; ++i) {
        const auto [position, index] = order[i];
        if (min_of(position - order[first].first, order[next - 1].first - position) >
            rule.outer_letters)
          inner.push_back({*array, index});
      }
    }
    return count;
  }

 private:
  std::vector<TextArray> arrays_;
};

/// The rows that start with one word, and the candidates in arrays that match any of them.
struct Group {
  size_t first_row = 0;
  std::span<const ReferenceRow> rows;
  std::vector<MatchCandidate*> candidates;
  std::vector<InnerCopy> inner_rows;
  std::vector<InnerCopy> inner_candidates;
  size_t reference_arrays = 0;  // that have the word
};

/// Takes candidates that are ordered by row, and visits the groups with inner copies on both sides.
template <class Visit>
void for_inner_groups(std::span<MatchCandidate* const> candidates,
                      std::span<const ReferenceRow> rows, const TextArrays& arrays,
                      const ThinningRule& rule, const Visit& visit) {
  Group group;
  std::vector<Suffix> copies;
  for (size_t begin = 0, end = 0; begin < candidates.size(); begin = end) {
    size_t first_row = candidates[begin]->reference;
    size_t end_row = first_row + 1;
    while (rows[first_row].common != 0) --first_row;
    while (end_row < rows.size() && rows[end_row].common != 0) ++end_row;
    while (end < candidates.size() && candidates[end]->reference < end_row) ++end;
    if (min_of(end_row - first_row, end - begin) <= 2 * rule.outer_copies) continue;
    group.first_row = first_row;
    group.rows = rows.subspan(first_row, end_row - first_row);
    copies.clear();
    for (const ReferenceRow& row : group.rows) copies.push_back(row.suffix);
    group.reference_arrays = arrays.find_inner(copies, rule, group.inner_rows);
    if (group.inner_rows.empty()) continue;
    // Whether a suffix without a match is a candidate depends on the budget, so it must not count.
    const u32 code = copies[0].code_before();
    const bool is_mixed =
        std::ranges::any_of(copies, [&](Suffix copy) { return copy.code_before() != code; });
    group.candidates.clear();
    copies.clear();
    for (MatchCandidate* const candidate : candidates.subspan(begin, end - begin)) {
      if (!is_mixed && candidate->query.code_before() == code) continue;
      group.candidates.push_back(candidate);
      copies.push_back(candidate->query);
    }
    arrays.find_inner(copies, rule, group.inner_candidates);
    if (!group.inner_candidates.empty()) visit(group);
  }
}

/// The numbers of matches that are inner on both sides, by the query's array and the reference's.
using InnerMatches = std::map<std::pair<size_t, size_t>, u64>;

void count_inner_matches(const Group& group, InnerMatches& counts) {
  // These count the copies by their array, and by the code before them.
  std::map<std::pair<size_t, u32>, u64> rows;
  std::map<std::pair<size_t, u32>, u64> candidates;
  for (const InnerCopy& copy : group.inner_rows)
    ++rows[{copy.array, group.rows[copy.index].suffix.code_before()}];
  for (const InnerCopy& copy : group.inner_candidates)
    ++candidates[{copy.array, group.candidates[copy.index]->query.code_before()}];
  for (const auto& [query, in_query] : candidates) {
    for (const auto& [reference, in_reference] : rows) {
      if (query.second != reference.second)
        counts[{query.first, reference.first}] += in_query * in_reference;
    }
  }
}

/// New rows, and the candidates that refer to them by their index here.
struct Thinned {
  std::vector<ReferenceRow> rows;
  std::vector<MatchCandidate> candidates;
};

/// Replaces the inner candidates of a group. A replaced one is left with the length 0.
class GroupThinner {
 public:
  GroupThinner(const Group& group, Thinned& thinned)
      : group_(group), rows_(group.rows), thinned_(thinned) {}

  void thin(const InnerMatches& crowded) {
    for (std::span rest(group_.inner_candidates); !rest.empty();) {
      const size_t array = rest[0].array;
      const std::span own(rest.begin(),
                          std::ranges::upper_bound(rest, array, {}, &InnerCopy::array));
      rest = rest.subspan(own.size());
      if (!mark_inner_rows(array, crowded)) continue;
      copy_outer_rows();
      for (const InnerCopy& copy : own) {
        MatchCandidate& candidate = *group_.candidates[copy.index];
        add_outer_matches(candidate);
        add_rare_matches(candidate, rare_copies + group_.reference_arrays);
        candidate.length = 0;
      }
    }
  }

 private:
  /// A rare match has at most this many copies, and one more for each array with its first word.
  static constexpr size_t rare_copies = 16;

  /// A row, and its LCP with another suffix.
  struct Copy {
    u64 row = 0;
    u64 common = 0;
  };

  u64 common_above(size_t row) const { return row < rows_.size() ? rows_[row].common : 0; }

  /// Marks the inner rows of the arrays that are crowded with a query's. Returns whether any is.
  bool mark_inner_rows(size_t query_array, const InnerMatches& crowded) {
    is_inner_row_.clear();
    for (auto at = crowded.lower_bound({query_array, 0});
         at != crowded.end() && at->first.first == query_array; ++at) {
      const size_t array = at->first.second;
      auto copy = std::ranges::lower_bound(group_.inner_rows, array, {}, &InnerCopy::array);
      for (; copy != group_.inner_rows.end() && copy->array == array; ++copy) {
        is_inner_row_.resize(rows_.size());
        is_inner_row_[copy->index] = 1;
      }
    }
    return !is_inner_row_.empty();
  }

  /// Makes a new group of the rows that are not marked as inner.
  void copy_outer_rows() {
    nearest_.clear();
    Copy near;
    for (size_t row = 0; row < rows_.size(); ++row) {
      near.common = min_of(near.common, rows_[row].common);
      if (is_inner_row_[row] == 0) {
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

  void add_outer_matches(const MatchCandidate& candidate) {
    const Copy& near = nearest_[candidate.reference - group_.first_row];
    thinned_.candidates.push_back(
        {candidate.query, near.row, min_of(candidate.length, near.common)});
  }

  /// Gives each rare match with an inner row a candidate and a group of its own.
  void add_rare_matches(const MatchCandidate& candidate, size_t most_copies) {
    size_t top = candidate.reference - group_.first_row;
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
      if (is_inner_row_[copy.row] == 0 || suffix.code_before() == candidate.query.code_before())
        continue;
      thinned_.candidates.push_back({candidate.query, thinned_.rows.size(), copy.common});
      thinned_.rows.push_back({suffix, 0});
    }
  }

  const Group& group_;
  std::span<const ReferenceRow> rows_;
  std::vector<u8> is_inner_row_;
  std::vector<Copy> nearest_;  // by row: the new row that has the longest LCP with it
  std::vector<Copy> longest_;
  Thinned& thinned_;
};

TextArrays place_arrays(const Genomes& genomes, const QueryStrands& strands) {
  TextArrays placed;
  JoinedRecords reference(1);
  for (const NamedSequence& record : genomes.reference) reference.add(record.letters.size());
  for (const TandemArray& array : genomes.reference_arrays)
    placed.add(reference.start(array.record), array.record, array);
  for (size_t i = 0; i < strands.joined.size(); ++i) {
    const auto length = static_cast<i64>(strands.joined.length(i));
    const size_t query = strands.query_of(strands.first + i);
    auto array = std::ranges::lower_bound(genomes.query_arrays, query, {}, &TandemArray::record);
    for (; array != genomes.query_arrays.end() && array->record == query; ++array) {
      placed.add(strands.joined.start(i), strands.first + i,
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
      if (arrays.array_at(all[i].query.position())) parts[begin / grain].push_back(&all[i]);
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

InnerMatches crowded_pairs(std::vector<InnerMatches> counts, const TextArrays& arrays,
                           const ThinningRule& rule) {
  InnerMatches sums;
  for (InnerMatches& some : counts) {
    for (const auto& [pair, count] : std::exchange(some, {})) sums[pair] += count;
  }
  std::erase_if(sums, [&](const auto& sum) {
    const auto [query, reference] = sum.first;
    return !rule.is_crowded(sum.second, arrays[query].length, arrays[reference].length);
  });
  return sums;
}

std::vector<ArrayPair> name_pairs(const InnerMatches& crowded, const TextArrays& arrays) {
  std::vector<ArrayPair> pairs;
  for (const auto& [pair, count] : crowded) {
    const TextArray& query = arrays[pair.first];
    const TextArray& reference = arrays[pair.second];
    pairs.push_back({{query.owner, reference.owner}, {reference.begin, query.begin}});
  }
  std::ranges::sort(pairs);
  return pairs;
}

template <class T>
std::span<T> append_items(Buffer& buffer, const std::vector<T>& items) {
  buffer.extend(items.size() * sizeof(T));
  const std::span<T> added = buffer.as<T>().last(items.size());
  std::ranges::copy(items, added.begin());
  return added;
}

}  // namespace

ThinningRule::ThinningRule(const NucmerOptions& options)
    : outer_letters(max_of<u64>(256, 4 * u64{max_of(options.min_cluster, options.min_match)})) {}

bool ThinningRule::is_crowded(u64 inner_matches, u64 length, u64 other_length) const {
  // Only a short unit gives such dense matches, and their clusters stray from the best diagonal.
  constexpr u64 area_per_dense_match = 2048;
  return inner_matches > matches_per_letter * (length + other_length) ||
         inner_matches * area_per_dense_match / length > other_length;
}

std::vector<ArrayPair> thin_arrays(MatchBatch& batch, const Genomes& genomes,
                                   const ThinningRule& rule, ThreadPool& pool) {
  if (genomes.reference_arrays.empty() || genomes.query_arrays.empty()) return {};
  const TextArrays arrays = place_arrays(genomes, batch.strands);
  SortedMatches& sorted = batch.sorted;
  const std::span<const ReferenceRow> rows = sorted.reference_rows.as<ReferenceRow>();
  std::vector<MatchCandidate*> within =
      candidates_within(arrays, sorted.candidates.as<MatchCandidate>(), pool);
  sort_by_key(std::span(within), 0, rows.size(), pool, row_of);
  const std::vector<size_t> cuts = cuts_between_groups(within, rows);
  const size_t tasks = cuts.size() - 1;
  const auto for_groups = [&](const auto& visit) {
    pool.run(tasks, [&](size_t task, unsigned /*worker*/) {
      for_inner_groups(std::span(within).subspan(cuts[task], cuts[task + 1] - cuts[task]), rows,
                       arrays, rule, [&](const Group& group) { visit(task, group); });
    });
  };
  std::vector<InnerMatches> counts(tasks);
  for_groups([&](size_t task, const Group& group) { count_inner_matches(group, counts[task]); });
  const InnerMatches crowded = crowded_pairs(std::move(counts), arrays, rule);
  if (crowded.empty()) return {};
  std::vector<Thinned> parts(tasks);
  for_groups(
      [&](size_t task, const Group& group) { GroupThinner(group, parts[task]).thin(crowded); });
  for (Thinned& part : parts) {
    const size_t rows_before = sorted.reference_rows.as<ReferenceRow>().size();
    append_items(sorted.reference_rows, part.rows);
    for (MatchCandidate& candidate : append_items(sorted.candidates, part.candidates))
      candidate.reference += rows_before;
    part = {};
  }
  return name_pairs(crowded, arrays);
}

}  // namespace warpwheel::detail::wga
