#include "io/input_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "io/quoting.hpp"
#include "warpwheel/error.hpp"

namespace warpwheel::detail {

InputFile::InputFile(const std::string& path)
    : file_(path == "-" ? "standard input" : printable(path), "read") {
  file_.adopt(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const struct stat status = file_.status();
  if (S_ISDIR(status.st_mode)) file_.fail(EISDIR);
  // The kernel's own files claim to be empty, or refuse to be mapped.
  if (S_ISREG(status.st_mode) && status.st_size > 0 && lseek(file_.number(), 0, SEEK_CUR) == 0) {
    const auto size = static_cast<size_t>(status.st_size);
    if (auto mapping = Mapping::of_file(file_.number(), 0, size, false)) {
      memory_ = std::move(*mapping);
      size_ = size;
    }
  }
  if (S_ISFIFO(status.st_mode)) fcntl(file_.number(), F_SETPIPE_SZ, 1 << 20);
}

std::optional<size_t> InputFile::bytes_left() const {
  return size_ ? std::optional(*size_ - taken_) : std::nullopt;
}

std::span<const std::uint8_t> InputFile::take(size_t count) {
  if (!size_) return read(count);
  if (taken_ - dropped_ >= size_t{16} << 20) dropped_ = memory_.drop_pages(dropped_, taken_);
  const auto bytes = memory_.bytes().subspan(taken_, std::min(count, *size_ - taken_));
  taken_ += bytes.size();
  return bytes;
}

std::span<const std::uint8_t> InputFile::take_all(size_t limit) {
  const auto bytes = take(limit + 1);
  if (bytes.size() > limit) {
    throw InvalidArgument(fmt::format("{}: longer than the limit of {} bytes", name(), limit));
  }
  return bytes;
}

std::span<const std::uint8_t> InputFile::read(size_t count) {
  constexpr size_t least_growth = size_t{1} << 20;
  size_t filled = 0;
  while (filled < count && !ended_) {
    if (filled == memory_.bytes().size()) {
      naming(name(), [&] { memory_.grow(filled + std::max(least_growth, filled / 4)); });
    }
    const size_t end = std::min(count, memory_.bytes().size());
    const size_t got = file_.read_some(memory_.bytes().subspan(filled, end - filled));
    ended_ = got == 0;
    filled += got;
  }
  return memory_.bytes().first(filled);
}

}  // namespace warpwheel::detail
