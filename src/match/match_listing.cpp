#include "match/match_listing.hpp"

#include <numeric>

#include "backend/host_sort.hpp"
#include "match/reference_runs.hpp"

namespace warpwheel::detail {
namespace {

/// Turns positions in the text into a Match. It is quickest when queries come in order.
class Describer {
 public:
  Describer(const QueryStrands& strands, const JoinedRecords& reference)
      : strands_(strands), reference_(reference) {}

  Match operator()(u64 query, u64 position, u64 length) {
    strand_ = strands_.joined.record_at(query, strand_);
    record_ = reference_.record_at(position, record_);
    const u64 offset = query - strands_.joined.start(strand_);
    const bool is_reverse = strands_.is_reverse(strands_.first + strand_);
    return {strands_.query_of(strands_.first + strand_),
            is_reverse ? strands_.joined.length(strand_) - offset - length : offset,
            record_,
            position - reference_.start(record_),
            length,
            is_reverse};
  }

 private:
  const QueryStrands& strands_;
  const JoinedRecords& reference_;
  size_t strand_ = 0;
  size_t record_ = 0;
};

class Listing {
 public:
  Listing(MatchBatch& batch, const JoinedRecords& reference, ThreadPool& pool,
          const ConsumeMatches& consume, size_t at_once)
      : batch_(batch),
        reference_(reference),
        pool_(pool),
        consume_(consume),
        candidates_(batch.sorted.candidates.as<MatchCandidate>()),
        memory_(Mapping::anonymous(at_once * sizeof(Match))),
        matches_(reinterpret_cast<Match*>(memory_.bytes().data()), at_once) {}

  /// Candidates at one place of a query come in the order of their rows.
  void sort_by_query() {
    const JoinedRecords& joined = batch_.strands.joined;
    sort_by_buckets(
        candidates_, joined.start(0), joined.end(), pool_,
        [](const MatchCandidate& candidate) { return candidate.query.position(); },
        [](MatchCandidate* first, MatchCandidate* last) {
          std::sort(first, last, [](const MatchCandidate& a, const MatchCandidate& b) {
            return a.query.word != b.query.word ? a.query.word < b.query.word
                                                : a.reference < b.reference;
          });
        });
  }

  /// A string that the reference holds once is twice in a strand exactly if another of that
  /// strand's candidates covers it in the reference.
  void keep_unique_in_query() {
    const JoinedRecords& joined = batch_.strands.joined;
    const u64 span = reference_.end();
    for_ranges(pool_, candidates_.size(), 16384, [&](size_t begin, size_t end) {
      for (MatchCandidate& c : candidates_.subspan(begin, end - begin))
        c.reference += joined.record_at(c.query.position()) * span;
    });
    sort_by_key(candidates_, 0, joined.size() * span, pool_,
                [](const MatchCandidate& c) { return c.reference; });
    size_t kept = 0;
    u64 covered = 0;
    for (size_t i = 0; i < candidates_.size();) {
      MatchCandidate longest = candidates_[i];
      bool is_tied = false;
      for (++i; i < candidates_.size() && candidates_[i].reference == longest.reference; ++i) {
        if (candidates_[i].length >= longest.length)
          is_tied = std::exchange(longest, candidates_[i]).length == candidates_[i].length;
      }
      if (longest.reference + longest.length <= covered) continue;
      covered = longest.reference + longest.length;
      if (!is_tied) candidates_[kept++] = longest;
    }
    candidates_ = candidates_.first(kept);
  }

  void list_candidates() {
    for (size_t first = 0; first < candidates_.size(); first += matches_.size()) {
      const size_t count = min_of(matches_.size(), candidates_.size() - first);
      for_ranges(pool_, count, 8192, [&](size_t begin, size_t end) {
        Describer describe(batch_.strands, reference_);
        for (size_t i = begin; i < end; ++i) {
          const MatchCandidate& c = candidates_[first + i];
          matches_[i] = describe(c.query.position(), c.reference % reference_.end(), c.length);
        }
      });
      consume_(matches_.first(count));
    }
  }

  void list_all() {
    const ReferenceRuns runs(batch_.sorted.reference_rows.as<ReferenceRow>(), pool_);
    std::vector<u64> before;
    for (size_t first = 0; first < candidates_.size(); first += matches_.size()) {
      const auto some =
          candidates_.subspan(first, min_of(matches_.size(), candidates_.size() - first));
      count_matches(runs, some, before);
      for (size_t begin = 0, end = 0; begin < some.size(); begin = end) {
        end =
            std::ranges::upper_bound(before, before[begin] + matches_.size()) - before.begin() - 1;
        if (end == begin) {
          list_in_parts(runs, some[end++]);
        } else if (before[end] != before[begin]) {
          list_together(runs, some.subspan(begin, end - begin), &before[begin]);
        }
      }
    }
  }

