// Numbers the gap-free stretches of many alignments, so that threads can share even one alignment.
#pragma once

#include "wga/record_pair.hpp"

namespace warpwheel::detail::wga {

/// Paired columns, and the gap that follows them.
struct Stretch {
  size_t alignment;
  bool is_first;
  Point offset;  // from the alignment's beginning
  i64 length;
  i64 gap;  // 0 after the alignment's last stretch
};

inline PairNumber pair_of(const GenomeAlignment& alignment) {
  return {static_cast<u32>(2 * alignment.query + (alignment.reverse ? 1 : 0)),
          static_cast<u32>(alignment.reference)};
}

/// Returns stretch number `index`, which is at most the number of gaps.
inline Stretch stretch_of(const GenomeAlignment& alignment, size_t index, size_t number = 0) {
  const std::vector<AlignmentGap>& gaps = alignment.gaps;
  Point offset{};
  if (index != 0) {
    const AlignmentGap& gap = gaps[index - 1];
    offset = Point{static_cast<i64>(gap.reference_offset), static_cast<i64>(gap.query_offset)} +
             extent_of_gap(gap.length);
  }
  const bool is_last = index == gaps.size();
  const u64 end =
      is_last ? alignment.reference_end - alignment.reference_begin : gaps[index].reference_offset;
  return {number, index == 0, offset, static_cast<i64>(end) - offset.reference,
          is_last ? 0 : gaps[index].length};
}

class Stretches {
 public:
  static constexpr size_t per_task = 512;

  Stretches(std::span<const GenomeAlignment> all, const Genomes& given)
      : alignments(all), genomes(given) {
    starts_.reserve(all.size() + 1);
    for (const GenomeAlignment& alignment : all)
      starts_.push_back(starts_.back() + alignment.gaps.size() + 1);
  }

  size_t size() const { return starts_.back(); }

  /// Calls visit(stretch, its alignment) for the stretches with these numbers.
  template <class Visit>
  void for_each(size_t begin, size_t end, const Visit& visit) const {
    size_t number = segment_at(Span<const u64>(starts_.data(), starts_.size()), begin);
    for (size_t i = begin; i < end; ++i) {
      if (i == starts_[number + 1]) ++number;
      visit(stretch_of(alignments[number], i - starts_[number], number), alignments[number]);
    }
  }

  /// Works like RecordPair::for_unmatched.
  template <class Visit>
  void for_unmatched(const Stretch& stretch, const Visit& visit) const {
    const GenomeAlignment& alignment = alignments[stretch.alignment];
    const RecordPair pair = genomes[pair_of(alignment)];
    const u64 query =
        alignment.reverse ? pair.end().query - alignment.query_end : alignment.query_begin;
    const Point begin{static_cast<i64>(alignment.reference_begin), static_cast<i64>(query)};
    pair.for_unmatched(begin + stretch.offset, stretch.length, visit);
  }

  std::span<const GenomeAlignment> alignments;
  Genomes genomes;

 private:
  std::vector<u64> starts_{0};
};

}  // namespace warpwheel::detail::wga
