#include "formats/genome_summary.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warpwheel::detail::wga {

GenomeSummary::GenomeSummary(std::span<const NamedSequence> reference) {
  for (const NamedSequence& record : reference) reference_letters_ += record.letters.size();
}

u64 GenomeSummary::merge(std::vector<Range>& ranges) {
  std::ranges::sort(ranges, {}, [](const Range& own) { return std::pair(own.record, own.begin); });
  size_t kept = 0;
  for (const Range& range : ranges) {
    if (kept != 0 && ranges[kept - 1].record == range.record &&
        range.begin <= ranges[kept - 1].end) {
      ranges[kept - 1].end = max_of(ranges[kept - 1].end, range.end);
    } else {
      ranges[kept++] = range;
    }
  }
  ranges.resize(kept);
  u64 letters = 0;
  for (const Range& range : ranges) letters += range.end - range.begin;
  return letters;
}

void GenomeSummary::add(std::span<const GenomeAlignment> alignments,
                        std::span<const NamedSequence> queries) {
  for (const NamedSequence& query : queries) query_letters_ += query.letters.size();
  alignments_ += alignments.size();
  std::vector<Range> query_ranges;
  for (const GenomeAlignment& own : alignments) {
    columns_ += own.columns;
    errors_ += own.errors;
    reference_ranges_.push_back({own.reference, own.reference_begin, own.reference_end});
    query_ranges.push_back({own.query, own.query_begin, own.query_end});
  }
  aligned_query_letters_ += merge(query_ranges);
  if (reference_ranges_.size() > 2 * merged_ranges_) {
    merge(reference_ranges_);
    merged_ranges_ = reference_ranges_.size();
  }
}

std::string GenomeSummary::text() {
  const auto percent = [](u64 part, u64 whole) {
    return 100 * static_cast<double>(part) / static_cast<double>(max_of<u64>(whole, 1));
  };
  const auto share = [&](std::string_view name, u64 aligned, u64 letters) {
    return fmt::format("{}: {} of {} letters aligned ({:.2f}%)\n", name, aligned, letters,
                       percent(aligned, letters));
  };
  return share("reference", merge(reference_ranges_), reference_letters_) +
         share("query", aligned_query_letters_, query_letters_) +
         (alignments_ == 0
              ? "no alignments\n"
              : fmt::format("{} alignment{}, mean identity {:.2f}%\n", alignments_,
                            alignments_ == 1 ? "" : "s", percent(columns_ - errors_, columns_)));
}

}  // namespace warpwheel::detail::wga
