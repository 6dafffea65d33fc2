// Induced sorting (SA-IS, by Nong, Zhang and Chan) of a whole text in host memory.
#pragma once

#include <functional>

#include "backend/arena.hpp"
#include "backend/monitor.hpp"
#include "induce/bit_text.hpp"
#include "induce/sizes.hpp"
#include "induce/workers.hpp"

namespace warpwheel::detail {

/// A text to sort, which is not empty. A reader writes the codes of `count` symbols from `first`
/// on, and is called on many threads. Exactly one reader is set.
struct CodeSource {
  u64 length;
  u64 alphabet;  // every code is below this
  std::function<void(u64 first, size_t count, u8* codes)> read_bytes = nullptr;
  std::function<void(u64 first, size_t count, u32* codes)> read_words = nullptr;
  const u64* counts = nullptr;  // of each code, if they are known
};

struct InducedOrder {
  BitText text;
  u64 zero_row;
  /// For each row, the low byte of the code before its suffix. The last code stands before the
  /// first.
  Span<u8> preceding;
};

/// Writes the suffix array to `rows`. The length must leave the top bit of an Index free.
/// The result stays in `arena`.
template <class Index>
InducedOrder sort_by_induction(const CodeSource& source, Span<Index> rows, bool wants_preceding,
                               const Workers& workers, const InduceSizes& sizes, Monitor& monitor,
                               Arena& arena);

}  // namespace warpwheel::detail
