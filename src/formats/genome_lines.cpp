#include "formats/genome_lines.hpp"

namespace warpwheel::detail::wga {
namespace {

template <class Format>
void write_stretches(const Stretches& stretches, TextOutput& output, const Format& format) {
  output.write(
      stretches.size(),
      [&](size_t begin, size_t end, TextBuffer& text) {
        stretches.for_each(begin, end, [&](const Stretch& stretch, const GenomeAlignment& own) {
          format(stretch, own, text);
        });
      },
      Stretches::per_task);
}

void add_run(i64 length, char operation, TextBuffer& text) {
  if (length != 0) text.add(static_cast<u64>(length), operation);
}

void add_gap_run(i64 gap, TextBuffer& text) { add_run(std::abs(gap), gap > 0 ? 'D' : 'I', text); }

void add_eqx_runs(const Stretches& stretches, const Stretch& stretch, TextBuffer& text) {
  i64 written = 0;
  i64 unequal = 0;  // the columns after those written that are known to be unequal
  const auto add_up_to = [&](i64 offset) {
    add_run(unequal, 'X', text);
    add_run(offset - written - unequal, '=', text);
    written = offset;
    unequal = 0;
  };
  stretches.for_unmatched(stretch, [&](i64 offset, bool is_equal) {
    if (is_equal) return;
    if (offset != written + unequal) add_up_to(offset);
    ++unequal;
  });
  add_up_to(stretch.length);
}

void add_delta_start(const Stretches& stretches, size_t number, TextBuffer& text) {
  const GenomeAlignment& own = stretches.alignments[number];
  if (number == 0 || stretches.alignments[number - 1].query != own.query ||
      stretches.alignments[number - 1].reference != own.reference) {
    const NamedSequence& reference = stretches.genomes.reference[own.reference];
    const NamedSequence& query = stretches.genomes.queries[own.query];
    text.add('>', reference.name, ' ', query.name, ' ', reference.letters.size(), ' ',
             query.letters.size(), '\n');
  }
  const auto [first, last] = query_ends(own);
  text.add(own.reference_begin + 1, ' ', own.reference_end, ' ', first, ' ', last, ' ', own.errors,
           ' ', own.errors + own.equal_unknown, " 0\n");
}

/// As in minimap2, equal unknown letters count in NM, and in neither count of columns.
void add_paf_start(const Genomes& genomes, const GenomeAlignment& own, TextBuffer& text) {
  const NamedSequence& reference = genomes.reference[own.reference];
  const NamedSequence& query = genomes.queries[own.query];
  const u64 known = own.columns - own.equal_unknown;
  text.add(query.name, '\t', query.letters.size(), '\t', own.query_begin, '\t', own.query_end, '\t',
           own.reverse ? '-' : '+', '\t', reference.name, '\t', reference.letters.size(), '\t',
           own.reference_begin, '\t', own.reference_end, '\t', known - own.errors, '\t', known,
           "\t255\tNM:i:", own.errors + own.equal_unknown, "\ttp:A:P\tcg:Z:");
}

}  // namespace

std::string delta_header(const std::string& reference_path, const std::string& query_path) {
  return reference_path + ' ' + query_path + "\nNUCMER\n";
}

void write_delta(const Stretches& stretches, TextOutput& output) {
  write_stretches(stretches, output,
                  [&](const Stretch& stretch, const GenomeAlignment& /*own*/, TextBuffer& text) {
                    if (stretch.is_first) add_delta_start(stretches, stretch.alignment, text);
                    if (stretch.gap == 0) return text.add("0\n");
                    const std::string_view sign = stretch.gap > 0 ? "" : "-";
                    text.add(sign, static_cast<u64>(stretch.length + 1), '\n');
                    for (i64 i = 1; i < std::abs(stretch.gap); ++i) text.add(sign, "1\n");
                  });
}

void write_paf(const Stretches& stretches, bool eqx, TextOutput& output) {
  write_stretches(
      stretches, output, [&](const Stretch& stretch, const GenomeAlignment& own, TextBuffer& text) {
        if (stretch.is_first) add_paf_start(stretches.genomes, own, text);
        eqx ? add_eqx_runs(stretches, stretch, text) : add_run(stretch.length, 'M', text);
        stretch.gap == 0 ? text.add('\n') : add_gap_run(stretch.gap, text);
      });
}

std::string cigar_of(const GenomeAlignment& alignment) {
  TextBuffer text;
  for (size_t i = 0; i <= alignment.gaps.size(); ++i) {
    const Stretch stretch = stretch_of(alignment, i);
    add_run(stretch.length, 'M', text);
    add_gap_run(stretch.gap, text);
  }
  return {text.bytes().begin(), text.bytes().end()};
}

}  // namespace warpwheel::detail::wga
