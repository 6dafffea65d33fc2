// Decides whether a job on the CPU is sorted by induction, and with how many threads.
#pragma once

#include <optional>

#include "backend/arena.hpp"
#include "induce/sizes.hpp"
#include "induce/workers.hpp"

namespace warpwheel::detail {

enum class Strategy {
  automatic,  ///< induction where it is faster and fits, and otherwise slabs
  induction,  ///< induction wherever it fits
  slabs,
};

/// Induction does under half of the slab sorter's work, but a part of it is serial. On 16 threads,
/// slabs are faster for most texts.
constexpr unsigned most_inducing_threads = 8;

inline bool prefers_induction(Strategy strategy, unsigned threads) {
  return strategy == Strategy::induction ||
         (strategy == Strategy::automatic && threads <= most_inducing_threads);
}

/// The bytes that sort_by_induction takes from its arena for any text of this size, at most.
template <class Index>
size_t induction_bytes(u64 length, u64 alphabet, unsigned threads, const InduceSizes& sizes);

/// The bytes for the rows and the sort of any text of this size.
inline size_t bytes_to_induce(u64 length, u64 alphabet, unsigned threads,
                              const InduceSizes& sizes) {
  return length < sizes.narrow_limit
             ? length * sizeof(u32) + induction_bytes<u32>(length, alphabet, threads, sizes)
             : length * sizeof(u64) + induction_bytes<u64>(length, alphabet, threads, sizes);
}

struct Inducer {
  Strategy strategy = Strategy::slabs;
  Workers workers = {};
  InduceSizes sizes = {};

  bool is_preferred() const { return prefers_induction(strategy, workers.count); }
  bool is_narrow(u64 length) const { return length < sizes.narrow_limit; }

  /// Returns this Inducer with as many workers as `bytes` allow for a text, or nothing if slabs
  /// should sort it.
  std::optional<Inducer> fitted(u64 length, u64 alphabet, size_t bytes) const {
    // Each scan goes through all buckets.
    if (!is_preferred() || alphabet > 4 * length + 65536) return std::nullopt;
    Inducer fit = *this;
    fit.workers.count = largest_fitting(workers.count, [&](size_t threads) {
      return bytes_to_induce(length, alphabet, threads, sizes) <= bytes;
    });
    return fit.workers.count == 0 ? std::nullopt : std::optional(fit);
  }
};

}  // namespace warpwheel::detail
