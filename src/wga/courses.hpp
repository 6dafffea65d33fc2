// Runs legs on a back end: gathers their letters in batches that fit, and places their results.
#pragma once

#include "host/large_vector.hpp"
#include "wga/record_pair.hpp"

namespace warpwheel::detail::wga {

/// A leg, by its place in the genomes.
struct Course {
  PairNumber pair;
  Point from;
  LegShape shape;
  bool is_backward;

  Point after(u32 reference, u32 query) const {
    return from + Point{reference, query} * (is_backward ? -1 : 1);
  }
  PlacedGap place(const LegGap& gap) const {
    const Point near = after(gap.reference, gap.query);
    return {is_backward ? near - extent_of_gap(gap.length) : near, gap.length};
  }
};

/// The course from a point to a goal, in either direction.
inline Course course_between(PairNumber pair, Point from, Point goal) {
  const bool is_backward = !from.precedes(goal);
  const Point size = is_backward ? from - goal : goal - from;
  return {pair,
          from,
          {static_cast<u32>(size.reference), static_cast<u32>(size.query),
           LegShape::has_goal | LegShape::reference_goes_on | LegShape::query_goes_on},
          is_backward};
}

struct Paths {
  LargeVector<LegEnd> ends;
  std::vector<LegGap> gaps;

  std::span<const LegGap> gaps_of(size_t course) const {
    return std::span(gaps).subspan(ends[course].first_gap, ends[course].gap_count);
  }
};

class CourseRunner {
 public:
  CourseRunner(const Genomes& genomes, u32 break_length, LegAligner& aligner, ThreadPool& pool)
      : genomes_(genomes), break_length_(break_length), aligner_(aligner), pool_(pool) {}

  /// Each course must have a letter.
  Paths run(std::span<const Course> courses);

 private:
  Genomes genomes_;
  u32 break_length_;
  LegAligner& aligner_;
  ThreadPool& pool_;
  std::vector<Leg> legs_;
  LargeVector<u8> letters_;
};

}  // namespace warpwheel::detail::wga
