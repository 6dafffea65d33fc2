// The back end that runs on the host's threads, and the definition of what a back end does.
//
// Work is queued in order and may run later; read, read_and_clear and finish wait for it.
#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <utility>
#include <vector>

#include "backend/arena.hpp"
#include "backend/host_loops.hpp"
#include "backend/serial_block.hpp"
#include "backend/spill.hpp"
#include "host/async.hpp"
#include "host/mapping.hpp"
#include "host/thread_pool.hpp"

namespace warpwheel::detail {

template <class Schedule = InOrder>
class CpuBackend {
 public:
  using Block = SerialBlock<Schedule>;
  static constexpr bool is_gpu = Schedule::imitates_gpu;
  /// load_quad needs an address that is a multiple of this.
  static constexpr size_t load_alignment = 1;
  /// One thread should keep this many chains of dependent reads in flight.
  static constexpr int walks_per_thread = Schedule::imitates_gpu ? 1 : 16;
  /// This many threads should share a short copy.
  static constexpr u32 lanes_per_copy = Schedule::imitates_gpu ? 16 : 1;

  CpuBackend(size_t storage_bytes, unsigned threads)
      : storage_(Mapping::anonymous(storage_bytes)),
        arena_({storage_.bytes().data(), storage_.bytes().size()}),
        pool_(threads),
        block_memory_(Mapping::anonymous(pool_.size() * block_bytes)),
        spill_([](size_t bytes) {
          const auto mapping = std::make_shared<Mapping>(Mapping::anonymous(bytes));
          return std::shared_ptr<void>(mapping, mapping->bytes().data());
        }) {}

  /// A Scope is held for the length of each call into the library.
  struct Scope {
    explicit Scope(CpuBackend& backend) {
      backend.late_uploads_.clear();  // a call that failed may have left some
      backend.late_downloads_.clear();
      backend.spill_.release();
      const Span<u8> free = backend.arena_.last(backend.arena_.bytes_left());
      Schedule::prepare(free.data(), free.size());
    }
  };

  Arena arena() const { return arena_; }
  /// Keeps for good what this call has taken or spilled so far. Later calls get `rest`.
  void keep_all_but(const Arena& rest) {
    arena_ = rest;
    spill_.keep();
  }
  /// Returns host memory that lasts until the call ends. A GPU's kernels can use it too, but
  /// slowly.
  Span<u8> spill(size_t bytes) {
    const Span<u8> memory = spill_.take(bytes);
    Schedule::prepare(memory.data(), bytes);
    return memory;
  }
  Spill& spills() { return spill_; }

  static size_t shared_limit() { return block_bytes - Block::lane_bytes; }
  size_t resident_blocks(const Grid& /*grid*/) const { return pool_.size(); }
  /// Returns how many calls of a for_each run at once.
  size_t resident_threads() const { return pool_.size(); }

  /// Returns whether kernels can use the caller's memory at `address` without a copy.
  static bool can_address(const void* /*address*/) { return !Schedule::imitates_gpu; }

  /// Calls body(i) for each i below `count`, in any order. If `heavy`, each call is a task of its
  /// own.
  template <class Body>
  void for_each(size_t count, Body body, bool heavy = false) {
    const size_t grain = heavy ? 1 : 8192;
    pool_.run(ceil_div(count, grain), [&](size_t piece, unsigned /*worker*/) {
      run([&] {
        const Body own = body;  // no store can change a local copy, so its fields stay in registers
        const size_t first = piece * grain;
        Schedule::loop(static_cast<u32>(std::min(grain, count - first)),
                       [&](u32 i) { own(first + i); });
      });
    });
  }

  /// Runs kernel(block) for each block of kernel.grid(), in any order.
  template <class Kernel>
  void launch(const Kernel& kernel) {
    const Grid grid = kernel.grid();
    check_bounds(grid.shared_bytes <= shared_limit() && grid.threads <= Kernel::max_threads);
    const size_t grain = grid.blocks / (size_t{pool_.size()} * 256) + 1;
    pool_.run(ceil_div(grid.blocks, grain), [&](size_t piece, unsigned worker) {
      u8* memory = &block_memory_.bytes()[worker * block_bytes];
      for (size_t i = piece * grain; i < std::min(grid.blocks, (piece + 1) * grain); ++i) {
        Schedule::prepare(memory, grid.shared_bytes);
        const Block block(Schedule::imitates_gpu ? grid.blocks - 1 - i : i, grid, memory);
        run([&] {
          const Kernel own = kernel;
          Block local = block;
          own(local);
        });
      }
    });
  }

  /// Runs `launches`, which may only call launch, with kernels that can run at the same time.
  template <class Launches>
  static void on_concurrent_streams(Launches launches) {
    launches();
  }

