// Where a job runs, and how it reports to its caller.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "warpwheel/team.hpp"

namespace warpwheel {

/// The longest text, in bytes, that any device takes.
inline constexpr std::uint64_t max_text_length = std::uint64_t{1} << 40;

/// The library's version, as in "0.1.0".
std::string_view version();

struct Device {
  enum class Kind {
    automatic,  ///< a usable GPU if the job repays starting one, else the CPU
    cpu,
    cuda,
  };

  Kind kind = Kind::automatic;
  int index = 0;  ///< the GPU's number, as CUDA counts them

  /// Reads "auto", "cpu", "cuda" or "cuda:N". @throw InvalidArgument
  static Device parse(std::string_view name);
  /// The device that WARPWHEEL_DEVICE names, or automatic if that is unset or empty. @throw
  /// InvalidArgument
  static Device from_environment();

  std::string name() const;
  bool operator==(const Device&) const = default;
};

/// Reads a number of bytes, as in "4096", "900kB", "512M" or "1.5G". K, M, G and T count in powers
/// of 1024, as do KiB to TiB; kB to TB count in powers of 1000. @throw InvalidArgument
std::uint64_t parse_size(std::string_view text);

struct Progress {
  std::string_view stage;
  double fraction;  ///< the rough fraction of the whole call that is done
};

struct Options {
  /// If unset, the device is Device::from_environment().
  std::optional<Device> device = std::nullopt;
  /// The number of host threads; 0 means as many as affinity and cgroup limits allow. In a GPU job
  /// they move pageable memory.
  unsigned threads = 0;
  /// Caps the working memory, in bytes: a GPU's own memory, or on the CPU all but the caller's
  /// buffers. If unset, the cap is WARPWHEEL_MEMORY, or else the job takes what it needs of free
  /// memory.
  std::optional<std::uint64_t> memory = std::nullopt;
  /// This is called on the caller's thread. It may throw to stop the call, which then fails
  /// cleanly.
  std::function<void(const Progress&)> on_progress = nullptr;
  /// Receives the reason why `automatic` passed over a GPU. If unset, the line goes to standard
  /// error.
  std::function<void(std::string_view)> on_warning = nullptr;
  /// A team shares suffix_array_file, bwt_file, set_bwt_file, index_file and the file jobs of
  /// corpus.hpp with other processes, which make the same call on the same files. Other calls must
  /// not be given a team.
  Team* team = nullptr;
};

/// While an InterruptCheck lives, long work that this thread starts calls `check` far more often
/// than on_progress. `check` may throw to stop the call; an in-place call may then lose its input.
class InterruptCheck {
 public:
  explicit InterruptCheck(void (*check)());
  InterruptCheck(const InterruptCheck&) = delete;
  InterruptCheck& operator=(const InterruptCheck&) = delete;
  ~InterruptCheck();

 private:
  void (*previous_)();
};

/// What one call did.
struct Stats {
  struct Stage {
    std::string name;
    double seconds;
  };

  struct Checksum {
    std::string stage;
    std::uint64_t value;
  };

  struct Passage {
    std::uint64_t count;
    std::string text;  ///< its most frequent window
  };

  struct Deduplication {
    std::uint64_t documents_before;
    std::uint64_t documents_after;
    std::uint64_t bytes_before;  ///< of the documents' text
    std::uint64_t bytes_after;
    std::vector<Passage> passages;  ///< the most repeated first
  };

  Device device;
  unsigned threads = 0;
  std::uint64_t length = 0;
  std::uint64_t storage_bytes = 0;  ///< all the working memory held on that device
  std::uint64_t spilled_bytes = 0;  ///< host memory held for arrays that did not fit there
  std::vector<Stage> stages;
  std::vector<Checksum> checksums = {};  ///< only for an alignment that asked for them
  std::optional<Deduplication> deduplication = std::nullopt;
};

struct DeviceInfo {
  Device device;
  std::string description;
  std::uint64_t total_bytes = 0;
  std::uint64_t free_bytes = 0;
  std::uint64_t max_length = 0;  ///< the longest text that it can sort now, with the host's help
  std::uint64_t full_speed_length = 0;  ///< the longest whose preferred storage fits in free_bytes
  std::string problem;                  ///< why the device cannot be used; empty if it can
};

/// Lists the CPU, then each GPU. If no GPU can be reached, one entry's `problem` says why.
std::vector<DeviceInfo> list_devices(const Options& options = {});

}  // namespace warpwheel
