// Chooses the candidates that bwa mem's policy aligns: one for each part of the read, and the
// rivals that could beat a part, lower its mapping quality or be listed beside it.
//
// A candidate's stretch is the best ungapped local alignment on its diagonal. Finding it costs one
// step for each mismatch. Candidates are rivals if their stretches overlap on the read.
#pragma once

#include "align/mem_screening.hpp"
#include "align/regions.hpp"

namespace warpwheel::detail {

struct Stretch {
  i32 score;
  u16 begin;  // offsets in the candidate's strand
  u16 end;
  u16 anchor;  // the middle of its longest run of matches
};

/// Returns the best stretch between two offsets of a strand whose first base lies at `start`.
WW_INLINE Stretch best_stretch(const Scoring& scoring, const Strand& strand,
                               const ReferenceView& reference, const RecordBounds& record,
                               i64 start, u32 from, u32 to) {
  Stretch best{0, 0, 0, 0};
  Stretch open{0, static_cast<u16>(from), 0, 0};
  u32 run_begin = from;
  u32 longest = 0;
  const auto end_run = [&](u32 at) {
    const u32 run = at - run_begin;
    if (run > longest) open.anchor = static_cast<u16>(at - run / 2);
    longest = max_of(longest, run);
    open.score += scoring.match * static_cast<i32>(run);
    open.end = static_cast<u16>(at);
    if (open.score > best.score) best = open;
    open.score -= scoring.most_mismatch;
    run_begin = at + 1;
    if (open.score > 0) return;
    open = {0, static_cast<u16>(run_begin), 0, 0};
    longest = 0;
  };
  for (u32 first = from / 32 * 32; first < to; first += 32) {
    const i64 position = start + first;
    const u64 equal = equal_bases(strand.words[first / 32], reference.word_at(position)) &
                      record.mask_at(position);
    for (u64 unequal = ~equal & even_bits & low_bits(2 * (to - first)) &
                       ~low_bits(2 * (from - min_of(from, first)));
         unequal != 0; unequal &= unequal - 1)
      end_run(first + trailing_zeros(unequal) / 2);
  }
  end_run(to);
  return best;
}

/// A candidate that has been measured. Its last three fields are set once it is chosen.
struct Prospect {
  SeedHit hit;
  i32 estimate;  // of the score with gaps
  u32 read;
  u32 record;
  u16 begin;  // `begin` and `end` bound its stretch, from the read's 5' end
  u16 end;
  Array<u16, 2> anchors;  // the second is in another stretch of the diagonal, or is 0
  u16 slot;               // of its first region among the read's
  u8 regions;
  enum Band : u8 { no_gaps, narrow, wide } band;
};

struct HasHigherEstimate {
  Reads reads;

  WW_INLINE bool operator()(const Prospect& a, const Prospect& b) const {
    if (a.estimate != b.estimate) return a.estimate > b.estimate;
    const u64 salt = reads.infos[a.read].salt;
    return mix(a.hit.diagonal() + salt) < mix(b.hit.diagonal() + salt);
  }
};

struct ProspectStage {
  Reads reads;
  ReferenceView reference;
  AlignSettings settings;
  Lists<Prospect> prospects;
};

struct ProspectsOf {
  Lists<Prospect> prospects;
  WW_INLINE Span<Prospect> operator()(u32 read) const { return prospects.of(read); }
};

struct MeasureCandidates : ProspectStage {
  Span<Candidate> candidates;  // one for each prospect

  WW_INLINE void operator()(size_t item) const {
    const Candidate& candidate = candidates[item];
    const Scoring& scoring = settings.scoring;
    const Strand strand = reads.strand(candidate.read, candidate.hit.is_reverse());
    const i64 start = candidate.hit.start();
    const u32 seeded = candidate.hit.read_anchor(strand.length);
    const u32 record = reference.record_at(start + seeded);
    const RecordBounds bounds(reference, record);
    const Reach reach(seeded, strand.length);
    const Stretch best =
        best_stretch(scoring, strand, reference, bounds, start, reach.from, reach.to);
    const i32 bases = best.end - best.begin;
    i32 beyond_gap = 0;
    u16 other_anchor = 0;
    if (scoring.match * static_cast<i32>(strand.length - bases) > scoring.cheapest_gap(1)) {
      Prefilter{reads, reference, candidates}(item);
      beyond_gap = scoring.match * min_of<i32>(candidate.covered - candidate.on_diagonal,
                                               strand.length - bases) -
                   static_cast<i32>(scoring.cheapest_gap(1));
      const i32 least = max_of(settings.mem.least_reported, reads.infos[candidate.read].min_score);
      if (2 * scoring.match * (candidate.on_diagonal - bases) >= least) {
        const bool is_before = best.begin - reach.from > reach.to - best.end;
        const Stretch other =
            best_stretch(scoring, strand, reference, bounds, start,
                         is_before ? reach.from : best.end, is_before ? best.begin : reach.to);
        other_anchor = other.score >= least ? other.anchor : 0;
      }
    }
    prospects.items[item] = {
        candidate.hit,
        best.score == 0 ? 0 : best.score + max_of(beyond_gap, 0),
        candidate.read,
        record,
        static_cast<u16>(strand.is_reverse ? strand.length - best.end : best.begin),
        static_cast<u16>(strand.is_reverse ? strand.length - best.begin : best.end),
        {best.anchor, other_anchor},
        0,
        0,
        Prospect::wide};
  }
};

/// Gives each prospect its number of regions, and counts them.
struct ChooseProspects : ProspectStage {
  Presorted presorted;
  Span<u8> is_crowded;

