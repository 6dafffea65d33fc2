// Decides which of a read's regions are valid alignments, ranks them, and drops the duplicates.
#pragma once

#include "align/regions.hpp"

namespace warpwheel::detail {

struct ValidateRegions : RegionStage {
  WW_INLINE void operator()(size_t item) const {
    Region& region = regions.items[item];
    if (region.state == Region::pending)
      region.state = is_valid(region) ? Region::valid : Region::failed;
  }

 private:
  WW_INLINE bool is_valid(const Region& region) const {
    const Alignment& a = region.alignment;
    const ReadInfo& info = reads.infos[region.read];
    if (i64{a.extensions[0].score} + a.extensions[1].score < info.min_score ||
        a.read_begin() == a.read_end())
      return false;
    u32 ns = reference.count_ns(a.begin(), a.end());
    if (ns == 0) return true;
    // An N of the read that faces an N of the reference counts once. In a gapped alignment the
    // facing bases are not known yet, so both count.
    const Strand strand = reads.strand(region.read, a.is_reverse);
    const bool is_straight =
        a.extensions[0].diagonal_offset == 0 && a.extensions[1].diagonal_offset == 0;
    for (u32 i = a.read_begin(); i < a.read_end(); ++i)
      ns += strand[i].is_n() && !(is_straight && reference.is_n(a.text_anchor + i - a.read_anchor))
                ? 1
                : 0;
    return ns <= info.most_ns;
  }
};

/// Moves the valid regions to the front, in their order, and returns them.
WW_INLINE Span<Region> keep_valid(Span<Region> list) {
  size_t kept = 0;
  for (size_t i = 0; i < list.size(); ++i) {
    if (list[i].state == Region::valid && kept++ != i) list[kept - 1] = list[i];
  }
  return list.subspan(0, kept);
}

struct CountValid : RegionStage {
  Span<u32> counts;

  WW_INLINE void operator()(size_t read) const {
    counts[read] = static_cast<u32>(keep_valid(regions.of(read)).size());
  }
};

struct ScoresHigher {
  Reads reads;

  WW_INLINE bool operator()(const Region& x, const Region& y) const {
    const Alignment& a = x.alignment;
    const Alignment& b = y.alignment;
    if (a.score() != b.score()) return a.score() > b.score();
    const u64 salt = reads.infos[x.read].salt;
    const auto tie = [=](const Alignment& own) {
      return mix(2 * own.begin() + (own.is_reverse ? 1 : 0) + (salt << 32));
    };
    if (tie(a) != tie(b)) return tie(a) < tie(b);
    // The order is total, so that every sorting algorithm gives the same result.
    return a.text_anchor != b.text_anchor ? a.text_anchor < b.text_anchor : rest_of(x) < rest_of(y);
  }

  static WW_INLINE u64 rest_of(const Region& region) {
    const Alignment& a = region.alignment;
    return mix(mix(u64{a.read_anchor} << 32 | u64{region.half_width[0]} << 16 |
                   region.half_width[1]) +
               (a.end() << 16 | a.read_end())) +
           a.read_begin();
  }
};

struct RankRegions : RegionStage {
  Span<const u32> counts;
  Presorted presorted;

  WW_INLINE void operator()(size_t read) const {
    const Span<Region> own = regions.of(read).subspan(0, counts[read]);
    presorted.sort(own, ScoresHigher{reads});
    for (u32 i = 0; i < own.size(); ++i) own[i].rank = i;
  }
};

struct BeginsEarlier {
  WW_INLINE bool operator()(const Region& x, const Region& y) const {
    return x.alignment.begin() != y.alignment.begin() ? x.alignment.begin() < y.alignment.begin()
                                                      : x.rank < y.rank;
  }
};

/// Leaves the read's distinct alignments at the front, sorted by position, and counts them.
struct Deduplicate : RegionStage {
  Span<u32> counts;
  Presorted presorted;

  WW_INLINE void operator()(size_t read) const {
    const Span<Region> own = regions.of(read).subspan(0, counts[read]);
    presorted.sort(own, BeginsEarlier{});
    for (size_t i = 0; i < own.size(); ++i) {
      for (size_t j = i + 1; j < own.size() && own[j].alignment.begin() < own[i].alignment.end();
           ++j) {
        if (share_a_diagonal(own[i].alignment, own[j].alignment) ||
            (settings.mem.is_on && nearly_coincide(own[i].alignment, own[j].alignment)))
          own[own[i].rank < own[j].rank ? j : i].state = Region::failed;
      }
    }
    counts[read] = static_cast<u32>(keep_valid(own).size());
  }

 private:
  /// Returns whether 95% of the shorter alignment lies within the other, on the reference and on
  /// the read. A short tandem repeat has many such alignments, which are one locus to bwa.
  static WW_INLINE bool nearly_coincide(const Alignment& a, const Alignment& b) {
    const auto coincide = [](i64 begin, i64 end, i64 other_begin, i64 other_end) {
      return 20 * (min_of(end, other_end) - max_of(begin, other_begin)) >
             19 * min_of(end - begin, other_end - other_begin);
    };
    return a.is_reverse == b.is_reverse && coincide(a.begin(), a.end(), b.begin(), b.end()) &&
           coincide(a.read_begin(), a.read_end(), b.read_begin(), b.read_end());
  }

  /// Compares the diagonals at both ends and at the anchor. That approximates bowtie2's test, which
  /// is whether two alignments put any base of the read on the same base of the reference.
  static WW_INLINE bool share_a_diagonal(const Alignment& a, const Alignment& b) {
    if (a.is_reverse != b.is_reverse) return false;
    const auto has = [&](u64 diagonal) {
      return diagonal == a.begin() - a.read_begin() || diagonal == a.text_anchor - a.read_anchor ||
             diagonal == a.end() - a.read_end();
    };
    return has(b.begin() - b.read_begin()) || has(b.text_anchor - b.read_anchor) ||
           has(b.end() - b.read_end());
  }
};

}  // namespace warpwheel::detail
