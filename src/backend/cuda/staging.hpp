// Moves pageable memory at nearly the bus's speed: several threads copy pieces through pinned
// slots.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "backend/cuda/runtime.hpp"

namespace warpwheel::detail {

class Staging {
 public:
  /// Fills or empties the slot that stands for bytes [offset, offset + size) of a transfer.
  using HostStep = std::function<void(void* slot, size_t offset, size_t size)>;

  /// `gpu` must be the current GPU. Slots are sized for transfers of up to `largest` bytes.
  Staging(int gpu, unsigned threads, size_t largest);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  /// A transfer starts at once, so the device memory must be ready. Pieces start at multiples of
  /// 4096.
  void upload(void* target, const void* source, size_t bytes);
  void download(const void* source, size_t bytes, HostStep empty);

  /// Helps to finish the queued transfers, and returns the first error since the last call.
  cudaError_t finish();
  cudaError_t finish_all_but_last();

 private:
  struct Transfer {
    char* device;
    size_t bytes;
    bool upward;
    std::shared_ptr<HostStep> host_step;
    size_t piece = 0;
    size_t taken = 0;
    size_t number = 0;
  };

  void start(Transfer transfer);
  cudaError_t finish_before(size_t number);
  void serve(int gpu, unsigned worker);
  void move_piece(std::unique_lock<std::mutex>& lock, unsigned worker);

  size_t slot_bytes_;
  PinnedMemory slots_;
  std::vector<Stream> streams_;
  std::mutex mutex_;
  std::condition_variable queued_;
  std::condition_variable moved_;
  std::deque<Transfer> queue_;
  size_t started_ = 0;          // the number of the last transfer
  std::vector<size_t> moving_;  // the transfer of each piece under way, in rising order
  cudaError_t error_ = cudaSuccess;
  bool stopping_ = false;
  std::vector<std::thread> helpers_;
};

}  // namespace warpwheel::detail
