// What the Python package and the stand-in for libsais are compared with.
#include <future>

#include "backend/cuda/runtime.hpp"
#include "benchmarks.hpp"
#include "warpwheel/warpwheel.hpp"

namespace warpwheel::bench {

void time_on_device(const std::filesystem::path& file) {
  const Text text = read_file(file);
  const size_t n = text.size();
  const detail::DeviceMemory source = detail::allocate_on_device(n);
  const detail::DeviceMemory target = detail::allocate_on_device(4 * n);
  detail::check(cudaMemcpy(source.get(), text.data(), n, cudaMemcpyHostToDevice));
  const Bytes symbols(static_cast<std::uint8_t*>(source.get()), n);
  Sorter sorter(n, {Device::parse("cuda")});
  print_row(file.filename(), n, "bwt", milliseconds([&] {
              sorter.bwt(symbols, {static_cast<std::uint8_t*>(target.get()), n});
            }));
  const std::span positions(static_cast<std::uint32_t*>(target.get()), n);
  print_row(file.filename(), n, "suffix_array",
            milliseconds([&] { sorter.suffix_array(symbols, positions); }));
  require(!find_suffix_array_fault(text, positions), "the suffix array is wrong");
}

void compare_drop_in(const std::string& ours, const std::string& libsais, unsigned threads,
                     const std::filesystem::path& file) {
  constexpr std::int32_t block = 16 << 20;
  const Text text = read_file(file, size_t{2} * threads * block);
  const size_t blocks = text.size() / block;
  require(blocks >= threads, file.string() + ": it has less than a block for each thread");
  struct Run {
    Text transforms;
    double forward;
    double inverse;
  };
  const auto run = [&](const Peer& library) {
    Run result{Text(blocks * block), 0, 0};
    Text restored(blocks * block);
    std::vector<std::int32_t> primaries(blocks);
    std::vector<std::vector<std::int32_t>> work(threads, std::vector<std::int32_t>(block + 1));
    const auto on_all_threads = [&](const auto& call) {
      std::vector<std::future<void>> callers(threads);
      for (unsigned t = 0; t < threads; ++t) {
        callers[t] = std::async(std::launch::async, [&, t] {
          for (size_t b = t; b < blocks; b += threads)
            call(b, &result.transforms[b * block], work[t].data());
        });
      }
      for (auto& caller : callers) caller.get();
    };
    std::int32_t* const no_counts = nullptr;
    result.forward = milliseconds([&] {
      on_all_threads([&](size_t b, std::uint8_t* transform, std::int32_t* own) {
        primaries[b] = library.call<std::int32_t>("libsais_bwt", &text[b * block], transform, own,
                                                  block, 0, no_counts);
      });
    });
    result.inverse = milliseconds([&] {
      on_all_threads([&](size_t b, std::uint8_t* transform, std::int32_t* own) {
        library.call<std::int32_t>("libsais_unbwt", transform, &restored[b * block], own, block,
                                   no_counts, primaries[b]);
      });
    });
    require(std::equal(restored.begin(), restored.end(), text.begin()), "the round trip fails");
    return result;
  };
  const Run own = run(Peer(ours));
  const Run theirs = run(Peer(libsais));
  require(own.transforms == theirs.transforms, file.string() + ": the bytes differ");
  print_row(file.filename(), blocks * block, "libsais_bwt", own.forward, theirs.forward);
  print_row(file.filename(), blocks * block, "libsais_unbwt", own.inverse, theirs.inverse);
}

}  // namespace warpwheel::bench
