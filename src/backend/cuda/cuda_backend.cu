#include <algorithm>
#include <cstring>
#include <cub/device/device_scan.cuh>
#include <system_error>
#include <thread>

#include "backend/cuda/cuda_backend.cuh"
#include "host/async.hpp"

namespace warpwheel::detail {
namespace {

/// Below this size, the runtime copies pageable memory as fast as staging threads would.
constexpr size_t least_staged_bytes = size_t{1} << 20;

/// Copies words to the host's mailbox. One store carries a word and the ticket that marks it as
/// new. So the kernel needs no fence, which would cost a trip over the bus.
__global__ void post_kernel(u32* source, u64* mailbox, u32 words, bool clear, u32 ticket) {
  for (u32 i = threadIdx.x; i < words; i += blockDim.x) {
    atomic_store(mailbox[i], u64{ticket} << 32 | source[i]);
    if (clear) source[i] = 0;
  }
}

/// A short scan takes one launch here, and two in CUB.
struct ScanInBlock {
  static constexpr u32 max_threads = 1024;
  Span<u32> values;

  static Grid grid() { return {1, max_threads, 0}; }
  WW_KERNEL void operator()(CudaBlock& block) const {
    block.exclusive_scan(values.data(), static_cast<u32>(values.size()));
  }
};

u32 attribute(cudaDeviceAttr which, int gpu) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, gpu));
  return static_cast<u32>(value);
}

cudaPointerAttributes locate(const void* address) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, address));
  return attributes;
}

bool is_pageable(const void* address) { return locate(address).type == cudaMemoryTypeUnregistered; }

}  // namespace

std::string missing_code_problem() {
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, post_kernel);
  if (status == cudaSuccess) return {};
  cudaGetLastError();
  if (status == cudaErrorUnsupportedPtxVersion || status == cudaErrorJitCompilerNotFound) {
    return "this build has no machine code for the GPU, and the driver cannot compile the PTX of "
           "its toolkit; update the driver, or add the card to CMAKE_CUDA_ARCHITECTURES";
  }
  return std::string("this build cannot run on the GPU (") + cudaGetErrorString(status) +
         "); it needs a Turing or newer card, listed in CMAKE_CUDA_ARCHITECTURES";
}

CudaBackend::CudaBackend(size_t storage_bytes, unsigned threads, int gpu, bool is_urgent)
    : gpu_(gpu),
      processors_(attribute(cudaDevAttrMultiProcessorCount, gpu)),
      threads_per_processor_(attribute(cudaDevAttrMaxThreadsPerMultiProcessor, gpu)),
      shared_per_block_(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu)),
      shared_per_processor_(attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor, gpu)),
      storage_(allocate_on_device(storage_bytes)),
      arena_({static_cast<u8*>(storage_.get()), storage_bytes}),
      mailbox_(allocate_pinned(mailbox_words * sizeof(u64))),
      stream_(make_stream(cudaStreamDefault, is_urgent)),  // waits for the caller's default stream
      upload_stream_(make_stream(cudaStreamDefault)),
      download_stream_(make_stream()),
      event_(make_event()),
      fork_event_(make_event()),
      spill_(allocate_spill),
      staging_(gpu, threads, storage_bytes / 8) {
  for (Stream& side : side_streams_) side = make_stream(cudaStreamNonBlocking, is_urgent);
  std::fill_n(mailbox(), mailbox_words, 0);
  if (KernelTrace::is_wanted()) trace_.emplace();
}

CudaBackend::Scope::~Scope() {
  if (backend_.second_thread_) backend_.second_thread_->wait();
  backend_.staging_.finish();
  cudaStreamSynchronize(backend_.stream_.get());
  cudaStreamSynchronize(backend_.upload_stream_.get());
  if (std::exchange(backend_.launches_since_fork_, std::nullopt)) {
    for (const Stream& side : backend_.side_streams_) cudaStreamSynchronize(side.get());
  }
  backend_.spill_.release();
  cudaStreamSynchronize(backend_.download_stream_.get());
  if (backend_.trace_) backend_.trace_->print_and_clear();
}

