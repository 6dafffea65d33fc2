#include "formats/sam/sam_header.hpp"

#include <fmt/format.h>

#include "host/quoting.hpp"
#include "io/fastx/sequences.hpp"

namespace warpwheel::detail {

SamHeader::SamHeader(const IndexContents& index, const SamOptions& options, const MemRules& mem)
    : options_(options), is_mem_(mem.is_on) {
  std::vector<std::string_view> names;
  for (u64 r = 0; r < index.records(); ++r) {
    numbers_.push_back(sequences_.size());
    if (index.length(r) == 0) continue;
    std::string_view name = index.name(r).substr(0, first_blank(index.name(r)));
    if (name.empty()) name = made_names_.emplace_back(std::to_string(r));
    sequences_.push_back({name, index.record_starts[r], index.length(r), mem.is_alt(r)});
    names.push_back(name);
  }
  require_distinct(names);
}

void SamHeader::require_valid(const SamOptions& options) {
  const auto is_plain = [](std::string_view text) {
    return std::ranges::none_of(text, [](u8 c) { return c < ' '; });
  };
  if (!is_plain(options.read_group))
    throw InvalidArgument("--rg-id holds a tab, a line end or the like: " +
                          printable(options.read_group));
  for (const std::string& field : options.read_group_fields) {
    if (!is_plain(field) || field.find(':') != 2)
      throw InvalidArgument("--rg takes one field, such as SM:sample, and not " + printable(field));
  }
  for (const std::string& line : options.header_lines) {
    if (!line.starts_with('@') || line.find('\t') != 3 ||
        std::ranges::any_of(line, [](u8 c) { return c < ' ' && c != '\t'; }))
      throw InvalidArgument("-H takes lines that start like @CO\\t, and not " +
                            printable(line.substr(0, 60)));
  }
}

bool SamHeader::lists_own_sequences() const {
  size_t count = 0;
  for (const std::string& line : options_.header_lines) {
    if (!line.starts_with("@SQ")) continue;
    if (count == sequences_.size()) return false;
    const Sequence& own = sequences_[count++];
    for (const std::string& field :
         {fmt::format("\tSN:{}\t", own.name), fmt::format("\tLN:{}\t", own.length)}) {
      if ((line + '\t').find(field) == std::string::npos) return false;
    }
  }
  return count == 0 || count == sequences_.size();
}

std::string SamHeader::text(bool is_sorted, std::span<const std::string> digests) const {
  if (!options_.header) return {};
  std::string text = is_sorted ? "@HD\tVN:1.5\tSO:coordinate\n"
                     : is_mem_ ? ""
                               : "@HD\tVN:1.5\tSO:unsorted\tGO:query\n";
  std::string added;
  bool lists_sequences = options_.sequence_lines;
  for (const std::string& line : options_.header_lines) {
    if (line.starts_with("@SQ")) lists_sequences = false;
    if (!line.starts_with("@HD")) {
      added += line + '\n';
    } else if (!is_sorted) {
      text = line + '\n';
    }
  }
  for (size_t s = 0; s < sequences_.size() && lists_sequences; ++s) {
    text += fmt::format("@SQ\tSN:{}\tLN:{}", sequences_[s].name, sequences_[s].length);
    if (s < digests.size() && !digests[s].empty()) text += "\tM5:" + digests[s];
    text += sequences_[s].is_alt ? "\tAH:*\n" : "\n";
  }
  text += added;
  if (!options_.read_group.empty()) {
    text += "@RG\tID:" + options_.read_group;
    for (const std::string& field : options_.read_group_fields) text += '\t' + field;
    text += '\n';
  }
  text += fmt::format("@PG\tID:warpwheel\tPN:warpwheel\tVN:{}", version());
  if (!options_.command_line.empty())
    text += fmt::format("\tCL:{0}{1}{0}", is_mem_ ? "" : "\"", printable(options_.command_line));
  return text + '\n';
}

}  // namespace warpwheel::detail
