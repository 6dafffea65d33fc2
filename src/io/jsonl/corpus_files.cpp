#include "io/jsonl/corpus_files.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "host/quoting.hpp"
#include "io/input/descriptor.hpp"
#include "io/input/file_kind.hpp"
#include "io/input/folder_listing.hpp"

namespace warpwheel::detail {
namespace {

bool is_named_like_json(std::filesystem::path path) {
  if (is_compressed(kind_by_name(path.string())) || path.extension() == ".zstd") path = path.stem();
  std::string ending = path.extension();
  for (char& c : ending) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return ending == ".jsonl" || ending == ".json" || ending == ".ndjson";
}

/// Returns the paths of all files below a folder.
std::vector<std::string> walk_folder(const std::string& folder, const std::string& passed_over) {
  namespace fs = std::filesystem;
  std::vector<std::string> found;
  for (std::vector<std::string> waiting{folder}; !waiting.empty();) {
    const fs::path next = waiting.back();
    waiting.pop_back();
    for (const std::string& name : names_in_folder(next)) {
      if (name.starts_with('.')) continue;
      const fs::path path = next / name;
      std::error_code error;
      const fs::file_status status = fs::status(path, error);
      if (!fs::status_known(status))
        Descriptor(printable(path.string()), "read").fail(error.value());
      if (!fs::is_directory(status)) {
        found.push_back(path);
      } else if (!fs::equivalent(path, passed_over, error)) {
        waiting.push_back(path);
      }
    }
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace

std::vector<CorpusFile> list_corpus(const std::vector<std::string>& paths,
                                    const std::string& output_folder,
                                    const std::function<void(const std::string&)>& warn) {
  std::vector<CorpusFile> files;
  for (const std::string& given : paths) {
    if (std::error_code error; !std::filesystem::is_directory(given, error)) {
      files.push_back({given, std::filesystem::path(given).filename()});
      continue;
    }
    std::vector<std::string> found = walk_folder(given, output_folder);
    const std::span others(std::stable_partition(found.begin(), found.end(), is_named_like_json),
                           found.end());
    if (others.size() == found.size())
      throw InvalidArgument(printable(given) + ": it holds no .jsonl, .json or .ndjson file");
    if (warn && !others.empty()) {
      warn(fmt::format("{}{}: not named as JSON Lines, so left out", printable(others[0]),
                       others.size() == 1 ? "" : fmt::format(" and {} more", others.size() - 1)));
    }
    found.resize(found.size() - others.size());
    for (const std::string& path : found)
      files.push_back({path, std::filesystem::path(path).lexically_relative(given)});
  }
  return files;
}

}  // namespace warpwheel::detail
