// Checksums of each stage's results, so that a difference between two devices can be traced to the
// stage that made it.
#pragma once

#include "align/reporting.hpp"

namespace warpwheel::detail {

class ReadChecksum {
 public:
  WW_INLINE explicit ReadChecksum(u64 number) : value_(mix(number)) {}

  template <class... Values>
  WW_INLINE void add(Values... values) {
    ((value_ = mix(value_ + static_cast<u64>(values))), ...);
  }
  WW_INLINE void add_alignment(const Alignment& a) {
    add(a.is_reverse, a.begin(), a.end(), a.read_begin(), a.read_end(), a.score());
  }
  WW_INLINE void add_to(u64& sum) const { atomic_add(sum, value_); }

 private:
  u64 value_;
};

/// This stage must run before the hits are merged.
struct SumSeedsAndHits : HitStage {
  u64 first_number;
  StageChecksums* sums;

  WW_INLINE void operator()(size_t read) const {
    ReadChecksum of_seeds(first_number + read);
    ReadChecksum of_hits(first_number + read);
    const Span<const Seed> own = seeds.of(read);
    for (size_t d = 0; d < own.size(); ++d)
      of_seeds.add(own[d].first_row, own[d].rows, own[d].begin);
    const Span<const SeedHit> located = of_read(static_cast<u32>(read));
    for (size_t h = 0; h < located.size(); ++h) of_hits.add(located[h].word);
    of_seeds.add_to(sums->seeds);
    of_hits.add_to(sums->hits);
  }
};

struct SumScoresAndReports : ReportStage {
  Span<const Indel> indels;
  Span<const Standing> standings;  // one for each report, or none
  u64 first_number;
  StageChecksums* sums;

  WW_INLINE void operator()(size_t read) const {
    ReadChecksum of_scores(first_number + read);
    ReadChecksum of_reports(first_number + read);
    for (u32 i = 0; i < counts[read]; ++i) of_scores.add_alignment(regions.of(read)[i].alignment);
    of_reports.add(results[read].second, results[read].other_score, results[read].pairing);
    for (u32 k = 0; k < results[read].reports; ++k) {
      const AlignmentRecord& report = reports.of(read)[k];
      of_reports.add_alignment(report.alignment);
      if (!standings.empty()) {
        const Standing& s = standings[reports.starts[read] + k];
        // The values of `order` have gaps that depend on the batch, so they are left out.
        of_reports.add(s.listed_by != Standing::none, s.rival_score, s.alt_score, s.pair_lead,
                       s.near_rivals, s.near_pairs, s.repeat_share, s.kind);
      }
      for (u32 d = 0; d < 2; ++d) {
        for (u32 i = report.first_indel[d]; i < report.first_indel[d] + report.indels[d]; ++i)
          of_reports.add(indels[i].offset, indels[i].length);
      }
    }
    of_scores.add_to(sums->scores);
    of_reports.add_to(sums->alignments);
  }
};

}  // namespace warpwheel::detail
