// The inverse transform: walks the LF cycle in sublists, ranks the sublists, and copies them into
// place. Cost: O(n) LF steps.
//
// With about 7 bytes a symbol, a step is one scattered read of an LF table, and on a GPU it takes
// two symbols. With less, a step reads a wavelet matrix or counts symbols in the transform itself,
// and the cycle is walked twice, unless the symbols fit in four bits.
#pragma once

#include <algorithm>
#include <bit>

#include "backend/monitor.hpp"
#include "bwt/inverse_request.hpp"
#include "bwt/lf_counted.hpp"
#include "bwt/lf_pairs.hpp"
#include "bwt/lf_wavelet.hpp"
#include "bwt/walk_in_nibbles.hpp"
#include "bwt/walk_twice.hpp"
#include "segsort/tuning.hpp"

namespace warpwheel::detail {

template <class Backend>
Closure find_closure(Backend& backend, const InverseRequest& request, Arena arena) {
  if (!request.exits.empty()) return {request.primary, request.primary, 0, request.exits};
  if (!request.cyclic) return Closure::plain(0, request.primary);
  const size_t n = request.transform.size();
  const Span<u64> copies = arena.take<u64>(1);
  fill(backend, copies, u64{n});
  // Pieces overlap by a symbol. The first nearly always shows that there is one copy.
  const size_t piece = min_of(size_t{1} << 22, arena.bytes_left() / 2);
  u64 found = n;
  for (size_t first = 0; first + 1 < n && found != 1; first += piece - 1) {
    Arena scratch = arena;
    const auto symbols = request.transform.subspan(first, min_of(piece, n - first));
    backend.launch(CountCopies{TiledText(to_device(backend, symbols, 0, scratch)), copies, first});
    found = backend.read(copies.data());
  }
  return Closure::cyclic(0, request.primary, found);
}

/// The scratch for building the LF table: a segment's tile offsets, their scan, and small arrays.
inline size_t bytes_to_build_table(u64 length, u32 segment_bits) {
  return min_of(length, u64{1} << segment_bits) / 7 + (size_t{16} << 10);
}

/// Counts the transform's symbols, each segment while the next is uploaded, and calls use(the
/// segment's first index, its tiles, their offsets, the free memory). `copy` has room for the whole
/// transform, for two segments, or for nothing if the back end can read the caller's.
template <class Backend, class Use>
void count_segments(Backend& backend, Span<const u8> source, Span<u8> copy,
                    const SegmentPlaces& segments, const Arena& arena, Use use) {
  const size_t n = source.size();
  const size_t segment = size_t{1} << segments.bits;
  const auto upload = [&](size_t first) {
    if (copy.empty() || first >= n) return backend.await_uploads();
    backend.upload_next(&copy[first % copy.size()], &source[first], min_of(segment, n - first));
  };
  upload(0);
  for (size_t first = 0; first < n; first += segment) {
    if (copy.size() < n) backend.finish();
    upload(first + segment);
    Arena scratch = arena;
    const size_t size = min_of(segment, n - first);
    const TiledText tiled(copy.empty() ? source.subspan(first, size)
                                       : Span<const u8>(copy.subspan(first % copy.size(), size)));
    const auto totals = segments.counts.subspan(first / segment * byte_values, byte_values);
    const Span<const u32> offsets = find_tile_offsets(backend, tiled, totals, scratch);
    use(first, tiled, offsets, scratch);
  }
  backend.launch(SumSegments{segments});
}

/// Walks the cycle and writes the text, which overwrites the LF table on its way to the host.
template <class Backend, class Steps>
bool walk_and_join(Backend& backend, const InverseRequest& request, const Steps& steps,
                   u32 walk_bits, Monitor& monitor, const Arena& arena) {
  const size_t n = request.transform.size();
  monitor.stage("walk");
  monitor.progress(0.2);
  const auto walked = walk_text(backend, steps, n, steps.closure.low, walk_bits, arena);
  if (!walked) return false;
  monitor.stage("join");
  monitor.progress(0.9);
  walked->send(backend, {request.text, n}, {reinterpret_cast<u8*>(steps.lf_table.data()), n});
  return true;
}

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
                 });
  const TableSteps steps{lf_table, segments, find_closure(backend, request, scratch)};
  return walk_and_join(backend, request, steps, walk_bits, monitor, for_walks);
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
                 });
  backend.for_each(lf.places.size(), [=] WW_HD(size_t i) {
    lf.places[i] += static_cast<u32>(segments.at(i / byte_values << bits, i % byte_values));
  });
  const Closure closure = find_closure(backend, request, scratch);
  const PairSteps steps = build_pair_steps(backend, lf, lf_table, closure, walk_bits, for_steps);
  return walk_and_join(backend, request, steps, walk_bits, monitor, arena);
}

/// Segments this short leave the memory that a wavelet matrix is built in small beside the matrix.
inline u32 wavelet_segment_bits(u64 length, const Tuning& tuning) {
  return std::clamp<u32>(std::bit_width(length / 32), 13, tuning.segment_bits);
}

inline size_t bytes_to_invert_by_wavelet(u64 length, u32 segment_bits) {
  const size_t to_build = (size_t{3} << segment_bits) + bytes_to_build_table(length, segment_bits);
  return SegmentPlaces::bytes_needed(length, segment_bits) +
         WaveletSteps::bytes_needed(length, segment_bits) + max_of<size_t>(to_build, length / 16) +
         4096;
}

template <class Backend>
bool invert_by_wavelet(Backend& backend, const InverseRequest& request,
                       const SegmentPlaces& segments, Monitor& monitor, Arena arena) {
  const size_t n = request.transform.size();
  WaveletSteps steps = take_wavelet(n, segments.bits, arena);
  const Arena with_one_level = arena;
  steps.levels[1] = take_nibble_level(n, segments.bits, arena);
  steps.closure = find_closure(backend, request, arena);
  Arena scratch = arena;
  const Span<u8> copy = scratch.take<u8>(
      can_load(backend, request.transform.data()) ? 0 : size_t{2} << segments.bits);
  count_segments(backend, request.transform, copy, segments, scratch,
                 [&](size_t first, const TiledText& tiled, Span<const u32>, const Arena& free) {
                   const size_t segment = first >> segments.bits;
                   build_wavelet_segment(
                       backend, steps, segment, tiled.text,
                       segments.counts.subspan(segment * byte_values, byte_values), free);
                 });
  join_wavelet_segments(backend, steps, segments);
  if (const auto plan = plan_nibbles(segments.read_totals(backend), n, with_one_level))
    return walk_in_nibbles(backend, steps, *plan, n, request.text, monitor, with_one_level);
  return walk_twice(backend, steps, n, request.text, monitor, arena);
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
  return walk_twice(backend, steps, n, request.text, monitor, arena);
}

/// Inverts by the fastest method that fits.
template <class Backend>
bool invert_within(Backend& backend, const InverseRequest& request, const Tuning& tuning,
                   Monitor& monitor, Arena arena) {
  const size_t n = request.transform.size();
  const auto segments = [&](u32 bits) { return SegmentPlaces(backend, n, bits, arena); };
  const u32 walk_bits = tuning.walk_bits != 0 ? tuning.walk_bits : default_walk_bits(n);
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
  const u32 wavelet_bits = wavelet_segment_bits(n, tuning);
  if (bytes_to_invert_by_wavelet(n, wavelet_bits) <= arena.bytes_left()) {
    const SegmentPlaces places = segments(wavelet_bits);
    return invert_by_wavelet(backend, request, places, monitor, arena);
  }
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
