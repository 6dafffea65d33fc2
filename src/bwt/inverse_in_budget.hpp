// The methods of the inverse transform for less memory than an LF table takes.
#pragma once

#include <algorithm>
#include <bit>
#include <optional>

#include "bwt/inverse_stages.hpp"
#include "bwt/lf_counted.hpp"
#include "bwt/lf_nibbles.hpp"
#include "bwt/lf_packed.hpp"
#include "bwt/walk_twice.hpp"
#include "segsort/tuning.hpp"

namespace warpwheel::detail {

/// Returns the greatest segment_bits with which a table of table_bytes(segment_bits) fits, or 0.
/// Building the table also takes under five bytes for each symbol of a segment. Walking it takes a
/// sixteenth of a byte for each symbol of the text.
template <class TableBytes>
u32 fit_small_table(u64 length, const Tuning& tuning, const Arena& arena, TableBytes table_bytes) {
  const u32 most = std::clamp<u32>(std::bit_width(length / 32), 13, tuning.segment_bits);
  for (u32 bits = most; bits >= max_of(13U, most - 3); --bits) {
    const size_t to_build = (size_t{17} << bits) / 4 + bytes_to_build_table(length, bits);
    if (table_bytes(bits) + SegmentPlaces::bytes_needed(length, bits) +
            max_of<size_t>(to_build, length / 16) + 4096 <=
        arena.bytes_left())
      return bits;
  }
  return 0;
}

/// Takes the memory that count_segments needs if it is not to keep the whole transform.
template <class Backend>
Span<u8> take_two_segments(Backend& backend, const InverseRequest& request, u32 bits,
                           Arena& arena) {
  return arena.take<u8>(can_load(backend, request.transform.data()) ? 0 : size_t{2} << bits);
}

/// Stops and returns nothing when it meets a 17th different symbol.
template <class Backend>
std::optional<bool> invert_by_nibbles(Backend& backend, const InverseRequest& request, u32 bits,
                                      Monitor& monitor, Arena arena) {
  constexpr u32 most_walk_bits = 12;
  const size_t n = request.transform.size();
  const SegmentPlaces segments(backend, n, bits, arena);
  const NibbleTable table = take_nibble_table(n, bits, arena);
  const Closure closure = find_closure(backend, request, arena);
  Arena scratch = arena;
  const Span<u8> copy = take_two_segments(backend, request, bits, scratch);
  Digits digits;
  const auto build = [&](size_t first, const TiledText& tiled, Span<const u32>, const Arena& free) {
    const size_t segment = first >> bits;
    if (!digits.add(segments.read_counts(backend, segment))) return false;
    backend.launch(BuildNibbleTable{table, segment, digits.digit_of_byte, tiled.text});
    backend.exclusive_scan(table.places_of(segment), free);
    return true;
  };
  if (!count_segments(backend, request.transform, copy, segments, scratch, build)) return {};
  const NibbleBytes bytes = digits.byte_of_digit;
  const Span<const u64> shifts = find_nibble_shifts(backend, table, segments, bytes, arena);
  for (u32 walk_bits = default_walk_bits(n); walk_bits <= most_walk_bits; ++walk_bits) {
    if (bytes_to_walk(n, walk_bits, 4) > arena.bytes_left()) continue;
    return walk_and_join(
        backend, request, NibbleSteps<4>{table, shifts, bytes, bits, closure}, walk_bits,
        {reinterpret_cast<u8*>(table.blocks.data()), table.blocks.bytes()}, monitor, arena, bytes);
  }
  return walk_twice(backend, NibbleSteps<8>{table, shifts, bytes, bits, closure}, {request.text, n},
                    monitor, arena);
}

template <class Backend>
bool invert_by_packed_table(Backend& backend, const InverseRequest& request, u32 bits,
                            Monitor& monitor, Arena arena) {
  const size_t n = request.transform.size();
  const SegmentPlaces segments(backend, n, bits, arena);
  const PackedWords packed(backend, n, SymbolTile::max_size - 1, 0, 0, arena);
  const size_t sections = TiledText(request.transform).tiles;
  const PackedSteps steps{packed.text, arena.take<SectionHead>(sections),
                          arena.take<SectionTable>(sections), segments,
                          find_closure(backend, request, arena)};
  Arena scratch = arena;
  const Span<u8> copy = take_two_segments(backend, request, bits, scratch);
  count_segments(backend, request.transform, copy, segments, scratch,
                 [&](size_t first, const TiledText& tiled, Span<const u32> offsets, Arena free) {
                   pack_segment(backend, steps, packed, first, tiled, offsets, free);
                   return true;
                 });
  return walk_twice(backend, steps, {request.text, n}, monitor, arena);
}

template <class Backend>
bool invert_by_counts(Backend& backend, const InverseRequest& request,
                      const SegmentPlaces& segments, Monitor& monitor, Arena arena) {
  const size_t n = request.transform.size();
  const Closure closure = find_closure(backend, request, arena);
  Span<const u8> transform = request.transform;
  if (request.overwrites_transform || !can_load(backend, transform.data())) {
    transform = upload_copy(backend, transform, least_bytes_to_invert(n), arena);
  }
  const CountedSteps steps =
      count_transform(backend, closure, transform, segments, arena.bytes_left() / 3 * 2, arena);
  return walk_twice(backend, steps, {request.text, n}, monitor, arena);
}

}  // namespace warpwheel::detail
