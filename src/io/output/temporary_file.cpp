#include "io/output/temporary_file.hpp"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "host/quoting.hpp"
#include "io/output/temporary_names.hpp"

namespace warpwheel::detail {

std::string temporary_folder(const std::string& given, const std::string& of_output) {
  if (!given.empty()) return given;
  if (!of_output.empty()) return of_output;
  const char* const named = std::getenv("TMPDIR");
  return named != nullptr && *named != '\0' ? named : "/tmp";
}

TemporaryFile::TemporaryFile(const std::string& folder)
    : writer_("a temporary file in " + printable(folder), "write"),
      reader_(writer_.name(), "read") {
  constexpr mode_t mode = S_IRUSR | S_IWUSR;
  int number = open(folder.c_str(), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, mode);
  // NFS has no nameless files, so there the file has a name until the constructor ends.
  TemporaryName brief_name;
  if (number < 0) {
    brief_name.take(folder, [&](const char* name) {
      number = open(name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
      return number >= 0;
    });
  }
  writer_.adopt(number);
  reader_.adopt(fcntl(number, F_DUPFD_CLOEXEC, 0));
}

size_t TemporaryFile::append(std::span<const std::uint8_t> bytes) {
  const size_t offset = size_.fetch_add(bytes.size());
  writer_.write_all_at(bytes, offset);
  return offset;
}

size_t TemporaryFile::free_bytes() const {
  struct statvfs disk {};
  return fstatvfs(writer_.number(), &disk) == 0 ? disk.f_bavail * disk.f_frsize : 0;
}

void TemporaryFile::read(size_t offset, std::span<std::uint8_t> bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = pread(reader_.number(), &bytes[done], bytes.size() - done,
                                static_cast<off_t>(offset + done));
    if (count == 0) reader_.fail(EIO);
    if (count < 0 && errno != EINTR) reader_.fail();
    done += std::max<ssize_t>(count, 0);
  }
}

}  // namespace warpwheel::detail
