// LF steps for the least memory. Each reads a count that is kept at every 2^bits-th symbol, and
// scans the transform from there.
#pragma once

#include "bwt/lf_steps.hpp"

namespace warpwheel::detail {

struct CountedSteps {
  static constexpr u32 symbols_per_step = 1;
  static constexpr u32 symbol_bits = 8;
  Span<const u8> transform;
  Span<u32> low_places;  // by code, then by section of 2^bits symbols; modulo 2^32
  Span<u8> code_of_byte;
  size_t sections;
  u32 bits;
  SegmentPlaces segments;
  Closure closure;

  WW_INLINE void prefetch(u64 index) const { detail::prefetch(&transform[index]); }

  WW_INLINE u32& count_for(u64 index) const {
    return low_places[code_of_byte[transform[index]] * sections + (index >> bits)];
  }

  WW_INLINE u64 begin(u64 index) const {
    if (!is_device_code) detail::prefetch(&count_for(index));
    return index;
  }

  WW_INLINE Step finish(u64 index) const {
    const u32 symbol = transform[index];
    u32 low = count_for(index);
    const Span<const u8> before =
        transform.subspan(index >> bits << bits, index % (u64{1} << bits));
    const u32 pattern = symbol * 0x01010101U;
    size_t i = 0;
    for (; i + 16 <= before.size(); i += 16) {
      const Quad quad = load_quad(&before[i]);
      u32 matches = 0;  // a count in each byte
      WW_UNROLL
      for (u32 w = 0; w < 4; ++w) {
        const u32 differ = quad[w] ^ pattern;
        matches += ~(((differ & 0x7F7F7F7FU) + 0x7F7F7F7FU) | differ) >> 7 & 0x01010101U;
      }
      low += matches * 0x01010101U >> 24;
    }
    for (; i < before.size(); ++i) low += before[i] == symbol ? 1 : 0;
    const u64 base = segments.at(index, symbol);
    return {closure.index_at(base + static_cast<u32>(low - base)), symbol};
  }
};

/// Gives dense codes to the bytes that occur, and returns the number of codes.
template <class Backend>
u32 find_codes(Backend& backend, const SegmentPlaces& segments, Span<u8> code_of_byte) {
  const auto totals = segments.read_totals(backend);
  Array<u8, byte_values> codes{};
  u32 count = 0;
  for (u32 byte = 0; byte < byte_values; ++byte) {
    codes[byte] = static_cast<u8>(count);
    count += totals[byte] != 0 ? 1 : 0;
  }
  backend.for_each(byte_values,
                   [=] WW_HD(size_t i) { code_of_byte[i] = codes[static_cast<u32>(i)]; });
  return count;
}

/// Builds the counts for CountedSteps, which take up to `bytes` of `arena`.
template <class Backend>
CountedSteps count_transform(Backend& backend, const Closure& closure, Span<const u8> transform,
                             const SegmentPlaces& segments, size_t bytes, Arena& arena) {
  backend.launch(
      CountSymbols<StoreCounts>{TiledText(transform), {{}, segments.counts, segments.bits}});
  backend.launch(SumSegments{segments});
  const Span<u8> code_of_byte = arena.take<u8>(byte_values);
  const u32 codes = find_codes(backend, segments, code_of_byte);
  const auto sections_of = [&](u32 bits) { return ceil_div(transform.size(), size_t{1} << bits); };
  u32 bits = 5;
  while (codes * sections_of(bits) > min_of<size_t>(bytes / sizeof(u32), (1U << 31) - 1)) ++bits;
  const size_t sections = sections_of(bits);
  const Span<u32> counts = arena.take<u32>(codes * sections);
  fill(backend, counts, 0U);
  backend.for_each(sections, [=] WW_HD(size_t section) {
    for (size_t i = section << bits; i < (section + 1) << bits && i < transform.size(); ++i) {
      ++counts[code_of_byte[transform[i]] * sections + section];
    }
  });
  backend.exclusive_scan(counts, arena);
  return {transform, counts, code_of_byte, sections, bits, segments, closure};
}

}  // namespace warpwheel::detail
