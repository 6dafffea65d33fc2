// The GPU's code paths on the CPU: steps run in a scrambled order, over poisoned memory.
#include <numeric>

#include "backend/cpu_backend.hpp"
#include "jobs/backend_engine.hpp"
#include "support/engines.hpp"

namespace warpwheel::test {
namespace {

struct Shuffled {
  static constexpr bool imitates_gpu = true;

  static void prepare(u8* memory, size_t bytes) { std::memset(memory, 0xA5, bytes); }

  template <class Body>
  static void loop(u32 count, Body&& body) {
    if (count == 0) return;
    thread_local u32 draws = 0;
    u32 stride = scramble(++draws) % count;
    while (std::gcd(stride, count) != 1) ++stride;
    u32 index = scramble(~draws) % count;
    for (u32 i = 0; i < count; ++i) {
      body(index);
      index += stride;
      if (index >= count) index -= count;
    }
  }
};

}  // namespace

std::unique_ptr<Engine> make_shuffled_engine(const EngineSetup& setup) {
  return std::make_unique<BackendEngine<CpuBackend<Shuffled>, u16>>(setup);
}

}  // namespace warpwheel::test
