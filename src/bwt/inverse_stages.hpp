// The stages that several methods of the inverse transform share.
#pragma once

#include "backend/monitor.hpp"
#include "bwt/inverse_request.hpp"
#include "bwt/sublists.hpp"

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
/// segment's first index, its tiles, their offsets, the free memory). If `use` returns false, this
/// function stops and returns false. `copy` has room for the whole transform, for two segments, or
/// for nothing if the back end can read the caller's.
template <class Backend, class Use>
bool count_segments(Backend& backend, Span<const u8> source, Span<u8> copy,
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
    if (use(first, tiled, offsets, scratch)) continue;
    backend.await_uploads();
    backend.finish();
    return false;
  }
  backend.launch(SumSegments{segments});
  return true;
}

/// Walks the cycle and writes the text, which overwrites `table` on its way to the host.
template <class Backend, class Steps>
bool walk_and_join(Backend& backend, const InverseRequest& request, const Steps& steps,
                   u32 walk_bits, Span<u8> table, Monitor& monitor, const Arena& arena,
                   NibbleBytes byte_of_code = {}) {
  const size_t n = request.transform.size();
  monitor.stage("walk");
  monitor.progress(0.2);
  const auto walked =
      walk_text(backend, steps, n, steps.closure.low, walk_bits, arena, byte_of_code);
  if (!walked) return false;
  monitor.stage("join");
  monitor.progress(0.9);
  walked->send(backend, {request.text, n}, table);
  return true;
}

}  // namespace warpwheel::detail
