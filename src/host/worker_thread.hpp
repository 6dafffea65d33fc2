// One thread that runs tasks in turn. A call of a millisecond cannot afford to start a thread.
#pragma once

#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>

namespace warpwheel::detail {

class WorkerThread {
 public:
  /// @throw std::system_error if no thread can be started
  WorkerThread();
  WorkerThread(const WorkerThread&) = delete;
  WorkerThread& operator=(const WorkerThread&) = delete;
  ~WorkerThread();

  /// Waits for the previous task, and starts this one. Dropping the future does not wait for it.
  std::future<void> start(std::packaged_task<void()> task);
  void wait();

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::packaged_task<void()> task_;  // valid until it has ended
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace warpwheel::detail
