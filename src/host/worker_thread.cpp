#include "host/worker_thread.hpp"

namespace warpwheel::detail {

WorkerThread::WorkerThread() : thread_([this] { serve(); }) {}

WorkerThread::~WorkerThread() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

std::future<void> WorkerThread::start(std::packaged_task<void()> task) {
  std::future<void> result = task.get_future();
  {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !task_.valid(); });
    task_ = std::move(task);
  }
  changed_.notify_all();
  return result;
}

void WorkerThread::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !task_.valid(); });
}

void WorkerThread::serve() {
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [this] { return stopping_ || task_.valid(); });
    if (!task_.valid()) return;
    lock.unlock();
    task_();
    lock.lock();
    task_ = {};
    changed_.notify_all();
  }
}

}  // namespace warpwheel::detail
