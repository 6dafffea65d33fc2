// Each of a job's allocations on the GPU, and of pinned memory, fails in turn.
#include <cuda_runtime_api.h>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "support/engines.hpp"
#include "warpwheel/warpwheel.hpp"

namespace {
std::atomic<int> allocations_left = -1;
}

// The linker sends the library's calls here.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
cudaError_t __real_cudaMalloc(void** memory, size_t bytes);
cudaError_t __real_cudaHostAlloc(void** memory, size_t bytes, unsigned flags);

cudaError_t __wrap_cudaMalloc(void** memory, size_t bytes) {
  return allocations_left-- == 0 ? cudaErrorMemoryAllocation : __real_cudaMalloc(memory, bytes);
}
cudaError_t __wrap_cudaHostAlloc(void** memory, size_t bytes, unsigned flags) {
  return allocations_left-- == 0 ? cudaErrorMemoryAllocation
                                 : __real_cudaHostAlloc(memory, bytes, flags);
}
}
// NOLINTEND(bugprone-reserved-identifier)

namespace warpwheel::test {
namespace {

class GpuFaults : public BackendTest {};

TEST_P(GpuFaults, EveryJobGivesTheRightFileOrAnError) {
  const std::filesystem::path folder = testing::TempDir() + "warpwheel-gpu-faults";
  create_directories(folder);
  const std::string fasta = folder / "ref.fa";
  const std::string reads = folder / "reads.fa";
  const std::string made = folder / "made";
  const std::string out = folder / "out.wwi";
  Random random(1);
  std::string bases;
  for (const u8 code : random_text(random, bearable(3'000'000), 256)) bases += "ACGT"[code % 4];
  std::ofstream(fasta) << ">g\n" << bases << '\n';
  std::ofstream(reads) << ">r\n" << bases.substr(500, 90) << '\n';
  index_file({fasta}, made);
  bwt_file(fasta, made + ".bwt", {}, {.on_warning = [](auto) {}});
  suffix_array_file(fasta, made + ".sa", {}, {.on_warning = [](auto) {}});

  // So small a budget also spills.
  const Options on_gpu{
      .device = Device::parse("cuda"), .memory = 5 << 20, .on_warning = [](auto) {}};
  const std::vector<std::function<void()>> jobs{
      [&] { suffix_array_file(fasta, out, {}, on_gpu); },
      [&] { bwt_file(fasta, out, {}, on_gpu); },
      [&] { unbwt_file(made + ".bwt", out, {}, on_gpu); },
      [&] { set_bwt_file({fasta}, out, {}, on_gpu); },
      [&] { index_file({fasta}, out, {}, on_gpu); },
      [&] { count_file(made, reads, out, {}, on_gpu); },
      [&] { locate_file(made, reads, out, {}, on_gpu); },
      [&] { mummer_file(fasta, {reads}, out, {}, on_gpu); },
      [&] { align_file(made, {{reads}}, out, {}, on_gpu); },
      [&] { check_suffix_array_file(fasta, made + ".sa", on_gpu); }};
  const auto written = [&] { return (std::ostringstream() << std::ifstream(out).rdbuf()).str(); };
  for (size_t j = 0; j < jobs.size(); ++j) {
    std::ofstream(out) << "earlier";
    jobs[j]();
    const std::string right = written();
    int failures = 0;
    for (bool has_failed = true; has_failed && (failures < 3 || in_time());
         failures += has_failed ? 1 : 0) {
      std::ofstream(out) << "earlier";
      allocations_left = failures;
      try {
        jobs[j]();
        EXPECT_TRUE(written() == right) << j << ", " << failures;
      } catch (const OutOfMemory&) {
        EXPECT_EQ(written(), "earlier") << j << ", " << failures;
      }
      has_failed = allocations_left.exchange(-1) < 0;
    }
    EXPECT_GE(failures, 3) << j;
  }
  remove_all(folder);
}

INSTANTIATE_TEST_SUITE_P(, GpuFaults, testing::Values("cuda"), BackendTest::name);

}  // namespace
}  // namespace warpwheel::test
