// What the jobs that find repeats share: their rule, their resources and their summary.
#pragma once

#include "engine/stage_clock.hpp"
#include "repeats/repeat_finder.hpp"
#include "warpwheel/corpus.hpp"

namespace warpwheel::detail {

struct RepeatJob {
  /// `near` is the output's folder, or empty. @throw InvalidArgument, FileError
  RepeatJob(const RepeatOptions& repeats, size_t reference_files, const std::string& near,
            const Options& options);

  /// Returns the passage whose first window starts `offset` bytes into a text.
  Stats::Passage passage_at(const CountedWindow& window, std::string_view text, u64 offset) const;
  Stats finish(const Stats::Deduplication& summary);

  RepeatRule rule;
  RepeatResources resources;
  Stats stats;
  StageClock clock;
};

}  // namespace warpwheel::detail
