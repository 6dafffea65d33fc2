// Extends regions by bwa mem's rules. An extension is local, but goes on to the read's tip if that
// costs less than a clip. It ends where it has lost all that the other direction has scored.
//
// Most extensions need no gaps. The rest go to the narrow band. A clipped end would always afford a
// wider band, so it gets one only if runs of matches show a diagonal beyond the narrow band.
#pragma once

#include "align/regions.hpp"

namespace warpwheel::detail {

struct ClippingStage : RegionStage {
  /// Returns the most that another path of a direction could gain over the one that ends at `end`.
  static WW_INLINE i32 possible_gain(const Direction& direction, const Extension& end) {
    return direction.perfect() - end.score + (end.rows == direction.rows() ? 0 : direction.clip());
  }

  /// Replaces an extension by that of extend(direction, peak), which starts near the first
  /// mismatch. Returns the possible gain.
  template <class Extend>
  WW_INLINE i32 extend_past_matches(Region& region, u32 d, Extend extend) const {
    Direction direction = direction_of(region.alignment, region.read, d);
    const u32 skipped = direction.skip_matches();
    const i32 matched = settings.scoring.match * static_cast<i32>(skipped);
    direction.floor = 1 - matched - region.alignment.extensions[1 - d].score;
    Peak peak;
    const Extension end = extend(direction, peak);
    region.alignment.extensions[d] = {matched + peak.score, static_cast<u16>(skipped + end.rows),
                                      end.diagonal_offset};
    return possible_gain(direction, end);
  }
};

/// Extends without gaps, and lists the regions in which a gap could pay.
struct ClipUngapped : ClippingStage {
  WorkList open;

  WW_INLINE void operator()(size_t item) const {
    Region& region = regions.items[item];
    const bool may_have_gaps = region.state == Region::pending;
    if (!may_have_gaps && region.state != Region::pending_without_gaps) return;
    region.state = Region::pending;
    for (u32 d = 0; d < 2; ++d) {
      const Direction direction = direction_of(region.alignment, region.read, d);
      Peak peak;
      const Extension end = extend_by_runs(direction, peak);
      region.alignment.extensions[d] = {peak.score, end.rows, 0};
      region.half_width[d] =
          may_have_gaps && possible_gain(direction, end) > settings.scoring.cheapest_gap(1)
              ? NarrowBand::half_width
              : 0;
    }
    if (region.half_width[0] != 0 || region.half_width[1] != 0) open.add(item);
  }

  /// Works like extend_ungapped, but takes each run of matches in one step.
  static WW_INLINE Extension extend_by_runs(Direction direction, Peak& peak) {
    Extension best = direction.nothing();
    i32 total = 0;
    for (u32 taken = 0; taken < min_of(direction.rows(), direction.columns()) &&
                        direction.has_hope(total, taken, best, no_score);) {
      const u32 run = direction.matches_after(taken);
      total += run != 0 ? direction.scoring.match * static_cast<i32>(run)
                        : direction.score(direction.base(taken), direction.reference_code(taken));
      taken += max_of(run, 1U);
      peak.add_row(direction, taken, total);
      if (direction.ends_better(total, taken, best)) best = {total, static_cast<u16>(taken), 0};
    }
    return best;
  }
};

/// Leaves in `half_width` the longest gap that could pay, if that lies beyond the narrow band.
struct ClipNarrowly : ClippingStage {
  Span<const u32> open;

