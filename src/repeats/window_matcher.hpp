// Marks the repeated windows among the superwindows that share a key.
//
// Equal superwindows are first merged into one with a count, so a passage that occurs a million
// times takes the memory of one copy. The windows of the others are then put into classes. If they
// do not fit, they are cut again into finer superwindows, for the next level.
#pragma once

#include "extsort/item_list.hpp"
#include "repeats/superwindows.hpp"
#include "repeats/tally.hpp"
#include "repeats/window_classes.hpp"

namespace warpwheel::detail {

struct RepeatRule {
  enum Marks {
    later_copies,
    all_copies,
    in_references,  // the windows outside the reference files that also occur in those
  };

  u32 window_length;
  Marks marks;
  size_t reference_files = 0;  // they come first
};

/// Adds the item that carries a superwindow and its text, which stand for `copies` equal ones.
/// Among the items of one key, those from reference files sort first.
void add_superwindow(const Superwindow& superwindow, std::string_view text, u64 copies,
                     bool is_reference, ItemList& items);
inline constexpr u64 highest_superwindow_key = (u64{2} << Superwindow::key_bits) - 1;

/// A Grouper of those items. It finds marked windows as Superwindows without a key, whose keys as
/// items are their positions. A window may be marked more than once.
class WindowMatcher {
 public:
  WindowMatcher(const RepeatRule& rule, size_t table_bytes, u32 level);

  static u64 group_of(u64 key) { return key / 2; }
  void add(const SortItem& item);
  void close();

  ItemList found;
  ItemList deferred;
  Tally tally;

 private:
  struct Distinct {
    u64 position;  // of the first copy
    u64 copies;
    u32 offset;
    u32 size;
  };

  u32 windows_in(u32 size) const { return size - rule_.window_length + 1; }
  void mark(u64 position, u64 windows);
  template <class IsMarked>
  void mark_where(u64 position, u32 windows, IsMarked is_marked);
  void merge(u64 position, u64 copies, std::string_view text);
  void defer(u64 position, u64 copies, std::string_view text, bool is_reference);
  void defer_stored();
  void classify_stored();
  void look_up(u64 position, std::string_view text);
  void settle_only_one();
  void settle_classes();
  void clear();

  RepeatRule rule_;
  SuperwindowCutter finer_;
  size_t most_bytes_;
  std::vector<Superwindow> cut_;
  IdTable table_;
  std::vector<Distinct> distinct_;
  WindowClasses classes_;
  std::vector<CountedWindow> counts_;  // by class; empty until the windows are classified
  bool is_periodic_ = false;
  bool has_overflowed_ = false;
};

}  // namespace warpwheel::detail
