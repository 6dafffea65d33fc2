// The inverse transform: walks the LF cycle in sublists, ranks the sublists, and copies them into
// place. Cost: O(n) LF steps.
//
// With about 7 bytes a symbol, a step is one scattered read of an LF table, and on a GPU it takes
// two symbols. With less, a step reads a smaller table or counts symbols in the transform itself,
// and the cycle is walked twice, unless the symbols fit in four bits.
#pragma once

#include <algorithm>
#include <bit>
#include <functional>

#include "bwt/inverse_in_budget.hpp"
#include "bwt/lf_pairs.hpp"

namespace warpwheel::detail {

template <class Backend>
bool invert_by_table(Backend& backend, const InverseRequest& request, const SegmentPlaces& segments,
                     u32 walk_bits, Monitor& monitor, Arena arena) {
  const size_t n = request.transform.size();
  const Span<u32> lf_table =
      take_or_spill<u32>(backend, arena, n, bytes_to_build_table(n, segments.bits));
  // The copy of the transform lies where the walks will write.
  const Arena for_walks = arena_or_spill(
      backend, arena, bytes_to_walk(n, walk_bits) + bytes_to_build_table(n, segments.bits));
  Arena rest = for_walks;
  const Span<u8> copy = rest.take<u8>(can_load(backend, request.transform.data()) ? 0 : n);
  const bool walks_spill = for_walks.last(0).data() != arena.last(0).data();
  const Arena scratch = walks_spill ? arena : rest;
  count_segments(backend, request.transform, copy, segments, scratch,
                 [&](size_t first, const TiledText& tiled, Span<const u32> offsets, const Arena&) {
                   place_symbols(backend, tiled, offsets, tiled.tiles,
                                 StoreLfEntry{lf_table.subspan(first, tiled.text.size())});
                   return true;
                 });
  const TableSteps steps{lf_table, segments, find_closure(backend, request, scratch)};
  return walk_and_join(backend, request, steps, walk_bits,
                       {reinterpret_cast<u8*>(lf_table.data()), n}, monitor, for_walks);
}

/// FindPairPlaces counts through a section, so a short transform has short ones.
inline u32 section_bits(u64 length, u32 segment_bits) {
  return min_of(segment_bits, length < 1U << 24 ? 14 : SectionRanks::max_bits);
}

inline size_t bytes_to_invert_by_pairs(u64 length, u32 walk_bits, u32 segment_bits) {
  const size_t for_ranks = 3 * length + (length >> section_bits(length, segment_bits) << 10) +
                           bytes_to_build_table(length, segment_bits);
  return 4 * length + PairSteps::bytes_beside_table(length, walk_bits) + 4096 +
         max_of(for_ranks, bytes_to_walk(length, walk_bits));
}

template <class Backend>
bool invert_by_pairs(Backend& backend, const InverseRequest& request, const SegmentPlaces& segments,
                     u32 walk_bits, Monitor& monitor, Arena arena) {
  const size_t n = request.transform.size();
  const Span<u32> lf_table = arena.take<u32>(n);
  const Arena for_steps(arena.take<u8>(PairSteps::bytes_beside_table(n, walk_bits)));
  // The transform and its ranks lie where the walks will write.
  Arena scratch = arena;
  const Span<u8> copy = scratch.take<u8>(can_load(backend, request.transform.data()) ? 0 : n);
  const u32 bits = section_bits(n, segments.bits);
  const SectionRanks lf{copy.empty() ? request.transform : Span<const u8>(copy),
                        scratch.take<u16>(n),
                        scratch.take<u32>(ceil_div(n, size_t{1} << bits) * byte_values), bits};
  count_segments(backend, request.transform, copy, segments, scratch,
                 [&](size_t first, const TiledText& tiled, Span<const u32> offsets, const Arena&) {
                   rank_in_sections(backend, lf, first, tiled, offsets);
                   return true;
                 });
  backend.for_each(lf.places.size(), [=] WW_HD(size_t i) {
    lf.places[i] += static_cast<u32>(segments.at(i / byte_values << bits, i % byte_values));
  });
  const Closure closure = find_closure(backend, request, scratch);
  const PairSteps steps = build_pair_steps(backend, lf, lf_table, closure, walk_bits, for_steps);
  return walk_and_join(backend, request, steps, walk_bits,
                       {reinterpret_cast<u8*>(lf_table.data()), n}, monitor, arena);
}

/// Inverts by the fastest method that fits.
template <class Backend>
bool invert_within(Backend& backend, const InverseRequest& request, const Tuning& tuning,
                   Monitor& monitor, Arena arena) {
  const size_t n = request.transform.size();
  const auto segments = [&](u32 bits) { return SegmentPlaces(backend, n, bits, arena); };
  u32 walk_bits = tuning.walk_bits != 0 ? tuning.walk_bits : default_walk_bits(n);
  // While a GPU has a thread for each walk, the longest walk sets the time, so more and shorter
  // walks are faster. With the shortest, the inverse needs up to 20 bytes a symbol.
  while (Backend::is_gpu && tuning.walk_bits == 0 && walk_bits > 3 &&
         n >> walk_bits < backend.resident_threads() && 20 * n <= arena.bytes_left())
    --walk_bits;
  // A GPU builds the table behind the upload, so even a short transform has several segments.
  const u32 bits =
      !Backend::is_gpu
          ? tuning.segment_bits
          : std::clamp<u32>(std::bit_width(max_of<u64>(n / 16, tuning.upload_piece - 1)), 13,
                            tuning.segment_bits);
  const auto fits = [&](size_t bytes) {
    return bytes + SegmentPlaces::bytes_needed(n, bits) <= arena.bytes_left();
  };
  if constexpr (Backend::is_gpu) {
    if (n >= tuning.least_paired && n <= PairSteps::max_length && request.exits.empty() &&
        fits(bytes_to_invert_by_pairs(n, walk_bits, bits))) {
      const SegmentPlaces places = segments(bits);
      return invert_by_pairs(backend, request, places, walk_bits, monitor, arena);
    }
  }
  if (fits(4 * n + bytes_to_walk(n, walk_bits) + bytes_to_build_table(n, bits) + 1024)) {
    const SegmentPlaces places = segments(bits);
    return invert_by_table(backend, request, places, walk_bits, monitor, arena);
  }
  if (const u32 fitting =
          fit_small_table(n, tuning, arena, std::bind_front(bytes_for_nibbles, n))) {
    if (const auto valid = invert_by_nibbles(backend, request, fitting, monitor, arena))
      return *valid;
  }
  if (const u32 fitting =
          fit_small_table(n, tuning, arena, [n](u32) { return PackedSteps::bytes_needed(n); }))
    return invert_by_packed_table(backend, request, fitting, monitor, arena);
  const SegmentPlaces places = segments(tuning.segment_bits);
  // If nothing fits, an LF table on the host costs the fewest trips over the bus.
  if (Backend::is_gpu && least_bytes_to_invert(n) + n + 1024 > arena.bytes_left())
    return invert_by_table(backend, request, places, walk_bits, monitor, arena);
  return invert_by_counts(backend, request, places, monitor, arena);
}

/// Writes the text. Returns false and writes nothing if no text has this transform.
template <class Backend>
bool run_inverse(Backend& backend, InverseRequest request, const Tuning& tuning, Monitor& monitor,
                 Arena arena) {
  monitor.stage("count");
  request.exits =
      to_device(backend, request.exits, 7 * request.transform.size() + (1U << 20), arena);
  const bool valid = invert_within(backend, request, tuning, monitor, arena);
  backend.finish();
  backend.finish_downloads();
  return valid;
}

}  // namespace warpwheel::detail
