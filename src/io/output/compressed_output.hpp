// Writes a file in one of the formats that decompress() reads. No byte depends on the number of
// threads, or on how the text arrived.
#pragma once

#include <memory>

#include "io/input/file_kind.hpp"
#include "io/output/output_file.hpp"

namespace warpwheel::detail {

class CompressedOutput {
 public:
  virtual ~CompressedOutput() = default;
  /// Both functions may use the pool. @throw FileError
  virtual void write(std::span<const std::uint8_t> bytes) = 0;
  virtual void finish() = 0;
};

/// gzip is written as BGZF. zstd and xz use as many threads as `memory` allows, and at least one.
std::unique_ptr<CompressedOutput> compress(OutputFile& file, FileKind kind, size_t memory,
                                           ThreadPool& pool);

}  // namespace warpwheel::detail
