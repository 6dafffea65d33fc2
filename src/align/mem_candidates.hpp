// Chooses the candidates that bwa mem's policy aligns: one for each part of the read, and the
// rivals that could beat a part, lower its mapping quality or be listed beside it.
//
// A candidate's stretch is the best ungapped local alignment on its diagonal. Finding it costs one
// step for each mismatch. Candidates are rivals if their stretches overlap on the read.
#pragma once

#include "align/regions.hpp"

namespace warpwheel::detail {

/// Returns whether half of the shorter of two ranges of a read lies within the other.
WW_INLINE bool overlap_by_half(i32 begin, i32 end, i32 other_begin, i32 other_end) {
  return 2 * (min_of(end, other_end) - max_of(begin, other_begin)) >=
         min_of(end - begin, other_end - other_begin);
}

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
    const u64 equal =
        equal_bases(strand.words[first / 32], reference.word_at(position)) & record.mask_at(position);
    for (u64 unequal = ~equal & even_bits & low_bits(2 * (to - first)) &
                       ~low_bits(2 * (from - min_of(from, first)));
         unequal != 0; unequal &= unequal - 1)
      end_run(first + trailing_zeros(unequal) / 2);
  }
  end_run(to);
  return best;
}

/// What is known of a candidate once it is measured, and then once it is chosen.
struct Prospect {
  i32 estimate;  // of the score with gaps
  u32 record;
  u32 slot;   // of its first region among the read's
  u16 begin;  // `begin` and `end` bound its stretch, from the read's 5' end
  u16 end;
  Array<u16, 2> anchors;  // the second is in another stretch of the diagonal, or is 0
  u8 regions;
  bool may_widen;
};

struct ProspectStage {
  Reads reads;
  ReferenceView reference;
  AlignSettings settings;
  Lists<Candidate> candidates;
  Span<Prospect> prospects;  // one for each candidate
};

/// Sorts each read's candidates, and finds how much of the read lies in frequent seeds alone.
struct RankCandidates : SeedStage {
  Lists<Candidate> candidates;
  Presorted presorted;
  u32 repeat_copies;
  Span<u8> is_crowded;
  Span<u8> repeat_shares;

  WW_INLINE void operator()(size_t item) const {
    const auto read = static_cast<u32>(item);
    const ReadInfo& info = reads.infos[read];
    const Span<Candidate> own = candidates.of(read);
    presorted.sort(own, HasHigherFilterScore{reads});
    is_crowded[read] = ChooseCandidates::has_crowd(own, info) ? 1 : 0;
    // A frequent seed gives several candidates.
    repeat_shares[read] = own.size() < 4 ? 0 : repeat_share(read, info);
  }

  WW_INLINE u8 repeat_share(u32 read, const ReadInfo& info) const {
    const Span<const Seed> own = seeds.of(read);
    u64 frequent = 0;
    u64 rare = 0;
    for (size_t s = 0; s < own.size(); ++s) {
      const Seed& seed = own[s];
      if (seed.rows == 0) continue;
      const u32 begin = seed.is_reverse ? info.length - seed.end : seed.begin;
      const u32 end = begin + seed.end - seed.begin;
      (seed.rows > repeat_copies ? frequent : rare) |=
          low_bits(64 * end / info.length) & ~low_bits(64 * begin / info.length);
    }
    return static_cast<u8>(popcount(frequent & ~rare));
  }
};

