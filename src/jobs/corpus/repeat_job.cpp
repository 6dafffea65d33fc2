#include "jobs/corpus/repeat_job.hpp"

#include <fmt/format.h>

#include "engine/placement.hpp"
#include "host/resources.hpp"
#include "repeats/ranges.hpp"

namespace warpwheel::detail {
namespace {

RepeatRule rule_of(const RepeatOptions& repeats, size_t reference_files) {
  if (repeats.min_length == 0 || repeats.min_length > max_window_length)
    throw InvalidArgument(fmt::format("the least length must be from 1 to {}", max_window_length));
  if (repeats.keep && reference_files != 0)
    throw InvalidArgument("keep does not go with against, which marks every copy");
  return {static_cast<u32>(repeats.min_length),
          reference_files != 0         ? RepeatRule::in_references
          : repeats.keep == Keep::none ? RepeatRule::all_copies
                                       : RepeatRule::later_copies,
          reference_files};
}

size_t memory_for_repeats(const Options& options) {
  const u64 spare = host_memory().free_bytes / 2 / team_of(options).local_size;
  const u64 budget = memory_budget(options).value_or(UINT64_MAX);
  if (budget < least_repeat_memory)
    throw OutOfMemory("finding repeats needs a budget of at least 16M");
  return std::clamp(spare, least_repeat_memory, budget);
}

/// A passage in other surroundings has windows of its own, so it may be found several times.
std::vector<Stats::Passage> distinct_passages(const std::vector<Stats::Passage>& found) {
  constexpr size_t most = 5;
  std::vector<Stats::Passage> kept;
  for (const Stats::Passage& passage : found) {
    const size_t quarter = passage.text.size() / 4;
    const std::string middle = passage.text.substr(quarter, passage.text.size() - 2 * quarter);
    const auto holds_it = [&](const Stats::Passage& other) {
      return other.text.find(middle) != std::string::npos;
    };
    if (kept.size() < most && std::ranges::none_of(kept, holds_it)) kept.push_back(passage);
  }
  return kept;
}

}  // namespace

RepeatJob::RepeatJob(const RepeatOptions& repeats, size_t reference_files, const std::string& near,
                     const Options& options)
    : rule(rule_of(repeats, reference_files)),
      resources(thread_count(options.threads), memory_for_repeats(options),
                temporary_folder(repeats.temporary_folder, near), team_of(options)),
      clock(stats, options) {
  if (!repeats.temporary_folder.empty()) const TemporaryFile trial(repeats.temporary_folder);
}

Stats::Passage RepeatJob::passage_at(const CountedWindow& window, std::string_view text,
                                     u64 offset) const {
  const ByteRange range = shrink_to_characters({offset, offset + rule.window_length}, text);
  return {window.count, std::string(text.substr(range.begin, range.end - range.begin))};
}

Stats RepeatJob::finish(const Stats::Deduplication& summary) {
  clock.stop();
  stats.device = {Device::Kind::cpu};
  stats.threads = resources.pool.size();
  stats.length = summary.bytes_before;
  stats.storage_bytes = resources.memory;
  stats.deduplication = summary;
  stats.deduplication->passages = distinct_passages(summary.passages);
  return stats;
}

}  // namespace warpwheel::detail
