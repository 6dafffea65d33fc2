#include "io/input/folder_listing.hpp"

#include <dirent.h>

#include <cerrno>
#include <memory>

#include "host/quoting.hpp"
#include "io/input/descriptor.hpp"

namespace warpwheel::detail {

std::vector<std::string> names_in_folder(const std::string& folder) {
  const Descriptor errors(printable(folder), "read");
  const auto close = [](DIR* opened) { closedir(opened); };
  const std::unique_ptr<DIR, decltype(close)> stream(opendir(folder.c_str()), close);
  if (!stream) errors.fail();
  std::vector<std::string> names;
  while (true) {
    errno = 0;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this stream.
    const dirent* const entry = readdir(stream.get());
    if (entry == nullptr) break;
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  if (errno != 0) errors.fail();
  return names;
}

}  // namespace warpwheel::detail
