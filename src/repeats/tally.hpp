// Keeps the most frequent windows. Which are kept does not depend on the order of the offers.
#pragma once

#include <span>
#include <vector>

#include "backend/portable.hpp"

namespace warpwheel::detail {

struct CountedWindow {
  u64 count;
  u64 position;  // of the first copy

  bool outranks(const CountedWindow& other) const {
    return count != other.count ? count > other.count : position < other.position;
  }
};

class Tally {
 public:
  static constexpr size_t capacity = 4096;

  /// Returns false if the window is too rare to be kept.
  bool offer(CountedWindow window) {
    if (!window.outranks(best_dropped_)) return false;
    windows_.push_back(window);
    if (windows_.size() == 2 * capacity) trim();
    return true;
  }
  /// Returns the kept windows, in any order.
  std::span<const CountedWindow> windows();
  /// Joins overlapping windows into passages. Returns the most frequent window of each of the most
  /// frequent passages, the best first.
  std::vector<CountedWindow> passages(u32 window_length, size_t most);

 private:
  void trim();

  std::vector<CountedWindow> windows_;
  CountedWindow best_dropped_{0, 0};
};

}  // namespace warpwheel::detail
