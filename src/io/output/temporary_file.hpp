// A file without a name, which the system removes when the process ends, however it ends.
#pragma once

#include <atomic>

#include "io/input/descriptor.hpp"

namespace warpwheel::detail {

/// Returns the folder that the user gave, or else the output's, or else $TMPDIR or /tmp.
std::string temporary_folder(const std::string& given, const std::string& of_output);

/// Any number of threads may append and read at once. All functions @throw FileError.
class TemporaryFile {
 public:
  explicit TemporaryFile(const std::string& folder);

  /// Returns the offset at which the bytes were written.
  size_t append(std::span<const std::uint8_t> bytes);
  void read(size_t offset, std::span<std::uint8_t> bytes) const;
  /// The space that is left on the file's disk, or 0 if that is not known.
  size_t free_bytes() const;
  const std::string& name() const { return writer_.name(); }

 private:
  Descriptor writer_;
  Descriptor reader_;
  std::atomic<size_t> size_ = 0;
};

}  // namespace warpwheel::detail