size_t CudaBackend::resident_blocks(const Grid& grid) const {
  const size_t by_memory = shared_per_processor_ / (grid.shared_bytes + 1024);
  return processors_ * min_of<size_t>(by_memory, threads_per_processor_ / grid.threads);
}

bool CudaBackend::can_address(const void* address) const {
  const cudaPointerAttributes attributes = locate(address);
  return attributes.type == cudaMemoryTypeDevice && attributes.device == gpu_;
}

std::future<void> CudaBackend::run_concurrently(std::function<void(CudaBackend&)> work) {
  const auto later = [&] { return run_async([this, work] { work(*this); }, false); };
  if (trace_) return later();  // a trace times one kernel after another
  try {
    if (!second_thread_) second_thread_.emplace();
  } catch (const std::system_error&) {
    return later();
  }
  // The work is many short kernels in a row, and each would wait behind a long one.
  if (!second_) second_ = std::make_unique<CudaBackend>(0, 1, gpu_, true);
  check(cudaEventRecord(second_->event_.get(), stream_.get()));
  return second_thread_->start(std::packaged_task<void()>([&second = *second_, work] {
    const Scope scope(second);
    check(cudaStreamWaitEvent(second.stream_.get(), second.event_.get()));
    work(second);
    second.finish();
  }));
}

void CudaBackend::exclusive_scan(Span<u32> values, Arena scratch) {
  const auto count = static_cast<int>(values.size());
  if (values.size() <= 4096) return launch(ScanInBlock{values});
  size_t bytes = 0;
  check(cub::DeviceScan::ExclusiveSum(nullptr, bytes, values.data(), values.data(), count));
  before_launch(typeid(cub::DeviceScan));
  check(cub::DeviceScan::ExclusiveSum(scratch.take<u8>(bytes).data(), bytes, values.data(),
                                      values.data(), count, stream_.get()));
  after_launch();
}

void CudaBackend::upload(void* target, const void* source, size_t bytes) {
  if (bytes < least_staged_bytes || !is_pageable(source)) {
    busy_ = true;
    return check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, stream_.get()));
  }
  finish();
  staging_.upload(target, source, bytes);
  check(staging_.finish());
}

void CudaBackend::upload_async(void* target, const void* source, size_t bytes) {
  if (bytes < least_staged_bytes || !is_pageable(source)) {
    return check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, upload_stream_.get()));
  }
  staged_uploads_ = true;
  staging_.upload(target, source, bytes);
}

void CudaBackend::await_uploads() {
  if (std::exchange(staged_uploads_, false)) check(staging_.finish());
  await_pinned_uploads();
}

void CudaBackend::upload_next(void* target, const void* source, size_t bytes) {
  if (bytes < least_staged_bytes || !is_pageable(source)) {
    await_uploads();
    return upload_async(target, source, bytes);
  }
  // The staging threads would go to sleep if their queue ran empty.
  await_pinned_uploads();
  upload_async(target, source, bytes);
  check(staging_.finish_all_but_last());
}

void CudaBackend::await_pinned_uploads() {
  check(cudaEventRecord(event_.get(), upload_stream_.get()));
  check(cudaStreamWaitEvent(stream_.get(), event_.get()));
  busy_ = true;
}

Span<u8> CudaBackend::host_buffer() {
  if (!host_buffer_) host_buffer_ = allocate_pinned(host_buffer_bytes);
  return {static_cast<u8*>(host_buffer_.get()), host_buffer_bytes};
}

void CudaBackend::stream(Span<const u8> source,
                         const std::function<void(std::span<const u8>)>& write) {
  if (stream_buffer_.bytes().empty()) stream_buffer_ = Mapping::anonymous(size_t{32} << 20);
  const std::span<u8> buffer = stream_buffer_.bytes();
  for (size_t offset = 0; offset < source.size(); offset += buffer.size()) {
    const size_t size = min_of(buffer.size(), source.size() - offset);
    download(buffer.data(), &source[offset], size);
    finish_downloads();
    write(buffer.first(size));
  }
}

