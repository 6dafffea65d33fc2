// The Block that a kernel sees on the CPU, and the definition of what a Block does.
//
// A kernel is a struct with `operator()(Block&)`. It runs as a sequence of the steps below. A step
// spreads its indexes over the block's threads, in no fixed order, and ends in a barrier. Code
// between steps runs on every thread alike: it may read shared memory that the next step leaves
// alone, and writes nothing. Here one CPU thread plays all of the block's threads.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "backend/strip.hpp"

namespace warpwheel::detail {

struct InOrder {
  static constexpr bool imitates_gpu = false;
  /// A test's schedule poisons this memory, whose contents no code may rely on.
  static void prepare(u8* /*memory*/, size_t /*bytes*/) {}
  template <class Body>
  static void loop(u32 count, Body&& body) {
    for (u32 i = 0; i < count; ++i) body(i);
  }
};

/// `Schedule` orders a step's indexes.
template <class Schedule>
class SerialBlock {
 public:
  /// Each block has this many bytes past its shared memory for per_lane values.
  static constexpr size_t lane_bytes = size_t{64} << 10;

  SerialBlock(size_t index, const Grid& grid, u8* memory)
      : index_(index),
        threads_(grid.threads),
        shared_(memory),
        shared_end_(memory + grid.shared_bytes) {}

  size_t index() const { return index_; }
  u32 threads() const { return threads_; }

  /// Takes an uninitialised array of `shared_size<T>(count)` bytes from shared memory.
  template <class T>
  T* shared(u32 count) {
    u8* taken = shared_;
    shared_ += shared_size<T>(count);
    if (shared_ > shared_end_) std::abort();
    return reinterpret_cast<T*>(taken);
  }

  /// Returns one value for each index of for_lanes, kept between steps. Only one such array may be
  /// in use at a time.
  template <class T>
  T* per_lane() {
    return reinterpret_cast<T*>(shared_end_);
  }

  template <class Body>
  void for_each(u32 count, Body body) {
    Schedule::loop(count, body);
  }

  /// Calls body(i, fetch(i)), with `Ahead` fetches under way on each thread. A thread may fetch
  /// more than it uses.
  template <u32 Ahead, class Fetch, class Body>
  void for_each_fetched(u32 count, Fetch fetch, Body body) {
    Schedule::loop(count, [&](u32 i) { body(i, fetch(i)); });
  }

  /// Calls body(strip) for strips that cover the indexes. A CPU gains nothing from wide ones.
  template <u32 Width, class Body>
  void for_strips(u32 count, Body body) {
    constexpr u32 width = Schedule::imitates_gpu ? Width : 1;
    const u32 strips = ceil_div(count, width);
    Schedule::loop(strips, [&](u32 first) { body(Strip<width>{first, strips, count}); });
  }

  /// Works like for_each, but each index has a thread of its own.
  template <class Body>
  void for_lanes(u32 count, Body body) {
    if (count > threads_) std::abort();
    Schedule::loop(count, body);
  }

  /// Adds to a counter in shared memory from within a step, and returns its old value.
  static u32 add(u32& counter, u32 value) {
    counter += value;
    return counter - value;
  }

  static u32 exchange(u32& word, u32 value) { return std::exchange(word, value); }

  /// Returns whether `test` holds for any index. It is called for all of them.
  template <class Test>
  bool any(u32 count, Test test) {
    bool found = false;
    Schedule::loop(count, [&](u32 i) { found |= test(i); });
    return found;
  }

  template <class Value>
  u32 least(u32 count, Value value) {
    u32 best = ~0U;
    Schedule::loop(count, [&](u32 i) { best = std::min<u32>(best, value(i)); });
    return best;
  }

  /// Sets bit i of `bits` to test(i), and the rest of the last word to zero.
  template <class Test>
  void ballot(u32 count, u32* bits, Test test) {
    std::fill_n(bits, ceil_div(count, 32U), 0U);
    Schedule::loop(count, [&](u32 i) { bits[i / 32] |= u32{test(i)} << (i % 32); });
  }

  /// Replaces each value by the sum of those before it, and returns the sum of all.
  static u32 exclusive_scan(u32* values, u32 count) {
    u32 sum = 0;
    for (u32 i = 0; i < count; ++i) values[i] = add(sum, values[i]);
    return sum;
  }

  /// Scans with one warp. The array must be short, of even length, and at the start of an
  /// allocation.
  static void short_scan(u32* values, u32 count) { exclusive_scan(values, count); }

  /// Calls emit(i, counters[symbols[i]]++) as if for rising i. Each warp takes `part` indexes, a
  /// multiple of 32, and has 2^bits counters of its own. The warps must cover `count`.
  template <class Emit>
  void warp_multisplit(u32 count, u32 part, u32 bits, const u8* symbols, u32* counters, Emit emit) {
    if (count > threads_ / 32 * part) std::abort();
    for (u32 first = 0; first < count; first += part, counters += 1U << bits) {
      for (u32 i = first; i < min_of(count, first + part); ++i) emit(i, counters[symbols[i]]++);
    }
  }

  /// Calls emit(i, std::exchange(latest[key(i)], i + 1)) as if for rising i. Needs a block of 32
  /// threads, and a count that is a multiple of 32.
  template <class Key, class Emit>
  static void warp_link(u32 count, u16* latest, Key key, Emit emit) {
    for (u32 i = 0; i < count; ++i) emit(i, std::exchange(latest[key(i)], static_cast<u16>(i + 1)));
  }

 private:
  size_t index_;
  u32 threads_;
  u8* shared_;
  u8* shared_end_;
};

}  // namespace warpwheel::detail
