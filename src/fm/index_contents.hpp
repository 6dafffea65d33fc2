// All that a native index holds: the FM-index, the records' names and places, and the reference.
#pragma once

#include "fm/fm_index.hpp"

namespace warpwheel::detail {

/// They give the size of each array.
struct IndexSizes {
  FmShape shape;
  u64 records;
  u64 name_bytes;
  u64 gaps;
};

/// A longest run of separators in the text of DNA.
struct Gap {
  u64 begin;
  u64 end;
};

struct IndexContents {
  FmIndex fm;
  Span<const u64> record_starts;  // in the text, and then its length
  Span<const u64> name_starts;
  Span<const char> names;
  Span<const Gap> gaps;
  Span<const u64> bases;  // of DNA: the text as in packed_bases.hpp, with A in the gaps

  u64 records() const { return record_starts.size() - 1; }
  u64 record_at(u64 position) const {
    return last_where(records(), [&](u64 record) { return record_starts[record] <= position; });
  }
};

}  // namespace warpwheel::detail
