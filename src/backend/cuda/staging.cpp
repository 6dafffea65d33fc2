#include "backend/cuda/staging.hpp"

#include <algorithm>
#include <cstring>
#include <system_error>
#include <utility>

namespace warpwheel::detail {
namespace {

constexpr unsigned max_workers = 14;
constexpr size_t least_piece = size_t{256} << 10;
constexpr size_t largest_piece = size_t{2} << 20;

/// Each worker gets two pieces or more, so that its copying overlaps the other workers' transfers.
size_t piece_for(size_t bytes, size_t workers) {
  return std::clamp(bytes / (2 * workers) / 4096 * 4096, least_piece, largest_piece);
}

}  // namespace

Staging::Staging(int gpu, unsigned threads, size_t largest) {
  const size_t workers = std::min<size_t>({threads, max_workers, largest / least_piece + 1});
  slot_bytes_ = piece_for(largest, workers);
  slots_ = allocate_pinned(workers * slot_bytes_);
  for (size_t i = 0; i < workers; ++i) streams_.push_back(make_stream());
  moving_.reserve(workers);
  helpers_.reserve(workers);
  for (unsigned worker = 1; worker < workers; ++worker) {
    try {
      helpers_.emplace_back([this, gpu, worker] { serve(gpu, worker); });
    } catch (const std::system_error&) {
      break;
    }
  }
}

Staging::~Staging() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  queued_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void Staging::upload(void* target, const void* source, size_t bytes) {
  const auto fill = [source](void* slot, size_t offset, size_t size) {
    std::memcpy(slot, static_cast<const char*>(source) + offset, size);
  };
  start({static_cast<char*>(target), bytes, true, std::make_shared<HostStep>(fill)});
}

void Staging::download(const void* source, size_t bytes, HostStep empty) {
  start({static_cast<char*>(const_cast<void*>(source)), bytes, false,
         std::make_shared<HostStep>(std::move(empty))});
}

void Staging::start(Transfer transfer) {
  if (transfer.bytes == 0) return;
  transfer.piece = std::min(slot_bytes_, piece_for(transfer.bytes, streams_.size()));
  const bool several = transfer.bytes > transfer.piece;
  {
    const std::lock_guard lock(mutex_);
    transfer.number = ++started_;
    queue_.push_back(std::move(transfer));
  }
  several ? queued_.notify_all() : queued_.notify_one();
}

cudaError_t Staging::finish() { return finish_before(started_ + 1); }

cudaError_t Staging::finish_all_but_last() { return finish_before(started_); }

cudaError_t Staging::finish_before(size_t number) {
  std::unique_lock lock(mutex_);
  while (!queue_.empty() && queue_.front().number < number) move_piece(lock, 0);
  moved_.wait(lock, [&] { return moving_.empty() || moving_.front() >= number; });
  return std::exchange(error_, cudaSuccess);
}

void Staging::serve(int gpu, unsigned worker) {
  if (cudaSetDevice(gpu) != cudaSuccess) return;
  std::unique_lock lock(mutex_);
  for (;;) {
    queued_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
    if (stopping_) return;
    move_piece(lock, worker);
  }
}

void Staging::move_piece(std::unique_lock<std::mutex>& lock, unsigned worker) {
  const Transfer transfer = queue_.front();
  const size_t size = std::min(transfer.piece, transfer.bytes - transfer.taken);
  if ((queue_.front().taken += size) == transfer.bytes) queue_.pop_front();
  moving_.push_back(transfer.number);
  lock.unlock();

  char* slot = static_cast<char*>(slots_.get()) + worker * slot_bytes_;
  char* device = transfer.device + transfer.taken;
  cudaStream_t stream = streams_[worker].get();
  if (transfer.upward) (*transfer.host_step)(slot, transfer.taken, size);
  cudaError_t status = transfer.upward
                           ? cudaMemcpyAsync(device, slot, size, cudaMemcpyDefault, stream)
                           : cudaMemcpyAsync(slot, device, size, cudaMemcpyDefault, stream);
  if (status == cudaSuccess) status = cudaStreamSynchronize(stream);
  if (status == cudaSuccess && !transfer.upward) (*transfer.host_step)(slot, transfer.taken, size);

  lock.lock();
  if (error_ == cudaSuccess) error_ = status;
  moving_.erase(std::ranges::find(moving_, transfer.number));
  if (moving_.empty() || moving_.front() > transfer.number) moved_.notify_one();
}

}  // namespace warpwheel::detail
