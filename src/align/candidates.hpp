// From seeds to the few places that are worth aligning: locate, merge by diagonal, and rank by how
// much of the read runs of matches cover there.
#pragma once

#include "align/seeding.hpp"

namespace warpwheel::detail {

/// A located seed in a word. They sort by strand and diagonal, and then the most central pin first.
struct SeedHit {
  static constexpr u32 pin_bits = 17;
  static constexpr u64 bias = 1 << 16;
  u64 word;

  static WW_INLINE SeedHit of(bool is_reverse, u64 anchor, u32 pin, u32 length) {
    const u32 from_middle = pin < length / 2 ? 2 * (length / 2 - pin) - 1 : 2 * (pin - length / 2);
    return {u64{is_reverse} << 63 | (anchor + bias - pin) << pin_bits | from_middle};
  }
  WW_INLINE u64 diagonal() const { return word >> pin_bits; }
  WW_INLINE bool is_reverse() const { return word >> 63 != 0; }
  WW_INLINE u32 pin(u32 length) const {
    const auto code = static_cast<u32>(word & low_bits(pin_bits));
    return code % 2 == 1 ? length / 2 - (code + 1) / 2 : length / 2 + code / 2;
  }
  /// Of the read's first base, were there no gap.
  WW_INLINE i64 start() const {
    return static_cast<i64>(word << 1 >> (pin_bits + 1)) - static_cast<i64>(bias);
  }
};

struct CountHits : SeedStage {
  WW_INLINE u32 operator()(u32 s) const {
    const Seed& seed = seeds.items[s];
    return seed.rows == 0 ? 0 : SeedPlan(reads.infos[seed.read], effort).hits_of(seed, effort);
  }
};

struct HitStage : SeedStage {
  Lists<SeedHit> hits;  // by seed

  WW_INLINE Span<SeedHit> of_read(u32 read) const {
    const u32 first = hits.starts[seeds.starts[read]];
    return hits.items.subspan(first, hits.starts[seeds.starts[read + 1]] - first);
  }
};

/// Until it is located, a hit's word is the number of its seed.
struct NameHits : HitStage {
  WW_INLINE void operator()(size_t s) const {
    const Span<SeedHit> own = hits.of(s);
    for (size_t i = 0; i < own.size(); ++i) own[i].word = s;
  }
};

template <int Lanes>
struct LocateHits : HitStage {
  WW_INLINE void operator()(size_t group) const {
    const size_t first = group * Lanes;
    Array<u64, Lanes> rows;
    for (u32 i = 0; i < Lanes; ++i) {
      const size_t hit = min_of(first + i, hits.items.size() - 1);
      const u64 s = hits.items[hit].word;
      const Seed& seed = seeds.items[s];
      // A sample is spread evenly, from a row that depends on the read.
      const u64 count = hits.starts[s + 1] - hits.starts[s];
      const u64 k = hit - hits.starts[s];
      rows[i] =
          seed.first_row +
          (count == seed.rows
               ? k
               : (k * seed.rows / count + mix(reads.infos[seed.read].salt + seed.end) % seed.rows) %
                     seed.rows);
    }
    rows = find_positions<Lanes>(index, rows);
    for (u32 i = 0; i < Lanes && first + i < hits.items.size(); ++i) {
      const Seed& seed = seeds.items[hits.items[first + i].word];
      const ReadInfo& info = reads.infos[seed.read];
      const u32 margin = info.seed_length / 2;
      const u32 pin = min_of(max_of<u32>(info.length / 2, seed.begin + margin), seed.end - margin);
      hits.items[first + i] =
          SeedHit::of(seed.is_reverse, rows[i] + pin - seed.begin, pin, info.length);
    }
  }
};

/// Moves one hit of each diagonal to the front of the read's, and counts them.
struct MergeHits : HitStage {
  WW_INLINE u32 operator()(u32 read) const {
    const Span<SeedHit> own = of_read(read);
    const auto merge_neighbours = [&](size_t count) {
      size_t kept = 0;
      for (size_t i = 0; i < count; ++i) {
        if (kept == 0 || own[kept - 1].diagonal() != own[i].diagonal()) own[kept++] = own[i];
        own[kept - 1].word = min_of(own[kept - 1].word, own[i].word);
      }
      return kept;
    };
    // Most reads have one diagonal, and need no sort.
    const size_t count = merge_neighbours(own.size());
    sort_alone(own.subspan(0, count), [](SeedHit a, SeedHit b) { return a.word < b.word; });
    return static_cast<u32>(merge_neighbours(count));
  }
};

struct Site {
  SeedHit hit;
  u32 read;
  u16 covered;      // bases of the read in runs of matches, on this diagonal or one near it
  u16 on_diagonal;  // in such runs on this one

