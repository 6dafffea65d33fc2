#include "jobs/placement.hpp"

#include <fmt/format.h>

#include <cmath>

#include "backend/cuda/gpus.hpp"
#include "io/host.hpp"

namespace warpwheel::detail {
namespace {

constexpr Device cpu{Device::Kind::cpu};

/// Whether the CPU would need longer than a GPU takes to start. Its threads do not scale fully.
bool repays_a_gpu(const Demand& demand, unsigned threads) {
  constexpr double symbols_of_one_thread = 2.5e6;
  return static_cast<double>(demand.length) >
         symbols_of_one_thread * demand.relative_speed * std::pow(threads, 0.75);
}

void warn(const Options& options, std::string_view problem) {
  const std::string message = fmt::format("using the CPU: {}", problem);
  if (options.on_warning) return options.on_warning(message);
  fmt::print(stderr, "warpwheel: warning: {}\n", message);
}

}  // namespace

void require_supported_length(u64 length) {
  if (length > max_text_length) {
    throw InvalidArgument(
        fmt::format("{} bytes are more than the limit of {}", length, max_text_length));
  }
}

Placement::Placement(const Demand& demand, const Options& options)
    : demand_(demand),
      wanted_(options.device ? *options.device : Device::from_environment()),
      device_(cpu),
      threads_(thread_count(options.threads)) {
  require_supported_length(demand.length);
  if (wanted_.kind == Device::Kind::cuda) {
    const GpuSurvey survey = survey_gpus();
    if (wanted_.index < 0 || wanted_.index >= survey.count) {
      throw DeviceError(fmt::format(
          "cannot use {}: {}", wanted_.name(),
          survey.count == 0 ? survey.problem
                            : fmt::format("the last GPU is cuda:{}", survey.count - 1)));
    }
    start_gpu(wanted_.index);
  } else if (wanted_.kind == Device::Kind::automatic) {
    try_gpus(options);
  }
  if (!engine_) engine_ = make_cpu_engine({demand_.cpu_bytes, threads_});
}

void Placement::start_gpu(int index) {
  engine_ = make_cuda_engine({demand_.gpu_bytes, threads_}, index);
  device_ = {Device::Kind::cuda, index};
}

void Placement::try_gpus(const Options& options) {
  const std::optional<int> running = running_gpu();
  if (!running && !repays_a_gpu(demand_, threads_)) return;
  const GpuSurvey survey = survey_gpus();
  std::string problem = survey.worth_a_warning ? survey.problem : "";
  for (int i = 0; i < survey.count; ++i) {
    const int index = (running.value_or(0) + i) % survey.count;
    try {
      return start_gpu(index);
    } catch (const Error& error) {
      if (i == 0) problem = fmt::format("cuda:{}: {}", index, error.what());
    }
  }
  if (!problem.empty()) warn(options, problem);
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

void Placement::describe(Stats& stats) const {
  stats.device = device_;
  stats.threads = threads_;
  stats.storage_bytes = device_ == cpu ? demand_.cpu_bytes : demand_.gpu_bytes;
}

}  // namespace warpwheel::detail
