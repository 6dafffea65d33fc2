// The inverse transform: walks the LF cycle in pieces, ranks the pieces, and copies them to their
// places. Any bytes give a permutation; it is one cycle exactly when they are some text's BWT.
// Cost: one scattered read for each symbol. Scratch: about 7.3 bytes a symbol.
#pragma once

#include <utility>

#include "backend/monitor.hpp"
#include "bwt/lf_walk.hpp"
#include "sort/tuning.hpp"
#include "text/pack.hpp"

namespace warpwheel::detail {

struct StorePlace {
  Span<u32> places;
  WW_INLINE void operator()(size_t i, u32 place) const { places[i] = place; }
};

/// Where pieces lie in the text. Hubs are a sample of the pieces, and each leads those after it.
struct PiecePlaces {
  struct Offset {
    alignas(8) u32 hub;
    u32 symbols;  // between the hub's start and the piece's
  };
  Span<Offset> offsets;
  Span<Piece> hubs;  // `length` counts the symbols from the hub to the end of the cycle

  WW_INLINE u32 end_of(size_t piece) const {
    return hubs[offsets[piece].hub].length - offsets[piece].symbols;
  }
};

/// List ranking: a short walk from each hub to the next, then pointer jumping over the hubs.
template <class Backend>
PiecePlaces place_pieces(Backend& backend, Span<const Piece> pieces, u32 start_count,
                         Arena& arena) {
  constexpr u32 jumps = 8;
  const SparseIndexes hub_pieces{3};
  const u32 hub_count = hub_pieces.count_below(start_count);
  const auto offsets = arena.take<PiecePlaces::Offset>(pieces.size());
  Span<Piece> hubs = arena.take<Piece>(hub_count);
  Span<Piece> jumped = arena.take<Piece>(hub_count);
  backend.for_each(hub_count, [=] WW_HD(size_t i) {
    const auto hub = static_cast<u32>(i);
    u32 piece = hub_pieces.at(hub);
    u32 symbols = 0;
    if (piece >= start_count) {
      hubs[i] = {0, 0};
      return;
    }
    do {
      offsets[piece] = {hub, symbols};
      const Piece link = pieces[piece];
      symbols += link.length;
      piece = link.next;
    } while (piece >= start_count || !hub_pieces.contains(piece));
    hubs[i] = {piece >> hub_pieces.bits, symbols};
  });
  for (size_t reach = 1; reach < hub_count; reach *= jumps) {
    backend.for_each(hub_count, [=] WW_HD(size_t i) {
      Piece link = hubs[i];
      for (u32 jump = 1; jump < jumps && link.next != 0; ++jump) {
        const Piece next = hubs[link.next];
        link = {next.next, link.length + next.length};
      }
      jumped[i] = link;
    });
    std::swap(hubs, jumped);
  }
  return {offsets, hubs};
}

template <class Backend>
void copy_pieces(Backend& backend, Span<const Piece> pieces, PiecePlaces places,
                 Span<const Quad> slots, u32 slot_bits, Span<u8> text) {
  const Span<const u8> symbols(reinterpret_cast<const u8*>(slots.data()), slots.bytes());
  backend.for_each(pieces.size() * Backend::lanes_per_copy, [=] WW_HD(size_t i) {
    const size_t piece = i / Backend::lanes_per_copy;
    const u32 length = pieces[piece].length;
    if (length == 0) return;
    const u32 last = places.end_of(piece) - 1;
    for (u32 k = i % Backend::lanes_per_copy; k < length; k += Backend::lanes_per_copy) {
      text[last - k] = symbols[(piece << slot_bits) + k];
    }
  });
}

/// Writes the text, or returns false and writes nothing if there is none with this transform.
/// The transform is not empty, and `primary` is from 1 to its length.
template <class Backend>
bool invert_bwt(Backend& backend, Span<const u8> source, u32 primary, u8* target,
                const Tuning& tuning, Monitor& monitor) {
  const auto n = static_cast<u32>(source.size());
  Arena arena = backend.arena();
  FirstColumn column{arena.take<u32>(byte_values), arena.take<u8>(FirstColumn::cells), 0};
  const Span<u32> places = arena.take<u32>(n);
  {
    monitor.stage("count");
    Arena scratch = arena;
    const Span<const u8> transform = bring_in(backend, source, scratch);
    const TileOffsets offsets = find_tile_offsets(backend, transform, scratch);
    column = find_first_column(backend, offsets, n, column);
    backend.launch(PlaceSymbols<StorePlace>{transform, offsets, {places}});
  }

  monitor.stage("walk");
  monitor.progress(0.2);
  // Longer walks make fewer pieces, but the longest holds up a small input.
  const u32 by_size = n < 1U << 24 ? 5 : n < 1U << 27 ? 6 : 7;
  const SparseIndexes starts{tuning.walk_bits != 0 ? tuning.walk_bits : by_size};
  const u32 start_count = starts.count_below(n);
  const Span<Piece> all_pieces = arena.take<Piece>(size_t{2} * start_count);
  const Span<Quad> slots = arena.take<Quad>(all_pieces.size() << (starts.bits - 4));
  const Span<WalkCounts> counts = arena.take<WalkCounts>(1);
  fill(backend, counts, WalkCounts{});
  backend.for_each(
      min_of<size_t>(start_count, backend.resident_threads()),
      WalkCycle<Backend::walks_per_thread>{places, primary, column, starts, start_count, all_pieces,
                                           slots, counts.data()},
      true);
  const auto pieces = all_pieces.subspan(0, start_count + backend.read(counts.data()).extra_pieces);

  monitor.stage("join");
  monitor.progress(0.9);
  const PiecePlaces piece_places = place_pieces(backend, pieces, start_count, arena);
  if (backend.read(piece_places.hubs.data()).length != n) return false;
  const bool direct = backend.can_address(target);
  const Span<u8> text(direct ? target : reinterpret_cast<u8*>(places.data()), n);
  copy_pieces(backend, pieces, piece_places, slots, starts.bits, text);
  if (!direct) {
    monitor.stage("download");
    backend.download(target, text.data(), n);
  }
  backend.finish();
  backend.finish_downloads();
  return true;
}

}  // namespace warpwheel::detail
