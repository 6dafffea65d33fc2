// A file, a pipe or standard input ("-"), read from front to back. Files are mapped, not copied.
#pragma once

#include <optional>

#include "io/descriptor.hpp"
#include "io/mapping.hpp"

namespace warpwheel::detail {

class InputFile {
 public:
  /// This and all below @throw FileError, OutOfMemory.
  explicit InputFile(const std::string& path);

  /// The next `count` bytes, or fewer at the end. They stay until the next call.
  std::span<const std::uint8_t> take(size_t count);
  /// All that is left. @throw InvalidArgument if that is more than `limit`
  std::span<const std::uint8_t> take_all(size_t limit);

  /// How many bytes are left, unless the input is a stream.
  std::optional<size_t> bytes_left() const;
  const std::string& name() const { return file_.name(); }

 private:
  std::span<const std::uint8_t> read(size_t count);

  Descriptor file_;
  std::optional<size_t> size_;  // of a mapped file
  size_t taken_ = 0;
  size_t dropped_ = 0;
  bool ended_ = false;
  Mapping memory_;  // the file, or a buffer
};

}  // namespace warpwheel::detail
