// The sizes that tune induced sorting. No result depends on them; tests shrink them to reach every
// path.
#pragma once

#include "backend/portable.hpp"

namespace warpwheel::detail {

struct InduceSizes {
  u32 piece = 1 << 16;          // items in one task of a plain loop; a multiple of 64
  u32 chunk_rows = 1024;        // small groups are refined together, up to this many rows
  u32 cached_rows = 1 << 16;    // a larger group is split in place first; a power of two
  u32 shared_rows = 1 << 16;    // the most rows that a thread takes in one step of a scan
  u32 small_alphabet = 512;     // the buckets of a larger one lie outside the cache; at most 4096
  u32 least_hashed = 1 << 12;   // fewer LMS substrings are sorted without hashing; at least 8
  u32 hashed_copies = 64;       // hashing also needs a text this many times its alphabet
  u64 narrow_limit = 1U << 31;  // texts from this length on get 64-bit rows
};

/// The top bit of a row is a mark, whose meaning depends on the stage.
template <class Index>
constexpr u32 mark_shift = 8 * sizeof(Index) - 1;
template <class Index>
constexpr Index row_mark = Index{1} << mark_shift<Index>;

}  // namespace warpwheel::detail
