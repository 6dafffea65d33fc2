// The Block that a kernel sees on the GPU. serial_block.hpp says what each step does.
#pragma once

#include "backend/strip.hpp"

namespace warpwheel::detail {

class CudaBlock {
 public:
  /// The steps themselves use this much shared memory, ahead of the kernel's.
  static constexpr size_t own_bytes = shared_size<u32>(32);

  template <class T>
  struct InRegisters {
    T value;
    WW_KERNEL T& operator[](u32) { return value; }
  };

  WW_KERNEL CudaBlock(u8* memory, u32 threads)
      : threads_(threads), per_warp_(reinterpret_cast<u32*>(memory)), shared_(memory + own_bytes) {}

  WW_KERNEL size_t index() const { return blockIdx.x; }
  WW_KERNEL u32 threads() const { return threads_; }

  template <class T>
  WW_KERNEL T* shared(u32 count) {
    u8* taken = shared_;
    shared_ += (count * static_cast<u32>(sizeof(T)) + 15) / 16 * 16;
    return reinterpret_cast<T*>(taken);
  }

  template <class T>
  WW_KERNEL InRegisters<T> per_lane() {
    return {};
  }

  template <class Body>
  WW_KERNEL void for_each(u32 count, Body body) {
    for (u32 i = threadIdx.x; i < count; i += threads_) body(i);
    __syncthreads();
  }

  template <u32 Width, class Body>
  WW_KERNEL void for_strips(u32 count, Body body) {
    WW_NO_UNROLL
    for (u32 first = threadIdx.x; first < count; first += Width * threads_) {
      // A wide strip's body is short, so a second form of it without bounds is worth its code.
      if constexpr (Width >= 8) {
        if (first + (Width - 1) * threads_ < count) {
          body(Strip<Width, true>{first, threads_, count});
          continue;
        }
      }
      body(Strip<Width>{first, threads_, count});
    }
    __syncthreads();
  }

  template <u32 Ahead, class Fetch, class Body>
  WW_KERNEL void for_each_fetched(u32 count, Fetch fetch, Body body) {
    for_strips<Ahead>(count, [&](const auto& strip) {
      const auto values = strip.map([&](u32 k) { return fetch(strip[k]); });
      strip.for_each([&](u32 k, u32 i) { body(i, values[k]); });
    });
  }

  template <class Body>
  WW_KERNEL void for_lanes(u32 count, Body body) {
    if (threadIdx.x < count) body(threadIdx.x);
    __syncthreads();
  }

  static WW_KERNEL u32 add(u32& counter, u32 value) { return atomicAdd(&counter, value); }
  static WW_KERNEL u32 exchange(u32& word, u32 value) { return atomicExch(&word, value); }

  template <class Test>
  WW_KERNEL bool any(u32 count, Test test) {
    bool found = false;
    for (u32 i = threadIdx.x; i < count; i += threads_) found |= test(i);
    return __syncthreads_or(found) != 0;
  }

  template <class Value>
  WW_KERNEL u32 least(u32 count, Value value) {
    u32 best = ~0U;
    for (u32 i = threadIdx.x; i < count; i += threads_) best = min_of<u32>(best, value(i));
    best = warp_least(best);
    if (lane() == 0) per_warp_[warp()] = best;
    __syncthreads();
    best = warp_least(lane() < threads_ / 32 ? per_warp_[lane()] : ~0U);
    __syncthreads();
    return best;
  }

  template <class Test>
  WW_KERNEL void ballot(u32 count, u32* bits, Test test) {
    for (u32 i = threadIdx.x; i - lane() < count; i += threads_) {
      const u32 word = __ballot_sync(all_lanes, i < count && test(i));
      if (lane() == 0) bits[i / 32] = word;
    }
    __syncthreads();
  }

  WW_KERNEL u32 exclusive_scan(u32* values, u32 count) {
    const u32 each = (count + threads_ - 1) / threads_;
    const u32 first = min_of(threadIdx.x * each, count);
    const u32 last = min_of(first + each, count);
    u32 own = 0;
    WW_NO_UNROLL
    for (u32 i = first; i < last; ++i) own += values[i];
    const u32 through_lane = warp_inclusive_sum(own);
    if (lane() == 31) per_warp_[warp()] = through_lane;
    __syncthreads();
    const u32 of_warp = lane() < threads_ / 32 ? per_warp_[lane()] : 0;
    const u32 through_warp = warp_inclusive_sum(of_warp);
    u32 sum = __shfl_sync(all_lanes, through_warp - of_warp, warp()) + through_lane - own;
    WW_NO_UNROLL
    for (u32 i = first; i < last; ++i) {
      const u32 value = values[i];
      values[i] = sum;
      sum += value;
    }
    __syncthreads();
    return __shfl_sync(all_lanes, through_warp, 31);
  }

