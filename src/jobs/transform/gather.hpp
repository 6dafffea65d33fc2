// Gathers the other ranks' parts of an output at the root, which must encode the output or write it
// in order.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "backend/transfer.hpp"
#include "warpwheel/sorter.hpp"

namespace warpwheel::detail {

class Gather {
 public:
  /// Only the root's target is used.
  Gather(Team& team, Writer target) : team_(team), target_(std::move(target)) {}

  /// The destination for this rank's sorter.
  Destination destination();
  /// Sends the parts to the root. All ranks must call it after the sort.
  void finish();

 private:
  void finish_part(unsigned sender);

  Team& team_;
  Writer target_;
  std::mutex mutex_;
  std::map<size_t, std::vector<u8>> pieces_;  // by offset
  std::atomic<bool> has_failed_ = false;
};

}  // namespace warpwheel::detail
