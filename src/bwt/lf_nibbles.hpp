// LF steps in 0.82 bytes a symbol, for a transform of up to 16 different symbols.
//
// Each symbol has a digit of four bits. One read of 64 bytes gives an index's digit, and its FM
// rank within a superblock.
#pragma once

#include "bwt/lf_steps.hpp"
#include "text/pack.hpp"

namespace warpwheel::detail {

/// A block of rows, each with a digit below 16.
struct NibbleBlock {
  static constexpr u32 rows = 80;
  Array<u64, 4> planes;  // one bit of each digit, for the first 64 rows
  u64 tail_planes;       // the same for the other rows, in 16 bits each
  // Each digit's count in the superblock's earlier blocks: its high 4 bits, and its low 8.
  u64 high_counts;
  Array<u64, 2> low_counts;

  WW_INLINE u32 digit(u32 row) const {
    u32 found = 0;
    WW_UNROLL
    for (u32 p = 0; p < 4; ++p)
      found |= ((row < 64 ? planes[p] : tail_planes >> 16 * p) >> row % 64 & 1) << p;
    return found;
  }

  /// The number of rows before `row` in this block that have the digit.
  WW_INLINE u32 count(u32 digit, u32 row) const {
    u64 front = low_bits(row);
    u64 tail = low_bits(row - min_of(row, 64U));
    WW_UNROLL
    for (u32 p = 0; p < 4; ++p) {
      const u64 flip = u64{digit >> p & 1} - 1;
      front &= planes[p] ^ flip;
      tail &= tail_planes >> 16 * p ^ flip;
    }
    return popcount(front) + popcount(tail);
  }

  WW_INLINE u32 count_before(u32 digit) const {
    const u64 low = (digit < 8 ? low_counts[0] : low_counts[1]) >> digit % 8 * 8 & 0xFF;
    return static_cast<u32>((high_counts >> 4 * digit & 15) << 8 | low);
  }
};

struct NibbleTable {
  static constexpr u32 digits = 16;
  static constexpr u32 superblock_blocks = 51;
  static constexpr u32 superblock_rows = superblock_blocks * NibbleBlock::rows;
  Span<NibbleBlock> blocks;
  Span<u32> places;  // by segment, digit and superblock: where the sort puts the first such row
  u32 superblocks;   // in a whole segment

  struct Sorted {
    u32 digit;
    u32 row;
  };

  WW_INLINE NibbleBlock& block_of(size_t segment, u32 row) const {
    return blocks[segment * superblocks * superblock_blocks + row / NibbleBlock::rows];
  }
  WW_INLINE Span<u32> places_of(size_t segment) const {
    return places.subspan(segment * digits * superblocks, size_t{digits} * superblocks);
  }

  WW_INLINE Sorted sort(size_t segment, u32 row) const {
    const NibbleBlock block = load_whole(block_of(segment, row));
    const u32 digit = block.digit(row % NibbleBlock::rows);
    return {digit, places_of(segment)[digit * superblocks + row / superblock_rows] +
                       block.count_before(digit) + block.count(digit, row % NibbleBlock::rows)};
  }
};

/// The digits of the symbols seen so far.
struct Digits {
  ByteTable digit_of_byte{};
  NibbleBytes byte_of_digit{};
  u32 count = 0;

  /// Gives digits to the symbols that are new. Returns false if there are too many.
  bool add(const Array<u32, byte_values>& counts) {
    for (u32 byte = 0; byte < byte_values; ++byte) {
      const bool is_known = count != 0 && byte_of_digit[digit_of_byte[byte]] == byte;
      if (counts[byte] == 0 || is_known) continue;
      if (count == NibbleTable::digits) return false;
      digit_of_byte[byte] = static_cast<u8>(count);
      byte_of_digit.set(count++, byte);
    }
    return true;
  }
};

/// A step gives a digit if SymbolBits is 4, and a byte if it is 8.
template <u32 SymbolBits>
struct NibbleSteps {
  static constexpr u32 symbols_per_step = 1;
  static constexpr u32 symbol_bits = SymbolBits;
  NibbleTable table;
  Span<const u64> shifts;  // by segment and digit: from a sorted row to its place, modulo 2^64
  NibbleBytes byte_of_digit;
  u32 segment_bits;
  Closure closure;

  WW_INLINE u32 row_of(u64 index) const { return index & ((1U << segment_bits) - 1); }
  WW_INLINE void prefetch(u64 index) const {
    detail::prefetch(&table.block_of(index >> segment_bits, row_of(index)));
  }
  static WW_INLINE u64 begin(u64 index) { return index; }
  WW_INLINE Step finish(u64 index) const {
    const size_t segment = index >> segment_bits;
    const auto [digit, row] = table.sort(segment, row_of(index));
    return {closure.index_at(shifts[segment * NibbleTable::digits + digit] + row),
            SymbolBits == 4 ? digit : byte_of_digit[digit]};
  }
};

/// Builds one superblock of a segment in each thread block, and counts its digits.
struct BuildNibbleTable {
  static constexpr u32 max_threads = 256;
  static constexpr u32 plane_words = ceil_div(NibbleTable::superblock_rows, 32U);
  static constexpr u32 all_counts = NibbleTable::superblock_blocks * NibbleTable::digits;
  NibbleTable table;
  size_t segment;
  ByteTable digit_of_byte;
  Span<const u8> source;

