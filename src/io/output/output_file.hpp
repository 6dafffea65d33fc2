// An output that appears whole or not at all: a nameless file that gets its name on commit.
// Standard output ("-"), devices and FIFOs cannot be replaced, so they are written directly, as
// streams.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "host/mapping.hpp"
#include "io/input/descriptor.hpp"
#include "io/output/temporary_names.hpp"
#include "warpwheel/team.hpp"

namespace warpwheel::detail {

inline std::filesystem::path folder_of(const std::filesystem::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

class OutputFile {
 public:
  /// Bytes of the file that are yet to be written, by any thread.
  struct ReservedExtent {
    const Descriptor* file = nullptr;  // null if nothing is left to write
    size_t offset = 0;
    std::shared_ptr<Mapping> window;
    size_t window_offset = 0;
    /// Another machine may write to the rest of the first and the last page.
    bool shares_pages = false;
    /// The file is in memory, and filling prepares the huge pages this far ahead; otherwise 0.
    size_t huge_page_lead = 0;

    void fill(std::span<const std::uint8_t> bytes) const;
  };

  /// The constructors and all functions below @throw FileError, OutOfMemory.
  explicit OutputFile(const std::string& path) : OutputFile(path, Team::alone()) {}
  /// Only the root's writes reach the file. Another rank's are dropped, except those to an extent
  /// from share_next().
  OutputFile(const std::string& path, const Team& team);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// Maps the file's next `count` bytes, which must be filled before the next call. Returns an
  /// empty span if they cannot be mapped, or are too few to be worth it. A full disk is reported
  /// here.
  std::span<std::uint8_t> map_next(size_t count);
  /// Like map_next(), but returns a buffer where that returns an empty span.
  std::span<std::uint8_t> extend(size_t count);
  void write(std::span<const std::uint8_t> bytes);
  /// Writes on several threads, where the file can be mapped.
  void write(std::span<const std::uint8_t> bytes, ThreadPool& pool);
  /// Like write(), but a long file only reserves an extent, which any thread may fill until seal().
  [[nodiscard]] ReservedExtent write_or_set_aside(std::span<const std::uint8_t> bytes);
  /// Lets every rank write to the next `count` bytes of the root's file. A stream gives an empty
  /// extent.
  ReservedExtent share_next(size_t count, Team& team);
  /// Waits for every rank's writes, and returns a mapping of the file up to `end`.
  Mapping read_shared(size_t end, Team& team);
  /// Like write(), but a stream gets the bytes only with later ones, so that a refused job sends
  /// none.
  void hold(std::span<const std::uint8_t> bytes);
  /// Writes the bytes that were held, or that extend() gave out.
  void flush();
  /// Completes the file's contents, and frees its buffers. No write may follow.
  void finish();
  /// Does every step of commit() that can fail for lack of disk space.
  void seal();
  /// Seals the file, and frees its descriptor.
  void close();
  void commit();

  bool replaces(const std::string& input) const;
  bool collides_with(const OutputFile& other) const;
  const std::string& name() const { return file_.name(); }
  /// The path that the file gets on commit; empty for a stream.
  const std::filesystem::path& target() const { return target_; }
  /// The folder of that path; empty for a stream.
  std::string folder() const { return target_.empty() ? "" : folder_of(target_); }
  /// A path at which this process can read a finished file until commit(). Once the file is sealed,
  /// other processes can too.
  std::string hidden_path() const;
  /// The descriptor, for a library that writes the whole file itself.
  int descriptor() const { return file_.number(); }

 private:
  void open_nameless();
  void give_temporary_name();
  /// Takes the disk space for the next `count` bytes.
  void reserve(size_t count) const;
  void open_extent(size_t least);
  void take_temporary_name(const std::function<bool(const char*)>& claim);

  Descriptor file_;
  std::optional<Descriptor> root_file_;
  std::filesystem::path target_;  // empty for a stream
  TemporaryName temporary_;       // empty while the file has no name
  bool replaces_data_ = false;
  size_t size_ = 0;
  Mapping window_;  // the file's pages that map_next() gave out
  Mapping buffer_;  // used where the file cannot be mapped
  size_t buffered_ = 0;
  std::vector<std::uint8_t> held_;  // written before the buffer
  ReservedExtent extent_;
  size_t extent_end_ = 0;  // the file may be longer than size_ once this is not 0
};

}  // namespace warpwheel::detail
