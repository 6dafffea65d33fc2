#include "stats_json.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

namespace warpwheel::cli {

// Every string here is one of our own names, so none needs escaping.
std::string stats_json(std::string_view command, const Stats& stats, double seconds) {
  std::vector<std::string> stages;
  for (const Stats::Stage& stage : stats.stages) {
    stages.push_back(fmt::format(R"({}    {{"name": "{}", "seconds": {:.6f}}})", '\n', stage.name,
                                 stage.seconds));
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const bool on_gpu = stats.device.kind == Device::Kind::cuda;
  return fmt::format(R"({{
  "command": "{}",
  "version": "{}",
  "device": "{}",
  "threads": {},
  "length": {},
  "seconds": {:.6f},
  "stages": [{}
  ],
  "peak_memory": {{"host_bytes": {}, "device_bytes": {}, "working_bytes": {}, "spilled_bytes": {}}}
}}
)",
                     command, version(), stats.device.name(), stats.threads, stats.length, seconds,
                     fmt::join(stages, ","), usage.ru_maxrss * 1024,
                     on_gpu ? stats.storage_bytes : 0, stats.storage_bytes, stats.spilled_bytes);
}

}  // namespace warpwheel::cli
