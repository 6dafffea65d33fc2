#include "wga/clustering.hpp"

#include <numeric>

#include "backend/host_sort.hpp"
#include "warpwheel/error.hpp"
#include "wga/chaining.hpp"
#include "wga/components.hpp"
#include "wga/repeat_filter.hpp"

namespace warpwheel::detail::wga {
namespace {

constexpr size_t matches_per_task = 8192;

/// Calls visit(root, begin, end) for each run of matches with one root, on all threads. Threads
/// then seldom meet at the counter of a long component.
template <class Visit>
void for_runs(ThreadPool& pool, std::span<const u32> roots, const Visit& visit) {
  for_ranges(pool, roots.size(), matches_per_task, [&](size_t begin, size_t end) {
    for (size_t next = begin; begin < end; begin = next) {
      while (next < end && roots[next] == roots[begin]) ++next;
      visit(roots[begin], static_cast<u32>(begin), static_cast<u32>(next));
    }
  });
}

}  // namespace

Clusterer::Clusterer(const Genomes& genomes, const NucmerOptions& options, ThreadPool& pool,
                     size_t window)
    : queries_(genomes.queries),
      options_(options),
      pool_(pool),
      window_(window),
      next_window_(window) {
  for (const NamedSequence& record : genomes.reference) reference_.add(record.letters.size());
}

void Clusterer::add(std::span<const Match> matches) {
  waiting_.extend(matches.size() * sizeof(Anchor));
  const std::span<Anchor> added = waiting().last(matches.size());
  for_ranges(pool_, matches.size(), matches_per_task, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const Match& match = matches[i];
      const u64 offset =
          match.reverse ? queries_[match.query].letters.size() - match.query_offset - match.length
                        : match.query_offset;
      added[i] = {{static_cast<u32>(2 * match.query + (match.reverse ? 1 : 0)),
                   static_cast<u32>(match.reference)},
                  {static_cast<i64>(match.reference_offset), static_cast<i64>(offset)},
                  static_cast<i64>(match.length)};
    }
  });
  if (waiting().size() >= next_window_) cluster_window(false);
}

Clusters Clusterer::finish() {
  if (!waiting().empty()) cluster_window(true);
  return std::move(clusters_);
}

void Clusterer::cluster_window(bool is_last) {
  const std::span<Anchor> matches = waiting();
  if (matches.size() >> 31 != 0)
    throw OutOfMemory("2^31 matches may belong to one cluster; ask for longer matches");
  if (options_.mode == MatchMode::unique) sort_along_strands();
  for (LargeVector<u32>* list : {&roots_, &is_open_, &places_, &members_}) {
    list->clear();
    list->resize(matches.size());
  }
  is_shifted_.resize(matches.size());
  // No two matches that are unique in both sequences share a start.
  if (options_.mode != MatchMode::unique)
    mark_shifted_matches(matches, reference_, pool_, is_shifted_);
  find_components(matches, is_shifted_, options_, pool_, roots_);
  survey_components(is_last);
  chain_closed_components();
  size_t kept = 0;
  for (size_t i = std::ranges::find(is_open_, 1U) - is_open_.begin(); i < matches.size(); ++i) {
    if (is_open_[roots_[i]] == 0) continue;
    is_shifted_[kept] = is_shifted_[i];
    matches[kept++] = matches[i];
  }
  is_shifted_.resize(kept);
  waiting_.shrink_to(kept * sizeof(Anchor));
  next_window_ = max_of(window_, 2 * kept);
}

void Clusterer::sort_along_strands() {
  const std::span<Anchor> matches = waiting();
  const u32 first = matches.front().pair.strand;
  std::vector<u64> starts{0};
  for (u32 strand = first; strand <= matches.back().pair.strand; ++strand)
    starts.push_back(starts.back() + queries_[strand / 2].letters.size());
  sort_by_key(matches, 0, starts.back(), pool_, [&](const Anchor& match) {
    return starts[match.pair.strand - first] + match.begin.query;
  });
}

void Clusterer::survey_components(bool is_last) {
  const std::span<const Anchor> matches = waiting();
  Anchor frontier = matches.back();
  // Matches that are unique in the query come along the reference, so their strand stays open.
  if (options_.mode == MatchMode::unique) frontier.begin.query = 0;
  for_ranges(pool_, matches.size(), 8 * matches_per_task, [&](size_t begin, size_t end) {
    std::fill_n(&is_open_[begin], end - begin, 0);
    std::fill_n(&places_[begin], end - begin, 0);
  });
  for_runs(pool_, roots_, [&](u32 root, u32 begin, u32 end) {
    atomic_add(places_[root], end - begin);
    for (u32 i = begin; i < end && !is_last; ++i) {
      if (reaches(matches[i], frontier, options_)) raise_flag(is_open_[root]);
    }
  });
}

void Clusterer::chain_closed_components() {
  std::exclusive_scan(places_.begin(), places_.end(), places_.begin(), 0U);
  for_runs(pool_, roots_, [&](u32 root, u32 begin, u32 end) {
    u32* const first = &members_[atomic_add(places_[root], end - begin)];
    std::iota(first, first + (end - begin), begin);
  });
  std::vector<Chainer> chainers(ceil_div(roots_.size(), matches_per_task),
                                Chainer(options_.min_cluster));
  pool_.run(chainers.size(), [&](size_t part, unsigned /*worker*/) {
    Chainer chainer(options_.min_cluster);
    const size_t end = min_of(roots_.size(), (part + 1) * matches_per_task);
    for (size_t root = part * matches_per_task; root < end; ++root) {
      if (roots_[root] != root || is_open_[root] != 0 || is_shifted_[root] != 0) continue;
      const std::span own(members_.data() + (root == 0 ? 0 : places_[root - 1]),
                          members_.data() + places_[root]);
      if (!std::ranges::is_sorted(own)) std::sort(own.begin(), own.end());
      chainer.add(waiting(), own);
    }
    chainers[part] = std::move(chainer);
  });
  std::vector<size_t> starts{clusters_.anchors().size()};
  for (const Chainer& chainer : chainers) starts.push_back(starts.back() + chainer.anchors.size());
  clusters_.anchor_bytes.extend((starts.back() - starts[0]) * sizeof(Anchor));
  clusters_.start_bytes.extend(starts.back() - starts[0]);
  pool_.run(chainers.size(), [&](size_t part, unsigned /*worker*/) {
    std::ranges::copy(chainers[part].anchors, clusters_.anchors().data() + starts[part]);
    u8* next = clusters_.start_bytes.bytes().data() + starts[part];
    for (const u32 size : chainers[part].sizes) {
      *next = 1;
      next = std::fill_n(next + 1, size - 1, 0);
    }
  });
}

}  // namespace warpwheel::detail::wga
