// Divides the suffixes into buckets of the sorted order, and gathers runs of buckets into slabs.
// Splitters are sampled suffixes, compared by the whole key, so a frequent prefix splits too.
#pragma once

#include <algorithm>

#include "sort/suffix_order.hpp"

namespace warpwheel::detail {

constexpr u32 max_slab_buckets = 1024;

struct BucketSizes {
  Array<u32, max_slab_buckets> of;
};

struct SplitterSuffix {
  u64 tail;
  u32 position;
};

/// Finds every suffix's bucket, in text order, where keys cost no scattered read.
struct AssignBuckets {
  static constexpr u32 max_threads = 512;
  SuffixOrder order;
  u32 chunk_rows;
  Span<const Key<4>> tree;
  Span<const SplitterSuffix> splitters;
  Span<u16> bucket_of;
  Span<u32> sizes;

  Grid grid() const {
    return {ceil_div(order.text.length, chunk_rows), max_threads,
            BucketCounter<4>::bytes(highest_bit(static_cast<u32>(tree.size())))};
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    const auto first = static_cast<u32>(block.index() * chunk_rows);
    const BucketCounter<4> counter(block, tree);
    block.for_each(min_of(chunk_rows, order.text.length - first), [&](u32 i) {
      const u32 position = first + i;
      u64 tail = 0;  // no suffix has this one
      bucket_of[position] = counter.template count<Block>(
          bare_key(ContextKeys{order.text, 0}, position), [&](u32 node) {
            if (tail == 0) tail = order.anchors.tail(order.text, position);
            const SplitterSuffix splitter = splitters[node];
            return order.breaks_tie_below(position, tail, splitter.position, splitter.tail);
          });
    });
    counter.add_to(block, sizes);
  }
};

/// Turns the sizes of a slab's buckets into places, and files the buckets as groups.
struct OpenSlab {
  static constexpr u32 max_threads = 256;
  Span<u32> cursors;
  GroupSet groups;

  static Grid grid() { return {1, max_threads, shared_size<u32>(max_slab_buckets)}; }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    const auto buckets = static_cast<u32>(cursors.size());
    u32* starts = block.template shared<u32>(buckets);
    block.for_each(buckets, [&](u32 b) { starts[b] = cursors[b]; });
    block.exclusive_scan(starts, buckets);
    block.for_each(buckets, [&](u32 b) {
      if (cursors[b] != 0) groups.add({starts[b], cursors[b]});
      cursors[b] = starts[b];
    });
  }
};

struct GatherSlab {
  static constexpr u32 max_threads = 512;
  u32 chunk_rows;
  Span<const u16> bucket_of;
  u32 first_bucket;
  Span<u32> cursors;
  Span<u32> positions;

  Grid grid() const {
    return {ceil_div<size_t>(bucket_of.size(), chunk_rows), max_threads,
            ChunkScatter::bytes(chunk_rows, static_cast<u32>(cursors.size()))};
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    const size_t first = block.index() * chunk_rows;
    const size_t rows = min_of<size_t>(chunk_rows, bucket_of.size() - first);
    const ChunkScatter scatter{bucket_of.subspan(first, rows), first_bucket, cursors, positions};
    scatter.run(block, [&](u32 i) { return static_cast<u32>(first) + i; });
  }
};

struct SuffixBuckets {
  Span<u16> bucket_of;
  Span<u32> cursors;  // a bucket's size, until its slab is opened; within a BucketSizes
  BucketSizes sizes;  // the same, on the host
};

/// Fills `buckets`, whose cursors number a power of two, no more than there are suffixes.
/// `sorter` and `samples` serve to sort the sample.
template <class Backend>
void assign_buckets(Backend& backend, const SuffixOrder& order, u32 seed,
                    GroupSorter<Backend>& sorter, Span<u32> samples, SuffixBuckets& buckets,
                    Arena arena) {
  const auto count = static_cast<u32>(samples.size());
  backend.for_each(count, [=] WW_HD(size_t k) {
    samples[k] = sample_index(static_cast<u32>(k), count, order.text.length, seed);
  });
  sorter.start(samples);
  order.sort(sorter, RowSink{true, {}, {}, Multiples(1), {}, 0});

  const Span<u32> sizes = buckets.cursors;
  const u32 bits = highest_bit(static_cast<u32>(sizes.size()));
  const auto tree = arena.take<Key<4>>(sizes.size());
  const auto splitters = arena.take<SplitterSuffix>(sizes.size());
  backend.for_each(sizes.size(), [=] WW_HD(size_t rank) {
    sizes[rank] = 0;
    if (rank == 0) return;
    const u32 position = samples[rank * count >> bits];
    const u32 node = tree_node(static_cast<u32>(rank), bits);
    tree[node] = bare_key(ContextKeys{order.text, 0}, position);
    splitters[node] = {order.anchors.tail(order.text, position), position};
  });
  backend.launch(AssignBuckets{order, 4 * sorter.groups().tuning.chunk_rows, tree, splitters,
                               buckets.bucket_of, sizes});
  buckets.sizes = backend.read(reinterpret_cast<const BucketSizes*>(sizes.data()));
}

}  // namespace warpwheel::detail
