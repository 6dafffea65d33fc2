#include "formats/coords_table.hpp"

#include <fmt/format.h>

#include "formats/genome_lines.hpp"
#include "io/input/byte_source.hpp"

namespace warpwheel::detail::wga {

void CoordsTable::add(std::span<const GenomeAlignment> alignments,
                      std::span<const NamedSequence> queries) {
  for (const GenomeAlignment& own : alignments) {
    const std::string_view name = queries[own.query].name;
    if (query_names_.empty() || query_names_.back() != name) query_names_.emplace_back(name);
    const auto [first, last] = query_ends(own);
    const auto columns = static_cast<float>(own.columns);
    const float identity = (columns - static_cast<float>(own.errors)) / columns * 100;
    // Only an alignment without errors may be shown as 100.00.
    rows_.push_back({own.reference, own.reference_begin + 1, own.reference_end,
                     query_names_.size() - 1, first, last,
                     own.errors == 0 ? identity : min_of(identity, 99.99F)});
  }
}

void CoordsTable::write(OutputFile& file, ThreadPool& pool) {
  std::ranges::stable_sort(rows_, {}, [&](const Row& row) {
    return std::tuple(reference_[row.reference].name, row.reference_first,
                      std::string_view(query_names_[row.query]), row.query_first);
  });
  file.write(bytes_of_text(
      "\n    [S1]     [E1]  |     [S2]     [E2]  |  [LEN 1]  [LEN 2]  |  [% IDY]  | [TAGS]\n" +
      std::string(85, '=') + '\n'));
  TextOutput(file, pool).write(rows_.size(), [&](size_t begin, size_t end, TextBuffer& text) {
    for (const Row& row : std::span(rows_).subspan(begin, end - begin)) {
      const auto [low, high] = std::minmax(row.query_first, row.query_last);
      text.add(fmt::format("{:8} {:8}  | {:8} {:8}  | {:8} {:8}  | {:8.2f}  | {}\t{}\n",
                           row.reference_first, row.reference_last, row.query_first, row.query_last,
                           row.reference_last - row.reference_first + 1, high - low + 1,
                           row.identity, reference_[row.reference].name, query_names_[row.query]));
    }
  });
}

}  // namespace warpwheel::detail::wga
