// Counting patterns that lie in the GPU's memory, as their counts do.
#include <random>

#include "backend/cuda/runtime.hpp"
#include "benchmarks.hpp"
#include "warpwheel/index.hpp"

namespace warpwheel::bench {
namespace {

template <class T>
std::span<T> copy_to_gpu(const std::vector<T>& values, std::vector<detail::DeviceMemory>& owners) {
  void* memory = owners.emplace_back(detail::allocate_on_device(values.size() * sizeof(T))).get();
  detail::check(cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyDefault));
  return {static_cast<T*>(memory), values.size()};
}

}  // namespace

void time_counting(const std::filesystem::path& prefix, size_t length) {
  constexpr size_t count = size_t{1} << 24;
  Index index = Index::load(prefix, {Device::parse("cuda")});
  const std::uint64_t records = index.records();
  std::vector<double> weights(records);
  for (size_t r = 0; r < records; ++r) weights[r] = index.length(r) < length ? 0 : index.length(r);
  std::discrete_distribution<std::uint64_t> any_record(weights.begin(), weights.end());
  std::mt19937_64 random(1);
  Text letters;
  std::vector<std::uint64_t> offsets{0};
  while (offsets.size() <= count) {
    const std::uint64_t record = any_record(random);
    const std::string bases =
        index.extract({record, random() % (index.length(record) - length + 1)}, length);
    if (bases.find('N') != std::string::npos) continue;
    letters.insert(letters.end(), bases.begin(), bases.end());
    offsets.push_back(letters.size());
  }
  std::vector<detail::DeviceMemory> owners;
  std::vector<std::uint64_t> counts(count);
  const Patterns on_gpu{copy_to_gpu(letters, owners), copy_to_gpu(offsets, owners)};
  const std::span<std::uint64_t> counts_on_gpu = copy_to_gpu(counts, owners);
  const std::string name = prefix.filename();
  print_row(name, count, "count-on-device",
            milliseconds([&] { index.count(on_gpu, counts_on_gpu); }));
  print_row(name, count, "count-from-host", milliseconds([&] {
              index.count({letters, offsets}, counts);
            }));

  std::vector<std::uint64_t> others(count);
  detail::check(cudaMemcpy(others.data(), counts_on_gpu.data(), counts_on_gpu.size_bytes(),
                           cudaMemcpyDefault));
  require(others == counts && std::ranges::min(counts) != 0, "the counts differ, or one is 0");
  Index on_cpu = Index::load(prefix, {Device::parse("cpu")});
  print_row(name, count, "count-on-cpu", milliseconds_once([&] {
              on_cpu.count({letters, offsets}, others);
            }));
  require(others == counts, "the CPU's counts differ");
}

}  // namespace warpwheel::bench
