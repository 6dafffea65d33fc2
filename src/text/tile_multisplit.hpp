// A stable counting sort of one tile of symbols, within a thread block.
#pragma once

#include "backend/portable.hpp"

namespace warpwheel::detail {

/// Each warp ranks a part of the tile, and the parts' counts are then summed. `capacity` and
/// `warps` are powers of two, and a part has from 32 to 2^16 symbols of `bits` bits.
class TileMultisplit {
 public:
  static constexpr size_t bytes(u32 capacity, u32 warps, u32 bits) {
    return shared_size<u16>(capacity) + shared_size<u32>(warps << bits);
  }

  template <class Block>
  WW_KERNEL TileMultisplit(Block& block, u32 capacity, u32 bits)
      : warps_(block.threads() / 32),
        bits_(bits),
        part_bits_(highest_bit(capacity) - highest_bit(warps_)),
        tickets_(block.template shared<u16>(capacity)),
        cursors_(block.template shared<u32>(warps_ << bits)) {
    block.for_each(warps_ << bits, [&](u32 i) { cursors_[i] = 0; });
  }

  template <class Block>
  WW_KERNEL void count(Block& block, const u8* symbols, u32 size) const {
    block.warp_multisplit(size, 1U << part_bits_, bits_, symbols, cursors_,
                          [&](u32 i, u32 ticket) { tickets_[i] = static_cast<u16>(ticket); });
  }

  /// Valid between count and assign.
  WW_INLINE u32 count_of(u32 symbol) const {
    u32 total = 0;
    for (u32 at = symbol; at < warps_ << bits_; at += 1U << bits_) total += cursors_[at];
    return total;
  }

  /// Gives places to the symbols in [lowest, end), from first_place(symbol) on.
  template <class Block, class FirstPlace>
  WW_KERNEL void assign(Block& block, u32 lowest, u32 end, FirstPlace first_place) const {
    block.for_each(end - lowest, [&](u32 k) {
      u32 cursor = first_place(lowest + k);
      for (u32 at = lowest + k; at < warps_ << bits_; at += 1U << bits_) {
        const u32 count = cursors_[at];
        cursors_[at] = cursor;
        cursor += count;
      }
    });
  }

  WW_INLINE u32 place(u32 i, u32 symbol) const {
    return cursors_[i >> part_bits_ << bits_ | symbol] + tickets_[i];
  }

 private:
  u32 warps_;
  u32 bits_;
  u32 part_bits_;
  u16* tickets_;
  u32* cursors_;  // by warp, then by symbol
};

/// The warps for a kernel's tile. One CPU thread plays a whole thread block, so more warps would
/// only add counts.
template <class Backend, class Kernel>
constexpr u32 multisplit_warps = Backend::is_gpu ? Kernel::max_threads / 32 : 1;

}  // namespace warpwheel::detail
