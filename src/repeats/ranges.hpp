// Joins marked windows into ranges of bytes.
#pragma once

#include <optional>

#include "repeats/superwindows.hpp"

namespace warpwheel::detail {

struct ByteRange {
  u64 begin;
  u64 end;
};

/// Takes ranges by rising start, and joins those that overlap or touch.
class RangeJoiner {
 public:
  /// Returns the last joined range, if this one lies beyond it.
  std::optional<ByteRange> add(ByteRange range) {
    if (!open_ || range.begin > open_->end) return std::exchange(open_, range);
    open_->end = max_of(open_->end, range.end);
    return std::nullopt;
  }
  std::optional<ByteRange> finish() { return std::exchange(open_, std::nullopt); }

 private:
  std::optional<ByteRange> open_;
};

/// Returns the bytes that marked windows cover, counted from the position `origin`.
inline ByteRange range_of(const Superwindow& marks, u32 window_length, u64 origin) {
  return {marks.position - origin, marks.position - origin + marks.windows + window_length - 1};
}

/// Returns the whole UTF-8 characters within a range of the text. That may be none.
inline ByteRange shrink_to_characters(ByteRange range, std::string_view text) {
  const auto continues = [&](u64 at) { return at < text.size() && (text[at] & 0xC0) == 0x80; };
  while (range.begin < range.end && continues(range.begin)) ++range.begin;
  while (range.begin < range.end && continues(range.end)) --range.end;
  return range;
}

}  // namespace warpwheel::detail
