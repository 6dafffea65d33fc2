// Each benchmark proves its results, and prints rows of one TSV table. Times are in milliseconds.
#pragma once

#include <optional>

#include "measure.hpp"

namespace warpwheel::bench {

using Files = std::vector<std::filesystem::path>;
/// As --memory takes them, or "none".
using Budgets = std::vector<std::string>;

void print_row(const std::string& workload, size_t bytes, const std::string& measure, double ours,
               std::optional<double> peer = std::nullopt);

/// With `prose`, also its first megabyte and three periodic texts.
void compare_with_libcubwt(const std::string& library, const Files& files,
                           const std::string& prose);
void compare_on_the_cpu(const std::string& libsais, const std::string& libdivsufsort,
                        unsigned threads, bool with_suffix_array, const Files& files);

/// `threads` callers, with two blocks of 16 MiB each. Both are paths of shared libraries.
void compare_drop_in(const std::string& ours, const std::string& libsais, unsigned threads,
                     const std::filesystem::path& file);

void time_on_device(const std::filesystem::path& file);
void time_under_budgets(const std::filesystem::path& file, const Budgets& budgets,
                        bool both_strands, bool inverse);
void time_lcp(const std::filesystem::path& file, const Budgets& budgets);
void time_blocks(const std::filesystem::path& file, size_t block_size);
void time_reading(const std::filesystem::path& file, unsigned threads);
/// Of 2^24 patterns from random places in the index, on both strands.
void time_counting(const std::filesystem::path& prefix, size_t length);

}  // namespace warpwheel::bench
