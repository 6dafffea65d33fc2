// The jobs of the command line, from file to file.
//
// "-" is standard input or output. An output file appears whole or not at all; a device or FIFO is
// written to. Errors name the file that they concern.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "warpwheel/device.hpp"

namespace warpwheel {

struct SuffixArrayFileOptions {
  unsigned width = 0;  ///< bits of a position: 32, 64, or 0 for the least that holds them
};

/// Writes little-endian positions, after a NumPy header if `output` ends in ".npy".
Stats suffix_array_file(const std::string& input, const std::string& output,
                        const SuffixArrayFileOptions& format = {}, const Options& options = {});

struct BwtFileOptions {
  bool raw = false;  ///< the n bytes alone, in place of a container
  /// Given the primary index before the output appears. If it throws, the output does not.
  std::function<void(std::uint64_t)> on_primary = nullptr;
};

Stats bwt_file(const std::string& input, const std::string& output,
               const BwtFileOptions& format = {}, const Options& options = {});

struct UnbwtFileOptions {
  std::optional<std::uint64_t> raw_primary = std::nullopt;  ///< set: `input` is raw bytes
};

Stats unbwt_file(const std::string& input, const std::string& output,
                 const UnbwtFileOptions& format = {}, const Options& options = {});

/// Reads positions of either width, with or without a NumPy header.
/// @throw InvalidData unless they are the suffix array of the text
Stats check_suffix_array_file(const std::string& text, const std::string& positions,
                              const Options& options = {});

/// Calls `produce` once `path` is known to be writable, and writes the result as the jobs do.
void write_file(const std::string& path, const std::function<std::string()>& produce);

}  // namespace warpwheel
