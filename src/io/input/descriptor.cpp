#include "io/input/descriptor.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <system_error>
#include <utility>

#include "host/interrupts.hpp"
#include "warpwheel/error.hpp"

namespace warpwheel::detail {

Descriptor::~Descriptor() { close(); }

void Descriptor::close() {
  if (number_ >= 0) ::close(std::exchange(number_, -1));
}

void Descriptor::adopt(int number) {
  if (number < 0) fail();
  number_ = number;
}

void Descriptor::fail(int error) const {
  throw FileError(
      fmt::format("{}: cannot {}: {}", name_, verb_, std::generic_category().message(error)));
}

struct stat Descriptor::status() const {
  struct stat status {};
  if (fstat(number_, &status) != 0) fail();
  return status;
}

size_t Descriptor::read_some(std::span<std::uint8_t> bytes) const {
  for (;;) {
    const ssize_t count = read(number_, bytes.data(), bytes.size());
    if (count >= 0) return static_cast<size_t>(count);
    await_retry(POLLIN);
  }
}

void Descriptor::write_all(std::span<const std::uint8_t> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = write(number_, bytes.data(), bytes.size());
    if (count < 0) {
      await_retry(POLLOUT);
    } else {
      bytes = bytes.subspan(static_cast<size_t>(count));
    }
  }
}

void Descriptor::write_all_at(std::span<const std::uint8_t> bytes, size_t offset) const {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        pwrite(number_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    count < 0 ? await_retry(POLLOUT) : void(done += count);
  }
}

void Descriptor::write_locked_at(std::span<const std::uint8_t> bytes, size_t offset) const {
  if (bytes.empty()) return;  // a lock of length 0 would reach to the file's end
  const auto set_lock = [&](short type) {
    struct flock range {};
    range.l_type = type;
    range.l_whence = SEEK_SET;
    range.l_start = static_cast<off_t>(offset);
    range.l_len = static_cast<off_t>(bytes.size());
    while (fcntl(number_, F_OFD_SETLKW, &range) != 0) {
      // Lustre and its like may have no locks, but keep their clients' pages coherent.
      if (errno == ENOSYS || errno == EOPNOTSUPP) return;
      if (errno != EINTR) fail();
    }
  };
  set_lock(F_WRLCK);
  write_all_at(bytes, offset);
  set_lock(F_UNLCK);
}

void Descriptor::flush() const {
  const int copy = dup(number_);
  if (copy < 0 || (::close(copy) != 0 && errno != EINTR)) fail();
}

void Descriptor::await_retry(short event) const {
  if (errno == EINTR) return allow_interrupt();
  if (errno != EAGAIN) fail();
  pollfd wanted{number_, event, 0};
  poll(&wanted, 1, -1);
}

}  // namespace warpwheel::detail
