// Lists the files of a corpus.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace warpwheel::detail {

struct CorpusFile {
  std::string path;
  std::string name;  // the path below the folder that was given, or else the file's own name
};

/// A folder gives its JSON Lines files at any depth, by the order of their paths. Hidden names and
/// `output_folder` are passed over in silence, and other files with a warning.
/// @throw InvalidArgument, FileError
std::vector<CorpusFile> list_corpus(const std::vector<std::string>& paths,
                                    const std::string& output_folder,
                                    const std::function<void(const std::string&)>& warn = nullptr);

}  // namespace warpwheel::detail
