// Finds the tandem arrays of a sequence, exact or diverged.
//
// A word is *tandem* once it has come many times, each soon after the last. An array is a
// stretch of such words with only short gaps, and the copies that lead up to it. One scan with a
// small table finds them, so the cost is linear. The result never depends on the threads.
#pragma once

#include <optional>
#include <vector>

#include "host/thread_pool.hpp"
#include "wga/record_pair.hpp"

namespace warpwheel::detail::wga {

/// The arrays are disjoint, and come by record, and along it.
std::vector<TandemArray> find_tandem_arrays(std::span<const NamedSequence> records,
                                            ThreadPool& pool);

/// Returns the two arrays' box if the point lies in an array of each sequence.
std::optional<Box> arrays_around(const Genomes& genomes, PairNumber pair, Point point);

/// The same, but only for two arrays whose matches were thinned.
std::optional<Box> thinned_around(const Genomes& genomes, PairNumber pair, Point point);

}  // namespace warpwheel::detail::wga
