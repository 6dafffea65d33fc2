#include "jobs/align/insert_survey.hpp"

#include "align/insert_sizes.hpp"

namespace warpwheel::detail {

InsertSurvey::InsertSurvey(Policy& policy, ThreadPool& pool, Log log)
    : policy_(policy),
      surveyed_(dynamic_cast<MemPolicy*>(&policy)),
      pool_(pool),
      log_(std::move(log)) {
  if (surveyed_ == nullptr) return;
  const MemOptions& options = surveyed_->options();
  if (options.insert_sizes || (!options.pairs && !options.rescues)) surveyed_ = nullptr;
}

/// The limit on weight bounds what waits, however long the reads are and however few are paired.
bool InsertSurvey::is_complete() const {
  constexpr size_t most_pairs = 10'000;
  constexpr u64 most_weight = 16 << 20;
  return mates_->reads.size() == 2 * most_pairs || weight_ >= most_weight;
}

void InsertSurvey::add(std::shared_ptr<const ReadBatch> batch, BatchAligner& device,
                       const BatchAligner::Consume& consume) {
  for (size_t i = 0; surveyed_ != nullptr && i < batch->reads.size(); ++i) {
    Read read = batch->reads[i];
    if (read.role != Role::second_mate && is_complete()) break;
    if (std::exchange(read.role, Role::single) != Role::single) mates_->reads.push_back(read);
    if (!mates_->reads.empty()) weight_ += read.letters.size() + 32;
  }
  if (surveyed_ == nullptr || mates_->reads.empty())
    return device.add(std::move(batch), policy_.settings, consume);
  waiting_.push_back(std::move(batch));
  if (is_complete()) conclude(device, consume);
}

void InsertSurvey::finish(BatchAligner& device, const BatchAligner::Consume& consume) {
  if (!waiting_.empty()) conclude(device, consume);
  device.finish(consume);
}

void InsertSurvey::conclude(BatchAligner& device, const BatchAligner::Consume& consume) {
  device.finish(consume);  // the settings must not change under a batch
  AlignSettings settings = policy_.settings;
  settings.deep_effort = settings.effort;
  settings.wants_checksums = settings.mem.five_prime_primary = settings.mem.reports_all = false;
  settings.mem.listed_hits = settings.mem.listed_alt_hits = 0;
  mates_->encode(policy_, pool_);
  std::vector<std::optional<std::pair<Alignment, Standing>>> primaries;
  device.align_aside(mates_, settings, [&](const AlignedPart& part) {
    for (const ReadResult& result : part.aligned->results) {
      primaries.emplace_back();
      if (result.reports != 0)
        primaries.back().emplace(part.aligned->reports[result.first_report].alignment,
                                 part.aligned->standings[result.first_report]);
    }
  });
  InsertSample sample;
  for (size_t i = 0; i < primaries.size(); i += 2) {
    if (const auto& first = primaries[i], &second = primaries[i + 1]; first && second)
      sample.add(first->first, first->second, second->first, second->second);
  }
  std::exchange(surveyed_, nullptr)->set_inserts(sample.ranges());
  mates_.reset();
  if (log_) log_(sample.log());
  for (auto& batch : std::exchange(waiting_, {}))
    device.add(std::move(batch), policy_.settings, consume);
}

}  // namespace warpwheel::detail
