// The CPU back end beside libsais and libdivsufsort. Storage is allocated beforehand.
#include <cstring>

#include "benchmarks.hpp"
#include "warpwheel/warpwheel.hpp"

namespace warpwheel::bench {
namespace {

/// A long call is timed once; a short one is the best of three.
template <class Call>
double milliseconds_on_cpu(size_t length, Call call) {
  double best = milliseconds_once(call);
  for (int i = 1; i < 3 && length < 50'000'000; ++i) best = std::min(best, milliseconds_once(call));
  return best;
}

}  // namespace

void compare_on_the_cpu(const std::string& libsais, const std::string& libdivsufsort,
                        unsigned threads, bool with_suffix_array, const Files& files) {
  for (const auto& file : files) {
    const Text text = read_file(file);
    const auto n = static_cast<std::int32_t>(text.size());
    Text ours(text.size());
    Text theirs(text.size());
    std::vector<std::int32_t> work(text.size());
    Sorter sorter(text.size(), {Device::parse("cpu"), threads});
    std::uint64_t primary = 0;
    const double time = milliseconds_on_cpu(n, [&] { primary = sorter.bwt(text, ours); });
    const auto compare = [&](const std::string& peer, const auto& call) {
      std::uint64_t their_primary = 0;
      const double their_time = milliseconds_on_cpu(n, [&] { their_primary = call(); });
      require(ours == theirs && primary == their_primary, file.string() + ": the bytes differ");
      print_row(file.filename(), text.size(), peer + "-" + std::to_string(threads), time,
                their_time);
    };
    if (!libsais.empty()) {
      compare("libsais", [&, peer = Peer(libsais)] {
        std::int32_t* const no_frequencies = nullptr;
        return peer.call<std::int32_t>("libsais_bwt_omp", text.data(), theirs.data(), work.data(),
                                       n, 0, no_frequencies, static_cast<std::int32_t>(threads));
      });
    }
    if (!libsais.empty() && with_suffix_array) {
      std::vector<std::uint32_t> positions(text.size());
      const double sa_time = milliseconds_on_cpu(n, [&] { sorter.suffix_array(text, positions); });
      const double their_time = milliseconds_on_cpu(n, [&, peer = Peer(libsais)] {
        std::int32_t* const no_frequencies = nullptr;
        peer.call<std::int32_t>("libsais_omp", text.data(), work.data(), n, 0, no_frequencies,
                                static_cast<std::int32_t>(threads));
      });
      require(std::memcmp(positions.data(), work.data(), text.size() * sizeof n) == 0,
              file.string() + ": the suffix arrays differ");
      print_row(file.filename(), text.size(), "libsais-sa-" + std::to_string(threads), sa_time,
                their_time);
    }
    if (!libdivsufsort.empty()) {
      compare("libdivsufsort", [&, peer = Peer(libdivsufsort)] {
        return peer.call<std::int32_t>("divbwt", text.data(), theirs.data(), work.data(), n);
      });
    }
    if (libsais.empty() && libdivsufsort.empty())
      print_row(file.filename(), text.size(), "cpu", time);
  }
}

}  // namespace warpwheel::bench
