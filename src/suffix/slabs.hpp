// Gathers a slab, the suffixes between two others in the sorted order. The ends are compared by the
// whole key, so a slab may end amid the copies of a frequent prefix.
//
// Cost: one scan of the text for each slab.
#pragma once

#include "suffix/suffix_order.hpp"

namespace warpwheel::detail {

/// The suffixes to sort: those in a range of positions whose heads, their first 32 bits, are at
/// most `highest_head`.
struct Selection {
  u64 begin;
  u64 count;
  u64 rows;  // the number of suffixes selected
  u32 highest_head = ~0U;
  Span<const u32> omitted = {};  // a bit for each position to leave out; may be empty
};

/// The suffixes that start with a code below `end`.
inline Selection select_below(const PackedText& text, u32 end, u64 rows) {
  return {0, text.length, rows, (end << (32 - text.bits)) - 1};
}

template <class Position>
struct GatherSlab {
  static constexpr u32 max_threads = 256;
  static constexpr bool has_max_threads = true;
  static constexpr u32 groups = 512;  // groups of 32 positions in each thread block
  SuffixOrder<Position> order;
  Selection selection;
  const Position* below;    // the suffix just before the slab; null for the first slab
  const Position* highest;  // the slab's last suffix; null for the last slab
  bool by_tails;            // whether the two ends may divide a long tie
  Span<Position> slab;
  FetchedContexts fetched;  // if not empty, `slab` gets indexes into it
  // The suffixes found; if they exceed the slab's size, the slab is invalid.
  u64* count;

  Grid grid() const {
    return {
        ceil_div<size_t>(selection.begin + selection.count, size_t{32} * groups), max_threads,
        2 * shared_size<u32>(groups) + shared_size<u16>(size_t{32} * groups) + shared_size<u64>(1)};
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    u32* members = block.template shared<u32>(groups);
    u32* before = block.template shared<u32>(groups);
    u16* staged = block.template shared<u16>(32 * groups);
    u64* first_row = block.template shared<u64>(1);
    const u64 first = block.index() * 32 * groups;
    const u32 low = below == nullptr ? 0 : order.text.head(*below);
    const u32 high =
        min_of(selection.highest_head, highest == nullptr ? ~0U : order.text.head(*highest));
    if (low > high) return;
    block.for_each(groups, [&](u32 g) {
      members[g] = find_members(first + 32 * g, low, high);
      before[g] = popcount(members[g]);
    });
    const u32 total = block.exclusive_scan(before, groups);
    if (total == 0) return;
    block.for_each(groups, [&](u32 g) {
      if (g == 0) *first_row = atomic_add(*count, u64{total});
      u16* next = staged + before[g];
      for (u32 bits = members[g]; bits != 0; bits &= bits - 1) {
        *next++ = static_cast<u16>(32 * g + lowest_bit(bits));
      }
    });
    if (*first_row + total > slab.size()) return;
    const Span<Position> rows = slab.subspan(*first_row, total);
    if (fetched.empty()) {
      return block.for_each(total,
                            [&](u32 i) { rows[i] = static_cast<Position>(first + staged[i]); });
    }
    block.for_each(total, [&](u32 i) {
      const u64 position = first + staged[i];
      rows[i] = static_cast<Position>(*first_row + i);
      fetched.store(*first_row + i, position,
                    order.text.context_at_bit(order.text.bit_of(position)));
    });
  }

  /// Returns a bit for each of 32 positions, set if its suffix is in the slab. The first 32 bits of
  /// a suffix nearly always decide.
  WW_INLINE u32 find_members(u64 first, u32 low, u32 high) const {
    const u64 end = selection.begin + selection.count;
    if (first >= end) return 0;
    u32 within = 0;
    u32 at_an_end = 0;
    order.text.for_heads_of_group(first, [&](u32 bit, u32 head) {
      within |= head - low <= high - low ? bit : 0;
      at_an_end |= head == low || head == high ? bit : 0;
    });
    if (end - first < 32) within &= (1U << (end - first)) - 1;
    if (!selection.omitted.empty()) within &= ~selection.omitted[first / 32];
    if (first < selection.begin) within &= ~0U << (selection.begin - first);
    for (at_an_end &= within; at_an_end != 0; at_an_end &= at_an_end - 1) {
      const u64 position = first + lowest_bit(at_an_end);
      const u32 head = order.text.head(position);
      if ((below != nullptr && head == low && !order.is_below(*below, position, by_tails)) ||
          (highest != nullptr && head == high && order.is_below(*highest, position, by_tails))) {
        within ^= at_an_end & (0 - at_an_end);
      }
    }
    return within;
  }
};

}  // namespace warpwheel::detail
