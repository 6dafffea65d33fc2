#include "formats/match_lines.hpp"

namespace warpwheel::detail {
namespace {

constexpr u64 each_byte = 0x0101010101010101;

/// Of a value below 10^8, each in a byte, the first lowest.
u64 eight_digits(u64 value) {
  const u64 fours = value / 10000 | value % 10000 << 32;
  const u64 hundreds = fours * 10486 >> 20 & 0x0000007F0000007F;
  const u64 pairs = hundreds | (fours - hundreds * 100) << 16;
  const u64 tens = pairs * 103 >> 10 & 0x000F000F000F000F;
  return tens | (pairs - tens * 10) << 8;
}

/// As "%8d" does, for a value from 1.
char* put_column(char* next, u64 value) {
  constexpr u64 fits = 100'000'000;
  const u64 digits = eight_digits(value % fits);
  u64 text = digits + '0' * each_byte;
  if (value < fits) {
    text -= ('0' - ' ') * each_byte & low_bits(trailing_zeros(digits) / 8 * 8);
  } else {
    next = std::to_chars(next, next + 12, value / fits).ptr;
  }
  std::memcpy(next, &text, sizeof text);
  return next + sizeof text;
}

char* put_gap(char* next) {
  next[0] = next[1] = ' ';
  return next + 2;
}

std::string_view or_star(std::string_view name) { return name.empty() ? "*" : name; }

}  // namespace

MatchLines::MatchLines(std::span<const NamedSequence> reference, const MatchLayout& layout,
                       OutputFile& file, ThreadPool& pool)
    : reference_(reference), layout_(layout), output_(file, pool) {
  layout_.four_columns |= reference.size() > 1;
  for (const NamedSequence& record : reference)
    name_width_ = max_of(name_width_, record.name.size());
}

void MatchLines::begin_batch(std::span<const NamedSequence> queries, const QueryStrands& strands) {
  queries_ = queries;
  strands_ = &strands;
  next_header_ = strands.first;
}

void MatchLines::write(std::span<const Match> matches) {
  output_.write(
      matches.size(),
      [&](size_t begin, size_t end, TextBuffer& text) {
        u64 next_header = begin == 0 ? next_header_ : strands_->strand_of(matches[begin - 1]) + 1;
        for (const Match& match : matches.subspan(begin, end - begin)) {
          if (layout_.paf) {
            add_paf(match, text);
            continue;
          }
          if (const u64 strand = strands_->strand_of(match); strand >= next_header)
            add_headers(std::exchange(next_header, strand + 1), strand + 1, text);
          add_line(match, text);
        }
      },
      layout_.matched_text ? 256 : 8192);
  next_header_ = strands_->strand_of(matches.back()) + 1;
}

void MatchLines::end_batch() {
  if (layout_.paf) return;
  output_.write(strands_->end() - next_header_, [&](size_t begin, size_t end, TextBuffer& text) {
    add_headers(next_header_ + begin, next_header_ + end, text);
  });
}

void MatchLines::add_headers(u64 first, u64 end, TextBuffer& text) const {
  for (u64 strand = first; strand < end; ++strand) {
    const NamedSequence& query = queries_[strands_->query_of(strand)];
    text.add("> ", query.name);
    if (strands_->is_reverse(strand)) text.add(" Reverse");
    if (layout_.query_lengths) text.add("  Len = ", query.letters.size());
    text.add('\n');
  }
}

void MatchLines::add_line(const Match& match, TextBuffer& text) const {
  constexpr size_t longest_numbers = 80;
  const NamedSequence& record = reference_[match.reference];
  char* next = text.room(name_width_ + longest_numbers);
  if (layout_.four_columns) {
    next = put_gap(next);
    std::ranges::copy(record.name, next);
    std::fill(next + record.name.size(), next + name_width_, ' ');
    next = put_gap(next + name_width_);
  }
  u64 query_position = match.query_offset + 1;
  if (match.reverse) {
    const u64 highest = match.query_offset + match.length;
    query_position =
        layout_.forward_positions ? highest : queries_[match.query].letters.size() - highest + 1;
  }
  next = put_gap(put_column(next, match.reference_offset + 1));
  next = put_column(put_gap(put_column(next, query_position)), match.length);
  *next++ = '\n';
  text.advance_to(next);
  if (!layout_.matched_text) return;
  const auto lower_case = [](char c) {
    return static_cast<char>(c >= 'A' && c <= 'Z' ? c | 0x20 : c);
  };
  text.advance_to(
      std::ranges::transform(record.letters.substr(match.reference_offset, match.length),
                             text.room(match.length), lower_case)
          .out);
  text.add('\n');
}

void MatchLines::add_paf(const Match& match, TextBuffer& text) const {
  const NamedSequence& query = queries_[match.query];
  const NamedSequence& record = reference_[match.reference];
  text.add(or_star(query.name), '\t', query.letters.size(), '\t', match.query_offset, '\t',
           match.query_offset + match.length, '\t', match.reverse ? '-' : '+', '\t',
           or_star(record.name), '\t', record.letters.size(), '\t', match.reference_offset, '\t',
           match.reference_offset + match.length, '\t', match.length, '\t', match.length,
           "\t255\tNM:i:0\tcg:Z:", match.length, "M\n");
}

}  // namespace warpwheel::detail
