// Where a job runs, and how it reports to its caller.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpwheel {

/// The longest text, in bytes, that any device takes.
inline constexpr std::uint64_t max_text_length = (std::uint64_t{1} << 32) - (1 << 16);

/// The library's version, as in "0.1.0".
std::string_view version();

struct Device {
  enum class Kind {
    automatic,  ///< a usable GPU if the job repays starting one, else the CPU
    cpu,
    cuda,
  };

  Kind kind = Kind::automatic;
  int index = 0;  ///< of the GPU, as CUDA counts them

  /// Reads "auto", "cpu", "cuda" or "cuda:N". @throw InvalidArgument
  static Device parse(std::string_view name);
  /// What WARPWHEEL_DEVICE names; automatic if it is unset or empty. @throw InvalidArgument
  static Device from_environment();

  std::string name() const;
  bool operator==(const Device&) const = default;
};

struct Progress {
  std::string_view stage;
  double fraction;  ///< of the whole call, roughly
};

struct Options {
  /// Unset: Device::from_environment().
  std::optional<Device> device = std::nullopt;
  /// 0: as many as affinity and cgroup limits allow. On a GPU they move pageable memory.
  unsigned threads = 0;
  /// Called on the caller's thread. It may throw to stop the call, which then fails cleanly.
  std::function<void(const Progress&)> on_progress = nullptr;
  /// Told why `automatic` passed over a GPU. Unset: the line goes to standard error.
  std::function<void(std::string_view)> on_warning = nullptr;
};

/// What one call did.
struct Stats {
  struct Stage {
    std::string name;
    double seconds;
  };

  Device device;
  unsigned threads = 0;
  std::uint64_t length = 0;
  std::uint64_t storage_bytes = 0;  ///< all the working memory held on that device
  std::vector<Stage> stages;
};

struct DeviceInfo {
  Device device;
  std::string description;
  std::uint64_t total_bytes = 0;
  std::uint64_t free_bytes = 0;
  std::uint64_t max_length = 0;  ///< the longest text whose storage fits in free_bytes
  std::string problem;           ///< why the device cannot be used; empty if it can
};

/// The CPU, then each GPU. If no GPU can be reached, one entry's `problem` says why.
std::vector<DeviceInfo> list_devices(const Options& options = {});

}  // namespace warpwheel
