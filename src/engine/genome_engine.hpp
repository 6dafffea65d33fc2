// Aligns batches of queries with a reference: what GenomeAligner and the nucmer job share.
#pragma once

#include "engine/match_finder.hpp"
#include "warpwheel/nucmer.hpp"
#include "wga/record_pair.hpp"

namespace warpwheel::detail {

/// @throw InvalidArgument
void require_valid(const NucmerOptions& aligning);

class GenomeEngine {
 public:
  /// Every argument but `aligning` must outlive the GenomeEngine.
  GenomeEngine(std::span<const NamedSequence> reference, const NucmerOptions& aligning,
               u64 batch_symbols, const Options& options, ThreadPool& pool, StageClock& clock);

  std::vector<GenomeAlignment> align(std::span<const NamedSequence> queries);

  void describe(Stats& stats) const { finder_.describe(stats); }
  void release_device() { finder_.release_device(); }

 private:
  std::span<const NamedSequence> reference_;
  NucmerOptions aligning_;
  ThreadPool& pool_;
  StageClock& clock_;
  MatchFinder finder_;
  std::vector<wga::TandemArray> reference_arrays_;
};

}  // namespace warpwheel::detail