 private:
  static constexpr u64 no_limit = ~u64{0};
  static constexpr auto ignore = [](u64 /*position*/, u64 /*length*/) {};

  static void look_ahead(const ReferenceRuns& runs, std::span<const MatchCandidate> some,
                         size_t i) {
    if (i + 16 < some.size()) runs.prefetch_row(some[i + 16]);
    if (i + 8 < some.size()) runs.prefetch_run(some[i + 8]);
  }

  template <bool Upward, class Visit>
  static u64 walk_all(const ReferenceRuns& runs, const MatchCandidate& candidate,
                      const Visit& visit) {
    MatchWalk walk = runs.start<Upward>(candidate);
    return runs.walk<Upward>(walk, candidate.query.code_before(), no_limit, visit);
  }

  void count_matches(const ReferenceRuns& runs, std::span<const MatchCandidate> some,
                     std::vector<u64>& before) {
    before.assign(some.size() + 1, 0);
    for_ranges(pool_, some.size(), 1024, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) {
        look_ahead(runs, some, i);
        before[i + 1] =
            walk_all<true>(runs, some[i], ignore) + walk_all<false>(runs, some[i], ignore);
      }
    });
    std::partial_sum(before.begin(), before.end(), before.begin());
  }

  /// Lists candidates whose matches together fit the buffer. The threads take about equal numbers
  /// of matches, not of candidates.
  void list_together(const ReferenceRuns& runs, std::span<const MatchCandidate> some,
                     const u64* before) {
    const u64 total = before[some.size()] - before[0];
    for_ranges(pool_, total, 4096, [&](size_t begin, size_t end) {
      Describer describe(batch_.strands, reference_);
      size_t i = std::lower_bound(before, before + some.size(), before[0] + begin) - before;
      for (; before[i] - before[0] < end; ++i) {
        look_ahead(runs, some, i);
        Match* const first = &matches_[before[i] - before[0]];
        Match* next = first;
        const auto add = [&](u64 position, u64 length) {
          *next++ = describe(some[i].query.position(), position, length);
        };
        std::reverse(first, first + walk_all<true>(runs, some[i], add));
        walk_all<false>(runs, some[i], add);
      }
    });
    consume_(matches_.first(total));
  }

  /// Lists one candidate with more matches than the buffer holds. The matches above its row are
  /// listed from the far end, so a first walk notes where each part starts.
  void list_in_parts(const ReferenceRuns& runs, const MatchCandidate& candidate) {
    const u32 code = candidate.query.code_before();
    Describer describe(batch_.strands, reference_);
    size_t count = 0;
    const auto add = [&](u64 position, u64 length) {
      matches_[count++] = describe(candidate.query.position(), position, length);
    };
    const auto give = [&] {
      if (count != 0) consume_(matches_.first(std::exchange(count, 0)));
    };
    std::vector<MatchWalk> parts;
    for (MatchWalk walk = runs.start<true>(candidate); walk.length != 0;
         runs.walk<true>(walk, code, matches_.size(), ignore))
      parts.push_back(walk);
    for (; !parts.empty(); parts.pop_back(), give())
      std::ranges::reverse(
          matches_.first(runs.walk<true>(parts.back(), code, matches_.size(), add)));
    for (MatchWalk walk = runs.start<false>(candidate); walk.length != 0; give())
      runs.walk<false>(walk, code, matches_.size(), add);
  }

  MatchBatch& batch_;
  const JoinedRecords& reference_;
  ThreadPool& pool_;
  const ConsumeMatches& consume_;
  std::span<MatchCandidate> candidates_;
  Mapping memory_;
  std::span<Match> matches_;
};

}  // namespace

void list_matches(MatchBatch& batch, const JoinedRecords& reference, MatchMode mode,
                  ThreadPool& pool, const ConsumeMatches& consume, size_t at_once) {
  Listing listing(batch, reference, pool, consume, at_once);
  mode == MatchMode::unique ? listing.keep_unique_in_query() : listing.sort_by_query();
  mode == MatchMode::all ? listing.list_all() : listing.list_candidates();
  batch.sorted = {};
}

}  // namespace warpwheel::detail