  Grid grid() const {
    return {table.superblocks, max_threads,
            shared_size<u8>(NibbleTable::superblock_rows) + shared_size<u32>(4 * plane_words) +
                shared_size<NibbleBlock>(NibbleTable::superblock_blocks) +
                shared_size<u16>(all_counts) + byte_values};
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    constexpr u32 digits = NibbleTable::digits;
    const auto first = static_cast<u32>(block.index() * NibbleTable::superblock_rows);
    const bool is_used = first < source.size();
    const auto size = static_cast<u32>(
        is_used ? min_of<size_t>(NibbleTable::superblock_rows, source.size() - first) : 0);
    const u32 blocks = ceil_div(size, NibbleBlock::rows);
    u8* rows = block.template shared<u8>(NibbleTable::superblock_rows);
    u32* planes = block.template shared<u32>(4 * plane_words);
    auto* built = block.template shared<NibbleBlock>(NibbleTable::superblock_blocks);
    u16* counts = block.template shared<u16>(all_counts);
    const u8* digit_of = copy_to_shared(block, digit_of_byte);
    block.template for_each_fetched<8>(
        size, [&](u32 i) { return source[first + i]; },
        [&](u32 i, u8 byte) { rows[i] = digit_of[byte]; });
    for (u32 p = 0; p < 4; ++p) {
      block.ballot(blocks * NibbleBlock::rows, planes + p * plane_words,
                   [&](u32 i) { return i < size && (rows[i] >> p & 1) != 0; });
    }
    block.for_each(blocks, [&](u32 b) {
      NibbleBlock own{};
      for (u32 p = 0; p < 4; ++p) {
        const auto part = [&](u32 k) {
          return u64{planes[p * plane_words + (5 * b + k) / 2] >> (5 * b + k) % 2 * 16 & 0xFFFF};
        };
        own.planes[p] = part(0) | part(1) << 16 | part(2) << 32 | part(3) << 48;
        own.tail_planes |= part(4) << 16 * p;
      }
      built[b] = own;
    });
    block.for_each(blocks * digits, [&](u32 i) {
      const u32 present = min_of(NibbleBlock::rows, size - i / digits * NibbleBlock::rows);
      counts[i] = static_cast<u16>(built[i / digits].count(i % digits, present));
    });
    block.for_each(digits, [&](u32 digit) {
      u32 total = 0;
      for (u32 i = digit; i < blocks * digits; i += digits) {
        const u32 count = counts[i];
        counts[i] = static_cast<u16>(total);
        total += count;
      }
      table.places_of(segment)[digit * table.superblocks + block.index()] = total;
    });
    block.for_each(blocks, [&](u32 b) {
      NibbleBlock own = built[b];
      WW_UNROLL
      for (u32 digit = 0; digit < digits; ++digit) {
        const u64 count = counts[b * digits + digit];
        own.high_counts |= count >> 8 << 4 * digit;
        own.low_counts[digit / 8] |= (count & 0xFF) << digit % 8 * 8;
      }
      table.block_of(segment, first + b * NibbleBlock::rows) = own;
    });
  }
};

inline size_t bytes_for_nibbles(u64 length, u32 segment_bits) {
  const size_t segments = (length >> segment_bits) + 1;
  const size_t superblocks = (size_t{1} << segment_bits) / NibbleTable::superblock_rows + 1;
  return (length / NibbleTable::superblock_rows + segments) * NibbleTable::superblock_blocks *
             sizeof(NibbleBlock) +
         segments * NibbleTable::digits * (superblocks * sizeof(u32) + sizeof(u64)) +
         3 * Arena::alignment;
}

inline NibbleTable take_nibble_table(u64 length, u32 segment_bits, Arena& arena) {
  const size_t segments = ceil_div(length, u64{1} << segment_bits);
  const u32 superblocks = ceil_div(1U << segment_bits, NibbleTable::superblock_rows);
  const size_t blocks = (segments - 1) * superblocks * NibbleTable::superblock_blocks +
                        ceil_div<u64>(length - ((segments - 1) << segment_bits), NibbleBlock::rows);
  return {arena.take<NibbleBlock>(blocks),
          arena.take<u32>(segments * NibbleTable::digits * superblocks), superblocks};
}

/// Returns the shifts for NibbleSteps, once all segments are built and summed.
template <class Backend>
Span<const u64> find_nibble_shifts(Backend& backend, const NibbleTable& table,
                                   const SegmentPlaces& segments, NibbleBytes byte_of_digit,
                                   Arena& arena) {
  const Span<u64> shifts =
      arena.take<u64>(segments.places.size() / byte_values * NibbleTable::digits);
  backend.for_each(shifts.size(), [=] WW_HD(size_t i) {
    const size_t segment = i / NibbleTable::digits;
    shifts[i] = segments.at(segment << segments.bits, byte_of_digit[i % NibbleTable::digits]) -
                table.places[i * table.superblocks];
  });
  return shifts;
}

}  // namespace warpwheel::detail
