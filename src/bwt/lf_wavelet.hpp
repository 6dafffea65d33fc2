// LF steps in 1.7 bytes a symbol, without the transform.
//
// Each segment of the transform gives dense codes to its symbols, and is a wavelet matrix of two
// levels: a stable sort by a code's low four bits, then by its high four. A level answers in one
// read of 64 bytes. A segment with up to 16 symbols uses only the first level.
#pragma once

#include "bwt/lf_steps.hpp"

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

struct NibbleLevel {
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

struct SegmentCodes {
  Array<u8, byte_values> code_of_byte;
  u32 has_two_levels;
};

struct WaveletSteps {
  static constexpr u32 symbols_per_step = 1;
  static constexpr u32 symbol_bits = 8;
  Array<NibbleLevel, 2> levels;
  Span<SegmentCodes> codes;
  // By segment and code: the distance from a sorted row to its place, times 256, plus the symbol.
  Span<u64> exits;
  u32 segment_bits;
  Closure closure;

  static size_t bytes_needed(u64 length, u32 segment_bits) {
    const size_t segments = (length >> segment_bits) + 1;
    const size_t superblocks = (size_t{1} << segment_bits) / NibbleLevel::superblock_rows + 1;
    return 2 * (length / NibbleLevel::superblock_rows + segments) * NibbleLevel::superblock_blocks *
               sizeof(NibbleBlock) +
           segments * (2 * superblocks * NibbleLevel::digits * sizeof(u32) + sizeof(SegmentCodes) +
                       byte_values * sizeof(u64)) +
           6 * Arena::alignment;
  }

  struct Begun {
    u32 segment;
    NibbleLevel::Sorted low;
  };

  WW_INLINE u32 row_of(u64 index) const { return index & ((1U << segment_bits) - 1); }
  WW_INLINE void prefetch(u64 index) const {
    detail::prefetch(&levels[0].block_of(index >> segment_bits, row_of(index)));
  }

  WW_INLINE Begun begin(u64 index) const {
    const auto segment = static_cast<u32>(index >> segment_bits);
    const NibbleLevel::Sorted low = levels[0].sort(segment, row_of(index));
    if (!is_device_code && codes[segment].has_two_levels != 0)
      detail::prefetch(&levels[1].block_of(segment, low.row));
    return {segment, low};
  }

  WW_INLINE Step finish(Begun begun) const {
    NibbleLevel::Sorted high{0, begun.low.row};
    if (codes[begun.segment].has_two_levels != 0) high = levels[1].sort(begun.segment, high.row);
    const u64 exit = exits[size_t{begun.segment} * byte_values + 16 * high.digit + begun.low.digit];
    return {closure.index_at((exit >> 8) + high.row), static_cast<u32>(exit & 0xFF)};
  }
};

/// Builds one superblock of a segment's level in each thread block, and counts its digits.
struct BuildNibbleLevel {
  static constexpr u32 max_threads = 256;
  static constexpr u32 plane_words = ceil_div(NibbleLevel::superblock_rows, 32U);
  static constexpr u32 all_counts = NibbleLevel::superblock_blocks * NibbleLevel::digits;
  NibbleLevel level;
  size_t segment;
  const SegmentCodes* codes;
  Span<const u8> source;  // the transform for the first level, and digits for the second
  bool is_first;

  Grid grid() const {
    return {level.superblocks, max_threads,
            shared_size<u8>(NibbleLevel::superblock_rows) + shared_size<u32>(4 * plane_words) +
                shared_size<NibbleBlock>(NibbleLevel::superblock_blocks) +
                shared_size<u16>(all_counts)};
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    constexpr u32 digits = NibbleLevel::digits;
    const auto first = static_cast<u32>(block.index() * NibbleLevel::superblock_rows);
    const bool is_used = first < source.size() && (is_first || codes->has_two_levels != 0);
    const auto size = static_cast<u32>(
        is_used ? min_of<size_t>(NibbleLevel::superblock_rows, source.size() - first) : 0);
    const u32 blocks = ceil_div(size, NibbleBlock::rows);
    u8* rows = block.template shared<u8>(NibbleLevel::superblock_rows);
    u32* planes = block.template shared<u32>(4 * plane_words);
    auto* built = block.template shared<NibbleBlock>(NibbleLevel::superblock_blocks);
    u16* counts = block.template shared<u16>(all_counts);
    block.template for_each_fetched<8>(
        size, [&](u32 i) { return source[first + i]; },
        [&](u32 i, u8 byte) { rows[i] = is_first ? codes->code_of_byte[byte] : byte; });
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
      level.places_of(segment)[digit * level.superblocks + block.index()] = total;
    });
    block.for_each(blocks, [&](u32 b) {
      NibbleBlock own = built[b];
      WW_UNROLL
      for (u32 digit = 0; digit < digits; ++digit) {
        const u64 count = counts[b * digits + digit];
        own.high_counts |= count >> 8 << 4 * digit;
        own.low_counts[digit / 8] |= (count & 0xFF) << digit % 8 * 8;
      }
      level.block_of(segment, first + b * NibbleBlock::rows) = own;
    });
  }
};