  WW_INLINE u32 operator()(u32 read) const {
    const ReadInfo& info = reads.infos[read];
    const Span<Prospect> own = prospects.of(read);
    presorted.sort(own, HasHigherEstimate{reads});
    is_crowded[read] = has_crowd(own, info) ? 1 : 0;
    Array<Group, most_groups> groups;
    u32 group_count = 0;
    u32 count = 0;
    for (size_t i = 0; i < own.size() && own[i].estimate != 0; ++i) {
      Prospect& prospect = own[i];
      const bool is_alt = settings.mem.is_alt(prospect.record);
      u32 g = 0;
      while (g < group_count &&
             (groups[g].is_alt != is_alt ||
              !overlap_by_half(groups[g].begin, groups[g].end, prospect.begin, prospect.end)))
        ++g;
      if (g == group_count) {
        // A further part is of use only if it may be reported.
        if (g == most_groups || (g != 0 && 4 * prospect.estimate < 3 * settings.mem.least_reported))
          continue;
        groups[group_count++] = {prospect.estimate, prospect.begin, prospect.end, 0, is_alt};
        prospect.regions = prospect.anchors[1] != 0 ? 2 : 1;
      } else if (!admit(prospect, groups[g], info)) {
        continue;
      }
      prospect.slot = static_cast<u16>(count);
      count += prospect.regions;
    }
    return count;
  }

 private:
  static constexpr u32 most_groups = 12;

  struct Group {
    i32 best;  // an estimate
    u16 begin;
    u16 end;
    u16 rivals;  // those that are aligned
    bool is_alt;
  };

  WW_INLINE i32 mismatch_loss() const {
    return settings.scoring.match + settings.scoring.most_mismatch;
  }

  /// Returns whether so many prospects are nearly the best that they may be a sample of many more.
  WW_INLINE bool has_crowd(Span<const Prospect> ranked, const ReadInfo& info) const {
    constexpr u32 crowd = 4;
    return ranked.size() >= crowd && info.length <= longest_short_read &&
           3 * ranked[0].estimate >= settings.scoring.match * info.length &&
           ranked[crowd - 1].estimate + 3 * mismatch_loss() >= ranked[0].estimate;
  }

  WW_INLINE bool admit(Prospect& rival, Group& group, const ReadInfo& info) const {
    // The more that the best prospect has lost, the less its estimate says.
    const i32 doubt = 2 * mismatch_loss() +
                      min_of(settings.scoring.match * info.length - group.best, group.best) / 4;
    const bool is_close = rival.estimate + doubt >= group.best;
    const bool may_be_written = settings.mem.reports_all
                                    ? 5 * rival.estimate >= 2 * group.best
                                    : group.rivals <= settings.mem.most_listed(group.is_alt) &&
                                          4 * rival.estimate > 3 * group.best;
    if (group.rivals >= Effort::factor(info.length) * settings.effort.extensions ||
        (group.rivals != 0 && !is_close && !may_be_written))
      return false;
    // A rival that is further behind than a pair can make up for only gives XS.
    const bool is_far = rival.estimate + doubt + settings.mem.unpaired_penalty < group.best;
    rival.regions = 1;
    rival.band = is_close && group.rivals < 4 ? Prospect::wide
                 : is_far && !may_be_written  ? Prospect::no_gaps
                                              : Prospect::narrow;
    ++group.rivals;
    return true;
  }
};

struct StartProspects : ProspectStage {
  Lists<Region> regions;

  WW_INLINE void operator()(size_t item) const {
    const Prospect& prospect = prospects.items[item];
    for (u32 k = 0; k < prospect.regions; ++k) {
      const u16 anchor = prospect.anchors[k];
      regions.of(prospect.read)[prospect.slot + k] = {
          {static_cast<u64>(prospect.hit.start() + anchor),
           prospect.record,
           anchor,
           prospect.hit.is_reverse(),
           false,
           {}},
          prospect.read,
          0,
          {},
          prospect.band == Prospect::no_gaps ? Region::pending_without_gaps : Region::pending,
          prospect.band == Prospect::wide,
          {}};
    }
  }
};

}  // namespace warpwheel::detail
