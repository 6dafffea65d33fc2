// The whole of an output of known size, whose pages are got ready while other work goes on.
#pragma once

#include <cstring>

#include "io/beside.hpp"
#include "io/output_file.hpp"

namespace warpwheel::detail {

class ReservedOutput {
 public:
  /// Nothing has been written to `file`.
  ReservedOutput(OutputFile& file, size_t size, unsigned threads);

  /// Zeros at first. @throw FileError, OutOfMemory
  std::span<std::uint8_t> bytes() const { return bytes_.get(); }

  /// Lets go of the pages, which takes a while for a large file, so this too goes on beside.
  void finish();
  /// Until the file can be committed.
  void wait();

 private:
  OutputFile& file_;
  std::shared_future<std::span<std::uint8_t>> bytes_;
  std::future<void> finished_;
};

/// Lays values one after another, at any alignment.
class ByteWriter {
 public:
  explicit ByteWriter(std::uint8_t* next) : next_(next) {}

  template <class... Values>
  ByteWriter& put(const Values&... values) {
    ((std::memcpy(next_, &values, sizeof values), next_ += sizeof values), ...);
    return *this;
  }

  std::uint8_t* next() const { return next_; }

 private:
  std::uint8_t* next_;
};

}  // namespace warpwheel::detail
