// Finding GPUs, in plain C++. A build without CUDA has these too, and finds none.
#pragma once

#include <optional>
#include <string>

#include "warpwheel/device.hpp"

namespace warpwheel::detail {

struct GpuSurvey {
  int count = 0;
  std::string problem;           // why there is none
  bool worth_a_warning = false;  // the machine has a GPU, and the user did not hide it
};

GpuSurvey survey_gpus();

/// Starts the GPU. @throw OutOfMemory, DeviceError
std::uint64_t free_gpu_bytes(int index);

/// Starts the GPU, to learn its free memory. Leaves max_length unset.
DeviceInfo describe_gpu(int index);

/// Whether this process has started the GPU. Starts nothing.
bool is_running(int gpu);

/// The GPU that this process has started already, if any. Starts nothing.
std::optional<int> running_gpu();

/// The GPU whose own memory holds `address`, if any. Starts nothing.
std::optional<int> gpu_holding(const void* address);

/// Whether the machine has an NVIDIA GPU, whatever its driver.
bool has_nvidia_hardware();

}  // namespace warpwheel::detail
