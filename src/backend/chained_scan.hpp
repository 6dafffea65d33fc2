// Prefix sums over the thread blocks of a kernel, in the same pass that makes the counts. This is
// Merrill and Garland's decoupled look-back.
//
// Each thread block draws a ticket, and posts a count for each of several columns. It then adds up
// the counts of earlier tickets, back to one that has posted its sum. A block waits only for blocks
// that are running already, so any order of blocks makes progress.
#pragma once

#include <bit>

#include "backend/arena.hpp"

namespace warpwheel::detail {

/// Tickets count from 1, and go on from one launch to the next. Ticket 0 holds the first sums. A
/// launch may leave out a column only if all later launches do.
class ChainedScan {
 public:
  static size_t bytes_needed(size_t most_blocks, u32 columns) {
    return std::bit_ceil(most_blocks + 1) * columns * sizeof(u64) + 2 * Arena::alignment;
  }

  /// No launch may have more than `most_blocks` thread blocks.
  template <class Backend>
  ChainedScan(Backend& backend, size_t most_blocks, u32 columns, Arena& arena)
      : ticket_mask_(static_cast<u32>(std::bit_ceil(most_blocks + 1) - 1)),
        columns_(columns),
        posts_(arena.take<u64>((size_t{ticket_mask_} + 1) * columns + 1)) {
    fill(backend, posts_, u64{0});
  }

  WW_INLINE u32 draw_ticket() const {
    return static_cast<u32>(atomic_add(posts_[posts_.size() - 1], 1)) + 1;
  }

  WW_INLINE void post_count(u32 ticket, u32 column, u32 count) const {
    atomic_store(post(ticket, column), u64{count_tag(ticket)} << 32 | count);
  }

  /// Posts the sum of a column through `ticket`.
  WW_INLINE void post_sum(u32 ticket, u32 column, u32 sum) const {
    atomic_store(post(ticket, column), u64{count_tag(ticket) + 1} << 32 | sum);
  }

  /// Returns the sum of a column before `ticket`. Call it in a later step than post_count.
  WW_INLINE u32 sum_before(u32 ticket, u32 column) const {
    constexpr u32 ahead = is_device_code ? 8 : 1;
    for (u32 sum = 0;;) {
      // A post's `kind` is 0 for a count and 1 for a sum. Any other value means not yet posted.
      Array<u64, ahead> posts;
      WW_UNROLL
      for (u32 k = 0; k < ahead; ++k) posts[k] = atomic_load(post(ticket - 1 - k, column));
      WW_UNROLL
      for (u32 k = 0; k < ahead; ++k) {
        const u32 kind = static_cast<u32>(posts[k] >> 32) - count_tag(ticket - 1);
        if (kind > 1) {
          yield_core();
          break;
        }
        sum += static_cast<u32>(posts[k]);
        if (kind == 1) return sum;
        --ticket;
      }
    }
  }

 private:
  /// A post's tag tells it from a zero, and from the post of an earlier ticket in the same place.
  static WW_INLINE u32 count_tag(u32 ticket) { return 2 * ticket + 2; }
  WW_INLINE u64& post(u32 ticket, u32 column) const {
    return posts_[(ticket & ticket_mask_) * columns_ + column];
  }

  u32 ticket_mask_;
  u32 columns_;
  Span<u64> posts_;  // by ticket, then by column; the last word counts the tickets
};

}  // namespace warpwheel::detail
