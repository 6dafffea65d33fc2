// The threads that an induced sort runs on, without the type of the back end that owns them.
#pragma once

#include <functional>

#include "backend/portable.hpp"
#include "host/interrupts.hpp"
#include "host/tuned.hpp"

namespace warpwheel::detail {

struct Workers {
  using Task = std::function<void(size_t)>;

  unsigned count = 1;
  /// Calls the task for each index below a number, on `count` threads. One worker needs none.
  std::function<void(size_t, const Task&)> spread = nullptr;

  void run(size_t tasks, const Task& task) const {
    if (count > 1 && tasks > 1) return spread(tasks, task);
    for (size_t i = 0; i < tasks; ++i, allow_interrupt()) task(i);
  }

  /// Calls body(begin, end) for ranges of `grain` indexes that cover those below `size`.
  template <class Body>
  void for_ranges(size_t size, size_t grain, const Body& body) const {
    run(ceil_div(size, grain), [&](size_t piece) {
      run_tuned([&] { body(piece * grain, min_of(size, (piece + 1) * grain)); });
    });
  }
};

}  // namespace warpwheel::detail
