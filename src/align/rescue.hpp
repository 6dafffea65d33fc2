// Rescues mates: a read is sought in the window beside an alignment of its mate, the anchor mate.
#pragma once

#include "align/pairing.hpp"

namespace warpwheel::detail {

struct RescueStage : PairStage {
  /// Calls visit(anchor mate, orientation) for the mate's alignments beside which this read is to
  /// be sought. Only rules with insert ranges use the orientation.
  template <class Visit>
  WW_INLINE void for_anchor_mates(u32 read, Visit visit) const {
    const ReadInfo& info = reads.infos[read];
    if (info.role == Role::single || info.strands == 0) return;
    const Span<const Region> anchor_mates = valid_of(mate_of(read));
    const i32 best_pair = best_pair_score(mate_of(read));
    if (settings.mem.is_on) return for_anchor_mates_of_mem(read, best_pair, visit);
    const i32 perfect = settings.scoring.match * info.length;
    // A pair further behind than this hardly lowers the mapping quality.
    const i32 margin = (perfect - info.min_score) / (settings.scoring.is_local ? 3 : 2);
    for (size_t i = 0; i < anchor_mates.size(); ++i) {
      if (anchor_mates[i].rank >= Effort::factor(info.length) * settings.effort.rescues) continue;
      if (!settings.effort.is_thorough &&
          anchor_mates[i].alignment.score() + perfect + margin < best_pair)
        continue;
      if (partner_score(anchor_mates[i]) < settings.scoring.with_one_mismatch(info.length))
        visit(anchor_mates[i], fr);
    }
  }

 private:
  template <class Visit>
  WW_INLINE void for_anchor_mates_of_mem(u32 read, i32 best_pair, Visit visit) const {
    const Scoring& scoring = settings.scoring;
    const u32 length = reads.infos[read].length;
    const Span<const Region> anchor_mates = valid_of(mate_of(read));
    // A pair that is ten matches behind the best leaves its mapping quality at 60.
    const i32 least = max_of(best_score(mate_of(read)) - settings.mem.unpaired_penalty,
                             best_pair - scoring.match * static_cast<i32>(length + 10));
    for (size_t i = 0; i < anchor_mates.size(); ++i) {
      if (anchor_mates[i].rank >= Effort::factor(length) * settings.effort.rescues ||
          anchor_mates[i].alignment.score() < least)
        continue;
      // A read with several alignments may have a better one that was not among its candidates.
      if (partner_score(anchor_mates[i]) >=
          (counts[read] == 1 ? 0 : scoring.with_one_mismatch(length)))
        continue;
      WW_UNROLL
      for (u32 o = 0; o < orientations; ++o) {
        if (settings.pairs.inserts[o].most != 0) visit(anchor_mates[i], Orientation{o});
      }
    }
  }
};

struct CountWithRescues : RescueStage {
  WW_INLINE u32 operator()(u32 read) const {
    u32 count = counts[read];
    for_anchor_mates(read, [&](const Region& /*anchor_mate*/, Orientation /*unused*/) { ++count; });
    return count;
  }
};

/// Until RescueMates has run, a rescue's region holds the alignment of its anchor mate, and its
/// rank is the orientation.
struct ListWithRescues : RescueStage {
  Lists<Region> next;
  WorkList rescues;

  WW_INLINE void operator()(size_t item) const {
    const auto read = static_cast<u32>(item);
    u32 slot = next.starts[read];
    for (u32 i = 0; i < counts[read]; ++i) next.items[slot++] = valid_of(read)[i];
    for_anchor_mates(read, [&](const Region& anchor_mate, Orientation orientation) {
      rescues.add(slot);
      next.items[slot++] = {anchor_mate.alignment, read, orientation, {}, Region::awaits_rescue,
                            anchor_mate.rank == 0, {}};
    });
  }
};

/// Anchors a read on the diagonal of its window that has the most runs of four matches.
struct RescueMates : RegionStage {
  Span<const u32> rescues;

  static WW_INLINE u64 run_starts(u64 equal) {
    equal &= equal >> 2;
    return equal & equal >> 4;
  }

