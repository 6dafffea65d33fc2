#include "io/text_output.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>

namespace warpwheel::detail {

void TextOutput::write(size_t count, const Format& format, size_t grain) {
  std::mutex mutex;
  std::condition_variable turned;
  size_t turn = 0;
  std::atomic<bool> failed = false;
  // The pool hands out pieces in order, so the piece whose turn it is always has a thread.
  pool_.run((count + grain - 1) / grain, [&](size_t piece, unsigned worker) {
    if (failed) return;
    std::unique_lock lock(mutex, std::defer_lock);
    try {
      TextBuffer& text = texts_[worker];
      text.clear();
      format(piece * grain, std::min(count, (piece + 1) * grain), text);
      lock.lock();
      turned.wait(lock, [&] { return turn == piece || failed; });
      if (failed) return;
      file_.write(text.bytes());
    } catch (...) {
      if (!lock) lock.lock();
      failed = true;
      turned.notify_all();
      throw;
    }
    ++turn;
    turned.notify_all();
  });
}

}  // namespace warpwheel::detail
