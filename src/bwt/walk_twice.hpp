// Inverts a transform in two walks of the LF cycle. The first measures the sublists. The second
// takes them in the order of the text, and writes them where they belong. So the text needs no
// memory of its own, and each window of it is downloaded while the next is walked.
#pragma once

#include <bit>

#include "backend/monitor.hpp"
#include "bwt/sublists.hpp"

namespace warpwheel::detail {

/// Where each of 256 equal cells of the text begins, if sublists stay whole. A sublist belongs to
/// the cell that has its first symbol.
struct TextCells {
  /// Two empty cells follow, so that the struct has no padding, which nothing would initialise.
  static constexpr u32 count = byte_values + 2;
  Array<u64, count> first_symbols;
  Array<u32, count> first_sublists;
};

/// The sublists, sorted by their cells.
struct SortedSublists {
  Span<const u32> sublists;
  TextCells cells;
};

struct ListSublist {
  Span<u32> listed;
  WW_INLINE void operator()(const SymbolTile& /*tile*/, size_t i, u32 /*cell*/, u32 place) const {
    listed[place] = static_cast<u32>(i);
  }
};

template <class Backend>
SortedSublists sort_sublists(Backend& backend, const MeasuredCycle& cycle, u64 n, Arena& arena) {
  const Span<u32> listed = arena.take<u32>(cycle.sublists.size());
  Arena scratch = arena;
  const Span<u8> cell_of = scratch.take<u8>(listed.size());
  TextCells* const cells = scratch.take<TextCells>(1).data();
  const u32 bits = std::bit_width(n / byte_values);
  backend.for_each(listed.size(), [=] WW_HD(size_t sublist) {
    const u32 length = cycle.sublists[sublist].length;
    const u64 end = length == 0 ? 0 : cycle.places.end_of(sublist);
    cell_of[sublist] = static_cast<u8>((end - length) >> bits);
    for (u32 cell = cell_of[sublist] + 1U; cell <= end >> bits; ++cell)
      cells->first_symbols[cell] = end;
  });
  const TiledText tiled(cell_of);
  const Span<const u32> offsets = find_tile_offsets(backend, tiled, {}, scratch);
  backend.for_each(TextCells::count, [=] WW_HD(size_t i) {
    const auto cell = static_cast<u32>(i);
    if (cell == 0 || cell > n >> bits) cells->first_symbols[cell] = cell == 0 ? 0 : n;
    cells->first_sublists[cell] =
        cell >= byte_values ? static_cast<u32>(listed.size()) : offsets[cell * tiled.tiles];
  });
  return {listed, backend.read_and_clear(cells, [&] {
            place_symbols(backend, tiled, offsets, 0, ListSublist{listed});
          })};
}

/// Walks the listed sublists again, and writes them to a window of the text.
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
    u8* begin = nullptr;
    u8* end = nullptr;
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
        while (walk.end == walk.begin && next != last) walk = start(listed[next++]);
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
    const u32 length = cycle.sublists[sublist].length;
    if (length == 0) return {};
    u8* const begin = window.subspan(cycle.places.end_of(sublist) - length - first, length).data();
    return {cycle.start_of(sublist), begin, begin + length};
  }

  /// Symbols are written in aligned words, since each scattered store costs a GPU the same.
  WW_INLINE void advance(Walk& walk, Step step) const {
    walk.index = step.next;
    if (Walks > 1) steps.prefetch(walk.index);
    walk.held = walk.held << 8 | step.symbols;
    ++walk.held_count;
    if (reinterpret_cast<std::uintptr_t>(--walk.end) % 8 != 0 && walk.end != walk.begin) return;
    if (walk.held_count == 8) {
      *reinterpret_cast<u64*>(walk.end) = walk.held;
    } else {
      for (u32 i = 0; i < walk.held_count; ++i) walk.end[i] = static_cast<u8>(walk.held >> 8 * i);
    }
    walk.held_count = 0;
  }
};

/// Makes the second walk, and writes the caller's text. Besides the sorted sublists, `arena` must
/// hold two windows, each as long as a cell plus the longest sublist.
template <class Backend, class Steps>
void walk_in_order(Backend& backend, const Steps& steps, const MeasuredCycle& cycle, Span<u8> text,
                   Monitor& monitor, Arena arena) {
  using Write = WriteSublists<Steps, Backend::walks_per_thread>;
  const size_t n = text.size();
  const auto [listed, cells] = sort_sublists(backend, cycle, n, arena);
  const bool direct = backend.can_address(text.data());
  // A window of fewer symbols than this leaves threads idle, and takes as long as its longest walk.
  const size_t busy = backend.resident_threads() / 4 << slot_bits(cycle.starts.bits);
  // Windows fill one buffer while the other is downloaded. If a half of the memory is less than
  // `busy`, one buffer of twice the size is faster.
  const u32 buffers = direct || arena.bytes_left() / 2 < busy ? 1 : 2;
  const size_t room = direct ? n : min_of(n, arena.bytes_left() / buffers);
  const Span<u8> memory = direct ? text : arena.take<u8>(buffers * room);
  const size_t wanted = min_of(room, max_of(n / (direct ? 8 : 64), busy));
  size_t used = 0;
  for (u32 cell = 0, end = 0, buffer = 0; cells.first_symbols[cell] < n; cell = end) {
    const u64 first = cells.first_symbols[cell];
    monitor.progress(0.5 + 0.5 * static_cast<double>(first) / static_cast<double>(n));
    ++end;
    while (end < byte_values && cells.first_symbols[end + 1] - first <= wanted) ++end;
    const size_t size = cells.first_symbols[end] - first;
    if (size > room) throw OutOfMemory("too little working memory for a window of the text");
    if (used + size > room) {
      if (buffers == 1) backend.finish_downloads();
      buffer = (buffer + 1) % buffers;
      used = 0;
    }
    const Span<u8> window = memory.subspan(buffer * room + used, size);
    const auto own = listed.subspan(cells.first_sublists[cell],
                                    cells.first_sublists[end] - cells.first_sublists[cell]);
    backend.for_each(ceil_div<size_t>(own.size(), Write::per_thread),
                     Write{steps, cycle, own, first, window}, Write::per_thread > 1);
    if (used == 0) backend.finish_downloads();
    if (!direct) backend.download(text.data() + first, window.data(), size);
    used += size;
  }
}

inline size_t bytes_to_walk_twice(u64 length, u32 walk_bits) {
  const size_t starts = walk_starts(walk_bits).count_below(length);
  return bytes_to_measure(length, walk_bits) + starts * (sizeof(u64) + 2 * sizeof(u32)) +
         3 * Arena::alignment;
}

/// Writes the text. Returns false and writes nothing unless the steps form one cycle.
template <class Backend, class Steps>
bool walk_twice(Backend& backend, const Steps& steps, Span<u8> text, Monitor& monitor,
                Arena arena) {
  const size_t n = text.size();
  monitor.stage("walk");
  monitor.progress(0.1);
  u32 walk_bits = default_walk_bits(n);
  while (walk_bits < 20 && bytes_to_walk_twice(n, walk_bits) > arena.bytes_left() / 3 * 2)
    ++walk_bits;
  const auto cycle =
      walk_cycle(backend, steps, n, walk_starts(walk_bits, steps.closure.low), {}, arena);
  if (!cycle) return false;
  monitor.stage("join");
  walk_in_order(backend, steps, *cycle, text, monitor, arena);
  return true;
}

}  // namespace warpwheel::detail
