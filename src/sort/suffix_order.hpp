// The whole key of a suffix: its contexts, then its tail. It is unique, and waits for no other.
#pragma once

#include "sort/anchors.hpp"
#include "sort/group_sorter.hpp"

namespace warpwheel::detail {

/// The context that starts `offset` symbols into a suffix. Its payload is the symbol before it.
struct ContextKeys {
  static constexpr int words = 4;
  static constexpr u64 payload_mask = 0xFF;
  PackedText text;
  u32 offset;

  WW_INLINE Key<words> operator()(u32 position) const {
    Key<words> key = text.context(min_of(position + offset, text.length));
    if (offset != 0) key[3] = (key[3] & ~payload_mask) | payload(position);
    return key;
  }
  WW_INLINE u32 payload(u32 position) const { return text.code_before(position); }
  static WW_INLINE u32 payload(u32 /*position*/, u64 last_word) { return last_word & payload_mask; }
};

struct TailKeys {
  static constexpr int words = 1;
  static constexpr u64 payload_mask = 0;
  PackedText text;
  Anchors anchors;
  bool wants_payload;

  WW_INLINE Key<words> operator()(u32 position) const { return {anchors.tail(text, position)}; }
  WW_INLINE u32 payload(u32 position, u64 /*last_word*/ = 0) const {
    return wants_payload ? text.code_before(position) : 0;
  }
};

/// Picks the multiples of a step without dividing.
class Multiples {
 public:
  explicit Multiples(u32 step) : step_(step), inverse_(~u64{0} / step + 1) {}
  WW_INLINE bool contains(u32 value) const { return value * inverse_ <= inverse_ - 1; }
  WW_INLINE u32 index_of(u32 multiple) const { return multiple / step_; }

 private:
  u32 step_;
  u64 inverse_;
};

/// What a caller wants of the rows. Unless `exact`, suffixes that tie and follow the same symbol
/// stay in any order, since the BWT cannot tell them apart; sampled ones still get their true row.
struct RowSink {
  static constexpr bool needs_head = false;
  bool exact;
  Span<const u8> byte_of_code;
  Span<u8> preceding;     // for each row of the text; may be empty
  Multiples sampled;      // positions
  Span<u32> sample_rows;  // may be empty
  u32 first_row;          // of the slab being sorted

  WW_INLINE bool must_separate(Entry a, Entry b) const {
    return exact || a.payload != b.payload || sampled.contains(a.item) || sampled.contains(b.item);
  }

  WW_INLINE void operator()(u32 row, Entry entry, u32 /*head*/, bool /*tied*/) const {
    if (!preceding.empty()) preceding[first_row + row] = byte_of_code[entry.payload];
    if (sampled.contains(entry.item) && !sample_rows.empty()) {
      sample_rows[sampled.index_of(entry.item)] = first_row + row;
    }
  }
};

struct SuffixOrder {
  PackedText text;
  Anchors anchors;

  /// Whether suffix a, whose first context is that of suffix b, comes before it.
  WW_INLINE bool breaks_tie_below(u32 a, u64 tail_a, u32 b, u64 tail_b) const {
    for (u32 c = 1; c < anchors.contexts; ++c) {
      const ContextKeys keys{text, c * text.context_symbols()};
      const Key<4> key_a = bare_key(keys, a);
      const Key<4> key_b = bare_key(keys, b);
      if (!key_equal(key_a, key_b)) return key_less(key_a, key_b);
    }
    return tail_a < tail_b;
  }

  /// Finishes the groups of positions that `sorter` has started on.
  template <class Backend>
  void sort(GroupSorter<Backend>& sorter, const RowSink& sink) const {
    for (u32 c = 0; c < anchors.contexts; ++c) {
      sorter.refine(ContextKeys{text, c * text.context_symbols()}, sink);
    }
    sorter.refine(TailKeys{text, anchors, !sink.preceding.empty()}, sink);
  }
};

}  // namespace warpwheel::detail
