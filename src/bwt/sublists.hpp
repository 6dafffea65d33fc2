// Finds where the sublists of an LF cycle lie in the text, and copies them there. This is Helman
// and JaJa's list ranking: a walk over the m sublists, then O(log m) rounds of pointer jumping over
// a sample of them.
#pragma once

#include <optional>
#include <utility>

#include "bwt/lf_walk.hpp"

namespace warpwheel::detail {

/// Splitters are a sample of the sublists. Every sublist is placed relative to the splitter before
/// it.
struct SublistPlaces {
  struct Offset {
    alignas(8) u32 splitter;
    u32 symbols;  // between the splitter's start and the sublist's
  };
  struct Splitter {
    alignas(16) u64 symbols;  // from here to the end of the cycle
    u64 next;
  };
  Span<Offset> offsets;
  Span<Splitter> splitters;

  static size_t bytes_needed(size_t sublists) { return sublists * 12 + 4 * Arena::alignment; }

  WW_INLINE u64 end_of(size_t sublist) const {
    const Offset offset = offsets[sublist];
    return splitters[offset.splitter].symbols - offset.symbols;
  }
};

/// Ranks the list by a short walk from each splitter to the next, then by pointer jumping over the
/// splitters. Returns nothing unless the sublists form one cycle of `length` symbols.
template <class Backend>
std::optional<SublistPlaces> place_sublists(Backend& backend, Span<const Sublist> sublists,
                                            u32 start_count, u64 length, Arena& arena) {
  using Splitter = SublistPlaces::Splitter;
  constexpr u32 jumps = 8;
  // With few sublists, the longest walk between two splitters sets the time.
  const SparseIndexes splitter_sublists{start_count < 1U << 20 ? 2U : 3U};
  const u32 splitter_count = splitter_sublists.count_below(start_count);
  const auto offsets = arena.take<SublistPlaces::Offset>(sublists.size());
  Span<Splitter> splitters = arena.take<Splitter>(splitter_count);
  Span<Splitter> jumped = arena.take<Splitter>(splitter_count);
  backend.for_each(splitter_count, [=] WW_HD(size_t i) {
    const auto splitter = static_cast<u32>(i);
    auto sublist = static_cast<u32>(splitter_sublists.at(splitter));
    u32 symbols = 0;
    if (sublist >= start_count) {
      splitters[i] = {0, 0};
      return;
    }
    do {
      offsets[sublist] = {splitter, symbols};
      const Sublist link = sublists[sublist];
      symbols += link.length;
      sublist = link.next;
    } while (sublist >= start_count || !splitter_sublists.contains(sublist));
    splitters[i] = {symbols, splitter_sublists.number_of(sublist)};
  });
  for (size_t reach = 1; reach < splitter_count; reach *= jumps) {
    backend.for_each(splitter_count, [=] WW_HD(size_t i) {
      Splitter link = splitters[i];
      for (u32 jump = 1; jump < jumps && link.next != 0; ++jump) {
        const Splitter next = splitters[link.next];
        link = {link.symbols + next.symbols, next.next};
      }
      jumped[i] = link;
    });
    std::swap(splitters, jumped);
  }
  if (backend.read(splitters.data()).symbols != length) return std::nullopt;
  return SublistPlaces{offsets, splitters};
}

/// The sublists of an LF cycle, and where they lie in the text.
struct MeasuredCycle {
  Span<const Sublist> sublists;
  SublistPlaces places;
  SparseIndexes starts;
  u32 start_count;
  Span<const u64> extra_starts;  // empty if the walk stored the symbols

  WW_INLINE u64 start_of(u32 sublist) const {
    return sublist < start_count ? starts.at(sublist) : extra_starts[sublist - start_count];
  }
};

/// Copies the sublists that start within [from, to) of the text.
template <u32 Lanes>
struct CopySublists {
  static constexpr u32 max_threads = 256;
  MeasuredCycle cycle;
  Span<const u8> slots;
  u64 from;
  u64 to;
  Span<u8> text;

  struct alignas(16) Copy {
    u64 end;
    u32 sublist;
    u32 length;
  };

