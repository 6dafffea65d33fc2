#include "io/output/output_folder.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include "host/collectives.hpp"
#include "host/quoting.hpp"
#include "io/output/directory_lock.hpp"

namespace warpwheel::detail {

OutputFolder::MadeFolders::~MadeFolders() {
  for (; !paths.empty(); paths.pop_back()) rmdir(paths.back().c_str());
}

void OutputFolder::MadeFolders::make(const std::filesystem::path& folder) {
  std::filesystem::path part;
  for (const std::filesystem::path& name : folder) {
    if (std::error_code error; is_directory(part /= name, error)) continue;
    const int error = mkdir(part.c_str(), ACCESSPERMS) == 0 ? 0 : errno;
    if (error == 0) paths.push_back(part);
    // Another rank may have made the folder meanwhile.
    if (std::error_code ignored; !is_directory(part, ignored))
      Descriptor(printable(part.string()), "make the folder").fail(error);
  }
}

OutputFolder::OutputFolder(const std::string& path, const std::vector<std::string>& inputs)
    : path_(path) {
  if (path.empty() || path == "-")
    throw InvalidArgument("the output is a folder, so it needs a name");
  for (const std::string& input : inputs) {
    if (struct stat status{}; stat(input.c_str(), &status) == 0)
      inputs_.emplace(status.st_dev, status.st_ino);
  }
  made_.make(path_);
  if (access(path.c_str(), W_OK) != 0) Descriptor(printable(path), "write").fail();
}

void OutputFolder::require_replaceable(const std::string& name) const {
  const std::string path = path_of(name);
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return;
  if (inputs_.contains({status.st_dev, status.st_ino}))
    throw InvalidArgument(printable(path) + ": it is an input, which the output would destroy");
  if (!S_ISREG(status.st_mode))
    throw InvalidArgument(printable(path) + ": an output has this name, but it is not a file");
}

OutputFile& OutputFolder::open(const std::string& name) {
  require_replaceable(name);
  made_.make(folder_of(path_ / name));
  return files_.emplace_back(path_of(name));
}

void OutputFolder::finish(OutputFile& file) const {
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  files_.size() <= descriptors.rlim_cur / 4 ? file.finish() : file.close();
}

void OutputFolder::commit(Team& team) {
  for (OutputFile& file : files_) file.close();
  barrier(team);
  const DirectoryLock turn(path_);
  for (OutputFile& file : files_) file.commit();
}

}  // namespace warpwheel::detail