  WW_INLINE void operator()(size_t item) const {
    Region& region = regions.items[open[item]];
    WW_NO_UNROLL
    for (u32 d = region.half_width[0] != 0 ? 0 : 1; d < 2 && region.half_width[d] != 0; ++d) {
      const i32 gain = extend_past_matches(region, d, [](const Direction& direction, Peak& peak) {
        return NarrowBand::extend(direction, no_score, peak);
      });
      // If a gap costs all that the alignment has scored, the part beyond it stands alone.
      const u32 longest =
          min_of<u32>(reads.infos[region.read].longest_gap,
                      settings.scoring.longest_gap(min_of(gain, region.alignment.score()) - 1));
      region.is_poor[d] = region.may_widen && longest > NarrowBand::half_width;
      if (region.is_poor[d]) region.half_width[d] = static_cast<u16>(longest);
    }
  }
};

/// Narrows the band of each poor extension to the farthest diagonal whose runs of matches could pay
/// for the gap that leads there, and lists the regions that have such a diagonal.
struct FindFarDiagonals : ClippingStage {
  Span<const u32> open;
  WorkList poor;

  WW_INLINE void operator()(size_t item) const {
    Region& region = regions.items[open[item]];
    WW_NO_UNROLL
    for (u32 d = 0; d < 2; ++d) {
      if (!region.is_poor[d]) continue;
      const u32 farthest = farthest_diagonal(region, d);
      // The band leaves room for a short gap beyond the long one.
      region.is_poor[d] = farthest > NarrowBand::half_width;
      region.half_width[d] =
          static_cast<u16>(region.is_poor[d] ? min_of<u32>(farthest + 6, region.half_width[d])
                                             : NarrowBand::half_width);
    }
    if (region.is_poor[0] || region.is_poor[1]) poor.add(open[item]);
  }

 private:
  WW_INLINE u32 farthest_diagonal(const Region& region, u32 d) const {
    constexpr i32 in_short_runs = 6;
    const Alignment& alignment = region.alignment;
    const Strand strand = reads.strand(region.read, alignment.is_reverse);
    Direction direction = direction_of(alignment, region.read, d);
    direction.skip_matches();
    const u32 rows = direction.rows();
    const i64 start = static_cast<i64>(alignment.text_anchor) - alignment.read_anchor;
    const i32 widest = region.half_width[d];
    i32 farthest = 0;
    for (i32 first = -widest; first <= widest; first += 32) {
      Array<u32, 32> covered{};
      // The words start at the read's tip, so that a short end lies within one.
      for (u32 done = 0; done < rows; done += 32) {
        const u32 count = min_of(rows - done, 32U);
        const u32 offset = d == 0 ? done : strand.length - done - count;
        for_diagonals(strand.word_at(offset, count), reference, start + offset + first,
                      [&](u32 i, u64 equal) {
                        covered[i] +=
                            popcount(Prefilter::covered_from(Prefilter::run_starts(equal)));
                      });
      }
      WW_UNROLL
      for (u32 i = 0; i < 32; ++i) {
        const i32 gap = max_of<i32>(first + i, -first - i);
        const i32 gain = settings.scoring.match * (static_cast<i32>(covered[i]) + in_short_runs);
        if (covered[i] != 0 && gap <= widest &&
            gain + direction.clip() > settings.scoring.cheapest_gap(max_of(gap, 1)))
          farthest = max_of(farthest, gap);
      }
    }
    return farthest;
  }
};

struct ClipWidely : ClippingStage {
  Span<const u32> poor;
  BandWorkers workers;

  WW_INLINE void operator()(size_t worker) const {
    const BandMemory memory = workers.memory_of(worker);
    for (size_t item = worker; item < poor.size(); item += workers.count) {
      Region& region = regions.items[poor[item]];
      WW_NO_UNROLL
      for (u32 d = region.is_poor[0] ? 0 : 1; d < 2 && region.is_poor[d]; ++d) {
        const u32 half_width = region.half_width[d];
        extend_past_matches(region, d, [&](Direction direction, Peak& peak) {
          // The bases of a long gap do not count toward the drop.
          direction.scoring.z_drop +=
              static_cast<i32>(half_width) * settings.scoring.insertion_next;
          return extend_widely(direction, no_score, half_width, direction.rows(), memory, peak);
        });
      }
    }
  }
};

}  // namespace warpwheel::detail
