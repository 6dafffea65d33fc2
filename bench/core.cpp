// Times warpwheel and libcubwt on the same buffers, and compares their bytes.
#include <fmt/format.h>

#include <random>

#include "backend/cuda/runtime.hpp"
#include "benchmarks.hpp"
#include "libcubwt.hpp"
#include "warpwheel/warpwheel.hpp"

namespace warpwheel::bench {
namespace {

using detail::check;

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
    print_row(name_, n, "pcie", round_trip);
    print_row(name_, n, "device-bytes", static_cast<double>(held));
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

  void print(const std::string& job, Pair times) const {
    print_row(name_, text_.size(), job, times.ours, times.theirs);
  }

  std::string name_;
  Text text_;
  Libcubwt theirs_;
  size_t free_before_;
  Sorter ours_;
};

Text periodic(const Text& unit) {
  Text text(64'000'000);
  for (size_t i = 0; i < text.size(); ++i) text[i] = unit[i % unit.size()];
  return text;
}

}  // namespace

void compare_with_libcubwt(const std::string& library, const Files& files,
                           const std::string& prose) {
  // The shortest comes first: for a while after a large text's memory is freed, calls are slower.
  if (!prose.empty()) Comparison("edge:prose", read_file(prose, 1'000'000), library).run();
  for (const auto& file : files) Comparison(file.filename(), read_file(file), library).run();
  if (prose.empty()) return;
  Text unit(1000);
  std::mt19937 random(1);
  for (auto& byte : unit) byte = static_cast<std::uint8_t>(random());
  Comparison("edge:one-byte", periodic({'a'}), library).run();
  Comparison("edge:abab", periodic({'a', 'b'}), library).run();
  Comparison("edge:period-1000", periodic(unit), library).run();
}

}  // namespace warpwheel::bench
