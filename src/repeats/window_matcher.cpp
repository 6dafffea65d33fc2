#include "repeats/window_matcher.hpp"

#include "host/checksum.hpp"

namespace warpwheel::detail {
namespace {

/// This stands before the text in an item.
struct SuperwindowHead {
  u64 position;
  u64 copies : 63;
  u64 is_periodic : 1;
};

size_t most_stored_bytes(u32 window_length, size_t table_bytes, u32 level) {
  const SuperwindowCutter cutter(window_length, level);
  // Only equal windows share a key of the finest level, so those always fit.
  if (cutter.is_finest()) return SIZE_MAX;
  // One thread takes a whole group, so a large one is divided even if it would fit. Dividing a
  // group of a few superwindows would only multiply its text.
  constexpr size_t fewest_superwindows = 48;
  return max_of<size_t>(min_of<size_t>(table_bytes / WindowClasses::bytes_per_byte, 1 << 20),
                        cutter.most_windows() + fewest_superwindows * window_length);
}

}  // namespace

void add_superwindow(const Superwindow& superwindow, std::string_view text, u64 copies,
                     bool is_reference, ItemList& items) {
  items.add_value(SuperwindowHead{superwindow.position, copies, superwindow.is_periodic});
  items.bytes.add(text);
  items.close_item(2 * u64{superwindow.key} + (is_reference ? 0 : 1));
}

WindowMatcher::WindowMatcher(const RepeatRule& rule, size_t table_bytes, u32 level)
    : rule_(rule),
      finer_(rule.window_length, level + 1),
      most_bytes_(most_stored_bytes(rule.window_length, table_bytes, level)),
      classes_(rule.window_length) {}

void WindowMatcher::mark(u64 position, u64 windows) {
  found.add_value(Superwindow{position, windows, 0, 0});
  found.close_item(position);
}

template <class IsMarked>
void WindowMatcher::mark_where(u64 position, u32 windows, IsMarked is_marked) {
  for (u32 end = 0; end < windows; ++end) {
    const u32 begin = end;
    while (end < windows && is_marked(end)) ++end;
    if (begin != end) mark(position + begin, end - begin);
  }
}

void WindowMatcher::add(const SortItem& item) {
  const auto head = item.value<SuperwindowHead>();
  const std::string_view text = item.bytes().substr(sizeof head);
  if (rule_.marks == RepeatRule::in_references && item.key % 2 == 1)
    return has_overflowed_ ? defer(head.position, 1, text, false) : look_up(head.position, text);
  is_periodic_ |= head.is_periodic != 0;
  merge(head.position, head.copies, text);
  if (classes_.stored_bytes() <= most_bytes_) return;
  has_overflowed_ = true;
  defer_stored();
}

void WindowMatcher::merge(u64 position, u64 copies, std::string_view text) {
  const auto fresh = static_cast<u32>(distinct_.size());
  const auto size = static_cast<u32>(text.size());
  const auto hash = static_cast<u32>(short_checksum(std::as_bytes(std::span(text))));
  const u32 id = table_.find_or_add(hash, fresh, [&](u32 other) {
    return classes_.stored(distinct_[other].offset, distinct_[other].size) == text;
  });
  if (id == fresh) return distinct_.push_back({position, copies, classes_.store(text), size});
  Distinct& known = distinct_[id];
  if (rule_.marks != RepeatRule::in_references)
    mark(max_of(position, known.position), windows_in(size));
  known.position = min_of(position, known.position);
  known.copies += copies;
}

void WindowMatcher::defer(u64 position, u64 copies, std::string_view text, bool is_reference) {
  cut_.clear();
  finer_.cut(text, position, cut_);
  for (const Superwindow& part : cut_) {
    const size_t size = part.windows + rule_.window_length - 1;
    add_superwindow(part, text.substr(part.position - position, size), copies, is_reference,
                    deferred);
  }
}

void WindowMatcher::defer_stored() {
  for (const Distinct& own : distinct_) {
    defer(own.position, own.copies, classes_.stored(own.offset, own.size),
          rule_.marks == RepeatRule::in_references);
  }
  clear();
}

void WindowMatcher::classify_stored() {
  classes_.start_classifying(classes_.stored_bytes() -
                             distinct_.size() * (rule_.window_length - 1));
  for (const Distinct& own : distinct_) classes_.classify(own.offset, own.size);
  counts_.assign(classes_.classes(), {0, ~u64{0}});
}

void WindowMatcher::look_up(u64 position, std::string_view text) {
  if (distinct_.empty()) return;
  if (counts_.empty()) classify_stored();
  const std::vector<u32>& ids = classes_.look_up(text);
  mark_where(position, static_cast<u32>(ids.size()), [&](u32 i) {
    if (ids[i] == IdTable::none) return false;
    CountedWindow& counted = counts_[ids[i]];
    counted = {counted.count + 1, min_of(counted.position, position + i)};
    return true;
  });
}

void WindowMatcher::settle_only_one() {
  const Distinct& own = distinct_[0];
  if (own.copies == 1) return;
  if (rule_.marks == RepeatRule::all_copies) mark(own.position, windows_in(own.size));
  for (u32 i = 0; i < windows_in(own.size) && tally.offer({own.copies, own.position + i}); ++i) {
  }
}

void WindowMatcher::settle_classes() {
  classify_stored();
  for (const Distinct& own : distinct_) {
    for (u32 i = 0; i < windows_in(own.size); ++i) {
      CountedWindow& counted = counts_[classes_.class_at(own.offset + i)];
      counted = {counted.count + own.copies, min_of(counted.position, own.position + i)};
    }
  }
  const bool marks_all = rule_.marks == RepeatRule::all_copies;
  for (const Distinct& own : distinct_) {
    mark_where(own.position, windows_in(own.size), [&](u32 i) {
      const CountedWindow& counted = counts_[classes_.class_at(own.offset + i)];
      return marks_all ? counted.count > 1 : counted.position != own.position + i;
    });
  }
}

void WindowMatcher::close() {
  const bool has_references = rule_.marks == RepeatRule::in_references;
  if (has_overflowed_) {
    defer_stored();
  } else if (!has_references) {
    distinct_.size() == 1 && !is_periodic_ ? settle_only_one() : settle_classes();
  }
  for (const CountedWindow& counted : counts_) {
    if (counted.count > (has_references ? 0 : 1)) tally.offer(counted);
  }
  clear();
  is_periodic_ = has_overflowed_ = false;
}

void WindowMatcher::clear() {
  table_.clear();
  distinct_.clear();
  classes_.clear();
  counts_.clear();
}

}  // namespace warpwheel::detail