  Grid grid() const {
    return {ceil_div<size_t>(cycle.sublists.size(), max_threads), max_threads,
            shared_size<Copy>(max_threads) + shared_size<u32>(1)};
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    Copy* copies = block.template shared<Copy>(max_threads);
    u32* count = block.template shared<u32>(1);
    const size_t first = block.index() * max_threads;
    block.for_lanes(1, [&](u32) { *count = 0; });
    block.for_each(static_cast<u32>(min_of<size_t>(max_threads, cycle.sublists.size() - first)),
                   [&](u32 i) {
                     const u32 length = cycle.sublists[first + i].length;
                     if (length == 0) return;
                     const u64 end = cycle.places.end_of(first + i);
                     if (end - length >= from && end - length < to)
                       copies[Block::add(*count, 1)] = {end, static_cast<u32>(first + i), length};
                   });
    block.for_each(*count * Lanes, [&](u32 i) {
      const Copy copy = copies[i / Lanes];
      const u8* symbols =
          slots.subspan(size_t{copy.sublist} << cycle.starts.bits, copy.length).data();
      u8* target = text.subspan(copy.end - copy.length, copy.length).data();
      constexpr u32 ahead = 4;
      for (u32 k = i % Lanes; k < copy.length; k += ahead * Lanes) {
        Array<u8, ahead> loaded;
        WW_UNROLL
        for (u32 j = 0; j < ahead; ++j) loaded[j] = symbols[min_of(k + j * Lanes, copy.length - 1)];
        WW_UNROLL
        for (u32 j = 0; j < ahead; ++j) {
          if (k + j * Lanes < copy.length) target[copy.length - 1 - k - j * Lanes] = loaded[j];
        }
      }
    });
  }
};

/// A text that has been walked, and waits to be put together.
struct WalkedText {
  MeasuredCycle cycle;
  Span<const u8> slots;

  /// Copies the sublists that start within [from, to) of the text.
  template <class Backend>
  void copy(Backend& backend, u64 from, u64 to, Span<u8> text) const {
    backend.launch(CopySublists<Backend::lanes_per_copy>{cycle, slots, from, to, text});
  }
};

/// Longer walks make fewer sublists, but on a small input the longest walk sets the time.
inline u32 default_walk_bits(u64 length) {
  if (length > u64{1} << 36) return highest_bit(static_cast<u32>(length >> 28));
  return length <= 1U << 25 ? 5 : length < 1U << 27 ? 6 : 7;
}

inline size_t bytes_to_measure(u64 length, u32 walk_bits) {
  const size_t sublists = 2 * ceil_div(length, u64{1} << walk_bits);
  return sublists * sizeof(Sublist) + SublistPlaces::bytes_needed(sublists) + 3 * Arena::alignment;
}

inline size_t bytes_to_walk(u64 length, u32 walk_bits) {
  return (2 * ceil_div(length, u64{1} << walk_bits) << walk_bits) + Arena::alignment +
         bytes_to_measure(length, walk_bits);
}

/// Walks and ranks a cycle of `length` steps. Returns nothing unless the steps form one cycle.
template <bool Stores = false, class Backend, class Steps>
std::optional<MeasuredCycle> walk_cycle(Backend& backend, const Steps& steps, u64 length,
                                        SparseIndexes starts, Span<Quad> slots, Arena& arena) {
  const u32 start_count = starts.count_below(length);
  const Span<Sublist> all_sublists = arena.take<Sublist>(size_t{2} * start_count);
  const Span<u64> extra_starts = arena.take<u64>(Stores ? 0 : start_count);
  const Span<WalkCounts> counts = arena.take<WalkCounts>(1);
  fill(backend, counts, WalkCounts{});
  backend.for_each(
      min_of<size_t>(start_count, backend.resident_threads()),
      WalkCycle<Steps, Backend::walks_per_thread, Stores>{
          steps, length, starts, start_count, all_sublists, slots, extra_starts, counts.data()},
      true);
  const auto sublists =
      all_sublists.subspan(0, start_count + backend.read(counts.data()).extra_sublists);
  const auto places = place_sublists(backend, sublists, start_count, length, arena);
  if (!places) return std::nullopt;
  return MeasuredCycle{sublists, *places, starts, start_count, extra_starts};
}

/// Walks the cycle of a text that ends at index `origin`, and stores its symbols.
template <class Backend, class Steps>
std::optional<WalkedText> walk_text(Backend& backend, const Steps& steps, u64 origin, u32 walk_bits,
                                    Arena arena) {
  const SparseIndexes starts{walk_bits, origin};
  const size_t n = steps.lf_table.size();
  const Span<Quad> slots = arena.take<Quad>(size_t{2} * starts.count_below(n) << (walk_bits - 4));
  const auto cycle = walk_cycle<true>(backend, steps, n, starts, slots, arena);
  if (!cycle) return std::nullopt;
  return WalkedText{*cycle, {reinterpret_cast<const u8*>(slots.data()), slots.bytes()}};
}

}  // namespace warpwheel::detail
