// Decides which alignments of two mates are concordant.
#pragma once

#include "align/deduplication.hpp"

namespace warpwheel::detail {

/// The strand and the side on which an alignment's mate belongs.
struct MatePlacement {
  bool is_reverse;
  bool is_downstream;

  WW_INLINE MatePlacement(const PairRules& rules, const Alignment& own, bool is_first) {
    const bool is_fragment_reverse = own.is_reverse != rules.is_reverse[is_first ? 0 : 1];
    is_reverse = is_fragment_reverse != rules.is_reverse[is_first ? 1 : 0];
    is_downstream = is_first != is_fragment_reverse;
  }
};

WW_INLINE i64 five_prime_end(const Alignment& alignment) {
  return static_cast<i64>(alignment.is_reverse ? alignment.end() - 1 : alignment.begin());
}

/// The loop has fixed indexes, since a GPU would copy the settings to slow memory to index them.
WW_INLINE InsertRange range_of(const PairRules& rules, Orientation orientation) {
  InsertRange range = rules.inserts[ff];
  WW_UNROLL
  for (u32 o = fr; o < orientations; ++o) {
    if (o == orientation) range = rules.inserts[o];
  }
  return range;
}

/// How the 5' ends of two mates on one record lie to each other.
struct Insert {
  Orientation orientation;
  u64 size;

  WW_INLINE Insert(const Alignment& first, const Alignment& second) {
    const i64 ahead =
        (five_prime_end(second) - five_prime_end(first)) * (first.is_reverse ? -1 : 1);
    orientation =
        first.is_reverse == second.is_reverse ? (ahead > 0 ? ff : rr) : (ahead > 0 ? fr : rf);
    size = max_of(ahead, -ahead);
  }

  WW_INLINE bool is_proper(const PairRules& rules) const {
    const InsertRange range = range_of(rules, orientation);
    return range.most != 0 && size >= range.least && size <= range.most;
  }
};

WW_INLINE bool are_concordant(const PairRules& rules, const Alignment& own, bool is_first,
                              const Alignment& mate) {
  if (rules.has_inserts)
    return own.record == mate.record &&
           (is_first ? Insert(own, mate) : Insert(mate, own)).is_proper(rules);
  const MatePlacement placement(rules, own, is_first);
  if (own.record != mate.record || mate.is_reverse != placement.is_reverse) return false;
  const u64 up_begin = placement.is_downstream ? own.begin() : mate.begin();
  const u64 up_end = placement.is_downstream ? own.end() : mate.end();
  const u64 down_begin = placement.is_downstream ? mate.begin() : own.begin();
  const u64 down_end = placement.is_downstream ? mate.end() : own.end();
  const u64 fragment = max_of(up_end, down_end) - min_of(up_begin, down_begin);
  const u64 longer = max_of(up_end - up_begin, down_end - down_begin);
  const bool overlap = up_begin < down_end && down_begin < up_end;
  const bool is_in_order = up_begin <= down_begin && up_end <= down_end;
  return fragment >= rules.least_fragment && fragment <= max_of<u64>(rules.most_fragment, longer) &&
         (is_in_order || (rules.may_dovetail && overlap)) && (rules.may_overlap || !overlap) &&
         (rules.may_contain || fragment != longer);
}

/// Each read's list starts with its `counts[read]` valid regions, sorted by position.
struct PairStage : RegionStage {
  Span<const u32> counts;

  WW_INLINE Span<Region> valid_of(u32 read) const {
    return regions.of(read).subspan(0, counts[read]);
  }
  WW_INLINE bool is_first(u32 read) const { return reads.infos[read].role == Role::first_mate; }
  WW_INLINE u32 mate_of(u32 read) const { return is_first(read) ? read + 1 : read - 1; }

  /// Calls visit(index) for the mate's alignments that are concordant with this one.
  template <class Visit>
  WW_INLINE void for_partners(const Region& own, Visit visit) const {
    const Span<const Region> others = valid_of(mate_of(own.read));
    const u64 distance =
        settings.pairs.most_fragment +
        2 * (u64{reads.infos[own.read].length} + reads.infos[mate_of(own.read)].length) + 256;
    const u64 begin = own.alignment.begin();
    for (size_t j = last_where(
             others.size() + 1,
             [&](size_t count) { return others[count - 1].alignment.begin() + distance < begin; });
         j < others.size() && others[j].alignment.begin() <= begin + distance; ++j) {
      if (are_concordant(settings.pairs, own.alignment, is_first(own.read), others[j].alignment))
        visit(static_cast<u32>(j));
    }
  }

  /// Returns the best score among the alignments that are concordant with this one, or no_score.
  WW_INLINE i32 partner_score(const Region& own) const {
    const Span<const Region> others = valid_of(mate_of(own.read));
    i32 best = no_score;
    for_partners(own, [&](u32 j) { best = max_of(best, others[j].alignment.score()); });
    return best;
  }
  /// Returns the best sum of scores of a concordant pair, or about no_score.
  WW_INLINE i32 best_pair_score(u32 read) const {
    const Span<const Region> own = valid_of(read);
    i32 best = no_score;
    for (size_t i = 0; i < own.size(); ++i)
      best = max_of(best, own[i].alignment.score() + partner_score(own[i]));
    return best;
  }
  WW_INLINE i32 best_score(u32 read) const {
    i32 best = no_score;
    for (u32 i = 0; i < counts[read]; ++i) best = max_of(best, valid_of(read)[i].alignment.score());
    return best;
  }
};

}  // namespace warpwheel::detail
