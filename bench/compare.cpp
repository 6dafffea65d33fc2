// Times warpwheel and libcubwt on the same buffers, compares their bytes, and prints a TSV table.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <random>

#include "backend/cuda/runtime.hpp"
#include "libcubwt.hpp"
#include "warpwheel/warpwheel.hpp"

namespace warpwheel::bench {
namespace {

using detail::check;
using Text = std::vector<std::uint8_t>;
using Bytes = std::span<std::uint8_t>;

void require(bool holds, const std::string& complaint) {
  if (!holds) throw std::runtime_error(complaint);
}

/// The median of 3 to 21 calls, as many as fit in half a second, after one to warm up.
template <class Call>
double milliseconds(Call call) {
  call();
  std::vector<double> times;
  for (double total = 0; times.size() < 3 || (total < 500 && times.size() < 21);) {
    const auto start = std::chrono::steady_clock::now();
    call();
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    total += times.emplace_back(time.count());
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

size_t free_on_device() {
  size_t free = 0;
  size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return free;
}

class Comparison {
 public:
  Comparison(std::string name, Text text, const std::string& peer_path)
      : name_(std::move(name)),
        text_(std::move(text)),
        theirs_(peer_path, text_.size()),
        free_before_(free_on_device()),
        ours_(text_.size(), {Device::parse("cuda")}) {}

  void run() {
    const size_t n = text_.size();
    Text expected(n);
    const std::uint64_t primary = theirs_.bwt(text_, expected);
    const detail::PinnedMemory pinned = detail::allocate_pinned(2 * padded());
    const Bytes input(static_cast<std::uint8_t*>(pinned.get()), n);
    const Bytes output(input.data() + padded(), n);
    const auto forward = [&](Bytes from, Bytes to) {
      return time_both(to, expected, [&](auto& sorter) {
        require(sorter.bwt(from, to) == primary, name_ + ": the primary indexes differ");
      });
    };

    std::copy(text_.begin(), text_.end(), input.begin());
    const Pair on_pinned = forward(input, output);
    print("bwt-pinned", on_pinned);
    Text pageable(n);
    print("bwt-pageable", forward(text_, pageable));

    const detail::DeviceMemory array = detail::allocate_on_device(n * sizeof(std::uint32_t));
    const std::span positions(static_cast<std::uint32_t*>(array.get()), n);
    print("sa-device",
          {milliseconds([&] { ours_.suffix_array(input, positions); }), on_pinned.theirs});
    const size_t held = free_before_ - free_on_device();
    require(!find_suffix_array_fault(input, positions), name_ + ": the suffix array is wrong");

    std::copy(expected.begin(), expected.end(), input.begin());
    print("unbwt-pinned",
          time_both(output, text_, [&](auto& sorter) { sorter.unbwt(input, output, primary); }));
    const double round_trip = milliseconds([&] {
      check(cudaMemcpy(array.get(), input.data(), n, cudaMemcpyHostToDevice));
      check(cudaMemcpy(output.data(), array.get(), n, cudaMemcpyDeviceToHost));
    });
    fmt::print("{}\t{}\tpcie\t{:.3f}\t\n", name_, n, round_trip);
    fmt::print("{}\t{}\tdevice-bytes\t{}\t\n", name_, n, held);
    std::fflush(stdout);
  }

 private:
  struct Pair {
    double ours;
    double theirs;
  };

  size_t padded() const { return (text_.size() + 4095) / 4096 * 4096; }

  template <class Job>
  Pair time_both(Bytes output, const Text& expected, Job job) {
    const auto time_one = [&](auto& sorter, const char* who) {
      std::fill(output.begin(), output.end(), 0xA5);
      const double time = milliseconds([&] { job(sorter); });
      require(std::equal(output.begin(), output.end(), expected.begin()),
              fmt::format("{}: the bytes of {} differ", name_, who));
      return time;
    };
    return {time_one(ours_, "warpwheel"), time_one(theirs_, "libcubwt")};
  }

  void print(std::string_view job, Pair times) const {
    fmt::print("{}\t{}\t{}\t{:.3f}\t{:.3f}\n", name_, text_.size(), job, times.ours, times.theirs);
  }

  std::string name_;
  Text text_;
  Libcubwt theirs_;
  size_t free_before_;
  Sorter ours_;
};

Text read_file(const std::filesystem::path& path, size_t most = max_text_length) {
  Text text(std::min<size_t>(file_size(path), most));
  std::ifstream file(path);
  file.read(reinterpret_cast<char*>(text.data()), static_cast<std::streamsize>(text.size()));
  require(file && !text.empty(), "cannot read " + path.string());
  return text;
}

Text periodic(const Text& unit) {
  Text text(64'000'000);
  for (size_t i = 0; i < text.size(); ++i) text[i] = unit[i % unit.size()];
  return text;
}

int run(int argc, char** argv) {
  CLI::App app("Times warpwheel beside libcubwt. Times are in milliseconds.");
  std::string peer;
  std::string prose;
  std::vector<std::string> files;
  app.add_option("--libcubwt", peer, "libcubwt as a shared library")->required();
  app.add_option("--edge-cases", prose, "also time 1 MB of this prose, and three periodic texts");
  app.add_option("files", files, "the workloads");
  CLI11_PARSE(app, argc, argv);

  fmt::print("workload\tbytes\tmeasure\twarpwheel\tlibcubwt\n");
  for (const std::filesystem::path file : files) {
    Comparison(file.filename(), read_file(file), peer).run();
  }
  if (prose.empty()) return 0;
  Text unit(1000);
  std::mt19937 random(1);
  for (auto& byte : unit) byte = static_cast<std::uint8_t>(random());
  Comparison("edge:prose", read_file(prose, 1'000'000), peer).run();
  Comparison("edge:one-byte", periodic({'a'}), peer).run();
  Comparison("edge:abab", periodic({'a', 'b'}), peer).run();
  Comparison("edge:period-1000", periodic(unit), peer).run();
  return 0;
}

}  // namespace
}  // namespace warpwheel::bench

int main(int argc, char** argv) {
  try {
    return warpwheel::bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpwheel_bench: %s\n", error.what());
    return 1;
  }
}
