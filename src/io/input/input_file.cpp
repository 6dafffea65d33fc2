#include "io/input/input_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "host/quoting.hpp"
#include "io/input/decompress.hpp"
#include "io/input/file_kind.hpp"
#include "warpwheel/device.hpp"
#include "warpwheel/error.hpp"

namespace warpwheel::detail {

InputFile::InputFile(const std::string& path, const std::string& shown_path)
    : file_(path == "-" ? "standard input" : printable(shown_path.empty() ? path : shown_path),
            "read") {
  file_.adopt(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const struct stat status = opened_ = file_.status();
  if (S_ISDIR(status.st_mode)) file_.fail(EISDIR);
  // The kernel's own files claim to be empty, or refuse to be mapped.
  if (S_ISREG(status.st_mode) && status.st_size > 0 && lseek(file_.number(), 0, SEEK_CUR) == 0) {
    const auto size = static_cast<size_t>(status.st_size);
    mapped_ = Mapping::of_file(file_.number(), 0, size, false).value_or(Mapping());
  }
  if (S_ISFIFO(status.st_mode)) fcntl(file_.number(), F_SETPIPE_SZ, 1 << 20);
}

std::optional<size_t> InputFile::bytes_left() const {
  return mapped_.bytes().empty() ? std::nullopt : std::optional(mapped_.bytes().size() - taken_);
}

void InputFile::require_within_limit(std::uint64_t earlier_bytes) const {
  if (earlier_bytes + size() <= max_text_length) return;
  throw InvalidArgument(fmt::format("{}: longer than the limit of {} bytes{}", name(),
                                    max_text_length,
                                    size() > max_text_length ? "" : ", with the inputs before it"));
}

std::span<const std::uint8_t> InputFile::peek(size_t count) {
  if (const auto left = bytes_left()) {
    if (taken_ - dropped_ >= size_t{16} << 20) dropped_ = mapped_.drop_pages(dropped_, taken_);
    return mapped_.bytes().subspan(taken_, std::min(count, *left));
  }
  if (buffer_.size() - taken_ < count && !ended_) buffer_.remove_front(std::exchange(taken_, 0));
  while (buffer_.size() - taken_ < count && !ended_) {
    const size_t size = buffer_.size();
    const size_t wanted = std::clamp(count - size, size_t{64} << 10, size_t{4} << 20);
    const size_t got = file_.read_some(naming(name(), [&] { return buffer_.extend(wanted); }));
    buffer_.shrink_to(size + got);
    ended_ = got == 0;
  }
  return buffer_.bytes().subspan(taken_, std::min(count, buffer_.size() - taken_));
}

void InputFile::drop_skipped_pages(ThreadPool& pool) {
  if (mapped_.bytes().empty()) return;
  const size_t parts = (taken_ - dropped_) / huge_page;
  pool.run(parts, [&](size_t i, unsigned /*worker*/) {
    mapped_.drop_pages(dropped_ + i * huge_page, dropped_ + (i + 1) * huge_page);
  });
  dropped_ += parts * huge_page;
}

std::optional<std::array<std::uint64_t, 3>> InputFile::identity() const {
  if (mapped_.bytes().empty()) return std::nullopt;
  return std::array<std::uint64_t, 3>{
      opened_.st_ino, mapped_.bytes().size(),
      static_cast<std::uint64_t>(opened_.st_mtim.tv_sec * 1'000'000'000 + opened_.st_mtim.tv_nsec)};
}

void InputFile::require_unchanged() const {
  if (mapped_.bytes().empty()) return;
  const struct stat now = file_.status();
  if (now.st_size != opened_.st_size || now.st_mtim.tv_sec != opened_.st_mtim.tv_sec ||
      now.st_mtim.tv_nsec != opened_.st_mtim.tv_nsec) {
    throw FileError(name() + ": it changed while it was read");
  }
}

bool is_file(const std::string& path) {
  std::error_code error;
  return std::filesystem::exists(path, error) && !std::filesystem::is_directory(path, error);
}

bool holds_sequences(const std::string& path) {
  constexpr size_t looked_at = size_t{1} << 20;  // comments may come first
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return false;
  InputFile file(path);
  ThreadPool alone(1);
  const std::unique_ptr<ByteSource> decompressed = decompress(file, alone, looked_at);
  ByteSource& source = decompressed ? *decompressed : file;
  std::span<const std::uint8_t> start;
  try {
    start = source.peek(looked_at);
  } catch (const InvalidData&) {
    start = source.peek(source.bytes_before_fault());
  }
  const FileKind kind = kind_of(start);
  return is_sequences(kind) || kind == FileKind::colour_space;
}

}  // namespace warpwheel::detail
