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
/// splitters. The first splitter then has the length of its cycle.
template <class Backend>
SublistPlaces place_sublists(Backend& backend, Span<const Sublist> sublists, u32 start_count,
                             Arena& arena) {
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
  return {offsets, splitters};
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

/// Copies the sublists' parts of a window of the text, which starts at `from`.
template <u32 Lanes, u32 SymbolBits>
struct CopySublists {
  static constexpr u32 max_threads = 256;
  MeasuredCycle cycle;
  Span<const u8> slots;
  NibbleBytes byte_of_code;
  u64 from;
  Span<u8> window;

  struct alignas(16) Copy {
    u64 end;  // in the window, which it may lie beyond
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
    block.for_each(
        static_cast<u32>(min_of<size_t>(max_threads, cycle.sublists.size() - first)), [&](u32 i) {
          const u32 length = cycle.sublists[first + i].length;
          if (length == 0) return;
          const u64 end = cycle.places.end_of(first + i);
          if (end > from && end - length < from + window.size())
            copies[Block::add(*count, 1)] = {end - from, static_cast<u32>(first + i),
                                             static_cast<u32>(min_of<u64>(length, end - from))};
        });
    block.for_each(*count * Lanes, [&](u32 i) {
      const Copy copy = copies[i / Lanes];
      const size_t slot = (size_t{copy.sublist} << slot_bits(cycle.starts.bits)) / per_byte;
      const u8* symbols = slots.subspan(slot, ceil_div(copy.length, per_byte)).data();
      const auto beyond = static_cast<u32>(copy.end - min_of<u64>(copy.end, window.size()));
      u8* target = window.subspan(copy.end - copy.length, copy.length - beyond).data();
      constexpr u32 ahead = 4;
      for (u32 k = beyond + i % Lanes; k < copy.length; k += ahead * Lanes) {
        Array<u8, ahead> loaded;
        WW_UNROLL
        for (u32 j = 0; j < ahead; ++j)
          loaded[j] = symbol_at(symbols, min_of(k + j * Lanes, copy.length - 1));
        WW_UNROLL
        for (u32 j = 0; j < ahead; ++j) {
          if (k + j * Lanes < copy.length) target[copy.length - 1 - k - j * Lanes] = loaded[j];
        }
      }
    });
  }

  static constexpr u32 per_byte = 8 / SymbolBits;

  WW_INLINE u8 symbol_at(const u8* symbols, u32 k) const {
    return per_byte == 1 ? symbols[k] : byte_of_code[symbols[k / 2] >> k % 2 * 4 & 15];
  }
};

/// A text that has been walked, and waits to be put together.
template <u32 SymbolBits>
struct WalkedText {
  MeasuredCycle cycle;
  Span<const u8> slots;
  NibbleBytes byte_of_code;  // for symbols of four bits

  template <class Backend>
  void copy(Backend& backend, u64 from, Span<u8> window) const {
    backend.launch(CopySublists<Backend::lanes_per_copy, SymbolBits>{cycle, slots, byte_of_code,
                                                                     from, window});
  }

  /// Writes the caller's text, through `buffer` unless the back end can address the text. Each part
  /// is downloaded while a longer one is put together.
  template <class Backend>
  void send(Backend& backend, Span<u8> text, Span<u8> buffer) const {
    constexpr size_t least_part = size_t{1} << 20;
    if (backend.can_address(text.data())) return copy(backend, 0, text);
    for (size_t done = 0; done < text.size();) {
      const size_t place = done % buffer.size();
      const size_t wanted = max_of(max_of(least_part, text.size() / 16), 4 * done);
      const size_t size = min_of(wanted, min_of(text.size() - done, buffer.size() - place));
      if (place != done) backend.finish_downloads();
      copy(backend, done, buffer.subspan(place, size));
      backend.download(&text[done], &buffer[place], size);
      done += size;
    }
  }
};

/// Longer walks make fewer sublists, but on a small input the longest walk sets the time.
inline u32 default_walk_bits(u64 length) {
  if (length > u64{1} << 36) return highest_bit(static_cast<u32>(length >> 28));
  return length <= 1U << 25 ? 5 : length < 1U << 27 ? 6 : 7;
}

inline size_t bytes_to_measure(u64 length, u32 walk_bits) {
  const size_t sublists = size_t{2} * walk_starts(walk_bits).count_below(length);
  return sublists * sizeof(Sublist) + SublistPlaces::bytes_needed(sublists) + 3 * Arena::alignment;
}

inline size_t slot_bytes(u64 length, u32 walk_bits, u32 symbol_bits) {
  return (size_t{2} * walk_starts(walk_bits).count_below(length) << slot_bits(walk_bits)) / 8 *
         symbol_bits;
}

inline size_t bytes_to_walk(u64 length, u32 walk_bits, u32 symbol_bits = 8) {
  return slot_bytes(length, walk_bits, symbol_bits) + Arena::alignment +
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
  const SublistPlaces places = place_sublists(backend, all_sublists, start_count, arena);
  backend.for_each(1, [=] WW_HD(size_t) { counts[0].cycle_length = places.splitters[0].symbols; });
  const WalkCounts found = backend.read(counts.data());
  if (found.cycle_length != length) return std::nullopt;
  return MeasuredCycle{all_sublists.subspan(0, start_count + found.extra_sublists), places, starts,
                       start_count, extra_starts};
}

/// Walks the cycle of a text that ends at index `origin`, and stores its symbols.
template <class Backend, class Steps>
std::optional<WalkedText<Steps::symbol_bits>> walk_text(Backend& backend, const Steps& steps,
                                                        size_t n, u64 origin, u32 walk_bits,
                                                        Arena arena,
                                                        NibbleBytes byte_of_code = {}) {
  const Span<Quad> slots =
      arena.take<Quad>(slot_bytes(n, walk_bits, Steps::symbol_bits) / sizeof(Quad));
  const auto cycle =
      walk_cycle<true>(backend, steps, n, walk_starts(walk_bits, origin), slots, arena);
  if (!cycle) return std::nullopt;
  return {{*cycle, {reinterpret_cast<const u8*>(slots.data()), slots.bytes()}, byte_of_code}};
}

}  // namespace warpwheel::detail