  WW_INLINE u32 promise() const { return 3 * covered + on_diagonal; }
};

struct ListSites : HitStage {
  Lists<Site> sites;

  WW_INLINE void operator()(size_t read) const {
    const Span<const SeedHit> merged = of_read(read);
    const Span<Site> own = sites.of(read);
    for (size_t i = 0; i < own.size(); ++i) own[i] = {merged[i], static_cast<u32>(read), 0, 0};
  }
};

struct WeighSites {
  Reads reads;
  ReferenceView reference;
  Span<Site> sites;

  /// Where runs of 8 start, and the bases that runs from there cover.
  static WW_INLINE u64 run_starts(u64 equal) {
    equal &= equal >> 2;
    equal &= equal >> 4;
    return equal & equal >> 8;
  }
  static WW_INLINE u64 covered_from(u64 starts) {
    starts |= starts << 2;
    starts |= starts << 4;
    return starts | starts << 8;
  }

  WW_INLINE void operator()(size_t item) const {
    Site& site = sites[item];
    const Strand strand = reads.strand(site.read, site.hit.is_reverse());
    u32 covered = 0;
    u32 on_diagonal = 0;
    for (u32 w = 0; w < strand.word_count(); ++w) {
      u64 starts = 0;
      u64 own = 0;
      for_diagonals(strand.words[w], reference, site.hit.start() + 32 * w - 16,
                    [&](u32 i, u64 equal) {
                      starts |= run_starts(equal);
                      if (i == 16) own = equal;
                    });
      // Where the diagonal itself matches well, its short runs count too.
      const bool is_close = 4 * count_ones(own) >= 3 * count_ones(strand.words[w].known);
      own = is_close ? own : covered_from(run_starts(own));
      covered += count_ones(covered_from(starts) | own);
      on_diagonal += count_ones(own);
    }
    site.covered = static_cast<u16>(covered);
    site.on_diagonal = static_cast<u16>(on_diagonal);
  }
};

/// Moves the most promising sites to the front of the read's, and counts those to align.
struct ChooseSites {
  Reads reads;
  Effort effort;
  Lists<Site> sites;

  WW_INLINE u32 operator()(u32 read) const {
    const Span<Site> own = sites.of(read);
    const ReadInfo& info = reads.infos[read];
    const u32 factor = Effort::factor(info.length);
    const u64 salt = info.salt;
    sort_alone(own, [=](const Site& a, const Site& b) {
      return a.promise() != b.promise()
                 ? a.promise() > b.promise()
                 : mix(a.hit.diagonal() + salt) < mix(b.hit.diagonal() + salt);
    });
    if (own.empty() || effort.is_thorough)
      return min_of<u32>(own.size(), factor * effort.extensions);
    // Past two, only sites that could well be the best; the less that covers, the more could.
    // A single read tries more, since no mate leads it to its place.
    const u32 best = own[0].covered;
    const u32 doubt = (info.length - best) / 4 + (info.role == Role::single || factor > 1 ? 4 : 0);
    u32 count = 0;
    for (u32 i = 0; i < own.size() && i < factor * effort.extensions; ++i) {
      if (i < 2 ? 2U * own[i].covered >= best : own[i].covered + doubt >= best)
        own[count++] = own[i];
    }
    return count;
  }
};

}  // namespace warpwheel::detail
