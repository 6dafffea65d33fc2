// A back end with its storage, behind an interface that needs no CUDA to call.
#pragma once

#include <memory>

#include "backend/monitor.hpp"
#include "bwt/forward_request.hpp"
#include "sort/checker.hpp"
#include "sort/tuning.hpp"
#include "warpwheel/sorter.hpp"

namespace warpwheel::detail {

/// Its calls take arguments that have been checked, and texts that are not empty.
class Engine {
 public:
  virtual ~Engine() = default;
  virtual u64 forward(const ForwardRequest& request, Monitor& monitor) = 0;
  virtual bool inverse(Span<const u8> transform, u32 primary, u8* text, Monitor& monitor) = 0;
  virtual CheckFindings check(Span<const u8> text, ConstIndexSpan positions, Monitor& monitor) = 0;
};

struct EngineSetup {
  size_t storage_bytes;
  unsigned threads;
  Tuning tuning = {};
};

/// @throw OutOfMemory
std::unique_ptr<Engine> make_cpu_engine(const EngineSetup& setup);
/// The GPU exists. @throw OutOfMemory, DeviceError
std::unique_ptr<Engine> make_cuda_engine(const EngineSetup& setup, int gpu);

}  // namespace warpwheel::detail
