// What code that runs on both back ends may use: qualifiers, bit arithmetic, atomics, wide loads.
#pragma once

#include <sched.h>

#include <cstddef>
#include <cstdint>
#include <cstring>

// WW_HD marks a lambda for for_each, WW_INLINE a function for either side, and WW_KERNEL a
// function that takes a Block.
#ifdef __CUDACC__
#define WW_HD __host__ __device__
#define WW_INLINE __host__ __device__ __forceinline__
#define WW_KERNEL __device__ __forceinline__
#else
#define WW_HD
#define WW_INLINE inline __attribute__((always_inline))
#define WW_KERNEL inline
#endif

#ifdef __CUDA_ARCH__
#define WW_UNROLL _Pragma("unroll")
#define WW_NO_UNROLL _Pragma("unroll 1")
#else
#define WW_UNROLL
#define WW_NO_UNROLL
#endif

namespace warpwheel::detail {

#ifdef __CUDA_ARCH__
constexpr bool is_device_code = true;
#else
constexpr bool is_device_code = false;
#endif

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

/// Stands in for std::array, which device code cannot use.
template <class T, int Size>
struct Array {
  T values[Size];
  WW_INLINE T& operator[](u32 i) { return values[i]; }
  WW_INLINE const T& operator[](u32 i) const { return values[i]; }
};

template <class T>
WW_INLINE constexpr T min_of(T a, T b) {
  return b < a ? b : a;
}

template <class T>
WW_INLINE constexpr T max_of(T a, T b) {
  return a < b ? b : a;
}

/// Divides and rounds up, without overflow however large `value` is.
template <class T>
WW_INLINE constexpr T ceil_div(T value, T divisor) {
  return value == 0 ? 0 : (value - 1) / divisor + 1;
}

WW_INLINE u32 popcount(u32 word) {
#ifdef __CUDA_ARCH__
  return __popc(word);
#else
  return __builtin_popcount(word);
#endif
}

WW_INLINE u32 popcount(u64 word) {
#ifdef __CUDA_ARCH__
  return __popcll(word);
#else
  return __builtin_popcountll(word);
#endif
}

/// Returns a word whose lowest `count` bits are set, or all bits if `count` is 64 or more.
WW_INLINE u64 low_bits(u64 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }

/// `word` must not be zero.
WW_INLINE u32 trailing_zeros(u64 word) {
#ifdef __CUDA_ARCH__
  return __ffsll(static_cast<long long>(word)) - 1;
#else
  return __builtin_ctzll(word);
#endif
}

/// `word` must not be zero.
WW_INLINE u32 leading_zeros(u64 word) {
#ifdef __CUDA_ARCH__
  return __clzll(static_cast<long long>(word));
#else
  return __builtin_clzll(word);
#endif
}

/// `word` must not be zero.
WW_INLINE u32 lowest_bit(u32 word) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(word)) - 1;
#else
  return __builtin_ctz(word);
#endif
}

/// `word` must not be zero.
WW_INLINE u32 highest_bit(u32 word) {
#ifdef __CUDA_ARCH__
  return 31 - __clz(static_cast<int>(word));
#else
  return 31 - __builtin_clz(word);
#endif
}

WW_INLINE u64 reverse_bytes(u64 word) {
#ifdef __CUDA_ARCH__
  const auto reversed = [](u32 half) { return u64{__byte_perm(half, 0, 0x0123)}; };
  return reversed(static_cast<u32>(word)) << 32 | reversed(static_cast<u32>(word >> 32));
#else
  return __builtin_bswap64(word);
#endif
}

WW_INLINE u32 ceil_log2(u32 value) { return value <= 1 ? 0 : highest_bit(value - 1) + 1; }

/// Returns the 32 bits that start `shift` bits, modulo 32, into high:low.
WW_INLINE u32 funnel_left(u32 high, u32 low, u32 shift) {
#ifdef __CUDA_ARCH__
  return __funnelshift_l(low, high, shift);
#else
  return static_cast<u32>(((u64{high} << 32 | low) << (shift % 32)) >> 32);
#endif
}

/// Returns count + Step if a < b, and otherwise count. `b` is below 2^62, and so is `a` unless it
/// is all ones. Such words compare as doubles do, which an H100 does in one instruction, not two.
template <u32 Step = 1>
WW_INLINE u32 add_if_below(u32 count, u64 a, u64 b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 900
  asm("{.reg .pred p; setp.lt.f64 p, %1, %2; @p add.u32 %0, %0, %3;}"
      : "+r"(count)
      : "d"(__longlong_as_double(a)), "d"(__longlong_as_double(b)), "n"(Step));
  return count;
#elif defined(__CUDA_ARCH__)
  asm("{.reg .pred p; setp.lt.u64 p, %1, %2; @p add.u32 %0, %0, %3;}"
      : "+r"(count)
      : "l"(a), "l"(b), "n"(Step));
  return count;
#else
#ifdef WARPWHEEL_CHECK_BOUNDS
  if (b >> 62 != 0 || (a >> 62 != 0 && ~a != 0)) __builtin_trap();
#endif
  return count + (a < b ? Step : 0);
#endif
}

/// Mixes the bits of a word. The function is a bijection, and maps 0 to 0.
WW_INLINE u32 scramble(u32 value) {
  value *= 0x9E3779B1U;
  value ^= value >> 15;
  return value * 0x85EBCA77U;
}

/// Stands in for std::bit_cast, which device code cannot use.
template <class To, class From>
WW_INLINE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

