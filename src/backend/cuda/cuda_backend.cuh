// The back end that runs on one GPU. cpu_backend.hpp says what each function does.
#pragma once

#include <array>
#include <bit>
#include <future>
#include <optional>
#include <span>
#include <vector>

#include "backend/arena.hpp"
#include "backend/cuda/cuda_block.cuh"
#include "backend/cuda/kernel_trace.hpp"
#include "backend/cuda/staging.hpp"
#include "backend/spill.hpp"
#include "host/mapping.hpp"
#include "host/worker_thread.hpp"

namespace warpwheel::detail {

constexpr u32 for_each_threads = 256;

template <class Body>
__global__ void __launch_bounds__(for_each_threads) for_each_kernel(size_t count, const Body body) {
  const size_t i = size_t{blockIdx.x} * for_each_threads + threadIdx.x;
  if (i < count) body(i);
}

/// A kernel may cap its registers by a static member `min_blocks`: so many of its largest thread
/// blocks must fit a processor. Turing's processors have too few threads for that to matter.
template <class Kernel>
constexpr u32 min_blocks_of() {
#if __CUDA_ARCH__ >= 800
  if constexpr (requires { Kernel::min_blocks; }) return Kernel::min_blocks;
#endif
  return 0;
}

/// A kernel whose thread blocks all have max_threads declares so by a static member. Its strides
/// are then constants.
template <class Kernel>
concept HasMaxThreads = Kernel::has_max_threads;

template <class Kernel>
__global__ void __launch_bounds__(Kernel::max_threads, min_blocks_of<Kernel>())
    block_kernel(const __grid_constant__ Kernel kernel) {
  extern __shared__ __align__(16) u8 shared_memory[];
  CudaBlock block(shared_memory, HasMaxThreads<Kernel> ? Kernel::max_threads : blockDim.x);
  kernel(block);
}

/// A kernel declares that its reads are scattered by a static member `reads_scattered`.
template <class Kernel>
concept ReadsScattered = Kernel::reads_scattered;

class CudaBackend {
 public:
  static constexpr bool is_gpu = true;
  static constexpr size_t load_alignment = 16;
  static constexpr int walks_per_thread = 1;
  static constexpr u32 lanes_per_copy = 16;

  /// `gpu` must be the thread's current GPU.
  CudaBackend(size_t storage_bytes, unsigned threads, int gpu, bool is_urgent = false);

  /// However a call ends, nothing touches the caller's memory afterwards.
  class Scope {
   public:
    explicit Scope(CudaBackend& backend) : backend_(backend), current_(backend.gpu_) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    CudaBackend& backend_;
    CurrentGpu current_;
  };

  Arena arena() const { return arena_; }
  void keep_all_but(const Arena& rest) {
    arena_ = rest;
    spill_.keep();
  }
  Span<u8> spill(size_t bytes) { return spill_.take(bytes); }
  Spill& spills() { return spill_; }
  size_t shared_limit() const { return shared_per_block_ - CudaBlock::own_bytes; }
  size_t resident_blocks(const Grid& grid) const;
  size_t resident_threads() const { return size_t{processors_} * threads_per_processor_; }
  bool can_address(const void* address) const;

  template <class Body>
  void for_each(size_t count, Body body, bool /*heavy*/ = false) {
    if (count == 0) return;
    const u32 blocks = grid_size(ceil_div<size_t>(count, for_each_threads));
    before_launch(typeid(Body));
    for_each_kernel<<<blocks, for_each_threads, 0, stream_.get()>>>(count, body);
    after_launch();
  }

  template <class Kernel>
  void launch(const Kernel& kernel) {
    const Grid grid = kernel.grid();
    if (grid.blocks == 0) return;
    const size_t shared = grid.shared_bytes + CudaBlock::own_bytes;
    configure(reinterpret_cast<const void*>(block_kernel<Kernel>), ReadsScattered<Kernel>);
    before_launch(typeid(Kernel));
    block_kernel<<<grid_size(grid.blocks), grid.threads, shared, launch_stream()>>>(kernel);
    after_launch();
  }

