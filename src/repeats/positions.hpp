// Numbers the bytes of a list of files. A sparse position is a file's number and an offset, and
// serves until the files' lengths are known. A dense position counts through all files.
#pragma once

#include <algorithm>
#include <vector>

#include "backend/portable.hpp"

namespace warpwheel::detail {

struct Positions {
  static constexpr u32 offset_bits = 40;
  static constexpr size_t most_files = size_t{1} << (63 - offset_bits);
  std::vector<u64> starts;  // each file's dense position, and then the end

  static u64 sparse(size_t file, u64 offset) { return file << offset_bits | offset; }
  u64 dense(u64 position) const {
    return starts[position >> offset_bits] + (position & low_bits(offset_bits));
  }
  size_t file_of(u64 position) const {
    return std::ranges::upper_bound(starts, position) - starts.begin() - 1;
  }
};

}  // namespace warpwheel::detail
