// A file, a pipe or standard input ("-"), read from front to back. Files are mapped, not copied.
#pragma once

#include <array>
#include <atomic>
#include <optional>

#include "host/buffer.hpp"
#include "io/input/byte_source.hpp"
#include "io/input/descriptor.hpp"

namespace warpwheel::detail {

class InputFile final : public ByteSource {
 public:
  /// Errors name the file by `shown_path`, if that is given.
  /// The constructor and all functions below @throw FileError, OutOfMemory.
  explicit InputFile(const std::string& path, const std::string& shown_path = {});

  std::span<const std::uint8_t> peek(size_t count) override;
  void skip(size_t count) override {
    taken_ += count;
    skipped_ += count;
  }
  /// Unmaps the skipped pages on all threads. Otherwise peek does that on one.
  void drop_skipped_pages(ThreadPool& pool);
  /// How many bytes have been skipped in all. Any thread may ask.
  std::uint64_t skipped() const { return skipped_; }

  /// Throws if a mapped file has changed since it was opened, because it may have been read more
  /// than once with different results.
  void require_unchanged() const;

  /// How many bytes are left, unless the input is a stream.
  std::optional<size_t> bytes_left() const;
  /// The size of a regular file, mapped or not; 0 for a stream.
  std::uint64_t size() const { return S_ISREG(opened_.st_mode) ? opened_.st_size : 0; }
  /// Refuses a file that would make too long a text, before any of it is read.
  /// @throw InvalidArgument
  void require_within_limit(std::uint64_t earlier_bytes = 0) const;
  const std::string& name() const { return file_.name(); }

  /// A value that is equal for two mappings of one file, on any machine. A pipe has none.
  std::optional<std::array<std::uint64_t, 3>> identity() const;

 private:
  Descriptor file_;
  struct stat opened_ {};
  Mapping mapped_;
  Buffer buffer_;  // used only if the file is not mapped
  size_t taken_ = 0;
  std::atomic<std::uint64_t> skipped_ = 0;
  size_t dropped_ = 0;
  bool ended_ = false;
};

/// Whether the path names something that exists and is not a folder.
bool is_file(const std::string& path);
/// Whether the path names a regular file of FASTA or FASTQ, plain or compressed. @throw FileError
bool holds_sequences(const std::string& path);

}  // namespace warpwheel::detail
