// An open file, and the name that its errors carry.
#pragma once

#include <sys/stat.h>

#include <cerrno>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace warpwheel::detail {

class Descriptor {
 public:
  /// The descriptor is not open until adopt(). `verb` completes "cannot ..." in errors.
  Descriptor(std::string name, std::string_view verb) : name_(std::move(name)), verb_(verb) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();
  void close();

  /// Takes the result of open or dup. This function and all below @throw FileError.
  void adopt(int number);
  [[noreturn]] void fail(int error = errno) const;

  struct stat status() const;
  /// Returns the number of bytes read, which is 0 at the end.
  size_t read_some(std::span<std::uint8_t> bytes) const;
  void write_all(std::span<const std::uint8_t> bytes) const;
  void write_all_at(std::span<const std::uint8_t> bytes, size_t offset) const;
  /// Writes as write_all_at does, under a lock on those bytes. Without a lock, an NFS client writes
  /// whole pages, and so undoes what another machine wrote next to them (nfs(5), noalignwrite).
  void write_locked_at(std::span<const std::uint8_t> bytes, size_t offset) const;
  /// Reports write errors that the file system held back, and leaves the file open.
  void flush() const;

  int number() const { return number_; }
  const std::string& name() const { return name_; }

 private:
  /// Handles a failed call: throws unless it may be retried, and waits if the file is non-blocking.
  void await_retry(short event) const;

  std::string name_;
  std::string_view verb_;
  int number_ = -1;
};

}  // namespace warpwheel::detail
