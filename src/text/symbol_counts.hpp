// Counting bytes: the alphabet of a text, and the stable counting sort behind the LF mapping.
#pragma once

#include "backend/arena.hpp"

namespace warpwheel::detail {

constexpr u32 byte_values = 256;

/// Bytes [first, first + 16) of `bytes`, with zeros past its end. `first` is a multiple of 16.
WW_INLINE Quad load_bytes(Span<const u8> bytes, size_t first) {
  if (first + 16 <= bytes.size()) return load_quad(&bytes[first]);
  Quad quad{};
  WW_UNROLL
  for (u32 i = 0; i < 16; ++i) {
    if (first + i < bytes.size()) quad[i / 4] |= u32{bytes[first + i]} << (i % 4 * 8);
  }
  return quad;
}

WW_INLINE u32 byte_of(const Quad& quad, u32 i) { return quad[i / 4] >> (i % 4 * 8) & 0xFF; }

/// Calls report(tile, symbol, count) for each tile of the text and each byte value.
template <class Report>
struct CountSymbols {
  static constexpr u32 max_threads = 256;
  Span<const u8> text;
  u32 tile_size;
  Report report;

  Grid grid() const {
    return {ceil_div<size_t>(text.size(), tile_size), max_threads, shared_size<u32>(byte_values)};
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    const size_t first = block.index() * tile_size;
    const auto size = static_cast<u32>(min_of<size_t>(tile_size, text.size() - first));
    u32* counts = block.template shared<u32>(byte_values);
    block.for_each(byte_values, [&](u32 symbol) { counts[symbol] = 0; });
    block.for_each(size / 16, [&](u32 q) {
      const Quad quad = load_quad(&text[first + size_t{q} * 16]);
      WW_UNROLL
      for (u32 i = 0; i < 16; ++i) Block::add(counts[byte_of(quad, i)], 1);
    });
    block.for_each(size % 16, [&](u32 i) { Block::add(counts[text[first + size - 1 - i]], 1); });
    block.for_each(byte_values, [&](u32 symbol) { report(block.index(), symbol, counts[symbol]); });
  }
};

/// Where each tile's bytes go in a stable sort of the text: entry symbol * tiles + tile.
struct TileOffsets {
  static constexpr u32 tile_size = 8192;
  Span<u32> offsets;
  size_t tiles;

  static size_t bytes_needed(size_t length) {
    return ceil_div<size_t>(length, tile_size) * byte_values * sizeof(u32);
  }
  WW_INLINE u32& at(size_t tile, u32 symbol) const { return offsets[symbol * tiles + tile]; }
  WW_INLINE void operator()(size_t tile, u32 symbol, u32 count) const { at(tile, symbol) = count; }
};

template <class Backend>
TileOffsets find_tile_offsets(Backend& backend, Span<const u8> text, Arena& arena) {
  const auto tiles = ceil_div<size_t>(text.size(), TileOffsets::tile_size);
  const TileOffsets result{arena.take<u32>(tiles * byte_values), tiles};
  backend.launch(CountSymbols<TileOffsets>{text, TileOffsets::tile_size, result});
  backend.exclusive_scan(result.offsets, arena);
  return result;
}

/// Calls emit(i, place) with the place of each byte i in a stable sort of the text.
template <class Emit>
struct PlaceSymbols {
  static constexpr u32 max_threads = 32;
  static constexpr u32 tile_size = TileOffsets::tile_size;
  Span<const u8> text;
  TileOffsets offsets;
  Emit emit;

  Grid grid() const {
    return {offsets.tiles, max_threads, shared_size<u32>(byte_values) + tile_size};
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    const size_t first = block.index() * tile_size;
    const auto size = static_cast<u32>(min_of<size_t>(tile_size, text.size() - first));
    u32* counters = block.template shared<u32>(byte_values);
    Quad* quads = block.template shared<Quad>(tile_size / 16);
    block.for_each(byte_values, [&](u32 c) { counters[c] = offsets.at(block.index(), c); });
    block.for_each(ceil_div(size, 16U),
                   [&](u32 q) { quads[q] = load_bytes(text, first + size_t{q} * 16); });
    block.take_tickets(size, reinterpret_cast<const u8*>(quads), counters,
                       [&](u32 i, u32 place) { emit(first + i, place); });
  }
};

}  // namespace warpwheel::detail