/// Sixteen bytes, as little-endian words. On the GPU their address is a multiple of 16.
struct alignas(16) Quad : Array<u32, 4> {};

WW_INLINE Quad load_quad(const void* address) {
  Quad quad;
#ifdef __CUDA_ARCH__
  const uint4 loaded = __ldg(static_cast<const uint4*>(address));
  quad[0] = loaded.x;
  quad[1] = loaded.y;
  quad[2] = loaded.z;
  quad[3] = loaded.w;
#else
  std::memcpy(quad.values, address, sizeof quad);
#endif
  return quad;
}

/// Loads a struct in wide loads, where a GPU would otherwise make many narrow ones.
template <class T>
WW_INLINE T load_whole(const T& source) {
#ifdef __CUDA_ARCH__
  constexpr int count = sizeof(T) / sizeof(Quad);
  Array<Quad, count> quads;
  WW_UNROLL
  for (u32 i = 0; i < count; ++i) quads[i] = load_quad(reinterpret_cast<const Quad*>(&source) + i);
  return bit_cast<T>(quads);
#else
  return source;
#endif
}

/// Loads a word that will not be needed again, so that it does not push others out of the cache.
WW_INLINE u32 load_once(const u32& source) {
#ifdef __CUDA_ARCH__
  return __ldcs(&source);
#else
  return source;
#endif
}

WW_INLINE void prefetch([[maybe_unused]] const void* address) {
#ifndef __CUDA_ARCH__
  __builtin_prefetch(address);
#endif
}

// Relaxed atomics on memory that all blocks see. Those with a result return the old value.

WW_INLINE u32 atomic_add(u32& target, u32 value) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&target, value);
#else
  return __atomic_fetch_add(&target, value, __ATOMIC_RELAXED);
#endif
}

WW_INLINE u64 atomic_add(u64& target, u64 value) {
#ifdef __CUDA_ARCH__
  return atomicAdd(reinterpret_cast<unsigned long long*>(&target), value);
#else
  return __atomic_fetch_add(&target, value, __ATOMIC_RELAXED);
#endif
}

WW_INLINE u64 atomic_load(const u64& source) {
#ifdef __CUDA_ARCH__
  return *static_cast<const volatile u64*>(&source);
#else
  return __atomic_load_n(&source, __ATOMIC_RELAXED);
#endif
}

WW_INLINE void atomic_store(u64& target, u64 value) {
#ifdef __CUDA_ARCH__
  *static_cast<volatile u64*>(&target) = value;
#else
  __atomic_store_n(&target, value, __ATOMIC_RELAXED);
#endif
}

/// Lets another thread have the core, in case this one waits for a thread that has none.
WW_INLINE void yield_core() {
#ifndef __CUDA_ARCH__
  sched_yield();
#endif
}

/// Replaces the target by update(target), which may be called several times.
template <class Update>
WW_INLINE void atomic_update(u64& target, Update update) {
  for (u64 old = atomic_load(target), value = update(old); value != old; value = update(old)) {
#ifdef __CUDA_ARCH__
    const u64 expected = old;
    old = atomicCAS(reinterpret_cast<unsigned long long*>(&target), expected, value);
    if (old == expected) return;
#else
    if (__atomic_compare_exchange_n(&target, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      return;
#endif
  }
}

WW_INLINE void atomic_min(u64& target, u64 value) {
  atomic_update(target, [=](u64 old) { return min_of(old, value); });
}

WW_INLINE u32 atomic_or(u32& target, u32 value) {
#ifdef __CUDA_ARCH__
  return atomicOr(&target, value);
#else
  return __atomic_fetch_or(&target, value, __ATOMIC_RELAXED);
#endif
}

WW_INLINE u32 atomic_max(u32& target, u32 value) {
#ifdef __CUDA_ARCH__
  return atomicMax(&target, value);
#else
  u32 old = __atomic_load_n(&target, __ATOMIC_RELAXED);
  while (old < value && !__atomic_compare_exchange_n(&target, &old, value, true, __ATOMIC_RELAXED,
                                                     __ATOMIC_RELAXED)) {
  }
  return old;
#endif
}

/// Sets a flag that very many threads set: reading it first keeps the writes from queueing.
WW_INLINE void raise_flag(u32& flag) {
#ifdef __CUDA_ARCH__
  if (flag == 0) flag = 1;
#else
  if (__atomic_load_n(&flag, __ATOMIC_RELAXED) == 0) __atomic_store_n(&flag, 1, __ATOMIC_RELAXED);
#endif
}

/// Binary search: returns the last index below `count` for which `holds` is true. It must be true
/// for all earlier indexes. Index 0 is taken to hold, and is never tested.
template <class Index, class Holds>
WW_INLINE Index last_where(Index count, Holds holds) {
  Index low = 0;
  while (count - low > 1) {
    const Index middle = low + (count - low) / 2;
    (holds(middle) ? low : count) = middle;
  }
  return low;
}

/// The shape of a launch: `blocks` blocks, each of `threads` threads and its own shared memory.
struct Grid {
  size_t blocks;
  u32 threads;
  size_t shared_bytes;
};

/// Each CPU thread has this much memory to stand in for a block's shared memory and registers.
constexpr size_t cpu_bytes_per_thread = size_t{320} << 10;

/// Returns the bytes that an array takes of a block's shared memory.
template <class T>
WW_INLINE constexpr size_t shared_size(size_t count) {
  return (count * sizeof(T) + 15) / 16 * 16;
}

}  // namespace warpwheel::detail
