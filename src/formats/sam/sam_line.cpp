#include "formats/sam/sam_line.hpp"

namespace warpwheel::detail {

[[gnu::flatten]] void add_sam_line(const SamRecord& record, TextBuffer& text) {
  constexpr size_t most_for_numbers = 24;
  const SamPlace& mate = record.mate_place;
  size_t most = record.name.size() + record.place.name.size() + mate.name.size() +
                2 * record.letters.size() + record.comment.size() +
                most_for_numbers * (8 + record.cigar.size());
  for (const SamTag& tag : record.tags) most += 2 * most_for_numbers + tag.text.size();
  char* next = text.reserve(most);
  const auto add = [&next](const auto&... parts) { next = TextBuffer::write(next, parts...); };

  add(record.name, '\t', record.flags, '\t', record.place.name, '\t', record.place.position, '\t',
      unsigned{record.mapping_quality}, '\t');
  if (record.cigar.empty()) add('*');
  for (const std::uint32_t operation : record.cigar)
    add(operation >> 4, SamRecord::cigar_letters[operation & 15]);
  mate.sequence >= 0 && mate.sequence == record.place.sequence ? add("\t=") : add('\t', mate.name);
  add('\t', mate.position, '\t', record.template_length, '\t');
  record.letters.empty() ? add("*\t*") : add(record.letters, '\t', record.qualities);
  if (!record.letters.empty() && record.qualities.empty()) add('*');
  for (const SamTag& tag : record.tags) {
    add('\t', std::string_view(tag.name.data(), 2), ':', tag.type, ':');
    tag.type == 'i' ? add(tag.number) : add(tag.text);
  }
  if (!record.comment.empty()) add('\t', record.comment);
  add('\n');
  text.advance_to(next);
}

}  // namespace warpwheel::detail
