// Sorts the suffixes of a packed text, a slab of the sorted order at a time, in the memory given.
#pragma once

#include "backend/monitor.hpp"
#include "sort/choose_anchors.hpp"
#include "sort/rank_anchors.hpp"
#include "sort/slabs.hpp"

namespace warpwheel::detail {

/// Chooses and ranks as many anchors as `arena` can rank. The order stays in `arena`.
template <class Backend>
SuffixOrder prepare_order(Backend& backend, const PackedText& text, const Tuning& tuning,
                          Monitor& monitor, Arena& arena) {
  const size_t directory = text.length / 4 + 4 * Arena::alignment;
  // The limit on the list keeps room for the slabs, and for the tiles' offsets while choosing.
  const size_t limit =
      min_of<size_t>(arena.bytes_left() / 40, min_of(tuning.max_anchors, 1U << 30));
  const size_t max_anchors = largest_fitting(limit, [&](size_t count) {
    return directory + count * sizeof(Anchor) + bytes_to_rank<Backend>(count, tuning) <=
           arena.bytes_left();
  });
  monitor.stage("choose anchors");
  const Anchors anchors = choose_anchors(backend, text, max_anchors, tuning, arena);
  monitor.stage("rank anchors");
  monitor.progress(0.05);
  rank_anchors(backend, text, anchors, tuning, arena);
  monitor.progress(0.2);
  return {text, anchors};
}

/// A finished range of rows. Its positions are in order only if the sink is exact.
struct Slab {
  u32 first_row;
  Span<const u32> positions;
};

template <class Backend>
class SlabSorter {
 public:
  /// Slabs are sorted within `all_positions` if it is not empty. Scratch for the consumer, of
  /// `spare_row_bytes` for each row of a slab, is set aside.
  SlabSorter(Backend& backend, const SuffixOrder& order, const Tuning& tuning,
             Span<u32> all_positions, size_t spare_row_bytes, Arena arena)
      : backend_(backend), order_(order), tuning_(tuning), all_(all_positions), arena_(arena) {
    const u32 n = order.text.length;
    const size_t row_bytes = spare_row_bytes + (all_.empty() ? sizeof(u32) : 0);
    const auto fits = [&](size_t rows) {
      return rows * row_bytes + GroupSorter<Backend>::bytes_needed(rows, tuning) + splitter_bytes <=
             arena_.bytes_left();
    };
    // Several slabs let a slab's output travel while the next is sorted.
    const u32 wanted = min_of(tuning.max_slab_rows, max_of(tuning.min_slab_rows, n / 3));
    slab_rows_ = n;
    if (n > wanted || !fits(n)) {
      buckets_.bucket_of = arena_.take<u16>(n);
      slab_rows_ = static_cast<u32>(largest_fitting(min_of(n, wanted), fits));
      const u32 bits = max_of(tuning.fan_bits(n), ceil_log2(n / max_of(slab_rows_, 1U)) + 4);
      if (1U << bits > min_of(max_slab_buckets, slab_rows_)) {
        throw OutOfMemory("too little working memory for a slab of suffixes");
      }
      buckets_.cursors = arena_.take<u32>(max_slab_buckets).subspan(0, size_t{1} << bits);
    }
    spare_ = arena_.take<u8>(slab_rows_ * spare_row_bytes);
    if (all_.empty()) own_ = arena_.take<u32>(slab_rows_);
  }

  Span<u8> spare() const { return spare_; }

  /// Sends every row to `sink`, and calls consume(slab) for each slab in order.
  template <class Consume>
  void run(RowSink sink, Monitor& monitor, Consume consume) {
    const u32 n = order_.text.length;
    Arena arena = arena_;
    const Arena splitters(arena.take<u8>(splitter_bytes / 2));
    GroupSorter<Backend> sorter(backend_, slab_rows_, tuning_, arena);
    if (buckets_.bucket_of.empty()) {
      monitor.stage("sort");
      count_up(backend_, positions(0, n));
      sorter.start(positions(0, n));
      order_.sort(sorter, sink);
      return consume(Slab{0, positions(0, n)});
    }
    monitor.stage("plan slabs");
    plan(sorter, splitters);
    monitor.stage("sort");
    for (u32 first = 0; sink.first_row < n;) {
      monitor.progress(0.3 + 0.7 * sink.first_row / n);
      u32 end = first;
      u32 rows = 0;
      while (end < buckets_.cursors.size() && buckets_.sizes.of[end] <= slab_rows_ - rows) {
        rows += buckets_.sizes.of[end++];
      }
      const Span<u32> slab = positions(sink.first_row, rows);
      const Span<u32> cursors = buckets_.cursors.subspan(first, end - first);
      backend_.launch(OpenSlab{cursors, sorter.groups()});
      backend_.launch(GatherSlab{tuning_.chunk_rows, buckets_.bucket_of, first, cursors, slab});
      sorter.start_with_added_groups(slab);
      order_.sort(sorter, sink);
      consume(Slab{sink.first_row, slab});
      sink.first_row += rows;
      first = end;
    }
  }

 private:
  static constexpr size_t splitter_bytes = size_t{128} << 10;

  Span<u32> positions(u32 first_row, u32 rows) const {
    return all_.empty() ? own_.subspan(0, rows) : all_.subspan(first_row, rows);
  }

  /// A slab holds 16 average buckets or more, so a sample that overfills one is very bad luck.
  void plan(GroupSorter<Backend>& sorter, Arena arena) {
    constexpr u32 max_attempts = 32;
    const auto count = static_cast<u32>(buckets_.cursors.size());
    const Span<u32> samples = positions(0, min_of(16 * count, slab_rows_));
    const u32* sizes = buckets_.sizes.of.values;
    for (u32 seed = 0; seed < max_attempts; ++seed) {
      assign_buckets(backend_, order_, seed, sorter, samples, buckets_, arena);
      if (*std::max_element(sizes, sizes + count) <= slab_rows_) return;
    }
    throw OutOfMemory("this text cannot be divided into slabs that fit the working memory");
  }

  Backend& backend_;
  SuffixOrder order_;
  Tuning tuning_;
  Span<u32> all_;
  Arena arena_;
  u32 slab_rows_ = 0;
  SuffixBuckets buckets_{};
  Span<u8> spare_;
  Span<u32> own_;
};

}  // namespace warpwheel::detail
