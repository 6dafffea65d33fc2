// Inverts a transform without memory for the text: one walk of the LF cycle measures the sublists,
// and a second writes them where they belong. Cost: 2n LF steps.
#pragma once

#include "backend/monitor.hpp"
#include "bwt/sublists.hpp"

namespace warpwheel::detail {

/// Walks the listed sublists again, and writes their parts of a window of the text.
template <class Steps, int Walks>
struct WriteSublists {
  static constexpr u32 per_thread = Walks * Walks;
  Steps steps;
  MeasuredCycle cycle;
  Span<const u32> listed;
  u64 first;
  Span<u8> window;

  struct Walk {
    u64 index = 0;
    u64 begin = 0;
    u64 end = 0;
    u64 held = 0;  // the symbols from `end` on that are not yet written
    u32 held_count = 0;
  };

  WW_INLINE void operator()(size_t thread) const {
    size_t next = thread * per_thread;
    const size_t last = min_of<size_t>(listed.size(), next + per_thread);
    Array<Walk, Walks> walks;
    Array<decltype(steps.begin(0)), Walks> begun{};
    for (bool any = true; any;) {
      any = false;
      for (u32 w = 0; w < Walks; ++w) {
        Walk& walk = walks[w];
        if (walk.end == walk.begin && next != last) walk = start(listed[next++]);
        if (walk.end == walk.begin) continue;
        begun[w] = steps.begin(walk.index);
        any = true;
      }
      for (u32 w = 0; w < Walks; ++w) {
        if (walks[w].end != walks[w].begin) advance(walks[w], steps.finish(begun[w]));
      }
    }
  }

  WW_INLINE Walk start(u32 sublist) const {
    const u64 end = cycle.places.end_of(sublist);
    return {cycle.start_of(sublist), max_of(first, end - cycle.sublists[sublist].length), end};
  }

  /// Symbols are written in aligned words, since each scattered store costs a GPU the same.
  WW_INLINE void advance(Walk& walk, Step step) const {
    walk.index = step.next;
    if (Walks > 1) steps.prefetch(walk.index);
    if (--walk.end - first >= window.size()) return;
    walk.held = walk.held << 8 | step.symbols;
    u8* const target = window.subspan(walk.end - first, ++walk.held_count).data();
    if (reinterpret_cast<std::uintptr_t>(target) % 8 != 0 && walk.end != walk.begin) return;
    if (walk.held_count == 8) {
      *reinterpret_cast<u64*>(target) = walk.held;
    } else {
      for (u32 i = 0; i < walk.held_count; ++i) target[i] = static_cast<u8>(walk.held >> 8 * i);
    }
    walk.held_count = 0;
  }
};

inline size_t bytes_to_walk_twice(u64 length, u32 walk_bits) {
  const size_t starts = ceil_div(length, u64{1} << walk_bits);
  return bytes_to_measure(length, walk_bits) + starts * (sizeof(u64) + 2 * sizeof(u32)) +
         3 * Arena::alignment;
}

/// Writes the text of `n` symbols. Returns false and writes nothing unless the steps form one
/// cycle.
template <class Backend, class Steps>
bool walk_twice(Backend& backend, const Steps& steps, size_t n, u8* text, Monitor& monitor,
                Arena arena) {
  monitor.stage("walk");
  monitor.progress(0.1);
  u32 walk_bits = default_walk_bits(n);
  while (walk_bits < 20 && bytes_to_walk_twice(n, walk_bits) > arena.bytes_left() / 2) ++walk_bits;
  const auto measured = walk_cycle(backend, steps, n, {walk_bits, steps.closure.low}, {}, arena);
  if (!measured) return false;

  monitor.stage("join");
  const MeasuredCycle cycle = *measured;
  const Span<u32> listed = arena.take<u32>(cycle.sublists.size());
  const Span<u32> count = arena.take<u32>(1);
  fill(backend, count, 0U);
  // One window is downloaded while the next is written.
  const bool direct = backend.can_address(text);
  const size_t size = direct ? n : min_of(arena.bytes_left() / 2, n / 4 + 1);
  const Span<u8> buffer = arena.take<u8>(direct ? 0 : 2 * size);
  for (size_t first = 0; first < n; first += size) {
    monitor.progress(0.5 + 0.5 * static_cast<double>(first) / static_cast<double>(n));
    const Span<u8> window = direct
                                ? Span<u8>(text, n)
                                : buffer.subspan(first / size % 2 * size, min_of(size, n - first));
    backend.for_each(cycle.sublists.size(), [=] WW_HD(size_t sublist) {
      const u32 length = cycle.sublists[sublist].length;
      const u64 end = length == 0 ? 0 : cycle.places.end_of(sublist);
      if (end > first && end - length < first + window.size())
        listed[atomic_add(count[0], 1)] = static_cast<u32>(sublist);
    });
    using Write = WriteSublists<Steps, Backend::walks_per_thread>;
    const u32 found = backend.read_and_clear(count.data());
    backend.for_each(ceil_div(found, Write::per_thread),
                     Write{steps, cycle, listed.subspan(0, found), first, window},
                     Write::per_thread > 1);
    backend.finish_downloads();
    if (!direct) backend.download(text + first, window.data(), window.size());
  }
  return true;
}

}  // namespace warpwheel::detail
