// Any number of outputs in one folder, of which none appears until all are whole. Finished files
// stay nameless while descriptors are plentiful, so that a killed run leaves nothing. Later ones
// wait under hidden names.
#pragma once

#include <list>
#include <set>

#include "io/output/output_file.hpp"

namespace warpwheel::detail {

/// All functions @throw FileError, InvalidArgument. Each MPI rank has an OutputFolder of its own.
class OutputFolder {
 public:
  /// Makes the folder if it is missing.
  OutputFolder(const std::string& path, const std::vector<std::string>& inputs);

  std::string path_of(const std::string& name) const { return path_ / name; }
  /// Refuses a name under which the folder has an input, or anything but a file.
  void require_replaceable(const std::string& name) const;
  /// Opens a file, and makes the folders in its name.
  OutputFile& open(const std::string& name);
  /// Completes a file that is whole, and closes it if descriptors are scarce.
  void finish(OutputFile& file) const;
  /// Waits for the other ranks, and gives the files their names.
  void commit(Team& team);

 private:
  /// Removes the folders that were made, unless they have files by then.
  struct MadeFolders {
    MadeFolders() = default;
    MadeFolders(const MadeFolders&) = delete;
    MadeFolders& operator=(const MadeFolders&) = delete;
    ~MadeFolders();

    void make(const std::filesystem::path& folder);

    std::vector<std::string> paths;
  };

  std::filesystem::path path_;
  std::set<std::pair<dev_t, ino_t>> inputs_;
  MadeFolders made_;
  std::list<OutputFile> files_;
};

}  // namespace warpwheel::detail
