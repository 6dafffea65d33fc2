// From what the sorted order gave to matches in mummer's order, on host threads.
#pragma once

#include "match/match_text.hpp"

namespace warpwheel::detail {

struct MatchBatch {
  QueryStrands strands;
  SortedMatches sorted;
};

using ConsumeMatches = std::function<void(std::span<const Match>)>;

/// Gives `at_once` matches at most to each call, and never none. Uses up batch.sorted.
/// Cost: the candidates and rows, plus the matches.
void list_matches(MatchBatch& batch, const JoinedRecords& reference, MatchMode mode,
                  ThreadPool& pool, const ConsumeMatches& consume,
                  size_t at_once = size_t{1} << 20);

}  // namespace warpwheel::detail
