#include "wga/courses.hpp"

#include "backend/host_loops.hpp"

namespace warpwheel::detail::wga {

Paths CourseRunner::run(std::span<const Course> courses) {
  Paths paths;
  paths.ends.resize(courses.size());
  const size_t most_weight = aligner_.most_weight();
  for (size_t first = 0; first < courses.size(); first += legs_.size()) {
    legs_.clear();
    u32 size = LegBatch::margin;
    u32 longest = 0;
    for (const Course& course : courses.subspan(first)) {
      const u32 letters = course.shape.reference + course.shape.query;
      if (!legs_.empty() && size + letters + legs_.size() * LegAligner::leg_weight > most_weight)
        break;
      legs_.push_back({size + course.shape.query, course.shape});
      size += letters;
      longest = max_of(longest, letters);
    }
    letters_.clear();
    letters_.resize(size + LegBatch::margin);
    std::fill_n(letters_.begin(), LegBatch::margin, 0);
    std::fill_n(letters_.begin() + size, LegBatch::margin, 0);
    for_ranges(pool_, legs_.size(), 512, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) {
        const Course& course = courses[first + i];
        genomes_[course.pair].lay_out(course.from, course.is_backward, course.shape,
                                      &letters_[legs_[i].middle]);
      }
    });
    aligner_.align(
        {{legs_.data(), legs_.size()}, {letters_.data(), letters_.size()}, longest, break_length_},
        {&paths.ends[first], legs_.size()}, paths.gaps);
  }
  return paths;
}

}  // namespace warpwheel::detail::wga
