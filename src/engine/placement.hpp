// Chooses the device for a job and the size of its storage, and starts an engine there.
#pragma once

#include <initializer_list>

#include "engine/engine.hpp"

namespace warpwheel::detail {

struct StorageNeed {
  size_t least;
  size_t wanted;
};

struct MemoryRequirement {
  u64 length;
  StorageNeed cpu;
  StorageNeed gpu;
  size_t spilled;               // a GPU keeps at most this, less its storage, on the host
  unsigned relative_speed = 1;  // how many times faster than sorting the CPU does this job
  size_t to_induce = 0;         // the CPU's storage for induced sorting, if the job sorts
  /// If the CPU gets less storage than it wants, its threads take at most 1 / thread_share of that.
  unsigned thread_share = 8;
};

MemoryRequirement requirement_of(const Workload& workload);

class Placement {
 public:
  /// @throw InvalidArgument, OutOfMemory, DeviceError
  Placement(const MemoryRequirement& requirement, const Options& options);

  /// The engine for a call on these buffers. An automatic choice follows them to their GPU.
  /// @throw InvalidArgument if one is on a GPU that is not to be used
  Engine& engine_for(std::initializer_list<const void*> buffers);

  /// @throw OutOfMemory if the storage is too small for a call with this requirement
  void require(const MemoryRequirement& call) const;

  /// Sets every field of `stats` but the length and the stages.
  void describe(Stats& stats) const;
  Device device() const { return device_; }

 private:
  void start_cpu();
  void start_gpu(int index);
  void try_gpus(const Options& options);

  MemoryRequirement requirement_;
  Device wanted_;
  Device device_;
  unsigned threads_;
  std::optional<u64> budget_;
  size_t storage_bytes_ = 0;
  std::unique_ptr<Engine> engine_;
};

/// Returns the device that the options name. The ranks on one machine take its GPUs in turn.
Device wanted_device(const Options& options);
/// Whether a sort of this length would try a GPU.
bool is_likely_on_gpu(u64 length, const Options& options);
/// Starts the GPU now, because starting is slow. Any problem is left for the job to find.
void start_gpu_early(const Options& options);
/// @throw DeviceError if the options name a GPU that does not exist
void require_device(const Options& options);

inline Team& team_of(const Options& options) {
  return options.team != nullptr ? *options.team : Team::alone();
}

void warn(const Options& options, const std::string& message);
/// Warns on the root alone, since all ranks have the same input.
void warn_of_input(const Options& options, const std::string& message);

/// Returns Options::memory, or else WARPWHEEL_MEMORY. @throw InvalidArgument
std::optional<u64> memory_budget(const Options& options);

/// @throw InvalidArgument
void require_supported_length(u64 length);

}  // namespace warpwheel::detail