inline NibbleLevel take_nibble_level(u64 length, u32 segment_bits, Arena& arena) {
  const size_t segments = ceil_div(length, u64{1} << segment_bits);
  const u32 superblocks = ceil_div(1U << segment_bits, NibbleLevel::superblock_rows);
  const size_t blocks = (segments - 1) * superblocks * NibbleLevel::superblock_blocks +
                        ceil_div<u64>(length - ((segments - 1) << segment_bits), NibbleBlock::rows);
  return {arena.take<NibbleBlock>(blocks),
          arena.take<u32>(segments * NibbleLevel::digits * superblocks), superblocks};
}

/// Takes the memory for a transform of `length` symbols. The steps lack their second level and
/// their closure.
inline WaveletSteps take_wavelet(u64 length, u32 segment_bits, Arena& arena) {
  const size_t segments = ceil_div(length, u64{1} << segment_bits);
  return {{take_nibble_level(length, segment_bits, arena), {}},
          arena.take<SegmentCodes>(segments),
          arena.take<u64>(segments * byte_values),
          segment_bits,
          {}};
}

/// Builds a segment's levels from its symbols and their counts.
template <class Backend>
void build_wavelet_segment(Backend& backend, const WaveletSteps& steps, size_t segment,
                           Span<const u8> symbols, Span<const u32> counts, Arena arena) {
  SegmentCodes* const codes = &steps.codes[segment];
  const Span<u8> high_digits = arena.take<u8>(symbols.size());
  backend.for_each(byte_values, [=] WW_HD(size_t symbol) {
    u32 code = 0;
    for (size_t below = 0; below < symbol; ++below) code += counts[below] != 0 ? 1 : 0;
    codes->code_of_byte[static_cast<u32>(symbol)] = static_cast<u8>(code);
    if (symbol + 1 == byte_values)
      codes->has_two_levels = code + (counts[symbol] != 0 ? 1 : 0) > NibbleLevel::digits ? 1 : 0;
  });
  const NibbleLevel low = steps.levels[0];
  backend.launch(BuildNibbleLevel{low, segment, codes, symbols, true});
  backend.exclusive_scan(low.places_of(segment), arena);
  backend.for_each(symbols.size(), [=] WW_HD(size_t row) {
    if (codes->has_two_levels == 0) return;
    high_digits[low.sort(segment, static_cast<u32>(row)).row] =
        codes->code_of_byte[symbols[row]] >> 4;
  });
  backend.launch(BuildNibbleLevel{steps.levels[1], segment, codes, high_digits, false});
  backend.exclusive_scan(steps.levels[1].places_of(segment), arena);
}

/// Fills the exits, once all segments are built and summed.
template <class Backend>
void join_wavelet_segments(Backend& backend, const WaveletSteps& steps,
                           const SegmentPlaces& segments) {
  fill(backend, steps.exits, u64{0});
  backend.for_each(steps.exits.size(), [=] WW_HD(size_t i) {
    if (segments.counts[i] == 0) return;
    const u32 symbol = i % byte_values;
    u64 distance = segments.places[i];
    for (size_t below = i - symbol; below < i; ++below) distance -= segments.counts[below];
    steps.exits[i - symbol + steps.codes[i / byte_values].code_of_byte[symbol]] =
        distance << 8 | symbol;
  });
}

}  // namespace warpwheel::detail
