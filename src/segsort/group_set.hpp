// The groups of rows that still need sorting, filed by size for the kernel that will take them.
#pragma once

#include "backend/arena.hpp"
#include "segsort/tuning.hpp"

namespace warpwheel::detail {

struct Segment {
  u32 begin;
  u32 size;
};

/// A group that one thread block sorts.
struct Tile {
  static constexpr u32 unknown = 0xFFFF;
  alignas(8) u32 begin;
  u16 size;
  u16 common_bits;  // the length of the prefix that the splitters on both sides share, if known

  Tile() = default;
  WW_INLINE explicit Tile(Segment segment, u32 common = unknown)
      : begin(segment.begin),
        size(static_cast<u16>(segment.size)),
        common_bits(static_cast<u16>(common)) {}
  WW_INLINE Segment rows() const { return {begin, size}; }
};

/// A group too large for a tile, with the buckets and chunks set aside for splitting it.
struct LargeGroup {
  Segment rows;
  u32 first_bucket;
  u32 first_chunk;
  u32 common_bits;  // the length of the prefix that its keys are known to share
};

/// A chunk of a large group whose keys are known to be equal.
struct EqualChunk {
  Segment group;
  u32 chunk;
  u32 reported;  // in chunk 0 only: whether the group is already in the next set
};

struct GroupCounts {
  Array<u32, max_tile_classes> tiles;
  u32 has_small;
  u32 large;
  u32 largest;
  u32 buckets;
  u32 chunks;
  u32 equal_chunks;

  /// How many kernels would finish the groups that are not large.
  u32 kinds() const {
    u32 found = has_small + min_of(equal_chunks, 1U);
    for (const u32 count : tiles.values) found += min_of(count, 1U);
    return found;
  }

  bool empty() const { return large == 0 && kinds() == 0; }
};

/// A view of a set of groups, to which kernels add. Groups are disjoint, and their order in a list
/// is arbitrary.
class GroupSet {
 public:
  /// Bounds on what groups among `rows` rows can need.
  struct Limits {
    size_t large, buckets, chunks, first_class, later_class;

    Limits(size_t rows, const Tuning& tuning)
        : large(rows / tuning.largest_tile() + 1),
          buckets(2 * (rows / tuning.bucket_rows + large)),
          chunks(rows / tuning.chunk_rows + large),
          first_class(max_of(rows / (tuning.small_group + 1), buckets) + 1),
          later_class(rows / tile_rows(0) + 1) {}

    size_t tiles() const { return first_class + later_class * (max_tile_classes - 1); }
  };

  static size_t bytes_needed(size_t rows, const Tuning& tuning) {
    const Limits limits(rows, tuning);
    return rows + limits.tiles() * sizeof(Tile) + limits.large * sizeof(LargeGroup) +
           limits.chunks * sizeof(EqualChunk) + 6 * Arena::alignment;
  }

  GroupSet(size_t rows, const Tuning& sizes, Arena& arena)
      : tuning(sizes), limits_(rows, sizes), tiles_(arena.take<Tile>(limits_.tiles())) {
    counts = arena.take<GroupCounts>(1).data();
    small_sizes = arena.take<u8>(ceil_div<size_t>(rows, 16) * 16);
    large = arena.take<LargeGroup>(limits_.large);
    equal = arena.take<EqualChunk>(limits_.chunks);
  }

  size_t first_class_capacity() const { return limits_.first_class; }

  WW_INLINE Tile& tile(u32 tile_class, u32 slot) const {
    const size_t later = limits_.first_class + (tile_class - size_t{1}) * limits_.later_class;
    return tiles_[(tile_class == 0 ? 0 : later) + slot];
  }

  /// Adds rows that have just tied.
  WW_INLINE void add_tied(Segment rows) const {
    if (rows.size > tuning.small_group) return add(rows);
    small_sizes[rows.begin] = static_cast<u8>(rows.size);
    raise_flag(counts->has_small);
  }

  /// Adds a group of one row or more to a list. Even a small group is not marked in `small_sizes`,
  /// since reading the marks costs a whole sweep.
  WW_INLINE void add(Segment rows, u32 common_bits = 0) const {
    if (rows.size <= tuning.largest_tile()) {
      const u32 tile_class = tile_class_of(rows.size);
      tile(tile_class, atomic_add(counts->tiles[tile_class], 1)) = Tile(rows);
      return;
    }
    atomic_max(counts->largest, rows.size);
    large[atomic_add(counts->large, 1)] = {
        rows, atomic_add(counts->buckets, 1U << tuning.fan_bits(rows.size)),
        atomic_add(counts->chunks, ceil_div(rows.size, tuning.chunk_rows)), common_bits};
  }

  /// Adds a large group that splitting would not divide.
  WW_INLINE void add_equal(Segment rows) const {
    const u32 chunks = ceil_div(rows.size, tuning.chunk_rows);
    const u32 first = atomic_add(counts->equal_chunks, chunks);
    for (u32 chunk = 0; chunk < chunks; ++chunk) equal[first + chunk] = {rows, chunk, 0};
  }

  Tuning tuning;
  GroupCounts* counts = nullptr;
  Span<u8> small_sizes;  // a small group's size at its first row, zero elsewhere
  Span<LargeGroup> large;
  Span<EqualChunk> equal;

 private:
  Limits limits_;
  Span<Tile> tiles_;
};

template <class Backend>
void clear_groups(Backend& backend, const GroupSet& first, const GroupSet& second) {
  backend.for_each(first.small_sizes.size() / 16, [=] WW_HD(size_t i) {
    if (i == 0) *first.counts = *second.counts = GroupCounts{};
    reinterpret_cast<Quad*>(first.small_sizes.data())[i] = Quad{};
    reinterpret_cast<Quad*>(second.small_sizes.data())[i] = Quad{};
  });
}

}  // namespace warpwheel::detail
