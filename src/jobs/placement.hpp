// Chooses the device for a job, and starts an engine on it.
#pragma once

#include <initializer_list>

#include "jobs/engine.hpp"

namespace warpwheel::detail {

struct Demand {
  u64 length;
  size_t cpu_bytes;
  size_t gpu_bytes;
  unsigned relative_speed = 1;  // how many times faster than sorting the CPU does this job
};

class Placement {
 public:
  /// @throw InvalidArgument, OutOfMemory, DeviceError
  Placement(const Demand& demand, const Options& options);

  /// The engine for a call on these buffers. An automatic choice follows them to their GPU.
  /// @throw InvalidArgument if one is on a GPU that is not to be used
  Engine& engine_for(std::initializer_list<const void*> buffers);

  /// Sets all but the length and the stages.
  void describe(Stats& stats) const;
  Device device() const { return device_; }

 private:
  void start_gpu(int index);
  void try_gpus(const Options& options);

  Demand demand_;
  Device wanted_;
  Device device_;
  unsigned threads_;
  std::unique_ptr<Engine> engine_;
};

/// @throw InvalidArgument
void require_supported_length(u64 length);

}  // namespace warpwheel::detail
