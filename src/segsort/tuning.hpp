// The sizes that tune the algorithms. No result depends on them; tests shrink them to reach every
// path.
#pragma once

#include "backend/portable.hpp"

namespace warpwheel::detail {

/// Tiles come in classes by the shared memory that they take.
constexpr u32 max_tile_classes = 8;

WW_INLINE constexpr u32 tile_rows(u32 tile_class) {
  return 224 * (tile_class < 4 ? tile_class + 1 : (6 + tile_class % 2 * 2) << (tile_class / 2 - 2));
}

/// A split has at most 2^max_fan_bits buckets.
constexpr u32 max_fan_bits = 10;
static_assert(tile_rows(max_tile_classes - 1) / 3 >> max_fan_bits == 1);

/// The first class that holds `rows` rows.
WW_INLINE constexpr u32 tile_class_of(u32 rows) {
  const u32 warps = ceil_div(rows, tile_rows(0));
  return warps <= 4 ? warps - 1 : warps <= 8 ? (warps + 3) / 2 : (warps + 15) / 4;
}

struct Tuning {
  u32 tile_classes = max_tile_classes;  // as many as the card's shared memory allows
  u32 small_group = 64;                 // groups up to this size are ranked by counting; below 256
  u32 bucket_rows = 672;                // a split aims at buckets of this size; half a tile at most
  u32 chunk_rows = 8192;                // rows that one thread block of a split takes
  u32 least_chunks = 512;               // chunks shrink, to 2048 rows, so that a sort has this many
  u32 one_pass_bits = 12;               // a split that needs more bits takes two narrow passes
  u32 min_symbol_bits = 1;
  u32 least_depth = 1;            // symbols that windows of minimizers are widened to cover
  u32 minimizer_tile = 4096;      // windows that one thread block takes; a multiple of 64
  u32 max_minimizers = ~0U;       // a cap in addition to the one that memory sets
  u32 min_slab_rows = 32 << 20;   // smaller slabs are bound by the cost of their launches
  u32 max_slab_rows = 640 << 20;  // larger ones need a third pass of splitting
  u32 induction_steps = 16;       // more steps induce more rows, up to half of all
  u32 least_step_rows = 3 << 20;  // a shorter text has fewer steps, and a short one none
  u32 induction_tile = 4096;      // rows that a thread block induces from; a power of two from 256
  u32 upload_piece = 2 << 20;     // a long text is uploaded in pieces of at least this size
  u32 async_ranking = 128 << 20;  // the longest text whose minimizers are ranked during the sort
  u32 batch_rows = 48 << 20;      // rows in a batch of BWT blocks that are sorted together
  u32 segment_bits = 24;          // log2 of the inverse's segments and batches; from 13 to 24
  u32 walk_bits = 0;              // log2 of the inverse's walk length, from 5; 0 chooses by size
  u32 least_paired = 3 << 20;     // from this length, a GPU inverts two symbols at each read
  u32 match_window = 32 << 20;    // rows that are searched for matches together

  Tuning for_rows(size_t rows) const {
    Tuning fitted = *this;
    while (fitted.chunk_rows >= 4096 && rows / fitted.chunk_rows < least_chunks)
      fitted.chunk_rows /= 2;
    // Each chunk reads every splitter and counts every bucket, so short chunks want few of them.
    if (fitted.chunk_rows < chunk_rows) fitted.one_pass_bits = highest_bit(fitted.chunk_rows) - 2;
    return fitted;
  }

  /// The tuning for a job that wants only the BWT. Few ties matter to it, so comparing more symbols
  /// costs less than ranking more minimizers.
  Tuning for_transform() const {
    Tuning fitted = *this;
    fitted.least_depth = max_of(least_depth, 87U);
    return fitted;
  }

  WW_INLINE u32 largest_tile() const { return tile_rows(tile_classes - 1); }

  /// log2 of the number of buckets for `rows` rows. One tile sorts the sample, which caps it.
  /// Of two passes the first is the narrower, since its writes lie further apart.
  WW_INLINE u32 fan_bits(u32 rows) const {
    const u32 most = highest_bit(largest_tile() / 3);
    const u32 needed = max_of(2U, ceil_log2(ceil_div(rows, bucket_rows)));
    return min_of(most, needed <= min_of(one_pass_bits, most + 2) ? needed : needed / 2);
  }

  /// The most samples for a split into 2^bits buckets. The number never falls as `bits` rises.
  WW_INLINE u32 sample_rows(u32 bits) const {
    return min_of(largest_tile(), (bits < 6 ? 8U : 4U) << bits);
  }
};

/// The tuning for the CPU, where a thread takes more rows than a GPU's thread block does.
inline Tuning cpu_tuning() {
  Tuning tuning;
  tuning.bucket_rows = 768;
  tuning.chunk_rows = 24576;
  tuning.least_chunks = 32;
  tuning.match_window = 2 << 20;
  return tuning;
}

}  // namespace warpwheel::detail
