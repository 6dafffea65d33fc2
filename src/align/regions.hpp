// Extends each candidate to an alignment region. Most extensions need no gaps; the rest go to the
// narrow band, and the few that score badly there go to wider bands.
#pragma once

#include "align/candidates.hpp"
#include "align/extension.hpp"

namespace warpwheel::detail {

struct Region {
  enum State : u8 { pending, pending_without_gaps, awaits_rescue, valid, failed };

  Alignment alignment;
  u32 read;
  u32 rank;                  // 0 for the read's best valid region
  Array<u16, 2> half_width;  // of the band that gave each extension; 0 if it is ungapped
  State state;
  bool may_widen;
  Array<bool, 2> is_poor;  // whether the extension is left to the wide band
};

/// A list to which threads add items in any order. `items` is large enough for all of them.
struct WorkList {
  Span<u32> items;
  u32* count;
  WW_INLINE void add(size_t item) const { items[atomic_add(*count, 1)] = static_cast<u32>(item); }
};

struct RegionStage {
  Reads reads;
  ReferenceView reference;
  AlignSettings settings;
  Lists<Region> regions;

  WW_INLINE Direction direction_of(const Alignment& alignment, u32 read, u32 direction) const {
    return {settings.scoring, reads.strand(read, alignment.is_reverse), reference, alignment,
            direction == 1};
  }

  /// Returns what extension `d` must score for the alignment to be valid. Unless the other
  /// extension is final, it is taken to be perfect.
  WW_INLINE i32 needed(const Region& region, u32 direction, bool is_other_final) const {
    const ReadInfo& info = reads.infos[region.read];
    const i32 other_rows =
        direction == 0 ? info.length - region.alignment.read_anchor : region.alignment.read_anchor;
    return info.min_score - (is_other_final ? region.alignment.extensions[1 - direction].score
                                            : settings.scoring.match * other_rows);
  }

  /// Returns the direction `d`. A local extension of a long read ends once its score is below
  /// -loss.
  WW_INLINE Direction giving_up_at(i32 loss, const Region& region, u32 d) const {
    Direction direction = direction_of(region.alignment, region.read, d);
    if (settings.scoring.is_local && reads.infos[region.read].length > longest_short_read)
      direction.floor = -loss;
    return direction;
  }

  /// Returns the longest gap that could raise an extension's score, and leave it at `least` or
  /// more.
  WW_INLINE u32 useful_half_width(const Region& region, const Direction& direction, i32 score,
                                  i32 least, const WorstStretch& stretch) const {
    if (direction.rows() <= settings.scoring.gap_barrier) return 0;
    const ReadInfo& info = reads.infos[region.read];
    const i32 gain = direction.perfect() - max_of(score + 1, least);
    return min_of<u32>(info.longest_gap,
                       settings.scoring.longest_gap(
                           info.length > longest_short_read ? min_of(gain, stretch.loss()) : gain));
  }
};

struct StartRegions : RegionStage {
  /// A candidate past this rank gets a wide band only if it rivals the best.
  static constexpr u32 most_widened = 128;
  Lists<Candidate> candidates;
  u32 lanes;  // the threads that share a read

  WW_INLINE void operator()(size_t item) const {
    const size_t read = item / lanes;
    const Span<Region> own = regions.of(read);
    const ReadInfo& info = reads.infos[read];
    const u32 length = info.length;
    for (size_t i = item % lanes; i < own.size(); i += lanes) {
      const Candidate& candidate = candidates.of(read)[i];
      const u32 read_anchor = candidate.hit.read_anchor(length);
      const u64 text_anchor =
          min_of<u64>(candidate.hit.start() + read_anchor,
                      reference.record_starts[reference.record_starts.size() - 1] - 1);
      const Candidate& best = candidates.of(read)[0];
      const bool is_likely =
          length > longest_short_read
              ? i < 2 && 2U * candidate.covered >= best.covered
              : i < most_widened || is_rival(candidate, best, info, settings.effort);
      const bool may_widen =
          is_likely && (4 * candidate.covered >= length || candidate.covered >= 64);
      own[i] = {{text_anchor,
                 reference.record_at(text_anchor),
                 static_cast<u16>(read_anchor),
                 candidate.hit.is_reverse(),
                 false,
                 {}},
                static_cast<u32>(read),
                0,
                {},
                Region::pending,
                may_widen,
                {}};
    }
  }
};

/// Extends without gaps, and lists the regions in which a gap could raise the score.
struct ExtendUngapped : RegionStage {
  WorkList open;

