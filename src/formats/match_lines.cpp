#include "formats/match_lines.hpp"

#include <array>

namespace warpwheel::detail {
namespace {

constexpr u32 quad_limit = 10000;

/// Each number below 10000 in four characters, after `padding`. 0 has no digit.
constexpr std::array<std::array<char, 4>, quad_limit> make_quads(char padding) {
  std::array<std::array<char, 4>, quad_limit> quads{};
  for (u32 value = 0; value < quad_limit; ++value) {
    for (u32 i = 4, rest = value; i-- > 0; rest /= 10)
      quads[value][i] = rest == 0 ? padding : static_cast<char>('0' + rest % 10);
  }
  return quads;
}

constexpr std::array quads{make_quads(' '), make_quads('0')};

/// Writes a value of 1 or more, as "%8d" does.
inline char* put_column(char* next, u64 value) {
  constexpr u64 fits = u64{quad_limit} * quad_limit;
  const bool is_wide = value >= fits;
  if (is_wide) next = std::to_chars(next, next + 12, value / fits).ptr;
  const auto low = static_cast<u32>(is_wide ? value % fits : value);
  std::memcpy(next, &quads[is_wide ? 1 : 0][low / quad_limit], 4);
  std::memcpy(next + 4, &quads[value >= quad_limit ? 1 : 0][low % quad_limit], 4);
  return next + 8;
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
  constexpr size_t short_name = 32;  // a memset of fixed size needs no call
  const NamedSequence& record = reference_[match.reference];
  char* next = text.reserve(name_width_ + longest_numbers);
  if (layout_.four_columns) {
    next = put_gap(next);
    const std::string_view name = record.name;
    const size_t width = name_width_;
    std::memset(next, ' ', short_name);
    if (width > short_name) std::memset(next, ' ', width);
    if (!name.empty()) std::memcpy(next, name.data(), name.size());
    next = put_gap(next + width);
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
  text.advance_to(
      std::ranges::transform(record.letters.substr(match.reference_offset, match.length),
                             text.reserve(match.length),
                             [](u8 letter) { return static_cast<char>(lower_case(letter)); })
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
