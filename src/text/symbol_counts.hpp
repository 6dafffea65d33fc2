// Counting bytes: the alphabet of a text, and the stable counting sort behind the LF mapping.
#pragma once

#include "backend/arena.hpp"
#include "text/blocks.hpp"
#include "text/tile_multisplit.hpp"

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

struct SymbolTile {
  static constexpr u32 max_size = 8192;
  size_t first;
  u32 size;
  u32 block;
  size_t first_slot;  // counts are laid out by block, then symbol, then tile
  size_t slot_stride;

  WW_INLINE size_t slot(u32 symbol) const { return first_slot + symbol * slot_stride; }
};

/// A text cut into tiles, none of which crosses the end of a BWT block. Without `blocks`, the whole
/// text is one block.
struct TiledText {
  Span<const u8> text;
  Blocks blocks;
  size_t tiles;

  explicit TiledText(Span<const u8> bytes)
      : text(bytes), tiles(ceil_div<size_t>(bytes.size(), SymbolTile::max_size)) {}
  TiledText(Span<const u8> bytes, Blocks table, size_t count)
      : text(bytes), blocks(table), tiles(count) {}

  WW_INLINE SymbolTile tile(size_t index) const {
    if (blocks.entries.empty()) return cut(0, text.size(), 0, 0, tiles, index);
    const u32 b =
        last_where(blocks.count(), [&](u32 i) { return blocks.entries[i].first_tile <= index; });
    return cut(blocks.begin(b), blocks.begin(b + 1), b, blocks.entries[b].first_tile,
               blocks.entries[b + 1].first_tile, index);
  }

 private:
  static WW_INLINE SymbolTile cut(size_t begin, size_t end, u32 block, size_t first_tile,
                                  size_t end_tile, size_t index) {
    const size_t first = begin + (index - first_tile) * SymbolTile::max_size;
    return {first, static_cast<u32>(min_of<size_t>(SymbolTile::max_size, end - first)), block,
            first_tile * byte_values + index - first_tile, end_tile - first_tile};
  }
};

/// Calls report(tile, symbol, count) for each tile of the text and each byte value.
template <class Report>
struct CountSymbols {
  static constexpr u32 max_threads = 256;
  TiledText tiled;
  Report report;

  Grid grid() const { return {tiled.tiles, max_threads, shared_size<u32>(byte_values)}; }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    const SymbolTile tile = tiled.tile(block.index());
    const Span<const u8> text = tiled.text.subspan(tile.first, tile.size);
    const u32 head = min_of(tile.size, static_cast<u32>(0 - tile.first) % 16);
    const u32 quads = (tile.size - head) / 16;
    u32* counts = block.template shared<u32>(byte_values);
    block.for_each(byte_values, [&](u32 symbol) { counts[symbol] = 0; });
    block.for_each(quads, [&](u32 q) {
      const Quad quad = load_quad(&text[head + q * 16]);
      WW_UNROLL
      for (u32 i = 0; i < 16; ++i) Block::add(counts[byte_of(quad, i)], 1);
    });
    block.for_each(tile.size - quads * 16,
                   [&](u32 i) { Block::add(counts[text[i < head ? i : i + quads * 16]], 1); });
    block.for_each(byte_values, [&](u32 symbol) { report(tile, symbol, counts[symbol]); });
  }
};

/// Adds to the totals of each segment of 2^segment_bits bytes, and keeps each tile's counts.
struct StoreCounts {
  Span<u32> of_tiles;  // may be empty
  Span<u32> totals;    // may be empty
  u32 segment_bits = 63;

  WW_INLINE void operator()(const SymbolTile& tile, u32 symbol, u32 count) const {
    if (!of_tiles.empty()) of_tiles[tile.slot(symbol)] = count;
    if (totals.empty() || count == 0) return;
    atomic_add(totals[(tile.first >> segment_bits) * byte_values + symbol], count);
  }
};

template <class Emit>
struct PlaceSymbols {
  static constexpr u32 max_threads = 512;
  static constexpr bool has_max_threads = true;
  TiledText tiled;
  Span<const u32> offsets;
  size_t section_tiles;
  u32 warps;
  Emit emit;

  Grid grid() const {
    return {tiled.tiles, 32 * warps,
            TileMultisplit::bytes(SymbolTile::max_size, warps, 8) + SymbolTile::max_size + 16};
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    const SymbolTile tile = tiled.tile(block.index());
    const u32 skipped = tile.first % 16;
    const size_t earlier_tiles = block.index() % max_of<size_t>(section_tiles, 1);
    const TileMultisplit multisplit(block, SymbolTile::max_size, 8);
    Quad* quads = block.template shared<Quad>(SymbolTile::max_size / 16 + 1);
    block.for_each(ceil_div(skipped + tile.size, 16U), [&](u32 q) {
      quads[q] = load_bytes(tiled.text, tile.first - skipped + size_t{q} * 16);
    });
    const u8* symbols = reinterpret_cast<const u8*>(quads) + skipped;
    multisplit.count(block, symbols, tile.size);
    multisplit.assign(block, 0, byte_values, [&](u32 symbol) {
      const size_t slot = tile.slot(symbol);
      return offsets[slot] - (section_tiles == 0 ? 0 : offsets[slot - earlier_tiles]);
    });
    block.for_each(tile.size, [&](u32 i) {
      emit(tile, tile.first + i, symbols[i], multisplit.place(i, symbols[i]));
    });
  }
};

/// Calls emit(tile, i, symbol, place) with the place of each byte i in a stable sort of its block.
/// If `section_tiles` is not 0, the text has no blocks, and each symbol's places start at 0 after
/// every so many tiles.
template <class Backend, class Emit>
void place_symbols(Backend& backend, const TiledText& tiled, Span<const u32> offsets,
                   size_t section_tiles, Emit emit) {
  backend.launch(PlaceSymbols<Emit>{tiled, offsets, section_tiles,
                                    multisplit_warps<Backend, PlaceSymbols<Emit>>, emit});
}

/// Finds where each tile's symbols go in a stable sort of each block. The text is under 2^32 bytes.
/// Adds the count of each symbol to `totals`, unless that is empty.
template <class Backend>
Span<const u32> find_tile_offsets(Backend& backend, const TiledText& tiled, Span<u32> totals,
                                  Arena& arena) {
  const Span<u32> offsets = arena.take<u32>(tiled.tiles * byte_values);
  backend.launch(CountSymbols<StoreCounts>{tiled, {offsets, totals}});
  backend.exclusive_scan(offsets, arena);
  return offsets;
}

}  // namespace warpwheel::detail
