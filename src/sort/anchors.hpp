// Anchors: a sample of suffixes, chosen by content, whose order settles every long tie.
//
// The window of position i is the k-mers that start at i+1 .. i+w, so it lies within the
// D = w + k symbols from i. A k-mer with a period of at most k/2 is no candidate. The anchor of i
// is the candidate in its window with the least hash, the rightmost on ties. A window without one
// lies in a periodic run, and its anchor is the first k-mer that holds the run's break; the text's
// end is a break too. So two suffixes that agree on D symbols are ordered by tail().
#pragma once

#include "text/packed_text.hpp"

namespace warpwheel::detail {

struct Anchor {
  /// Set if a run ends in this anchor's k-mer with a symbol above the one its period asks for.
  static constexpr u32 breaks_upward = 1U << 31;
  alignas(8) u32 position;
  u32 order;  // breaks_upward, and the anchor's rank among anchors
};

/// Anchors never move left as windows move right, so counting finds a window's anchor.
struct WindowWord {
  alignas(8) u32 last_windows;  // bit i: window i is the last to choose its anchor
  u32 anchors_before;
};

struct Anchors {
  Span<Anchor> list;  // in text order
  Span<WindowWord> directory;
  u32 contexts;  // how many contexts of text cover D symbols
  u32 depth;     // D

  WW_INLINE bool is_short(const PackedText& text, u32 position) const {
    return text.length - position < depth;
  }

  /// Orders suffixes that agree on D symbols: the short ones by length, then those whose run breaks
  /// downward by rising distance to the anchor, then the others by falling distance, then by rank.
  static WW_INLINE u64 tail_through(u32 position, Anchor anchor) {
    const u64 distance = anchor.position - position;
    const bool upward = (anchor.order & Anchor::breaks_upward) != 0;
    return (upward ? ~distance : distance) << 31 | (anchor.order & ~Anchor::breaks_upward);
  }

  WW_INLINE u64 tail(const PackedText& text, u32 position) const {
    if (is_short(text, position)) return text.length - position;
    const WindowWord word = directory[position / 32];
    const u32 earlier = word.last_windows & ((1U << position % 32) - 1);
    return tail_through(position, list[word.anchors_before + count_ones(earlier)]);
  }
};

}  // namespace warpwheel::detail
