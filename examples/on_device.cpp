// Sorts a text that stays in GPU memory, and fetches only its first suffix's position.
#include <cuda_runtime_api.h>

#include <cstdio>
#include <memory>
#include <warpwheel/warpwheel.hpp>

namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw warpwheel::DeviceError(cudaGetErrorString(status));
}

template <class T>
auto allocate(std::size_t count) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(T)));
  return std::unique_ptr<T, decltype(&cudaFree)>(static_cast<T*>(memory), cudaFree);
}

}  // namespace

int main() try {
  constexpr std::size_t length = 1'000'000;
  warpwheel::Sorter sorter(length, {warpwheel::Device::parse("cuda")});
  const auto text = allocate<std::uint8_t>(length);
  const auto positions = allocate<std::uint32_t>(length);
  check(cudaMemset(text.get(), 'b', length));
  check(cudaMemset(text.get() + 1234, 'a', 1));

  sorter.suffix_array(std::span(text.get(), length), std::span(positions.get(), length));

  std::uint32_t first = 0;
  check(cudaMemcpy(&first, positions.get(), sizeof first, cudaMemcpyDeviceToHost));
  std::printf("the least suffix starts at %u\n", first);
  return 0;
} catch (const warpwheel::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
