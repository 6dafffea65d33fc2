// Chooses the device for an alignment job, and takes its batches there.
//
// A GPU works on two batches at once, each on an engine of its own. One then fills the GPU while
// the other waits for a transfer, or for the slowest reads of a stage.
#pragma once

#include <deque>
#include <future>

#include "align/read_batch.hpp"
#include "engine/placement.hpp"
#include "engine/stage_clock.hpp"
#include "host/object_pool.hpp"

namespace warpwheel::detail {

/// Aligning a base takes the CPU about as long as sorting this many symbols.
constexpr u64 symbols_per_base = 4;

u64 bases_per_batch(const Options& options);

class BatchAligner {
 public:
  /// Plans for about `bases` bases in all. The index, the stats and the clock must outlive the
  /// object.
  BatchAligner(const IndexContents& index, u64 bases, const Options& options, Stats& stats,
               StageClock& clock);

  /// Receives the parts of the batches in order, on the caller's thread.
  using Consume = std::function<void(const AlignedPart&)>;

  /// Starts on a batch. If every engine is busy, the oldest batch is finished first.
  void add(std::shared_ptr<const ReadBatch> batch, const AlignSettings& settings,
           const Consume& consume);
  /// Finishes all batches.
  void finish(const Consume& consume);
  /// Aligns a batch at once, and leaves it out of the stats. All other batches must be finished.
  void align_aside(std::shared_ptr<const ReadBatch> batch, const AlignSettings& settings,
                   const Consume& consume);
  /// Returns the deflaters of the engines that have the storage to outrun the host.
  std::vector<BatchDeflater*> deflaters();
  /// Drops the batches that an exception has left unfinished.
  void abandon();

 private:
  struct Started {
    std::shared_ptr<const ReadBatch> batch;
    ReadAligner& aligner;
    const AlignSettings& settings;
    std::future<std::vector<AlignedPart>> parts;
  };

  void start_second_engine(size_t storage_bytes, Options options);
  /// Aligns a batch from `first` on, in as many parts as the storage needs. Stops early once the
  /// results are large.
  std::vector<AlignedPart> align_parts(const Started& started, size_t first);
  /// Frees the oldest batch's engine, and returns the parts that have not been consumed.
  std::vector<AlignedPart> finish_oldest(const Consume& consume);

  Stats& stats_;
  StageClock& clock_;
  std::optional<Placement> placement_;
  std::optional<Placement> second_placement_;
  std::deque<ReadAligner*> idle_;
  ObjectPool<AlignedReads> results_;
  std::deque<Started> started_;
};

}  // namespace warpwheel::detail
