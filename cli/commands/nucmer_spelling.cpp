#include "commands/nucmer_spelling.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "command.hpp"

namespace warpwheel::cli {
namespace {

/// The words that name flags, between spaces.
constexpr std::string_view nucmer_switches =
    "mum mumreference mumcand maxmatch forward reverse coords extend noextend optimize nooptimize "
    "simplify nosimplify nobanded delta version help";
constexpr std::string_view nucmer_settings =
    "minmatch maxgap diagdiff diagfactor mincluster breaklen minalign prefix threads";
constexpr std::string_view nucmer_refused =
    "banded nodelta depend sam-short sam-long save load batch large genome max-chunk G M";
/// These are never cut short, so that they make none of nucmer's own spellings ambiguous.
constexpr std::string_view added_settings = "paf plot device memory stats";
constexpr std::string_view added_switches = "eqx quiet";
constexpr std::string_view letters_with_values = "lgDdcbLpt";

bool has_word(std::string_view words, const std::string& word) {
  return std::ranges::count(split(words, ' '), word) != 0;
}

/// The flag that `name` stands for, or `name` itself if there is none.
std::string whole_nucmer_flag(const std::string& name, const std::string& typed) {
  std::vector<std::string> found;
  for (const std::string_view words : {nucmer_switches, nucmer_settings, nucmer_refused}) {
    for (std::string& word : split(words, ' ')) {
      if (word == name) return name;
      if (name.size() > 1 && word.starts_with(name)) found.push_back(std::move(word));
    }
  }
  if (found.size() > 1)
    throw InvalidArgument(fmt::format("{} could be --{} or --{}", typed, found[0], found[1]));
  return found.empty() ? name : found[0];
}

}  // namespace

std::vector<std::string> respell_nucmer(std::vector<std::string> arguments) {
  std::vector<size_t> files;
  std::vector<size_t> deltas;
  bool has_flags = true;
  for (size_t i = 0; i < arguments.size(); ++i) {
    std::string& word = arguments[i];
    if (has_flags && word == "--") {
      has_flags = false;
      continue;
    }
    if (!has_flags || word.size() < 2 || word[0] != '-') {
      files.push_back(i);
      continue;
    }
    const size_t begin = word[1] == '-' ? 2 : 1;
    const size_t end = std::min(word.find('='), word.size());
    const std::string value = word.substr(end);
    const std::string name = whole_nucmer_flag(word.substr(begin, end - begin), word);
    if (has_word(nucmer_refused, name)) {
      throw InvalidArgument(fmt::format("{}{} is not supported{}", name.size() == 1 ? "-" : "--",
                                        name, name.starts_with("sam") ? "; --paf has CIGARs" : ""));
    }
    bool takes_value = has_word(nucmer_settings, name) || has_word(added_settings, name);
    if (name.size() == 1) {
      takes_value = letters_with_values.find(name) != std::string_view::npos;
      word = '-' + name + value.substr(takes_value && !value.empty() ? 1 : 0);
    } else if (takes_value || has_word(nucmer_switches, name) || has_word(added_switches, name)) {
      word = fmt::format("--{}{}", name, value);
    }
    if (word == "--delta") deltas.push_back(i);
    if (takes_value && value.empty()) ++i;
  }
  // MUMmer 3's --delta stands alone, and MUMmer 4's is followed by a third file.
  for (; !deltas.empty(); deltas.pop_back()) {
    if (files.size() <= 2 || std::ranges::count(files, deltas.back() + 1) == 0)
      arguments.erase(arguments.begin() + static_cast<std::ptrdiff_t>(deltas.back()));
  }
  return arguments;
}

}  // namespace warpwheel::cli
