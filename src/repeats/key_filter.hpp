// Finds the superwindows whose key occurs more than once. No other one can hold a repeated window.
//
// Superwindows are dealt into buckets by key, without their text. A hash table then takes one
// bucket at a time, and holds only its different keys.
#pragma once

#include "extsort/item_list.hpp"
#include "repeats/positions.hpp"
#include "repeats/superwindows.hpp"

namespace warpwheel::detail {

/// Makes an item of each bucket's superwindows. The item's key is the bucket.
class KeyDealer {
 public:
  static constexpr u32 most_buckets = 4096;
  /// A deal should give each bucket about this many superwindows.
  static constexpr size_t item_length = 32;

  /// Each level deals by another hash of the key.
  KeyDealer(u32 buckets, u32 level);
  void deal(std::span<const Superwindow> superwindows, ItemList& items);

 private:
  u64 multiplier_;
  std::vector<size_t> ends_;
};

/// A Grouper of buckets. It finds superwindows, whose keys as items are their dense positions.
class KeyFilter {
 public:
  KeyFilter(const Positions& positions, size_t table_bytes, u32 level);

  static u64 group_of(u64 key) { return key; }
  void add(const SortItem& item);
  void close();

  ItemList found;
  ItemList deferred;

 private:
  Superwindow& slot_for(u64 key);
  void insert(const Superwindow& superwindow);
  void report(const Superwindow& superwindow);
  void grow();
  void deal_unplaced();

  const Positions* positions_;
  size_t most_slots_;
  std::vector<Superwindow> slots_;  // a free slot has no windows
  size_t used_ = 0;
  std::vector<Superwindow> unplaced_;
  KeyDealer dealer_;
};

}  // namespace warpwheel::detail
