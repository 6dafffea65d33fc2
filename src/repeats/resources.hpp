// The threads, memory and temporary folder of a search for repeats, and how they are divided.
#pragma once

#include <algorithm>
#include <string>

#include "backend/portable.hpp"
#include "host/thread_pool.hpp"
#include "warpwheel/team.hpp"

namespace warpwheel::detail {

struct RepeatResources {
  /// Returns how many of the threads a corpus job may use. Each takes 4 MiB of the budget, and one
  /// is always allowed.
  static unsigned threads_within(size_t budget, unsigned threads) {
    return static_cast<unsigned>(std::clamp<size_t>(budget / (size_t{4} << 20), 1, threads));
  }

  RepeatResources(unsigned threads, size_t budget, std::string temporary_folder, Team& ranks)
      : pool(threads_within(budget, threads)),
        memory(budget),
        folder(std::move(temporary_folder)),
        team(ranks) {}

  size_t piece_bytes() const { return min_of<size_t>(memory / 32 / batch_pieces(), 1 << 20); }
  size_t batch_pieces() const { return size_t{pool.size()} * (memory >> 30 != 0 ? 8 : 2); }
  /// One shuffle drains while a second fills, and a smaller third takes what does not fit a table.
  size_t shuffle_bytes() const { return memory / 4; }
  size_t overflow_bytes() const { return memory / 16; }
  size_t table_bytes() const { return min_of<size_t>(memory / 8 / pool.size(), 256 << 20); }
  /// The bytes of items that are taken from a shuffle at a time.
  size_t round_bytes() const { return memory / 16; }

  ThreadPool pool;
  size_t memory;
  std::string folder;
  Team& team;
};

}  // namespace warpwheel::detail
