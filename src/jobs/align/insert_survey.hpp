// Infers insert sizes for bwa mem's policy, once, from a fixed stretch of the input that starts at
// its first pair. The stretch's batches wait until then, so no result depends on batching.
#pragma once

#include "align/mem_policy.hpp"
#include "jobs/align/batch_aligner.hpp"

namespace warpwheel::detail {

class InsertSurvey {
 public:
  using Log = std::function<void(std::string_view)>;

  /// Under a policy that needs no survey, batches pass straight through. `log` may be null.
  InsertSurvey(Policy& policy, ThreadPool& pool, Log log = nullptr);

  /// These two functions take the place of the device's own.
  void add(std::shared_ptr<const ReadBatch> batch, BatchAligner& device,
           const BatchAligner::Consume& consume);
  void finish(BatchAligner& device, const BatchAligner::Consume& consume);

 private:
  bool is_complete() const;
  /// Sets the policy's insert sizes, and passes on the batches that have waited.
  void conclude(BatchAligner& device, const BatchAligner::Consume& consume);

  Policy& policy_;
  MemPolicy* surveyed_;  // null once the insert sizes are known
  ThreadPool& pool_;
  Log log_;
  std::vector<std::shared_ptr<const ReadBatch>> waiting_;
  std::shared_ptr<ReadBatch> mates_ = std::make_shared<ReadBatch>();  // as single reads
  u64 weight_ = 0;
};

}  // namespace warpwheel::detail
