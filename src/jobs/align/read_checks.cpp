#include "jobs/align/read_checks.hpp"

#include <fmt/format.h>

#include <cmath>

#include "host/quoting.hpp"
#include "io/input/file_kind.hpp"
#include "text/byte_lanes.hpp"

namespace warpwheel::detail {
namespace {

bool are_within(std::string_view text, u8 lowest, u8 highest) {
  if (text.size() < byte_lanes)
    return std::ranges::all_of(text, [=](u8 c) { return c >= lowest && c <= highest; });
  ByteLanes all_within = lanes_of(0xFF);
  for_lanes(text.size(), [&](size_t first) {
    all_within &=
        std::bit_cast<ByteLanes>(load_lanes(&text[first]) - lowest <= lanes_of(highest - lowest));
  });
  return are_all_set(all_within);
}

bool is_dropped_from_reads(char c) { return is_numbering(c) || c == '-' || c == '*'; }

/// A dropped letter takes its quality with it.
void drop_non_letters(Read& read, KeptTexts& kept) {
  if (std::ranges::none_of(read.letters, is_dropped_from_reads)) return;
  std::string& letters = kept.emplace_back();
  std::string& qualities = kept.emplace_back();
  for (size_t i = 0; i < read.letters.size(); ++i) {
    if (is_dropped_from_reads(read.letters[i])) continue;
    letters += read.letters[i];
    if (!read.qualities.empty()) qualities += read.qualities[i];
  }
  read.letters = letters;
  read.qualities = qualities;
}

}  // namespace

ReadCleaner::ReadCleaner(const ReadOptions& options)
    : options_(options), lowest_(options.solexa ? ';' : zero_quality(options)) {
  for (int byte = lowest_; byte <= '~'; ++byte) {
    const int value = byte - zero_quality(options);
    // A Solexa quality is the logarithm of the odds of an error, not of its probability.
    phred33_[byte] = static_cast<char>(
        '!' +
        (options.solexa ? std::lround(10 * std::log10(1 + std::pow(10, value / 10.0))) : value));
  }
}

void ReadCleaner::trim(Read& read) const {
  size_t begin = min_of<size_t>(options_.trim5, read.letters.size());
  size_t length = read.letters.size() - begin;
  length -= min_of<size_t>(options_.trim3, length);
  if (length > options_.trim_to) begin += options_.trims_to_from_5 ? length - options_.trim_to : 0;
  length = min_of<size_t>(length, options_.trim_to);
  read.letters = read.letters.substr(begin, length);
  if (!read.qualities.empty()) read.qualities = read.qualities.substr(begin, length);
}

std::string ReadCleaner::clean(Read& read, KeptTexts& kept) const {
  if (!are_within(read.qualities, lowest_, '~')) {
    return options_.solexa    ? "its qualities are not Solexa's; try without --solexa-quals"
           : options_.phred64 ? "its qualities are not Phred+64; try without --phred64"
                              : "its qualities are not Phred+33: they hold a blank, or a byte that "
                                "is none";
  }
  if (!are_within(read.letters, 'A', 'z')) {
    if (is_colour_space(read.letters)) return "it is in colour space (SOLiD), not in bases";
    drop_non_letters(read, kept);
  }
  trim(read);
  if (read.letters.size() > max_read_length)
    return fmt::format("it has {} bases, and the limit is {}", read.letters.size(),
                       max_read_length);
  if (lowest_ != '!') {
    std::string& converted = kept.emplace_back(read.qualities);
    for (char& quality : converted) quality = phred33_[static_cast<u8>(quality)];
    read.qualities = converted;
  }
  return {};
}

void Phred64Survey::add(const Read& read) {
  constexpr size_t long_read = 500;  // long-read sequencers write high qualities in Phred+33
  if (!is_open()) return;
  ++reads_;
  is_possible_ = read.letters.size() < long_read && read.qualities.size() == read.letters.size() &&
                 are_within(read.qualities, '@', 'j');
  if (!read.qualities.empty()) highest_ = std::max(highest_, std::ranges::max(read.qualities));
}

MateNames::Agreement MateNames::compare(const Read& first, const Read& second) {
  const std::string_view own = without_slash_number(name_in(first.header));
  const std::string_view other = without_slash_number(name_in(second.header));
  if (own == other) return own.empty() ? Agreement::none : Agreement::whole;
  return differ_in_dot_number(own, other) ? Agreement::but_for_number : Agreement::none;
}

std::string MateNames::check(const Read& first, const Read& second) const {
  const auto stem = [](const Read& read) {
    return without_slash_number(read.header.substr(0, read.header.find(' ')));
  };
  if (must_agree_) {
    const std::string_view own = mem_name_in(first.header);
    const std::string_view other = mem_name_in(second.header);
    if (own == other || differ_in_dot_number(own, other)) return {};
    return fmt::format("its mate is named {}, and mates must have one name",
                       printable(own.substr(0, 60)));
  }
  if (usual_ == Agreement::none || stem(first) == stem(second)) return {};
  const Agreement found = compare(first, second);
  if (found != Agreement::none) return {};
  const std::string_view own = name_in(first.header);
  // Reads that are numbered "run.1", "run.2", "run.3" and so on agree only by chance,
  // unless one file is a read ahead of the other.
  if (usual_ == Agreement::but_for_number && own != first_mate_name_ &&
      !(has_dot_number(own) && has_dot_number(name_in(second.header))))
    return {};
  return fmt::format("its mate is named {}, so the mates are out of step",
                     printable(own.substr(0, 60)));
}

}  // namespace warpwheel::detail
