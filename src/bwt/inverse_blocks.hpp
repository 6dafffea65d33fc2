// The inverse of many blocks at once. Each block's LF cycle is joined to that of the block before,
// so that a batch is walked, checked and put together as one text.
#pragma once

#include "bwt/batches.hpp"
#include "bwt/inverse.hpp"

namespace warpwheel::detail {

/// A batch is one segment, so an entry of its LF table can hold the next index itself.
struct StoreBlockLfEntry {
  Span<u32> lf_table;
  Span<const Closure> closures;
  WW_INLINE void operator()(const SymbolTile& tile, size_t i, u32 symbol, u32 place) const {
    lf_table[i] =
        symbol << TableSteps::rank_bits | static_cast<u32>(closures[tile.block].index_at(place));
  }
};

template <class Backend>
bool invert_batch(Backend& backend, const LoadedBatch& batch, const Batch& plan, bool cyclic,
                  const Tuning& tuning, Arena arena) {
  const size_t n = batch.source.size();
  const Blocks blocks = batch.blocks;
  const TiledText tiled(batch.source, blocks, plan.entries.back().first_tile);
  const Span<u32> lf_table = arena.take<u32>(n);
  const SegmentPlaces zeros(backend, n, tuning.segment_bits, arena);
  fill(backend, zeros.places, u64{0});

  Arena scratch = arena;
  const Span<u64> copies = scratch.take<u64>(blocks.count());
  const Span<Closure> closures = scratch.take<Closure>(blocks.count());
  if (cyclic) {
    backend.for_each(copies.size(),
                     [=] WW_HD(size_t b) { copies[b] = blocks.length(static_cast<u32>(b)); });
    backend.launch(CountCopies{tiled, copies});
  }
  backend.for_each(closures.size(), [=] WW_HD(size_t b) {
    const BlockEntry own = blocks.entries[b];
    const BlockEntry before = blocks.entries[b == 0 ? closures.size() - 1 : b - 1];
    closures[b] = cyclic ? Closure::cyclic(own.begin, own.primary, copies[b])
                         : Closure::plain(own.begin, own.primary);
    closures[b].exit = before.begin + (cyclic ? before.primary : 0);
  });
  const Span<const u32> offsets = find_tile_offsets(backend, tiled, {}, scratch);
  place_symbols(backend, tiled, offsets, 0, StoreBlockLfEntry{lf_table, closures});

  const BlockEntry last = plan.entries[blocks.count() - 1];
  const u32 walk_bits = tuning.walk_bits != 0 ? tuning.walk_bits : default_walk_bits(n);
  const auto walked = walk_text(backend, TableSteps{lf_table, zeros, {}}, n,
                                last.begin + (cyclic ? last.primary : 0), walk_bits, arena);
  if (walked) walked->copy(backend, 0, batch.target.subspan(0, n));
  return walked.has_value();
}

/// Inverts the blocks. Returns an empty range, or a range of blocks of which one is not a BWT.
template <class Backend>
std::pair<size_t, size_t> run_inverse_blocks(Backend& backend, const BlocksRequest& request,
                                             Span<const u64> primaries, std::vector<Batch>& batches,
                                             const Tuning& tuning, Monitor& monitor) {
  monitor.stage("invert blocks");
  BatchRunner<Backend> runner(backend, request, monitor);
  // Each block has a kilobyte of counts, which lie where the walks will write.
  const size_t spare = runner.bytes_left() - min_of(runner.bytes_left(), size_t{64} << 10);
  const size_t capacity =
      min_of(size_t{1} << tuning.segment_bits, spare / (runner.bytes_per_symbol + 8));
  const BatchLimits limits{capacity, capacity / 400 + 1};
  batches = plan_batches(request.lengths, primaries, limits);

  const Batch* failed = runner.run(
      batches, limits,
      [&](const Batch& batch, const LoadedBatch& loaded, Arena arena) {
        return invert_batch(backend, loaded, batch, request.cyclic, tuning, arena);
      },
      [&](const Batch& batch, const u8* source, u8* target, Arena arena) {
        Unreported quiet;
        const InverseRequest one{
            {source, batch.length}, primaries[batch.first_block], target, false, request.cyclic};
        return run_inverse(backend, one, tuning, quiet, arena);
      });
  return failed == nullptr ? std::pair<size_t, size_t>()
                           : std::pair(failed->first_block, failed->end_block);
}

}  // namespace warpwheel::detail