  WW_INLINE void operator()(size_t item) const {
    Region& region = regions.items[item];
    if (region.state != Region::pending) return;
    for (u32 d = 0; d < 2; ++d) {
      const Direction direction = direction_of(region.alignment, region.read, d);
      const i32 least = needed(region, d, false);
      const bool has_no_gaps =
          direction.rows() <= settings.scoring.gap_barrier ||
          2 * u64{settings.scoring.gap_barrier} > reads.infos[region.read].length;
      const auto unbeatable =
          static_cast<i32>(direction.perfect() - settings.scoring.cheapest_gap(1));
      region.alignment.extensions[d] =
          extend_ungapped(direction, has_no_gaps ? least : max_of(least, unbeatable));
      const bool is_open =
          !has_no_gaps && region.alignment.extensions[d].score < unbeatable && unbeatable >= least;
      region.half_width[d] = is_open ? NarrowBand::half_width : 0;
    }
    if (region.half_width[0] != 0 || region.half_width[1] != 0) open.add(item);
  }
};

/// One thread takes both directions, since what the first has lost lets the second give up sooner.
struct ExtendNarrowly : RegionStage {
  Span<const u32> open;
  WorkList poor;

  WW_INLINE void operator()(size_t item) const {
    Region& region = regions.items[open[item]];
    WW_NO_UNROLL
    for (u32 d = region.half_width[0] != 0 ? 0 : 1; d < 2 && region.half_width[d] != 0; ++d) {
      const bool is_other_final = d == 0 ? region.half_width[1] == 0 : !region.is_poor[0];
      const Direction direction =
          giving_up_at(settings.scoring.match * i32{longest_short_read}, region, d);
      const i32 least = needed(region, d, is_other_final);
      WorstStretch stretch;
      const Extension best = region.alignment.extensions[d] =
          NarrowBand::extend(direction, least, stretch);
      region.is_poor[d] =
          region.may_widen &&
          useful_half_width(region, direction, best.score, least, stretch) > NarrowBand::half_width;
    }
    if (region.is_poor[0] || region.is_poor[1]) poor.add(open[item]);
  }
};

/// The band memory of `count` workers. Worker w takes the items w, w + count, and so on.
struct BandWorkers {
  Span<i32> scores;
  Span<u8> codes;
  Span<u8> moves;
  size_t count;
  bool interleaves;

  template <class T>
  WW_INLINE Strided<T> slice(Span<T> all, size_t worker) const {
    return {all, interleaves ? worker : worker * (all.size() / count), interleaves ? count : 1};
  }
  WW_INLINE BandMemory memory_of(size_t worker) const {
    return {slice(scores, worker), slice(codes, worker), slice(moves, worker)};
  }
};

/// Widens the band fourfold until no longer gap could pay.
struct ExtendWidely : RegionStage {
  Span<const u32> poor;
  BandWorkers workers;

  WW_INLINE void operator()(size_t worker) const {
    for (size_t item = worker; item < poor.size(); item += workers.count) {
      Region& region = regions.items[poor[item]];
      WW_NO_UNROLL
      for (u32 d = region.is_poor[0] ? 0 : 1; d < 2 && region.is_poor[d]; ++d)
        widen(region, d, workers.memory_of(worker));
    }
  }

  WW_INLINE void widen(Region& region, u32 d, const BandMemory& memory) const {
    const Direction direction = giving_up_at(region.alignment.extensions[1 - d].score, region, d);
    const ReadInfo& info = reads.infos[region.read];
    const Scoring& scoring = settings.scoring;
    const bool is_other_final = d == 1 || !region.is_poor[1];
    if (is_other_final && region.alignment.extensions[1 - d].score == no_score) return;
    const i32 least = needed(region, d, is_other_final);
    Extension& best = region.alignment.extensions[d];
    // If a gap costs more than the local alignment has scored, the part beyond it is better alone.
    const auto bearable = [&](u32 half_width) {
      return scoring.is_local ? min_of(half_width, scoring.longest_gap(region.alignment.score()))
                              : half_width;
    };
    u32 widest =
        bearable(min_of<u32>(info.longest_gap, scoring.longest_gap(direction.perfect() -
                                                                   max_of(best.score + 1, least))));
    for (u32 half_width = NarrowBand::half_width; half_width < widest;) {
      half_width = min_of(4 * half_width, widest);
      const i32 better = max_of(least, best.score + 1);
      // A long read is followed to its end, since only then is its worst stretch known.
      WorstStretch stretch;
      const Extension wider =
          extend_widely(direction, info.length > longest_short_read ? least : better, half_width,
                        direction.rows(), memory, stretch);
      if (wider.score >= better) {
        best = wider;
        region.half_width[d] = static_cast<u16>(half_width);
      }
      widest = bearable(useful_half_width(region, direction, best.score, least, stretch));
    }
  }
};

}  // namespace warpwheel::detail
