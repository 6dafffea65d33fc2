#include "io/output/text_output.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>

namespace warpwheel::detail {

void TextOutput::write(size_t count, const Format& format, size_t grain) {
  write_pieces((count + grain - 1) / grain,
               [&](size_t piece, unsigned /*worker*/, TextBuffer& text) {
                 format(piece * grain, std::min(count, (piece + 1) * grain), text);
               });
}

void TextOutput::write_pieces(size_t count,
                              const std::function<void(size_t, unsigned, TextBuffer&)>& format) {
  std::mutex mutex;
  std::condition_variable freed;
  size_t written = 0;
  bool is_writing = false;
  bool failed = false;
  for (Slot& slot : slots_) slot.is_ready = false;
  const auto work_on = [&](size_t piece, unsigned worker, std::unique_lock<std::mutex>& lock) {
    Slot& own = slots_[piece % slots_.size()];
    // The pool hands out pieces in order, so the one that is to be written next never waits here.
    freed.wait(lock, [&] { return piece < written + slots_.size() || failed; });
    if (failed) return;
    lock.unlock();
    own.fill_extent();
    own.text.clear();
    format(piece, worker, own.text);
    lock.lock();
    own.is_ready = true;
    if (std::exchange(is_writing, true)) return;
    for (Slot* next = nullptr; (next = &slots_[written % slots_.size()])->is_ready;
         freed.notify_all()) {
      lock.unlock();
      next->extent = write_(next->text.bytes());
      lock.lock();
      next->is_ready = false;
      ++written;
    }
    is_writing = false;
  };
  pool_.run(count, [&](size_t piece, unsigned worker) {
    std::unique_lock lock(mutex);
    try {
      work_on(piece, worker, lock);
    } catch (...) {
      if (!lock) lock.lock();
      failed = true;
      freed.notify_all();
      throw;
    }
  });
  if (std::ranges::any_of(slots_, [](const Slot& slot) { return slot.extent.file != nullptr; }))
    pool_.run(slots_.size(), [&](size_t i, unsigned /*worker*/) { slots_[i].fill_extent(); });
}

}  // namespace warpwheel::detail
