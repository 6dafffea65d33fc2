// The proper insert sizes of each orientation, as bwa mem infers them or is given them.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "align/aligner.hpp"
#include "warpwheel/mem.hpp"

namespace warpwheel::detail {

/// @throw InvalidArgument
InsertRange range_of(const InsertSizes& given);

/// Collects the inserts of pairs whose mates were aligned by themselves.
class InsertSample {
 public:
  /// Adds a pair if each mate has one clearly best place, and the two are near each other.
  void add(const Alignment& first, const Standing& of_first, const Alignment& second,
           const Standing& of_second);

  /// An orientation with too few pairs gets no range.
  Array<InsertRange, orientations> ranges() const;
  /// Returns the counts and the ranges, in the words of bwa's log.
  std::string log() const;

 private:
  std::array<std::vector<u32>, orientations> sizes_;
};

}  // namespace warpwheel::detail
