// The ranking of minimizers, when the sort does not wait for it. Only long ties need the ranks.
#pragma once

#include <functional>
#include <future>
#include <utility>

#include "backend/arena.hpp"

namespace warpwheel::detail {

class PendingRanks {
 public:
  /// The ranks are there already.
  PendingRanks() = default;
  /// The ranking runs beside the sort, in memory of its own.
  explicit PendingRanks(std::future<void> running) : running_(std::move(running)) {}
  /// The ranking waits for the first long tie, and then takes `bytes` of scratch.
  PendingRanks(std::function<void(Arena)> rank, size_t bytes)
      : rank_(std::move(rank)), bytes_(bytes) {}

  bool is_pending() const { return running_.valid() || rank_ != nullptr; }
  bool can_wait_for(const Arena& scratch) const { return bytes_ <= scratch.bytes_left(); }

  void complete(Arena scratch) {
    join();
    if (rank_) std::exchange(rank_, nullptr)(scratch);
  }

  /// Waits for a ranking that runs, and throws its error.
  void join() {
    if (running_.valid()) running_.get();
  }

 private:
  std::future<void> running_;
  std::function<void(Arena)> rank_;
  size_t bytes_ = 0;
};

}  // namespace warpwheel::detail
