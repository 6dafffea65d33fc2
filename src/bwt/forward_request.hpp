// What a caller asks of a forward job.
#pragma once

#include "backend/transfer.hpp"
#include "text/symbols.hpp"

namespace warpwheel::detail {

/// An array of 32- or 64-bit integers.
struct IndexArray {
  void* data = nullptr;
  u32 item_bytes = 4;

  WW_INLINE void store(size_t i, u64 value) const {
    if (item_bytes == 4) {
      static_cast<u32*>(data)[i] = static_cast<u32>(value);
    } else {
      static_cast<u64*>(data)[i] = value;
    }
  }
};

/// An array with an entry for the rows `first`, `first + step`, ..., in their order.
struct RowArray {
  Destination target = {};
  u32 item_bytes = 4;
  u64 step = 1;
  u64 first = 0;

  u64 entries_before(u64 row) const { return ceil_div(row - min_of(row, first), step); }
};

/// An array that receives the row of every `step`-th suffix, plus `added`.
struct RowSamples {
  IndexArray target = {};
  u64 step = 1;
  u32 added = 0;
};

/// The sorted row whose symbol a plain transform has at `row`. The symbol in suffix 0's row moves
/// to the front.
WW_INLINE u64 plain_source_row(u64 row, u64 zero_row) {
  return row == 0 ? zero_row : row <= zero_row ? row - 1 : row;
}

/// An output that is left null is not computed.
struct ForwardRequest {
  Symbols text;  // not empty
  bool cyclic = false;
  Destination transform = {};
  bool overwrites_text = false;
  RowArray suffix_array = {};
  RowArray lcp = {};
  RowSamples samples = {};
  /// If set, the transform has the last symbol in suffix 0's row, as a cyclic one does, and the job
  /// returns that row.
  bool keeps_rows = false;
  /// Each MPI rank's outputs get only that rank's rows. A team cannot take samples or work in
  /// place.
  Team* team = &Team::alone();
  /// If set, an output may be a mapped file, and must not serve as working memory.
  bool writes_once = false;
};

/// Independent blocks that lie one after another, to be transformed or inverted.
struct BlocksRequest {
  const u8* source;
  u8* target;
  bool overwrites_source;
  Span<const u64> lengths;
  bool cyclic;
};

}  // namespace warpwheel::detail