  WW_INLINE void operator()(size_t item) const {
    Region& region = regions.items[rescues[item]];
    const Alignment anchor_mate = region.alignment;
    const ReadInfo& info = reads.infos[region.read];
    const Window window = settings.pairs.has_inserts
                              ? window_of_inserts(anchor_mate, Orientation{region.rank}, info)
                              : window_of_fragments(anchor_mate, info);
    const Strand strand = reads.strand(region.read, window.is_reverse);
    const RecordBounds record(reference, anchor_mate.record);
    u32 most = 0;
    i64 start = 0;
    for (i64 first = window.first; first <= window.last; first += 32) {
      const auto consider = [&](u32 i, u32 runs) {
        if (runs <= most || first + i > window.last) return;
        most = runs;
        start = first + i;
      };
      if (first < record.begin || first + 32 + strand.length > record.end) {
        WW_NO_UNROLL
        for (u32 i = 0; i < 32; ++i) consider(i, runs_within(strand, first + i, record));
        continue;
      }
      Array<u32, 32> runs{};
      for (u32 w = 0; w < strand.word_count(); ++w)
        for_diagonals(strand.words[w], reference, first + 32 * w,
                      [&](u32 i, u64 equal) { runs[i] += popcount(run_starts(equal)); });
      WW_UNROLL
      for (u32 i = 0; i < 32; ++i) consider(i, runs[i]);
    }
    const Run longest = longest_run(strand, start, record);
    const u32 read_anchor = longest.middle;
    const auto position = static_cast<u64>(start + read_anchor);
    const bool is_found = most >= min_of(strand.length / 8, 14U) &&
                          position >= reference.record_starts[anchor_mate.record] &&
                          position <= reference.record_end(anchor_mate.record);
    // bwa clips a mate without a penalty if no seed of its own could have found it.
    region.alignment = {position,
                        anchor_mate.record,
                        static_cast<u16>(read_anchor),
                        window.is_reverse,
                        longest.length < settings.mem.seed_length,
                        {}};
    region.state = is_found ? Region::pending : Region::failed;
  }

 private:
  /// The range of positions that the first base of one strand of the read may have.
  struct Window {
    i64 first;
    i64 last;
    bool is_reverse;
  };
  struct Run {
    u32 length;
    u32 middle;
  };

  WW_INLINE Window within_record(Window all, u32 record, i64 length, i64 slack) const {
    return {max_of(all.first, static_cast<i64>(reference.record_starts[record]) - slack),
            min_of(all.last, static_cast<i64>(reference.record_end(record)) - length + slack),
            all.is_reverse};
  }

  WW_INLINE Window window_of_inserts(const Alignment& anchor_mate, Orientation orientation,
                                     const ReadInfo& info) const {
    const InsertRange range = range_of(settings.pairs, orientation);
    const bool is_parallel = orientation == ff || orientation == rr;
    const bool is_reverse = anchor_mate.is_reverse == is_parallel;
    const bool is_ahead =
        (orientation == ff || orientation == fr) != (is_parallel && info.role == Role::first_mate);
    const i64 length = info.length;
    const i64 slack = length / 4;
    const i64 origin = five_prime_end(anchor_mate) - (is_reverse ? length - 1 : 0);
    const Window all =
        is_ahead != anchor_mate.is_reverse
            ? Window{origin + range.least - slack, origin + range.most + slack, is_reverse}
            : Window{origin - range.most - slack, origin - range.least + slack, is_reverse};
    return within_record(all, anchor_mate.record, length, length);
  }

  WW_INLINE Window window_of_fragments(const Alignment& anchor_mate, const ReadInfo& info) const {
    const PairRules& rules = settings.pairs;
    const MatePlacement placement(rules, anchor_mate, info.role == Role::second_mate);
    const i64 length = info.length;
    const i64 slack = settings.scoring.is_local ? length : NarrowBand::half_width;
    const auto begin = static_cast<i64>(anchor_mate.begin());
    const auto end = static_cast<i64>(anchor_mate.end());
    // `least` and `most` bound the distance from the anchor mate's outer end to the read's.
    const i64 least =
        (rules.may_dovetail ? 0 : max_of<i64>(rules.least_fragment, max_of(length, end - begin))) -
        slack;
    const i64 most = max_of<i64>(rules.most_fragment, max_of(length, end - begin)) + slack;
    const Window all =
        placement.is_downstream
            ? Window{begin + least - length, begin + most - length, placement.is_reverse}
            : Window{end - most, end - least, placement.is_reverse};
    return within_record(all, anchor_mate.record, length, slack);
  }

  WW_INLINE u64 equal_within(const Strand& strand, u32 w, i64 start,
                             const RecordBounds& record) const {
    const i64 position = start + 32 * i64{w};
    return equal_bases(strand.words[w], reference.word_at(position)) & record.mask_at(position);
  }

  WW_INLINE u32 runs_within(const Strand& strand, i64 start, const RecordBounds& record) const {
    u32 runs = 0;
    for (u32 w = 0; w < strand.word_count(); ++w)
      runs += popcount(run_starts(equal_within(strand, w, start, record)));
    return runs;
  }

  WW_INLINE Run longest_run(const Strand& strand, i64 start, const RecordBounds& record) const {
    u32 longest = 0;
    u32 middle = 0;
    u64 equal = 0;
    for (u32 i = 0, run = 0; i < strand.length; ++i, equal >>= 2) {
      if (i % 32 == 0) equal = equal_within(strand, i / 32, start, record);
      run = (equal & 1) != 0 ? run + 1 : 0;
      if (run <= longest) continue;
      longest = run;
      middle = i + 1 - run / 2;
    }
    return {longest, middle};
  }
};

}  // namespace warpwheel::detail
