// Loops that share one pool, and the single worker thread.
#include "host/thread_pool.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <mutex>
#include <set>
#include <thread>

#include "host/worker_thread.hpp"

namespace warpwheel::test {
namespace {

using detail::ThreadPool;

TEST(ThreadPools, LoopsOfSeveralThreadsEachRunOnceAndFailAlone) {
  ThreadPool pool(4);
  const auto run_loops = [&](bool fails) {
    for (size_t count = 2; count < 200; ++count) {
      std::vector<int> calls(count);
      std::vector<std::atomic<bool>> is_busy(pool.size());
      const auto task = [&](size_t index, unsigned worker) {
        EXPECT_FALSE(is_busy.at(worker).exchange(true));
        std::this_thread::yield();
        ++calls[index];
        is_busy[worker] = false;
        if (fails && index == count / 2) throw std::range_error("failed");
      };
      if (fails) {
        EXPECT_THROW(pool.run(count, task), std::range_error);
      } else {
        pool.run(count, task);
        EXPECT_EQ(calls, std::vector<int>(count, 1));
      }
    }
  };
  const std::jthread first(run_loops, false);
  const std::jthread second(run_loops, true);
  run_loops(false);
}

TEST(WorkerThreads, RunTasksInTurnAndPassOnTheirErrors) {
  detail::WorkerThread worker;
  using Task = std::packaged_task<void()>;
  int ended = 0;
  for (int i = 0; i < 200; ++i) worker.start(Task([&ended, i] { ended += ended == i ? 1 : 0; }));
  EXPECT_THROW(worker.start(Task([] { throw std::range_error("failed"); })).get(),
               std::range_error);
  worker.start(Task([&ended] { ++ended; }));
  worker.wait();
  EXPECT_EQ(ended, 201);
}

TEST(ThreadPools, PoolsInAScopeStartNoThreads) {
  constexpr unsigned threads = 3;
  // Each task waits for the others, so every thread of the pool takes one.
  const auto threads_of = [](ThreadPool& pool) {
    std::mutex mutex;
    std::set<std::thread::id> ids;
    std::atomic<unsigned> arrived = 0;
    pool.run(threads, [&](size_t /*index*/, unsigned /*worker*/) {
      for (++arrived; arrived < threads;) std::this_thread::yield();
      const std::lock_guard lock(mutex);
      ids.insert(std::this_thread::get_id());
    });
    return ids;
  };
  ThreadPool job(threads);
  ThreadPool apart(threads);
  const ThreadPool::Scope scope(job);
  ThreadPool within(threads);
  EXPECT_EQ(threads_of(within), threads_of(job));
  EXPECT_NE(threads_of(apart), threads_of(job));
}

}  // namespace
}  // namespace warpwheel::test
