#include "repeats/tally.hpp"

#include <algorithm>

namespace warpwheel::detail {

void Tally::trim() {
  if (windows_.size() <= capacity) return;
  std::ranges::nth_element(windows_, windows_.begin() + capacity, &CountedWindow::outranks);
  best_dropped_ = windows_[capacity];
  windows_.resize(capacity);
}

std::span<const CountedWindow> Tally::windows() {
  trim();
  return windows_;
}

std::vector<CountedWindow> Tally::passages(u32 window_length, size_t most) {
  trim();
  std::ranges::sort(windows_, {}, &CountedWindow::position);
  std::vector<CountedWindow> best;
  u64 end = 0;
  for (const CountedWindow& window : windows_) {
    if (window.position >= end) best.push_back(window);
    if (window.outranks(best.back())) best.back() = window;
    end = window.position + window_length;
  }
  std::ranges::sort(best, &CountedWindow::outranks);
  best.resize(min_of(best.size(), most));
  return best;
}

}  // namespace warpwheel::detail
