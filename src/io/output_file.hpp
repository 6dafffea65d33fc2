// An output that appears whole or not at all: a nameless file that gets its name on commit.
// Standard output ("-"), devices and FIFOs cannot be replaced, so they are written to.
#pragma once

#include <filesystem>
#include <list>
#include <vector>

#include "io/descriptor.hpp"
#include "io/mapping.hpp"

namespace warpwheel::detail {

class OutputFile {
 public:
  /// This and all below @throw FileError, OutOfMemory.
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// The file's own pages for the next `count` bytes, to be filled before the next call; nothing if
  /// they cannot be mapped, or are too few to be worth it. A full disk shows here.
  std::span<std::uint8_t> map_next(size_t count);
  /// The same, but a buffer in place of nothing.
  std::span<std::uint8_t> extend(size_t count);
  void write(std::span<const std::uint8_t> bytes);
  /// On several threads, where the file can be mapped.
  void write(std::span<const std::uint8_t> bytes, ThreadPool& pool);
  /// Like write, but a stream gets the bytes only with later ones, so that a refused job sends
  /// none.
  void hold(std::span<const std::uint8_t> bytes);
  /// Passes on what was held or given out.
  void flush();
  /// Does all of commit that can fail for want of room.
  void seal();
  void commit();

  bool replaces(const std::string& input) const;
  bool collides_with(const OutputFile& other) const;
  const std::string& name() const { return file_.name(); }

 private:
  void open_nameless();
  /// Tries hidden names beside the target until claim(name) succeeds.
  template <class Claim>
  void take_temporary_name(Claim claim);

  Descriptor file_;
  std::filesystem::path target_;     // empty for a stream
  std::filesystem::path temporary_;  // empty while the file has no name
  size_t size_ = 0;
  Mapping window_;  // on the file
  Mapping buffer_;  // where the file cannot be mapped
  size_t buffered_ = 0;
  std::vector<std::uint8_t> held_;  // goes before the buffer
};

/// Outputs of which none appears until all are whole.
class OutputSet {
 public:
  explicit OutputSet(std::vector<std::string> inputs) : inputs_(std::move(inputs)) {}

  /// @throw InvalidArgument if it is an input, or the same as an earlier output
  OutputFile* open(const std::string& path);
  void commit();

  std::list<OutputFile> files;

 private:
  std::vector<std::string> inputs_;
};

}  // namespace warpwheel::detail
