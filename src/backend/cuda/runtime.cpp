#include "backend/cuda/runtime.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "backend/cuda/gpus.hpp"
#include "host/mapping.hpp"
#include "host/resources.hpp"
#include "warpwheel/error.hpp"

namespace warpwheel::detail {
namespace {

std::string driver_needed() {
  constexpr int major = CUDART_VERSION / 1000;
  return fmt::format("this build needs NVIDIA driver {} or newer (CUDA {})",
                     major >= 13 ? 580 : 525, major);
}

}  // namespace

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  if (status == cudaErrorMemoryAllocation) throw OutOfMemory("the GPU is out of memory");
  if (status == cudaErrorInitializationError)
    throw DeviceError(
        "CUDA cannot start; a forked process cannot use a GPU that its parent had started");
  throw DeviceError(fmt::format("CUDA failed: {}", cudaGetErrorString(status)));
}

Stream make_stream(unsigned flags, bool is_urgent) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithPriority(&stream, flags, is_urgent ? -1 : 0));
  return Stream(stream);
}

Event make_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags));
  return Event(event);
}

DeviceMemory allocate_on_device(size_t bytes) {
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, bytes);
  size_t free = 0;
  size_t total = 0;
  if (status == cudaErrorMemoryAllocation && cudaMemGetInfo(&free, &total) == cudaSuccess) {
    cudaGetLastError();
    throw OutOfMemory(fmt::format("not enough GPU memory: {} are needed, and {} are free",
                                  describe_bytes(bytes), describe_bytes(free)));
  }
  check(status);
  return DeviceMemory(memory);
}

PinnedMemory allocate_pinned(size_t bytes) {
  void* memory = nullptr;
  check(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped));
  return PinnedMemory(memory);
}

std::shared_ptr<void> allocate_spill(size_t bytes) {
  require_free_memory(bytes);
  try {
    return allocate_pinned(bytes);
  } catch (const OutOfMemory&) {
    throw OutOfMemory(fmt::format("cannot pin {} of host memory", describe_bytes(bytes)));
  }
}

CurrentGpu::CurrentGpu(int index) : index_(index) {
  check(cudaGetDevice(&previous_));
  check(cudaSetDevice(index));
}

CurrentGpu::~CurrentGpu() {
  // Selecting a GPU starts it, which the caller may never have meant.
  if (previous_ != index_ && is_running(previous_)) cudaSetDevice(previous_);
}

GpuSurvey survey_gpus() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count > 0) return {count, {}, false};
  cudaGetLastError();
  if (status == cudaSuccess || status == cudaErrorNoDevice) {
    const bool hidden = std::getenv("CUDA_VISIBLE_DEVICES") != nullptr;
    if (hidden) return {0, "CUDA_VISIBLE_DEVICES leaves no GPU visible", false};
    return {0, "the NVIDIA driver finds no GPU", has_nvidia_hardware()};
  }
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) {
    const bool present = has_nvidia_hardware();
    return {0,
            fmt::format("{}; {}",
                        present ? "an NVIDIA GPU is present, but its driver is not installed"
                                : "no NVIDIA GPU or driver was found",
                        driver_needed()),
            present};
  }
  const std::string cause = status == cudaErrorInsufficientDriver
                                ? fmt::format("the NVIDIA driver supports only CUDA {}.{}",
                                              driver / 1000, driver % 1000 / 10)
                                : fmt::format("CUDA cannot start: {}", cudaGetErrorString(status));
  return {0, fmt::format("{}; {}", cause, driver_needed()), has_nvidia_hardware()};
}

std::uint64_t free_gpu_bytes(int index) {
  const CurrentGpu current(index);
  size_t free = 0;
  size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return free;
}

DeviceInfo describe_gpu(int index) {
  DeviceInfo info;
  info.device = {Device::Kind::cuda, index};
  try {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, index));
    info.description = fmt::format("{}, compute capability {}.{}", properties.name,
                                   properties.major, properties.minor);
    info.total_bytes = properties.totalGlobalMem;
    const CurrentGpu current(index);
    info.problem = missing_code_problem();
    info.free_bytes = free_gpu_bytes(index);
  } catch (const Error& error) {
    info.problem = error.what();
  }
  return info;
}

}  // namespace warpwheel::detail
