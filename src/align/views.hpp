// Views of the reads and the reference for the aligner's kernels, and comparisons of 32 bases at a
// time.
#pragma once

#include "align/aligner.hpp"

namespace warpwheel::detail {

constexpr u64 even_bits = 0x5555555555555555;

/// Mixes the bits of a word. The function is a bijection.
WW_INLINE u64 mix(u64 value) {
  value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9;
  value = (value ^ value >> 27) * 0x94D049BB133111EB;
  return value ^ value >> 31;
}

/// A ReadWord holds 32 bases of a read, packed as in packed_bases.hpp.
struct ReadWord {
  u64 bases;
  u64 known;  // the low bit of each base that is not N
};

/// One strand of a read.
struct Strand {
  const ReadBase* bases;
  const ReadWord* words;
  u32 length;
  bool is_reverse;

  WW_INLINE ReadBase operator[](u32 i) const {
    check_bounds(i < length);
    return is_reverse ? ReadBase{static_cast<u8>(bases[length - 1 - i].byte ^ 3U)} : bases[i];
  }
  WW_INLINE u32 word_count() const { return ceil_div(length, 32U); }

  /// Returns from 1 to 32 bases that start at any offset.
  WW_INLINE ReadWord word_at(u32 offset, u32 count) const {
    const ReadWord& low = words[offset / 32];
    const ReadWord& high = words[(offset + count - 1) / 32];
    const u32 shift = offset % 32 * 2;
    return {low.bases >> shift | high.bases << 1 << (63 - shift),
            (low.known >> shift | high.known << 1 << (63 - shift)) & low_bits(2 * count)};
  }
};

struct Reads {
  Span<const ReadInfo> infos;
  Span<const ReadBase> bases;
  Span<ReadWord> words;  // each read's forward strand, then its reverse
  u32 origin;            // the first read's first_base

  WW_INLINE ReadWord* words_of(u32 read, bool is_reverse) const {
    const ReadInfo& info = infos[read];
    return words.data() + (info.first_base - origin) / 16 +
           (is_reverse ? ceil_div<u32>(info.length, 32) : 0);
  }
  WW_INLINE Strand strand(u32 read, bool is_reverse) const {
    return {bases.data() + (infos[read].first_base - origin), words_of(read, is_reverse),
            infos[read].length, is_reverse};
  }
};

struct ReferenceView {
  Span<const u64> bases;
  Span<const Gap> gaps;
  Span<const u64> record_starts;

  WW_INLINE u32 record_at(u64 position) const { return segment_at(record_starts, position); }
  WW_INLINE u64 record_end(u32 record) const { return record_starts[record + 1] - 1; }

  /// Returns the number of gaps that end at or before a position.
  WW_INLINE size_t gaps_before(u64 position) const {
    return last_where(gaps.size() + 1,
                      [&](size_t count) { return gaps[count - 1].end <= position; });
  }
  WW_INLINE bool is_n(u64 position) const {
    const size_t next = gaps_before(position);
    return next < gaps.size() && gaps[next].begin <= position;
  }
  WW_INLINE u32 count_ns(u64 begin, u64 end) const {
    u32 count = 0;
    for (size_t g = gaps_before(begin); g < gaps.size() && gaps[g].begin < end; ++g)
      count += static_cast<u32>(min_of(end, gaps[g].end) - max_of(begin, gaps[g].begin));
    return count;
  }

  /// Returns the 32 bases that start at a position. The bits of an N, or of a position outside the
  /// text, are arbitrary.
  WW_INLINE u64 word_at(i64 position) const {
    const auto word = [&](i64 i) { return static_cast<u64>(i) < bases.size() ? bases[i] : 0; };
    const u32 shift = static_cast<u32>(position & 31) * 2;
    return word(position >> 5) >> shift | word((position >> 5) + 1) << 1 << (63 - shift);
  }
};

/// Returns the low bit of each base that the read shares with the reference.
WW_INLINE u64 equal_bases(const ReadWord& read, u64 reference) {
  const u64 difference = read.bases ^ reference;
  return ~(difference | difference >> 1) & read.known;
}

/// The range of text positions that one record covers.
struct RecordBounds {
  i64 begin;
  i64 end;

  WW_INLINE RecordBounds(const ReferenceView& reference, u32 record)
      : begin(static_cast<i64>(reference.record_starts[record])),
        end(static_cast<i64>(reference.record_end(record))) {}

  /// Returns a mask for the 32 bases that start at `position`, set where they lie in the record.
  WW_INLINE u64 mask_at(i64 position) const {
    return ~low_bits(2 * max_of<i64>(begin - position, 0)) &
           low_bits(2 * max_of<i64>(end - position, 0));
  }
};

/// Lays the read's word on the reference at `position` + i for each i below 32, and calls visit(i,
/// equal_bases).
template <class Visit>
WW_INLINE void for_diagonals(const ReadWord& read, const ReferenceView& reference, i64 position,
                             Visit visit) {
  const u64 low = reference.word_at(position);
  const u64 high = reference.word_at(position + 32);
  WW_UNROLL
  for (u32 i = 0; i < 32; ++i)
    visit(i, equal_bases(read, low >> 2 * i | high << 1 << (63 - 2 * i)));
}

}  // namespace warpwheel::detail
