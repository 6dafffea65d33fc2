#include "jobs/align/batch_aligner.hpp"

#include <algorithm>

#include "host/async.hpp"
#include "io/deflate/batch_deflater.hpp"

namespace warpwheel::detail {

namespace {

constexpr size_t least_second_bytes = size_t{64} << 20;

}  // namespace

u64 bases_per_batch(const Options& options) {
  constexpr u64 usual = u64{64} << 20;
  return std::clamp<u64>(memory_budget(options).value_or(64 * usual) / 64, 1 << 16, usual);
}

BatchAligner::BatchAligner(const IndexContents& index, u64 bases, const Options& options,
                           Stats& stats, StageClock& clock)
    : stats_(stats), clock_(clock) {
  clock.stage("start");
  const size_t index_bytes = index.bytes();
  const size_t working = std::min(bases, 2 * bases_per_batch(options)) * 48 + (size_t{32} << 20);
  const size_t beside_index =
      std::max<u64>(memory_budget(options).value_or(UINT64_MAX), index_bytes) - index_bytes;
  const size_t half = std::min(working, beside_index) / 2;
  const bool wants_second =
      bases > 2 * bases_per_batch(options) && half >= least_second_bytes && stats.threads != 1;
  const size_t least = 2 * least_align_bytes;
  const u64 length = bases * symbols_per_base;
  placement_.emplace(MemoryRequirement{length - std::min<u64>(length, index_bytes / 64),
                                       {least, std::min<size_t>(working, size_t{256} << 20) +
                                                   8 * cpu_bytes_per_thread * stats.threads},
                                       {least, index_bytes + (wants_second ? half : working)},
                                       index_bytes},
                     options);
  placement_->describe(stats);
  clock.stage("upload index");
  idle_.push_back(&placement_->engine_for({}).aligner());
  idle_[0]->load(index, std::clamp<size_t>(stats.storage_bytes / 8, least_align_bytes,
                                           wants_second ? half / 2 : working));
  if (wants_second && stats.device.kind != Device::Kind::cpu) start_second_engine(half, options);
}

void BatchAligner::start_second_engine(size_t storage_bytes, Options options) {
  options.device = placement_->device();
  try {
    second_placement_.emplace(MemoryRequirement{0, {}, {least_second_bytes, storage_bytes}, 0},
                              options);
  } catch (const OutOfMemory&) {
    return;  // one engine gives the same results
  }
  idle_.push_back(&second_placement_->engine_for({}).aligner());
  idle_[1]->share_index(*idle_[0]);
}

std::vector<AlignedPart> BatchAligner::align_parts(const Started& started, size_t first) {
  const ReadBatch& batch = *started.batch;
  std::vector<AlignedPart> parts;
  // A lone engine hands on each part at once, so that it is written while the next is aligned.
  const size_t most_slots = second_placement_ ? 4 * batch.reads.size() : 1;
  for (size_t slots = 0; first < batch.reads.size() && slots < most_slots;) {
    const std::shared_ptr<AlignedReads> aligned = results_.take();
    const size_t count =
        started.aligner.align_some(batch.request_from(first), started.settings, *aligned);
    parts.push_back({started.batch, std::exchange(first, first + count), aligned});
    slots += parts.back().slots();
  }
  return parts;
}

void BatchAligner::add(std::shared_ptr<const ReadBatch> batch, const AlignSettings& settings,
                       const Consume& consume) {
  // The engine gets its next batch before `consume` can make it wait.
  std::vector<AlignedPart> parts;
  if (idle_.empty()) parts = finish_oldest(consume);
  started_.push_back({std::move(batch), *idle_.front(), settings, {}});
  idle_.pop_front();
  Started& own = started_.back();
  own.parts =
      run_async([this, &own] { return align_parts(own, 0); }, second_placement_.has_value());
  if (!second_placement_) parts = finish_oldest(consume);
  std::ranges::for_each(parts, std::cref(consume));
}

std::vector<AlignedPart> BatchAligner::finish_oldest(const Consume& consume) {
  Started& oldest = started_.front();
  clock_.stage("align");
  std::vector<AlignedPart> parts = oldest.parts.get();
  for (size_t end = 0;
       (end = parts.back().first + parts.back().size()) < oldest.batch->reads.size();) {
    std::ranges::for_each(std::exchange(parts, {}), std::cref(consume));
    clock_.stage("align");
    parts = align_parts(oldest, end);
  }
  stats_.length += oldest.batch->reads.size();
  idle_.push_back(&oldest.aligner);
  started_.pop_front();
  return parts;
}

void BatchAligner::align_aside(std::shared_ptr<const ReadBatch> batch,
                               const AlignSettings& settings, const Consume& consume) {
  const u64 counted = stats_.length;
  add(std::move(batch), settings, consume);
  finish(consume);
  stats_.length = counted;
}

std::vector<BatchDeflater*> BatchAligner::deflaters() {
  std::vector<BatchDeflater*> found;
  for (std::optional<Placement>* const placement : {&placement_, &second_placement_}) {
    BatchDeflater* const deflater = *placement ? (*placement)->engine_for({}).deflater() : nullptr;
    if (deflater != nullptr && deflater->is_fast()) found.push_back(deflater);
  }
  return found;
}

void BatchAligner::abandon() {
  for (; !started_.empty(); started_.pop_front()) idle_.push_back(&started_.front().aligner);
}

void BatchAligner::finish(const Consume& consume) {
  while (!started_.empty()) std::ranges::for_each(finish_oldest(consume), std::cref(consume));
  placement_->describe(stats_);
  if (second_placement_) {
    Stats second;
    second_placement_->describe(second);
    stats_.storage_bytes += second.storage_bytes;
    stats_.spilled_bytes += second.spilled_bytes;
  }
}

}  // namespace warpwheel::detail
