// Sorts groups of items, in place, by keys that it fetches when it needs them. Every sort in the
// library is a series of refine() calls, each on the ties that the one before left.
//
// Cost: a key is fetched once for each pass of splitting, and once more to finish its group.
// Scratch: an item and about 5.3 bytes for each row.
#pragma once

#include <utility>

#include "segsort/serial_kernels.hpp"

namespace warpwheel::detail {

/// The widest of all keys, for which memory is planned.
struct WidestKeys {
  using Item = u64;
  static constexpr int words = 5;
  static constexpr u64 payload_mask = 0;
};

/// Returns `tuning` with its tile classes and chunks reduced to fit a thread block's shared memory.
inline Tuning fit_to_shared_memory(Tuning tuning, size_t shared_limit) {
  const auto bytes = [](u32 rows) {
    return TileSorter<WidestKeys>::bytes(rows) + shared_size<u64>(rows / 3);  // with its splitters
  };
  while (bytes(tuning.largest_tile()) > shared_limit) --tuning.tile_classes;
  while (tuning.chunk_rows * (sizeof(u64) + sizeof(u16)) + 8300 > shared_limit)
    tuning.chunk_rows /= 2;
  return tuning;
}

/// Makes `rows` the only group of an empty set. Returns the set's counts, computed on the host.
template <class Backend>
GroupCounts add_only_group(Backend& backend, const GroupSet& set, Segment rows) {
  const bool is_large = rows.size > set.tuning.largest_tile();
  backend.for_each(1, [=] WW_HD(size_t) {
    if (is_large) {
      set.large[0] = {rows, 0, 0, 0};
    } else {
      set.tile(tile_class_of(rows.size), 0) = Tile(rows);
    }
  });
  GroupCounts counts{};
  if (is_large) {
    counts.large = 1;
    counts.largest = rows.size;
    counts.buckets = 1U << set.tuning.fan_bits(rows.size);
    counts.chunks = ceil_div(rows.size, set.tuning.chunk_rows);
  } else {
    counts.tiles[tile_class_of(rows.size)] = 1;
  }
  return counts;
}

/// Fills `items` with first, first + 1, and so on. The last store may pass their end by less than
/// 16 bytes, so `items` must come from an arena, which pads them.
template <class Backend, class Item>
void count_up(Backend& backend, Span<Item> items, u64 first = 0) {
  constexpr u32 each = sizeof(Quad) / sizeof(Item);
  backend.for_each(ceil_div<size_t>(items.size(), each), [=] WW_HD(size_t i) {
    Array<Item, each> run;
    for (u32 k = 0; k < each; ++k) run[k] = static_cast<Item>(first + i * each + k);
    reinterpret_cast<Quad&>(items[i * each]) = bit_cast<Quad>(run);
  });
}

template <class Backend, class Item>
class SegmentedSorter {
 public:
  static size_t bytes_needed(size_t rows, const Tuning& given) {
    const Tuning tuning = given.for_rows(rows);
    const GroupSet::Limits limits(rows, tuning);
    return 2 * GroupSet::bytes_needed(rows, tuning) + rows * (sizeof(Item) + sizeof(u16)) +
           limits.large * sizeof(LargeGroup) + limits.chunks * sizeof(u32) +
           limits.buckets *
               (sizeof(Key<WidestKeys::words>) + sizeof(u32) + sizeof(u64) + sizeof(BucketFacts)) +
           9 * Arena::alignment;
  }

  /// The sorter takes all of `arena`, and sorts arrays of 1 to `max_rows` items.
  SegmentedSorter(Backend& backend, size_t max_rows, const Tuning& tuning, Arena arena)
      : backend_(backend),
        current_(max_rows, tuning.for_rows(max_rows), arena),
        next_(max_rows, current_.tuning, arena),
        scratch_(arena) {
    clear();
  }

  /// Drops all groups.
  void clear() {
    clear_groups(backend_, current_, next_);
    counts_ = {};
  }

  /// Starts on `items` as one group. No earlier group may be unfinished.
  void start(Span<Item> items) {
    items_ = items;
    counts_ = add_only_group(backend_, current_, {0, static_cast<u32>(items.size())});
  }

  /// Starts on `items`, whose groups a kernel has added to groups().
  void start_with_added_groups(Span<Item> items) {
    items_ = items;
    counts_ = backend_.read_and_clear(current_.counts);
  }

  const GroupSet& groups() const { return current_; }
  Backend& backend() const { return backend_; }
  Span<Item> items() const { return items_; }
  /// Memory that is free between calls of refine().
  Arena scratch() const { return scratch_; }
  bool done() const { return counts_.empty(); }

