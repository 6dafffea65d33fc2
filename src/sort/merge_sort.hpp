// A block's merge sort of words in shared memory.
#pragma once

#include <algorithm>

#include "sort/tuning.hpp"

namespace warpwheel::detail {

/// Sorts seven values in registers with the shortest network.
template <class Less>
WW_INLINE void sort_lane(Array<u64, rows_per_thread>& values, Less less) {
  static_assert(rows_per_thread == 7);
  constexpr u32 pairs[16][2] = {{0, 6}, {2, 3}, {4, 5}, {0, 2}, {1, 4}, {3, 6}, {0, 1}, {2, 5},
                                {3, 4}, {1, 2}, {4, 6}, {2, 3}, {4, 5}, {1, 2}, {3, 4}, {5, 6}};
  WW_UNROLL
  for (const auto& pair : pairs) {
    const u64 low = values[pair[0]];
    const u64 high = values[pair[1]];
    const bool swap = less(high, low);
    values[pair[0]] = swap ? high : low;
    values[pair[1]] = swap ? low : high;
  }
}

/// The lane's worth of the merge of [first, middle) and [middle, last) that starts `skip` in.
template <class Less>
WW_INLINE void merge_lane(const u64* values, u32 first, u32 middle, u32 last, u32 skip,
                          Array<u64, rows_per_thread>& merged, Less less) {
  u32 low = skip > last - middle ? skip - (last - middle) : 0;
  u32 high = min_of(skip, middle - first);
  while (low < high) {
    const u32 guess = (low + high) / 2;
    if (less(values[middle + skip - 1 - guess], values[first + guess])) {
      high = guess;
    } else {
      low = guess + 1;
    }
  }
  u32 left = first + low;
  u32 right = middle + skip - low;
  u64 left_value = values[left];
  u64 right_value = values[right];
  WW_UNROLL
  for (u32 i = 0; i < rows_per_thread; ++i) {
    const bool from_right = right < last && (left >= middle || less(right_value, left_value));
    merged[i] = from_right ? right_value : left_value;
    const u64 next = values[from_right ? ++right : ++left];
    left_value = from_right ? left_value : next;
    right_value = from_right ? next : right_value;
  }
}

/// Sorts `count` values, at most rows_per_thread a thread. The array has room for whole lanes and
/// one value more, and padding(i), for i below rows_per_thread, is greater than all of them.
template <class Block, class Less, class Padding>
WW_KERNEL void merge_sort(Block& block, u64* values, u32 count, Less less, Padding padding) {
  if constexpr (!Block::is_parallel) {
    std::sort(values, values + count, less);
  } else {
    const u32 lanes = ceil_div(count, rows_per_thread);
    const u32 end = lanes * rows_per_thread;
    auto held = block.template per_lane<Array<u64, rows_per_thread>>();
    const auto put_back = [&](u32 lane) {
      WW_UNROLL
      for (u32 i = 0; i < rows_per_thread; ++i) values[lane * rows_per_thread + i] = held[lane][i];
    };
    block.for_lanes(lanes, [&](u32 lane) {
      WW_UNROLL
      for (u32 i = 0; i < rows_per_thread; ++i) {
        const u32 at = lane * rows_per_thread + i;
        held[lane][i] = at < count ? values[at] : padding(i);
      }
      sort_lane(held[lane], less);
      put_back(lane);
    });
    for (u32 width = 1; width < lanes; width *= 2) {
      block.for_lanes(lanes, [&](u32 lane) {
        const u32 first = (lane & ~(2 * width - 1)) * rows_per_thread;
        const u32 middle = min_of(first + width * rows_per_thread, end);
        const u32 last = min_of(middle + width * rows_per_thread, end);
        merge_lane(values, first, middle, last, lane * rows_per_thread - first, held[lane], less);
      });
      block.for_lanes(lanes, put_back);
    }
  }
}

}  // namespace warpwheel::detail