  WW_KERNEL void short_scan(u32* values, u32 count) {
    if (warp() == 0) {
      u32 total = 0;
      WW_NO_UNROLL
      for (u32 i = 2 * lane(); i - 2 * lane() < count; i += 64) {
        const uint2 own = i < count ? *reinterpret_cast<uint2*>(values + i) : uint2{};
        const u32 through_lane = total + warp_inclusive_sum(own.x + own.y);
        if (i < count)
          *reinterpret_cast<uint2*>(values + i) = {through_lane - own.x - own.y,
                                                   through_lane - own.y};
        total = __shfl_sync(all_lanes, through_lane, 31);
      }
    }
    __syncthreads();
  }

  template <class Emit>
  WW_KERNEL void warp_multisplit(u32 count, u32 part, u32 bits, const u8* symbols, u32* counters,
                                 Emit emit) {
    const u32 first = min_of(count, warp() * part);
    const u32 end = min_of(count, first + part);
    counters += warp() << bits;
    multisplit_part<8>(first, end, bits, symbols, counters, emit);
    __syncthreads();
  }

  template <class Key, class Emit>
  WW_KERNEL void warp_link(u32 count, u16* latest, Key key, Emit emit) {
    for (u32 i = lane(); i < count; i += 32) {
      const u32 own = key(i);
      const u32 peers = __match_any_sync(all_lanes, own);
      const u32 earlier = peers & ((1U << lane()) - 1);
      const u32 link = earlier != 0 ? i - lane() + highest_bit(earlier) + 1 : latest[own];
      __syncwarp();
      if (peers >> lane() == 1) latest[own] = static_cast<u16>(i + 1);
      __syncwarp();
      emit(i, static_cast<u16>(link));
    }
  }

 private:
  static constexpr u32 all_lanes = ~0U;

  static WW_KERNEL u32 lane() { return threadIdx.x % 32; }
  static WW_KERNEL u32 warp() { return threadIdx.x / 32; }

  template <u32 Bits, class Emit>
  static WW_KERNEL void multisplit_part(u32 first, u32 end, u32 bits, const u8* symbols,
                                        u32* counters, Emit emit) {
    if constexpr (Bits > 2) {
      if (bits < Bits) return multisplit_part<Bits - 1>(first, end, bits, symbols, counters, emit);
    }
    const u32 earlier = (1U << lane()) - 1;
    const auto take_tickets = [&](u32 i, u32 symbol, u32 present) {
      u32 peers = present;
      WW_UNROLL
      for (u32 bit = 0; bit < Bits; ++bit) peers &= lanes_that_agree(symbol << (31 - bit));
      const u32 ticket = counters[symbol] + __popc(peers & earlier);
      __syncwarp();
      if (peers >> lane() == 1) counters[symbol] = ticket + 1;
      __syncwarp();
      if (present == all_lanes || i < end) emit(i, ticket);
    };
    const u32 whole_end = end - (end - first) % 32;
    for (u32 done = first; done < whole_end; done += 32)
      take_tickets(done + lane(), symbols[done + lane()], all_lanes);
    const u32 i = whole_end + lane();
    if (whole_end != end) take_tickets(i, symbols[min_of(i, end - 1)], (1U << end % 32) - 1);
  }

  /// The lanes whose value has the same top bit as this lane's.
  static WW_KERNEL u32 lanes_that_agree(u32 value) {
    const auto spread = static_cast<u32>(static_cast<int>(value) >> 31);
    return ~(__ballot_sync(all_lanes, static_cast<int>(value) < 0) ^ spread);
  }

  static WW_KERNEL u32 warp_least(u32 value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_min_sync(all_lanes, value);
#else
    for (u32 step = 1; step < 32; step *= 2) {
      value = min_of(value, __shfl_xor_sync(all_lanes, value, step));
    }
    return value;
#endif
  }

  static WW_KERNEL u32 warp_inclusive_sum(u32 value) {
    WW_UNROLL
    for (u32 step = 1; step < 32; step *= 2) {
      const u32 below = __shfl_up_sync(all_lanes, value, step);
      if (lane() >= step) value += below;
    }
    return value;
  }

  u32 threads_;
  u32* per_warp_;
  u8* shared_;
};

}  // namespace warpwheel::detail
