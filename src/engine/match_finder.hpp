// Sorts batches of queries with a reference: what Matcher and the mummer job share.
#pragma once

#include "engine/placement.hpp"
#include "engine/stage_clock.hpp"
#include "match/match_listing.hpp"

namespace warpwheel::detail {

/// How many symbols of queries to sort at once with a reference of this length.
u64 match_batch_symbols(u64 reference_length, const Options& options);

class MatchFinder {
 public:
  /// Every argument but `reference` must outlive the MatchFinder.
  MatchFinder(std::span<const NamedSequence> reference, const MatchOptions& matching,
              u64 batch_symbols, const Options& options, ThreadPool& pool, StageClock& clock);

  /// Sorts one batch of the queries' strands, from strand `first` on, with the reference.
  MatchBatch sort(std::span<const NamedSequence> queries, u64 first);
  /// Lists a batch's matches. It may run concurrently with sort().
  void list(MatchBatch& batch, ThreadPool& pool, const ConsumeMatches& consume) const {
    list_matches(batch, text_.reference(), mode_, pool, consume,
                 std::clamp<u64>(batch_symbols_ / 64, 4096, 1 << 20));
  }

  /// The engine of the last sort. Some batch must have had a match.
  Engine& engine() { return placement_->engine_for({}); }

  /// Records the device and its memory in `stats`.
  void describe(Stats& stats) const;
  void release_device() { placement_.reset(); }

 private:
  Engine& engine_for(u64 length);

  MatchText text_;
  MatchMode mode_;
  u64 batch_symbols_;
  const Options& options_;
  ThreadPool& pool_;
  StageClock& clock_;
  std::optional<Placement> placement_;
  u64 placed_length_ = 0;
};

}  // namespace warpwheel::detail