  /// An upper bound on the rows of any unfinished group.
  u32 largest_group() const {
    u32 rows = counts_.has_small != 0 ? current_.tuning.small_group : 0;
    for (u32 c = 0; c < max_tile_classes; ++c) rows = counts_.tiles[c] != 0 ? tile_rows(c) : rows;
    return max_of(rows, counts_.largest);
  }

  /// Sorts each group by `keys`. The groups are then the ties that `sink` wants separated.
  template <class Keys, class Sink>
  void refine(const Keys& keys, const Sink& sink) {
    if (done()) return;
    sort_groups(keys, sink);
    std::swap(current_, next_);
    counts_ = backend_.read_and_clear(current_.counts);
  }

  /// Works like refine for keys that never tie, and so need not wait for the groups that are left.
  template <class Keys, class Sink>
  void conclude(const Keys& keys, const Sink& sink) {
    if (!done()) sort_groups(keys, sink);
    counts_ = {};
  }

 private:
  template <class Keys, class Sink>
  void sort_groups(const Keys& keys, const Sink& sink) {
    const Round<Keys, Sink> round{keys, sink, items_, current_, next_};
    for (;;) {
      // Tiles and small groups wait for the tiles that further splits make, so that fewer and
      // fuller launches sort them.
      const bool tiles_wait = counts_.large != 0 && size_t{counts_.tiles[0]} + counts_.buckets <=
                                                        current_.first_class_capacity();
      if (tiles_wait || counts_.kinds() < 2) {
        finish(round, tiles_wait);
      } else {
        backend_.on_concurrent_streams([&] { finish(round, tiles_wait); });
      }
      if (counts_.large == 0) break;
      split(keys);
    }
  }

  /// Launches `kernel` on a GPU, and its serial version on the CPU.
  template <class Serial, class Kernel>
  void launch(const Kernel& kernel) {
    backend_.launch(std::conditional_t<Backend::is_gpu, Kernel, Serial>{kernel});
  }

  template <class Keys, class Sink>
  void finish(const Round<Keys, Sink>& round, bool tiles_wait) {
    for (u32 end = tiles_wait ? 0 : max_tile_classes; end > 0;) {
      SortTiles<Keys, Sink> kernel{round, counts_.tiles, end - 1, end - 1};
      // Smaller classes join a launch while they do not add much to its waves of blocks.
      const size_t most_blocks = 2 * backend_.resident_blocks(kernel.grid());
      while (counts_.tiles[end - 1] != 0 && kernel.lowest > 0 &&
             kernel.grid().blocks + counts_.tiles[kernel.lowest - 1] <= most_blocks) {
        --kernel.lowest;
      }
      launch<SerialSortTiles<Keys, Sink>>(kernel);
      end = kernel.lowest;
    }
    if (!tiles_wait) counts_.tiles = {};
    if (!tiles_wait && std::exchange(counts_.has_small, 0) != 0)
      launch<SerialSortSmallGroups<Keys, Sink>>(SortSmallGroups<Keys, Sink>{round});
    backend_.launch(PassEqualGroups<Keys, Sink>{round, counts_.equal_chunks});
  }

  template <class Keys>
  void split(const Keys& keys) {
    Arena arena = scratch_;
    const Split split{current_.tuning,
                      arena.take<u16>(items_.size()),
                      arena.take<LargeGroup>(counts_.large),
                      arena.take<u32>(counts_.chunks),
                      arena.take<u32>(counts_.buckets),
                      arena.take<u64>(counts_.buckets),
                      arena.take<BucketFacts>(counts_.buckets),
                      counts_.largest};
    const auto splitters = arena.take<Key<Keys::words>>(counts_.buckets);
    const Span<Item> copies = arena.take<Item>(items_.size());
    backend_.launch(ChooseSplitters<Keys>{split, keys, items_, current_.large, splitters});
    launch<SerialFindBuckets<Keys>>(FindBuckets<Keys>{split, keys, items_, copies, splitters});
    const GroupCounts waiting = counts_;
    backend_.launch(ClassifyRows{split, current_, waiting.tiles});
    counts_ = backend_.read_and_clear(current_.counts, [&] {
      backend_.launch(MoveToBuckets<Item>{split, copies, items_});
    });
    for (u32 c = 0; c < max_tile_classes; ++c) counts_.tiles[c] += waiting.tiles[c];
    counts_.has_small = waiting.has_small;
  }

  Backend& backend_;
  GroupSet current_;
  GroupSet next_;
  Arena scratch_;
  Span<Item> items_;
  GroupCounts counts_{};
};

}  // namespace warpwheel::detail
