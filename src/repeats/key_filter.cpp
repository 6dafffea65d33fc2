#include "repeats/key_filter.hpp"

#include <bit>

namespace warpwheel::detail {
namespace {

/// The position in a slot whose superwindow has been reported.
constexpr u64 reported_position = ~u64{0};
constexpr size_t least_slots = 64;
constexpr u32 deferred_buckets = 256;

}  // namespace

KeyDealer::KeyDealer(u32 buckets, u32 level)
    : multiplier_((0x9E3779B97F4A7C15 + level * 0xD1B54A32D192ED04) | 1), ends_(buckets) {}

void KeyDealer::deal(std::span<const Superwindow> superwindows, ItemList& items) {
  const auto bucket_of = [multiplier = multiplier_, buckets = ends_.size()](u64 key) {
    return (key * multiplier >> 32) * buckets >> 32;
  };
  std::ranges::fill(ends_, 0);
  for (const Superwindow& own : superwindows) ends_[bucket_of(own.key)] += sizeof own;
  size_t end = items.bytes.bytes().size();
  for (size_t bucket = 0; bucket < ends_.size(); ++bucket) {
    const size_t size = std::exchange(ends_[bucket], end);
    if (size != 0) items.ends.push_back({bucket, end += size});
  }
  char* const bytes = items.bytes.resize(end).data();
  for (const Superwindow& own : superwindows) {
    size_t& next = ends_[bucket_of(own.key)];
    std::memcpy(bytes + next, &own, sizeof own);
    next += sizeof own;
  }
}

KeyFilter::KeyFilter(const Positions& positions, size_t table_bytes, u32 level)
    : positions_(&positions),
      most_slots_(max_of(least_slots, std::bit_floor(table_bytes / sizeof(Superwindow)))),
      slots_(least_slots),
      dealer_(deferred_buckets, level + 1) {}

inline Superwindow& KeyFilter::slot_for(u64 key) {
  const size_t mask = slots_.size() - 1;
  size_t i = key & mask;
  while (slots_[i].windows != 0 && slots_[i].key != key) i = (i + 1) & mask;
  return slots_[i];
}

void KeyFilter::report(const Superwindow& superwindow) {
  Superwindow dense = superwindow;
  dense.position = positions_->dense(superwindow.position);
  found.add_value(dense);
  found.close_item(dense.position);
}

void KeyFilter::grow() {
  for (const Superwindow& own :
       std::exchange(slots_, std::vector<Superwindow>(2 * slots_.size()))) {
    if (own.windows != 0) slot_for(own.key) = own;
  }
}

inline void KeyFilter::insert(const Superwindow& superwindow) {
  Superwindow& slot = slot_for(superwindow.key);
  if (slot.windows != 0) {
    if (slot.position != reported_position) report(slot);
  } else if (used_ == most_slots_ / 4 * 3) {
    return unplaced_.push_back(superwindow);
  } else {
    slot = superwindow;
    ++used_;
    if (superwindow.is_periodic == 0) return;
  }
  slot.position = reported_position;
  report(superwindow);
}

void KeyFilter::add(const SortItem& item) {
  constexpr size_t together = 32;
  const size_t count = item.size / sizeof(Superwindow);
  for (size_t first = 0; first < count; first += together) {
    while (2 * (used_ + together) > slots_.size() && slots_.size() < most_slots_) grow();
    const size_t end = min_of(count, first + together);
    for (size_t i = first; i < end; ++i)
      prefetch(&slots_[item.value<Superwindow>(i).key & (slots_.size() - 1)]);
    for (size_t i = first; i < end; ++i) insert(item.value<Superwindow>(i));
  }
  if (unplaced_.size() >= KeyDealer::item_length * deferred_buckets) deal_unplaced();
}

void KeyFilter::deal_unplaced() {
  dealer_.deal(unplaced_, deferred);
  unplaced_.clear();
}

void KeyFilter::close() {
  deal_unplaced();
  // Buckets are of about one size, so the table keeps its own.
  std::ranges::fill(slots_, Superwindow{});
  used_ = 0;
}

}  // namespace warpwheel::detail
