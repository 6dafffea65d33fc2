#include "engine/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "backend/cuda/gpus.hpp"
#include "host/resources.hpp"
#include "suffix/budget.hpp"

namespace warpwheel::detail {
namespace {

constexpr Device cpu{Device::Kind::cpu};

/// Whether the CPU would need longer than a GPU takes to start. The CPU's speed grows less than
/// linearly with its threads.
bool repays_a_gpu(const MemoryRequirement& requirement, unsigned threads) {
  constexpr double symbols_of_one_thread = 2.5e6;
  return static_cast<double>(requirement.length) >
         symbols_of_one_thread * requirement.relative_speed * std::pow(threads, 0.75);
}

/// Follows WARPWHEEL_STRATEGY. @throw InvalidArgument
Strategy wanted_strategy() {
  const char* text = std::getenv("WARPWHEEL_STRATEGY");
  const std::string_view name = text != nullptr ? text : "";
  if (name.empty() || name == "auto") return Strategy::automatic;
  if (name == "induction") return Strategy::induction;
  if (name == "slabs") return Strategy::slabs;
  throw InvalidArgument(
      fmt::format("WARPWHEEL_STRATEGY must be auto, induction or slabs, not '{}'", name));
}

/// Formats a size. Whole kilobytes and megabytes come in a form that parse_size reads.
std::string as_size(u64 bytes) {
  if (bytes == 0 || bytes % 1024 != 0) return fmt::format("{} bytes", bytes);
  return bytes % (1U << 20) == 0 ? fmt::format("{}M", bytes >> 20)
                                 : fmt::format("{}K", bytes >> 10);
}

/// Rounds up to whole megabytes, so that the smallest budget is a round number.
size_t whole_megabytes(size_t bytes) { return ceil_div<size_t>(bytes, 1U << 20) << 20; }

void require_budget(std::optional<u64> budget, size_t least, std::string_view device) {
  if (budget.value_or(least) >= least) return;
  throw OutOfMemory(fmt::format(
      "a memory budget of {} is too small for this job on {}: the smallest that works is {}",
      as_size(*budget), device, as_size(least)));
}

/// Limits the threads so that their own memory takes at most `bytes`. One thread is always allowed.
unsigned threads_within(size_t bytes, unsigned threads) {
  return static_cast<unsigned>(std::clamp<size_t>(bytes / cpu_bytes_per_thread, 1, threads));
}

}  // namespace

Device wanted_device(const Options& options) {
  Device device = options.device ? *options.device : Device::from_environment();
  if (options.team == nullptr || device.kind == Device::Kind::cpu) return device;
  const int count = survey_gpus().count;
  if (device.index < count)
    device.index = (device.index + static_cast<int>(options.team->local_rank)) % count;
  return device;
}

void warn(const Options& options, const std::string& message) {
  if (options.on_warning) return options.on_warning(message);
  fmt::print(stderr, "warpwheel: warning: {}\n", message);
}

void warn_of_input(const Options& options, const std::string& message) {
  if (team_of(options).leads()) warn(options, message);
}

void require_device(const Options& options) {
  const Device wanted = wanted_device(options);
  if (wanted.kind != Device::Kind::cuda) return;
  const GpuSurvey survey = survey_gpus();
  if (wanted.index >= 0 && wanted.index < survey.count) return;
  throw DeviceError(fmt::format("cannot use {}: {}", wanted.name(),
                                survey.count == 0
                                    ? survey.problem
                                    : fmt::format("the last GPU is cuda:{}", survey.count - 1)));
}

bool is_likely_on_gpu(u64 length, const Options& options) {
  const Device::Kind kind = wanted_device(options).kind;
  return kind == Device::Kind::cuda ||
         (kind == Device::Kind::automatic &&
          repays_a_gpu({length, {}, {}, 0}, thread_count(options.threads)));
}

void start_gpu_early(const Options& options) {
  try {
    free_gpu_bytes(wanted_device(options).index);
  } catch (const Error&) {
  }
}

MemoryRequirement requirement_of(const Workload& workload) {
  const u64 n = workload.max_length;
  require_supported_length(n);
  const bool cyclic = workload.form == Form::cyclic;
  const size_t to_invert = least_bytes_to_invert(n) + n / 1024 + (size_t{32} << 10);
  const size_t to_sort = least_bytes_without_spill(n, cyclic, workload.lcp);
  const size_t on_cpu = workload.inverse_only ? to_invert : to_sort;
  const size_t least_on_cpu =
      whole_megabytes(std::max(on_cpu + on_cpu / 7, on_cpu + cpu_bytes_per_thread));
  const size_t least_on_gpu = whole_megabytes(least_slab_bytes(n) + std::min<u64>(n / 7, 3U << 20) +
                                              n / 1024 + (size_t{64} << 10));
  // The usual storage is under 8 bytes a symbol, so that 12 also hold a suffix array on the device.
  // Short texts get more, which saves them the launches of extra slabs.
  const size_t usual =
      std::max(std::min<u64>(24 * n, u64{640} << 20), n * 79 / 10) + (u64{2} << 20);
  const size_t wanted =
      usual + (workload.inverse_only ? 0 : (cyclic ? 6 * n : 0) + (workload.lcp ? 2 * n : 0));
  // An inverse spills nothing if the transform and its counts fit, and otherwise spills everything.
  return {n,
          {least_on_cpu, wanted},
          {least_on_gpu, wanted},
          workload.inverse_only ? n + to_invert : to_sort,
          workload.inverse_only ? 8U : 1U,
          workload.inverse_only ? 0 : bytes_to_induce(n, 256, most_inducing_threads, {}),
          // A faster table is worth more to the inverse than further threads are.
          workload.inverse_only ? 32U : 8U};
}

std::optional<u64> memory_budget(const Options& options) {
  const char* text = std::getenv("WARPWHEEL_MEMORY");
  if (options.memory || text == nullptr || *text == '\0') return options.memory;
  try {
    return parse_size(text);
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(fmt::format("WARPWHEEL_MEMORY: {}", error.what()));
  }
}

void require_supported_length(u64 length) {
  if (length > max_text_length) {
    throw InvalidArgument(
        fmt::format("{} bytes are more than the limit of {}", length, max_text_length));
  }
}

Placement::Placement(const MemoryRequirement& requirement, const Options& options)
    : requirement_(requirement),
      wanted_(wanted_device(options)),
      device_(cpu),
      threads_(thread_count(options.threads)),
      budget_(memory_budget(options)) {
  if (wanted_.kind == Device::Kind::cuda) {
    require_device(options);
    start_gpu(wanted_.index);
  } else if (wanted_.kind == Device::Kind::automatic) {
    try_gpus(options);
  }
  if (!engine_) start_cpu();
}

void Placement::start_cpu() {
  require_budget(budget_, requirement_.cpu.least, "the CPU");
  const Strategy strategy = wanted_strategy();
  const size_t wanted = std::max(
      requirement_.cpu.wanted, prefers_induction(strategy, threads_) ? requirement_.to_induce : 0);
  size_t bytes = std::max(requirement_.cpu.least, wanted + threads_ * cpu_bytes_per_thread);
  bytes = std::min<size_t>(bytes, budget_.value_or(bytes));
  if (bytes > size_t{16} << 20) {
    const u64 free = host_memory().free_bytes;
    if (free < requirement_.cpu.least) {
      throw OutOfMemory(
          fmt::format("not enough memory: the CPU needs {} for this job, and {} are free",
                      describe_bytes(requirement_.cpu.least), describe_bytes(free)));
    }
    // The other half is left for the pages of the input and the output.
    bytes = std::clamp<size_t>(free / 2, requirement_.cpu.least, bytes);
  }
  threads_ = threads_within(bytes / (bytes < wanted ? requirement_.thread_share : 8), threads_);
  engine_ =
      make_cpu_engine({bytes - threads_ * cpu_bytes_per_thread, threads_, cpu_tuning(), strategy});
  storage_bytes_ = bytes;
}

void Placement::start_gpu(int index) {
  constexpr size_t for_code_and_stacks = size_t{64} << 20;
  constexpr int max_attempts = 16;
  const StorageNeed need = requirement_.gpu;
  require_budget(budget_, need.least, "a GPU");
  size_t bytes = std::max(need.least, std::min<size_t>(need.wanted, budget_.value_or(need.wanted)));
  // Another program may take memory between the question and the allocation.
  for (int attempt = 1;; ++attempt) {
    const u64 free = free_gpu_bytes(index);
    // A job that cannot have all that it wants leaves memory for other programs to start.
    if (bytes + for_code_and_stacks > free) bytes = std::max<size_t>(need.least, free / 4 * 3);
    const size_t on_host = requirement_.spilled - std::min(requirement_.spilled, bytes);
    if (on_host != 0 && on_host > host_memory().free_bytes) {
      throw OutOfMemory(
          fmt::format("not enough memory: beside {} on the GPU this job may need {} on the host, "
                      "and {} are free",
                      describe_bytes(bytes), describe_bytes(on_host),
                      describe_bytes(host_memory().free_bytes)));
    }
    try {
      engine_ = make_cuda_engine({bytes, threads_}, index);
      break;
    } catch (const OutOfMemory&) {
      if (bytes == need.least || attempt == max_attempts) throw;
      bytes = std::max(need.least, bytes / 4 * 3);
    }
  }
  device_ = {Device::Kind::cuda, index};
  storage_bytes_ = bytes;
}

void Placement::try_gpus(const Options& options) {
  const std::optional<int> running = running_gpu();
  const bool cpu_fits = budget_.value_or(requirement_.cpu.least) >= requirement_.cpu.least;
  if (!running && cpu_fits && !repays_a_gpu(requirement_, threads_)) return;
  const GpuSurvey survey = survey_gpus();
  std::string problem = survey.worth_a_warning ? survey.problem : "";
  for (int i = 0; i < survey.count; ++i) {
    const int index = (running.value_or(wanted_.index) + i) % survey.count;
    try {
      return start_gpu(index);
    } catch (const Error& error) {
      if (i == 0) problem = fmt::format("cuda:{}: {}", index, error.what());
    }
  }
  if (problem.empty()) return;
  std::string choice = "using the CPU";
  // The budget was meant for the GPU, and the CPU needs more.
  if (!cpu_fits && survey.count != 0) {
    budget_ = requirement_.cpu.least;
    choice += fmt::format(", with {} of memory", as_size(*budget_));
  }
  warn(options, fmt::format("{}: {}", choice, problem));
}

Engine& Placement::engine_for(std::initializer_list<const void*> buffers) {
  bool may_move = wanted_.kind == Device::Kind::automatic;
  for (const void* buffer : buffers) {
    const std::optional<int> gpu = buffer != nullptr ? gpu_holding(buffer) : std::nullopt;
    if (!gpu) continue;
    if (device_ != Device{Device::Kind::cuda, *gpu}) {
      if (!may_move) {
        throw InvalidArgument(
            fmt::format("a buffer is on cuda:{}, but the job runs on {}", *gpu, device_.name()));
      }
      start_gpu(*gpu);
    }
    may_move = false;
  }
  return *engine_;
}

void Placement::require(const MemoryRequirement& call) const {
  const bool on_cpu = device_ == cpu;
  require_budget(storage_bytes_, on_cpu ? call.cpu.least : call.gpu.least,
                 on_cpu ? "the CPU" : "a GPU");
}

void Placement::describe(Stats& stats) const {
  stats.device = device_;
  stats.threads = threads_;
  stats.storage_bytes = storage_bytes_;
  stats.spilled_bytes = engine_->spilled_bytes();
}

}  // namespace warpwheel::detail