struct MeasureCandidates : ProspectStage {
  WW_INLINE void operator()(size_t item) const {
    const Candidate& candidate = candidates.items[item];
    const Scoring& scoring = settings.scoring;
    const Strand strand = reads.strand(candidate.read, candidate.hit.is_reverse());
    const i64 start = candidate.hit.start();
    const u32 seeded = candidate.hit.read_anchor(strand.length);
    const u32 record = reference.record_at(start + seeded);
    const RecordBounds bounds(reference, record);
    const u32 from = seeded - min_of(seeded, longest_short_read);
    const u32 to = min_of(seeded + longest_short_read, strand.length);
    const Stretch best = best_stretch(scoring, strand, reference, bounds, start, from, to);
    Stretch other{0, 0, 0, 0};
    if (scoring.match * (candidate.on_diagonal - (best.end - best.begin)) >=
        settings.mem.least_reported / 2) {
      const bool is_before = best.begin - from > to - best.end;
      other = best_stretch(scoring, strand, reference, bounds, start, is_before ? from : best.end,
                           is_before ? best.begin : to);
    }
    const i32 beyond_gap = scoring.match * (candidate.covered - candidate.on_diagonal) -
                           static_cast<i32>(scoring.cheapest_gap(1));
    const bool has_other = other.score >= max_of(settings.mem.least_reported,
                                                 reads.infos[candidate.read].min_score);
    prospects[item] = {best.score == 0 ? 0 : best.score + max_of(beyond_gap, 0),
                       record,
                       0,
                       static_cast<u16>(strand.is_reverse ? strand.length - best.end : best.begin),
                       static_cast<u16>(strand.is_reverse ? strand.length - best.begin : best.end),
                       {best.anchor, has_other ? other.anchor : u16{0}},
                       0,
                       false};
  }
};

/// Gives each candidate its number of regions, and counts them.
struct ChooseProspects : ProspectStage {
  WW_INLINE u32 operator()(u32 read) const {
    const ReadInfo& info = reads.infos[read];
    const Span<Prospect> own = prospects.subspan(candidates.starts[read], candidates.of(read).size());
    Array<Group, most_groups> groups;
    u32 group_count = 0;
    u32 count = 0;
    for (size_t i = 0; i < own.size(); ++i) {
      Prospect& prospect = own[i];
      if (prospect.estimate == 0) continue;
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
        groups[group_count++] = {prospect.estimate, 0, prospect.begin, prospect.end, 0, is_alt};
        prospect.regions = prospect.anchors[1] != 0 ? 2 : 1;
        prospect.may_widen = true;
      } else if (!admit(prospect, groups[g], info)) {
        continue;
      }
      prospect.slot = count;
      count += prospect.regions;
    }
    return count;
  }

 private:
  static constexpr u32 most_groups = 12;

  struct Group {
    i32 best;  // `best` and `second` are estimates
    i32 second;
    u16 begin;
    u16 end;
    u16 rivals;  // those that are aligned
    bool is_alt;
  };

  WW_INLINE bool admit(Prospect& rival, Group& group, const ReadInfo& info) const {
    const Scoring& scoring = settings.scoring;
    const Effort& effort = settings.effort;
    const i32 doubt = 2 * (scoring.match + scoring.most_mismatch) +
                      min_of(scoring.match * info.length - group.best, group.best) / 4;
    const bool is_close = rival.estimate + doubt >= group.best;
    const u32 listed = settings.mem.most_listed(group.is_alt);
    const bool may_be_written = settings.mem.reports_all
                                    ? 5 * rival.estimate >= 2 * group.best
                                    : group.rivals <= listed && 4 * rival.estimate > 3 * group.best;
    const bool has_room = group.rivals < Effort::factor(info.length) * effort.extensions;
    if (rival.estimate <= group.second && !(has_room && (is_close || may_be_written))) return false;
    rival.regions = 1;
    rival.may_widen = is_close && group.rivals < 4;
    group.second = max_of(group.second, min_of(group.best, rival.estimate));
    group.best = max_of(group.best, rival.estimate);
    ++group.rivals;
    return true;
  }
};

struct StartProspects : ProspectStage {
  Lists<Region> regions;

  WW_INLINE void operator()(size_t item) const {
    const Prospect& prospect = prospects[item];
    const Candidate& candidate = candidates.items[item];
    for (u32 k = 0; k < prospect.regions; ++k) {
      const u16 anchor = prospect.anchors[k];
      regions.of(candidate.read)[prospect.slot + k] = {
          {static_cast<u64>(candidate.hit.start() + anchor), prospect.record, anchor,
           candidate.hit.is_reverse(), false, {}},
          candidate.read, 0, {}, Region::pending, prospect.may_widen, {}};
    }
  }
};

}  // namespace warpwheel::detail