  template <class Launches>
  void on_concurrent_streams(Launches launches) {
    fork();
    launches();
    join();
  }

  std::future<void> run_concurrently(std::function<void(CudaBackend&)> work);

  static size_t scan_bytes(size_t count) { return count / 32 + 4096; }
  void exclusive_scan(Span<u32> values, Arena scratch);

  template <class T>
  T read(const T* source) {
    post(const_cast<T*>(source), words_of<T>(), false);
    return receive<T>();
  }

  template <class T, class Meanwhile = void (*)()>
  T read_and_clear(
      T* source, Meanwhile meanwhile = [] {}) {
    post(source, words_of<T>(), true);
    meanwhile();
    return receive<T>();
  }

  void upload(void* target, const void* source, size_t bytes);
  void upload_async(void* target, const void* source, size_t bytes);
  void await_uploads();
  void upload_next(void* target, const void* source, size_t bytes);
  Span<u8> host_buffer();
  void stream(Span<const u8> source, const std::function<void(std::span<const u8>)>& write);
  void download(void* target, const void* source, size_t bytes);

  template <class T, class Visitor>
  void visit(Span<const T> source, Visitor visitor) {
    finish();
    staging_.download(source.data(), source.bytes(), [=](void* slot, size_t offset, size_t size) {
      visitor(offset / sizeof(T), Span<const T>(static_cast<const T*>(slot), size / sizeof(T)));
    });
  }

  /// From now on, a long wait for a result frees its core, at the price of a later answer.
  void sleep_while_waiting() { sleeps_ = true; }
  void finish_downloads();
  void finish();

 private:
  static constexpr u32 mailbox_words = 1024;

  template <class T>
  static constexpr u32 words_of() {
    static_assert(sizeof(T) <= mailbox_words * sizeof(u32) && sizeof(T) % sizeof(u32) == 0);
    return sizeof(T) / sizeof(u32);
  }

  /// A kernel writes small results to the host: a copy would queue behind a slab's download.
  void post(void* source, u32 words, bool clear);
  u32 receive_word(u32 index);
  template <class T>
  T receive() {
    std::array<u32, words_of<T>()> words;
    for (u32 i = 0; i < words.size(); ++i) words[i] = receive_word(i);
    return std::bit_cast<T>(words);
  }
  u64* mailbox() const { return static_cast<u64*>(mailbox_.get()); }
  /// @throw DeviceError if `blocks` is more than one launch can have
  static u32 grid_size(size_t blocks);
  void await_pinned_uploads();
  void fork();
  void join();
  cudaStream_t launch_stream();
  /// Sets a kernel's share of shared memory, once.
  void configure(const void* kernel, bool reads_scattered);
  void before_launch(const std::type_info& kernel);
  void after_launch();

  int gpu_;
  u32 processors_;
  u32 threads_per_processor_;
  size_t shared_per_block_;
  size_t shared_per_processor_;
  DeviceMemory storage_;
  Arena arena_;
  PinnedMemory mailbox_;
  Stream stream_;
  Stream upload_stream_;
  Stream download_stream_;
  std::array<Stream, 3> side_streams_;
  Event event_;
  Event fork_event_;
  std::optional<u32> launches_since_fork_;
  u32 ticket_ = 0;     // the ticket of the last post
  bool busy_ = false;  // whether work may be left on stream_
  bool staged_uploads_ = false;
  bool sleeps_ = false;
  std::vector<const void*> configured_;
  Spill spill_;
  Mapping stream_buffer_;
  PinnedMemory host_buffer_;
  Staging staging_;
  std::optional<KernelTrace> trace_;
  std::unique_ptr<CudaBackend> second_;  // this and its thread are made by run_concurrently
  std::optional<WorkerThread> second_thread_;
};

}  // namespace warpwheel::detail
