// Turns the CUDA runtime's errors into exceptions, and gives its handles owners.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <string>
#include <type_traits>

namespace warpwheel::detail {

/// @throw OutOfMemory, DeviceError
void check(cudaError_t status);

template <class Handle, cudaError_t (*Release)(Handle)>
struct Releaser {
  void operator()(Handle handle) const { Release(handle); }
};

template <class Handle, cudaError_t (*Release)(Handle)>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Handle, Release>>;

using Stream = Owned<cudaStream_t, cudaStreamDestroy>;
using Event = Owned<cudaEvent_t, cudaEventDestroy>;
using DeviceMemory = Owned<void*, cudaFree>;
using PinnedMemory = Owned<void*, cudaFreeHost>;

/// An urgent stream's thread blocks start ahead of those that other streams have queued.
Stream make_stream(unsigned flags = cudaStreamNonBlocking, bool is_urgent = false);
Event make_event(unsigned flags = cudaEventDisableTiming);
DeviceMemory allocate_on_device(size_t bytes);
PinnedMemory allocate_pinned(size_t bytes);
/// Allocates pinned memory, after checking that the host has that much.
std::shared_ptr<void> allocate_spill(size_t bytes);

/// Makes a GPU the thread's current one, and restores the previous one afterwards.
class CurrentGpu {
 public:
  explicit CurrentGpu(int index);
  CurrentGpu(const CurrentGpu&) = delete;
  CurrentGpu& operator=(const CurrentGpu&) = delete;
  ~CurrentGpu();

 private:
  int index_;
  int previous_ = 0;
};

/// Returns why this build cannot run on the current GPU, or nothing if it can.
std::string missing_code_problem();

}  // namespace warpwheel::detail
