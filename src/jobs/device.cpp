#include "warpwheel/device.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cstdlib>

#include "backend/arena.hpp"
#include "backend/cuda/gpus.hpp"
#include "io/host.hpp"
#include "io/quoting.hpp"
#include "warpwheel/sorter.hpp"

namespace warpwheel {

using namespace detail;

std::string_view version() { return WARPWHEEL_VERSION; }

Device Device::parse(std::string_view name) {
  if (name == "auto") return {};
  if (name == "cpu") return {Kind::cpu};
  if (name == "cuda") return {Kind::cuda};
  if (constexpr std::string_view prefix = "cuda:"; name.starts_with(prefix)) {
    int index = -1;
    const char* end = name.data() + name.size();
    if (std::from_chars(name.data() + prefix.size(), end, index).ptr == end && index >= 0) {
      return {Kind::cuda, index};
    }
  }
  throw InvalidArgument(fmt::format("'{}' is not a device: use auto, cpu, cuda or cuda:N",
                                    name.empty() ? "" : printable(name)));
}

Device Device::from_environment() {
  const char* name = std::getenv("WARPWHEEL_DEVICE");
  if (name == nullptr || *name == '\0') return {};
  try {
    return parse(name);
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(fmt::format("WARPWHEEL_DEVICE: {}", error.what()));
  }
}

std::string Device::name() const {
  if (kind == Kind::cuda) return fmt::format("cuda:{}", index);
  return kind == Kind::cpu ? "cpu" : "auto";
}

std::vector<DeviceInfo> list_devices(const Options& options) {
  const HostMemory memory = host_memory();
  const unsigned threads = thread_count(options.threads);
  std::vector<DeviceInfo> devices{
      {{Device::Kind::cpu},
       fmt::format("{}, {} thread{}", processor_name(), threads, threads == 1 ? "" : "s"),
       memory.total_bytes,
       memory.free_bytes,
       0,
       ""}};
  const GpuSurvey survey = survey_gpus();
  if (survey.count == 0) devices.push_back({{Device::Kind::cuda}, "", 0, 0, 0, survey.problem});
  for (int index = 0; index < survey.count; ++index) devices.push_back(describe_gpu(index));
  constexpr std::uint64_t for_code_and_stacks = std::uint64_t{64} << 20;
  for (DeviceInfo& info : devices) {
    if (!info.problem.empty()) continue;
    info.max_length = largest_fitting(max_text_length, [&](size_t length) {
      return Sorter::storage_bytes(length) + for_code_and_stacks <= info.free_bytes;
    });
  }
  return devices;
}

}  // namespace warpwheel
