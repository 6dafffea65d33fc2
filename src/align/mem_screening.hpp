// Screens the candidates under bwa mem's policy, so that most copies of a repeat cost one word
// comparison for each 32 bases. A candidate's sketch is its best run of whole blocks, without gaps.
#pragma once

#include "align/candidates.hpp"

namespace warpwheel::detail {

/// Returns whether half of the shorter of two ranges of a read lies within the other.
WW_INLINE bool overlap_by_half(i32 begin, i32 end, i32 other_begin, i32 other_end) {
  return 2 * (min_of(end, other_end) - max_of(begin, other_begin)) >=
         min_of(end - begin, other_end - other_begin);
}

/// The offsets of a strand that are examined for a hit. A long read is examined near the seed.
struct Reach {
  u32 from;
  u32 to;

  WW_INLINE Reach(u32 read_anchor, u32 length)
      : from(read_anchor - min_of(read_anchor, longest_short_read)),
        to(min_of(read_anchor + longest_short_read, length)) {}
};

/// What its seeds say of a read's copies, of which the search aligns only a sample.
struct Repetition {
  u8 share;   // of the read that lies in frequent seeds alone, in 64ths
  u8 copies;  // the other places that match 40% of the read exactly, capped at the type's limit
};

struct FindRepetition : SeedStage {
  Span<const u32> candidate_starts;
  u32 repeat_copies;
  Span<Repetition> repetitions;

  WW_INLINE void operator()(size_t read) const {
    const u32 length = reads.infos[read].length;
    const Span<const Seed> own = seeds.of(read);
    const bool has_copies = candidate_starts[read + 1] - candidate_starts[read] > 1;
    u64 frequent = 0;
    u64 rare = 0;
    u32 places = 1;
    for (size_t s = 0; s < own.size() && has_copies; ++s) {
      const Seed& seed = own[s];
      if (seed.rows == 0) continue;
      const u32 bases = seed.end - seed.begin;
      const u32 begin = seed.is_reverse ? length - seed.end : seed.begin;
      (seed.rows > repeat_copies ? frequent : rare) |=
          low_bits(64 * (begin + bases) / length) & ~low_bits(64 * begin / length);
      if (5 * bases >= 2 * length)
        places = max_of(places, max_of<u32>(seed.rows, seed.shorter_rows));
    }
    repetitions[read] = {static_cast<u8>(popcount(frequent & ~rare)),
                         static_cast<u8>(min_of(places - 1, 255U))};
  }
};

struct Sketch {
  i32 score;
  u16 begin;  // `begin` and `end` count from the read's 5' end
  u16 end;
  bool is_alt;
  bool is_kept;
};

struct SketchStage {
  Reads reads;
  ReferenceView reference;
  AlignSettings settings;
  Lists<Candidate> candidates;
  Span<Sketch> sketches;  // one for each candidate

  WW_INLINE Span<Sketch> sketches_of(u32 read) const {
    return sketches.subspan(candidates.starts[read], candidates.of(read).size());
  }
};

struct SketchCandidates : SketchStage {
  WW_INLINE void operator()(size_t item) const {
    constexpr u32 block = 8;
    const Candidate& candidate = candidates.items[item];
    const Scoring& scoring = settings.scoring;
    const Strand strand = reads.strand(candidate.read, candidate.hit.is_reverse());
    const i64 start = candidate.hit.start();
    const u32 seeded = candidate.hit.read_anchor(strand.length);
    const Reach reach(seeded, strand.length);
    i32 best = 0;
    i32 open = 0;
    u32 open_begin = reach.from / 32 * 32;
    u32 begin = open_begin;
    u32 end = begin;
    for (u32 first = begin; first < reach.to; first += 32) {
      const ReadWord& word = strand.words[first / 32];
      const u64 equal = equal_bases(word, reference.word_at(start + first));
      WW_UNROLL
      for (u32 k = 0; k < 32; k += block) {
        const auto count = [&](u64 bits) {
          return static_cast<i32>(popcount(static_cast<u32>(bits >> 2 * k) & 0xFFFF));
        };
        open += (scoring.match + scoring.most_mismatch) * count(equal) -
                scoring.most_mismatch * count(word.known);
        begin = open > best ? open_begin : begin;
        end = open > best ? first + k + block : end;
        best = max_of(best, open);
        open_begin = open > 0 ? open_begin : first + k + block;
        open = max_of(open, 0);
      }
    }
    end = min_of(end, strand.length);
    sketches[item] = {best, static_cast<u16>(strand.is_reverse ? strand.length - end : begin),
                      static_cast<u16>(strand.is_reverse ? strand.length - begin : end),
                      !settings.mem.alt_records.empty() &&
                          settings.mem.is_alt(reference.record_at(start + seeded)),
                      false};
  }
};

/// Keeps the candidates that could come near the best if the rest of the read matched beyond a gap,
/// those that lie elsewhere on the read, and the two best. Returns their number.
struct ScreenCandidates : SketchStage {
  WW_INLINE u32 operator()(u32 read) const {
    const Span<Sketch> own = sketches_of(read);
    Sketch best{-1, 0, 0, false, false};
    i32 second = -1;
    for (size_t i = 0; i < own.size(); ++i) {
      if (own[i].is_alt) continue;
      second = max_of(second, min_of(best.score, own[i].score));
      if (own[i].score > best.score) best = own[i];
    }
    const Scoring& scoring = settings.scoring;
    const u32 length = reads.infos[read].length;
    const i32 least = settings.mem.reports_all ? best.score / 3 : best.score / 4 * 3;
    u32 count = 0;
    u32 at_second = 0;
    for (size_t i = 0; i < own.size(); ++i) {
      const Sketch sketch = own[i];
      // The longer side of one gap has half of the read, so the other side adds little more.
      const i32 bases = sketch.end - sketch.begin;
      const i32 beyond_gap = scoring.match * min_of<i32>(length - bases, bases + 16) -
                             static_cast<i32>(scoring.cheapest_gap(1));
      const bool is_kept = sketch.score + max_of(beyond_gap, 0) >= least ||
                           (sketch.score >= second && at_second++ < 2) ||
                           (2 * sketch.score >= settings.mem.least_reported &&
                            !overlap_by_half(best.begin, best.end, sketch.begin, sketch.end));
      own[i].is_kept = is_kept;
      count += is_kept ? 1 : 0;
    }
    return count;
  }
};

/// The kept candidates stay in the order of their diagonals.
struct ListKept : SketchStage {
  Lists<Candidate> kept;

  WW_INLINE void operator()(size_t read) const {
    const Span<const Sketch> own = sketches_of(static_cast<u32>(read));
    for (u32 i = 0, slot = kept.starts[read]; slot < kept.starts[read + 1]; ++i) {
      if (own[i].is_kept) kept.items[slot++] = candidates.of(read)[i];
    }
  }
};

}  // namespace warpwheel::detail