void CudaBackend::download(void* target, const void* source, size_t bytes) {
  if (bytes == 0) return;
  if (!is_pageable(target)) {
    if (busy_) {
      check(cudaEventRecord(event_.get(), stream_.get()));
      check(cudaStreamWaitEvent(download_stream_.get(), event_.get()));
    }
    return check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, download_stream_.get()));
  }
  finish();
  staging_.download(source, bytes, [target](void* slot, size_t offset, size_t size) {
    std::memcpy(static_cast<char*>(target) + offset, slot, size);
  });
}

void CudaBackend::finish_downloads() {
  check(staging_.finish());
  check(cudaStreamSynchronize(download_stream_.get()));
}

void CudaBackend::finish() {
  if (std::exchange(busy_, false)) check(cudaStreamSynchronize(stream_.get()));
}

void CudaBackend::post(void* source, u32 words, bool clear) {
  // After the tickets have wrapped, an old word could pass for a new one.
  if (++ticket_ == 0) std::fill_n(mailbox(), mailbox_words, ticket_++);
  post_kernel<<<1, words <= 32 ? 32 : 256, 0, stream_.get()>>>(static_cast<u32*>(source), mailbox(),
                                                               words, clear, ticket_);
  check(cudaGetLastError());
  busy_ = false;  // receive waits for everything up to here
}

u32 CudaBackend::receive_word(u32 index) {
  // Watching the mailbox is quicker than an event. The stream is asked only to learn of errors.
  for (u32 looks = 1; __atomic_load_n(mailbox() + index, __ATOMIC_ACQUIRE) >> 32 != ticket_;
       ++looks) {
    constexpr u32 brief_wait = 1U << 17;
    const bool is_sleepy = sleeps_ && looks > brief_wait;
    if (is_sleepy) std::this_thread::sleep_for(std::chrono::microseconds(30));
    if (looks % (is_sleepy ? 64 : 1U << 20) != 0) continue;
    const cudaError_t status = cudaStreamQuery(stream_.get());
    if (status == cudaErrorNotReady) {
      cudaGetLastError();
    } else {
      check(status);
    }
  }
  return static_cast<u32>(mailbox()[index]);
}

u32 CudaBackend::grid_size(size_t blocks) {
  if (blocks >> 31 != 0) throw DeviceError("the job needs a larger launch than a GPU allows");
  return static_cast<u32>(blocks);
}

void CudaBackend::fork() {
  if (trace_) return;  // a trace times one kernel after another
  check(cudaEventRecord(fork_event_.get(), stream_.get()));
  launches_since_fork_ = 0;
}

cudaStream_t CudaBackend::launch_stream() {
  if (!launches_since_fork_) return stream_.get();
  const size_t turn = (*launches_since_fork_)++ % (side_streams_.size() + 1);
  if (turn == 0) return stream_.get();
  cudaStream_t side = side_streams_[turn - 1].get();
  check(cudaStreamWaitEvent(side, fork_event_.get()));
  return side;
}

void CudaBackend::join() {
  for (u32 side = 0; side < side_streams_.size() && side + 1 < launches_since_fork_.value_or(0);
       ++side) {
    check(cudaEventRecord(event_.get(), side_streams_[side].get()));
    check(cudaStreamWaitEvent(stream_.get(), event_.get()));
  }
  launches_since_fork_.reset();
}

void CudaBackend::configure(const void* kernel, bool reads_scattered) {
  // Every read under way holds a line of L1, which gets what shared memory leaves.
  constexpr int shared_percent_beside_scattered_reads = 60;  // 164 KiB of an H100's 228
  if (std::find(configured_.begin(), configured_.end(), kernel) != configured_.end()) return;
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(shared_per_block_)));
  if (reads_scattered) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout,
                               shared_percent_beside_scattered_reads));
  }
  configured_.push_back(kernel);
}

void CudaBackend::before_launch(const std::type_info& kernel) {
  busy_ = true;
  if (trace_) trace_->begin(kernel, stream_.get());
}

void CudaBackend::after_launch() {
  check(cudaGetLastError());
  if (trace_) trace_->end(stream_.get());
}

}  // namespace warpwheel::detail