  /// Starts work(a back end without storage) after the work queued so far. The work has finished
  /// once its future is ready; here it runs only when it is waited for.
  template <class Work>
  std::future<void> run_concurrently(Work work) {
    return run_async([this, work] { work(*this); }, false);
  }

  static size_t scan_bytes(size_t /*count*/) { return 0; }
  /// Scans fewer than 2^31 values, modulo 2^32.
  static void exclusive_scan(Span<u32> values, Arena /*scratch*/) {
    u32 sum = 0;
    for (size_t i = 0; i < values.size(); ++i) values[i] = std::exchange(sum, sum + values[i]);
  }

  /// Waits for earlier work, and returns a value of up to 4 KiB from the back end's memory.
  template <class T>
  static T read(const T* source) {
    return *source;
  }

  /// Works like read, but also zeroes the source, and queues `meanwhile`'s work without waiting for
  /// it.
  template <class T, class Meanwhile = void (*)()>
  static T read_and_clear(
      T* source, Meanwhile meanwhile = [] {}) {
    const T value = std::exchange(*source, T{});
    meanwhile();
    return value;
  }

  /// Copies from the caller's memory to the back end's.
  void upload(void* target, const void* source, size_t bytes) { copy(target, source, bytes); }

  /// Works like upload, but concurrently with other work, which must leave the target alone. Work
  /// that is queued after await_uploads sees the bytes.
  void upload_async(void* target, const void* source, size_t bytes) {
    if constexpr (Schedule::imitates_gpu) {
      Schedule::prepare(static_cast<u8*>(target), bytes);
      late_uploads_.emplace_back([=, this] { copy(target, source, bytes); });
    } else {
      copy(target, source, bytes);
    }
  }
  void await_uploads() { complete(late_uploads_); }
  /// Does await_uploads and then upload_async, with no pause between the transfers.
  void upload_next(void* target, const void* source, size_t bytes) {
    await_uploads();
    upload_async(target, source, bytes);
  }

  /// Returns the buffer for data that goes to or from other processes. Its size is the same on
  /// every back end.
  Span<u8> host_buffer() {
    if (host_buffer_.bytes().empty()) host_buffer_ = Mapping::anonymous(host_buffer_bytes);
    return {host_buffer_.bytes().data(), host_buffer_bytes};
  }

  /// Gives `source` to write(std::span) in order, on the caller's thread.
  template <class Write>
  void stream(Span<const u8> source, const Write& write) {
    finish_downloads();
    write({source.data(), source.size()});
  }

  /// Copies to the caller's memory, concurrently with later work. The source must not change until
  /// finish_downloads.
  void download(void* target, const void* source, size_t bytes) {
    visit(Span<const u8>(static_cast<const u8*>(source), bytes), [=](size_t first, auto piece) {
      std::memcpy(static_cast<u8*>(target) + first, piece.data(), piece.size());
    });
  }

  /// Works like download, but calls visitor(first index, piece) on host threads for pieces of
  /// `source`.
  template <class T, class Visitor>
  void visit(Span<const T> source, Visitor visitor) {
    if constexpr (Schedule::imitates_gpu) {
      late_downloads_.emplace_back([=, this] { visit_now(source, visitor); });
    } else {
      visit_now(source, visitor);
    }
  }

  void finish_downloads() { complete(late_downloads_); }
  /// Waits for all work but downloads.
  static void finish() {}

 private:
  static constexpr size_t block_bytes = cpu_bytes_per_thread;
  using Copies = std::vector<std::function<void()>>;

  static void complete(Copies& copies) {
    for (const auto& late_copy : std::exchange(copies, {})) late_copy();
  }

  template <class T, class Visitor>
  void visit_now(Span<const T> source, const Visitor& visitor) {
    constexpr size_t grain = Schedule::imitates_gpu ? 1000 : size_t{1} << 20;
    pool_.run(ceil_div(source.size(), grain), [&](size_t piece, unsigned /*worker*/) {
      const size_t first = piece * grain;
      visitor(first, source.subspan(first, std::min(grain, source.size() - first)));
    });
  }

  void copy(void* target, const void* source, size_t bytes) {
    visit_now(Span<const u8>(static_cast<const u8*>(source), bytes), [=](size_t first, auto piece) {
      std::memcpy(static_cast<u8*>(target) + first, piece.data(), piece.size());
    });
  }

  template <class Work>
  static void run(const Work& work) {
    if constexpr (Schedule::imitates_gpu) {
      work();
    } else {
      run_tuned(work);
    }
  }

  Mapping storage_;
  Arena arena_;
  ThreadPool pool_;
  Mapping block_memory_;
  Mapping host_buffer_;
  Spill spill_;
  // An imitation of a GPU copies as late as a GPU may, so a buffer that is reused too early shows.
  Copies late_uploads_;
  Copies late_downloads_;
};

}  // namespace warpwheel::detail
