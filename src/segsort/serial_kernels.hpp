// The CPU's versions of the three kernels that take most of its time. They give the results of
// their base classes, but prefetch keys, avoid branches on data, and stop sorting rows whose order
// does not matter to the sink.
#pragma once

#include "segsort/finish_groups.hpp"
#include "segsort/serial_sort.hpp"
#include "segsort/small_groups.hpp"
#include "segsort/split_groups.hpp"

namespace warpwheel::detail {

constexpr u32 prefetch_distance = 32;

/// Calls use(i) for the items in order, prefetching the keys of later items.
template <class Keys, class Use>
WW_INLINE void with_prefetch(const Keys& keys, const typename Keys::Item* items, u32 count,
                             Use use) {
  for (u32 i = 0; i < min_of(count, prefetch_distance); ++i) keys.prefetch(items[i]);
  for (u32 i = 0; i < count; ++i) {
    if (i + prefetch_distance < count) keys.prefetch(items[i + prefetch_distance]);
    use(i);
  }
}

/// Sorts groups by the 52 bits after their common prefix, and then each tie by the next 52.
template <class Keys, class Sink>
class SerialGroups {
 public:
  static constexpr int words = Keys::words;
  using Item = typename Keys::Item;

  static constexpr size_t bytes(u32 capacity) {
    return shared_size<Key<words>>(capacity) + 2 * shared_size<u64>(capacity) +
           shared_size<Item>(capacity) + shared_size<Segment>(capacity / 2 + 1);
  }

  template <class Block>
  SerialGroups(Block& block, const Round<Keys, Sink>& round, u32 capacity)
      : items(block.template shared<Item>(capacity)),
        round_(round),
        sink_(round.sink),
        keys_(block.template shared<Key<words>>(capacity)),
        order_(block.template shared<u64>(capacity)),
        spare_(block.template shared<u64>(capacity)),
        ties_(block.template shared<Segment>(capacity / 2 + 1)) {}

  /// Fetches the keys of the first `count` items.
  void fetch(u32 count) {
    const Keys keys = round_.keys;  // a local copy cannot be changed by stores
    with_prefetch(keys, items, count, [&](u32 slot) {
      keys_[slot] = keys(items[slot]);
      order_[slot] = slot;
    });
  }

  /// Finishes the group whose items are in the slots from `first` on.
  void sort(u32 first, Segment rows) {
    const u32 offset = first - rows.begin;
    ties_[0] = rows;
    for (waiting_ = 1; waiting_ != 0;) {
      const Segment tie = ties_[--waiting_];
      divide(tie.begin + offset, tie);
    }
  }

  Item* items;

 private:
  static constexpr u64 slot_mask = 4095;

  void divide(u32 first, Segment rows) {
    u64* order = order_ + first;
    const u32 size = rows.size;
    if (size == 1 || is_indifferent(order, size)) return emit(order, rows);
    const u32 shared = common_prefix(order, size);
    if (shared == words * 64) {
      emit(order, rows);
      return round_.next.add_tied(rows);
    }
    for (u32 i = 0; i < size; ++i) {
      const u64 slot = order[i] & slot_mask;
      order[i] = (bits_after(keys_[slot], shared) & ~slot_mask & ~payload_after(shared)) | slot;
    }
    if (size == 2) {
      order_pair(order[0], order[1]);
    } else {
      sort_words(order, spare_, size, order);
    }
    for (u32 begin = 0, end = 1; begin < size; begin = end++) {
      while (end < size && (order[end] ^ order[begin]) <= slot_mask) ++end;
      if (end == begin + 1) {
        emit(order + begin, {rows.begin + begin, 1});
      } else {
        ties_[waiting_++] = {rows.begin + begin, end - begin};
      }
    }
  }

  static WW_INLINE u64 payload_after(u32 skipped) {
    Key<words> mask{};
    mask[words - 1] = Keys::payload_mask;
    return bits_after(mask, skipped);
  }

  WW_INLINE Entry entry(u64 proxy) const {
    return round_.entry(items[proxy & slot_mask], keys_[proxy & slot_mask][words - 1]);
  }

  WW_INLINE bool is_indifferent(const u64* order, u32 size) const {
    if (Keys::payload_mask == 0) return false;
    const Entry first = entry(order[0]);
    for (u32 i = 1; i < size; ++i) {
      if (must_separate(sink_, first, entry(order[i]))) return false;
    }
    return true;
  }

  WW_INLINE u32 common_prefix(const u64* order, u32 size) const {
    for (u32 w = 0; w < words; ++w) {
      const u64 first = keys_[order[0] & slot_mask][w];
      u64 differing = 0;
      for (u32 i = 1; i < size; ++i) differing |= keys_[order[i] & slot_mask][w] ^ first;
      if (w + 1 == words) differing &= ~Keys::payload_mask;
      if (differing != 0) return w * 64 + leading_zeros(differing);
    }
    return words * 64;
  }

  /// Writes out rows that need no more sorting in this round, and hands them to the sink.
  WW_INLINE void emit(const u64* order, Segment rows) const {
    for (u32 i = 0; i < rows.size; ++i) {
      round_.items[rows.begin + i] = items[order[i] & slot_mask];
      sink_(rows.begin + i, entry(order[i]), rows.begin, rows.size > 1);
    }
  }

  const Round<Keys, Sink>& round_;
  Sink sink_;
  Key<words>* keys_;
  u64* order_;  // bits of the key, then the slot
  u64* spare_;
  Segment* ties_;  // a stack of the ties that are still to be divided
  u32 waiting_ = 0;
};

template <class Keys, class Sink>
struct SerialSortTiles : SortTiles<Keys, Sink> {
  Grid grid() const {
    return {SortTiles<Keys, Sink>::grid().blocks, 1,
            SerialGroups<Keys, Sink>::bytes(tile_rows(this->highest))};
  }

  template <class Block>
  void operator()(Block& block) const {
    const Segment rows = this->tile_of(block.index()).rows();
    SerialGroups<Keys, Sink> groups(block, this->round, rows.size);
    std::copy_n(&this->round.items[rows.begin], rows.size, groups.items);
    groups.fetch(rows.size);
    groups.sort(0, rows);
  }
};

template <class Keys, class Sink>
struct SerialSortSmallGroups : SortSmallGroups<Keys, Sink> {
  using Base = SortSmallGroups<Keys, Sink>;

  Grid grid() const {
    return {ceil_div<size_t>(this->round.items.size(), Base::batch_rows), 1,
            SerialGroups<Keys, Sink>::bytes(this->capacity()) +
                shared_size<Segment>(Base::batch_rows + 1)};
  }

  template <class Block>
  void operator()(Block& block) const {
    const Round<Keys, Sink>& given = this->round;
    SerialGroups<Keys, Sink> groups(block, given, this->capacity());
    auto* found = block.template shared<Segment>(Base::batch_rows + 1);
    const size_t first = block.index() * Base::batch_rows;
    u32 count = 0;
    u32 slots = 0;
    for (size_t row = first; row < min_of(first + Base::batch_rows, given.items.size()); row += 8) {
      if (*reinterpret_cast<const u64*>(&given.current.small_sizes[row]) == 0) continue;
      for (auto at = static_cast<u32>(row); at < row + 8; ++at) {
        found[count] = {at, std::exchange(given.current.small_sizes[at], 0)};
        for (u32 i = 0; i < found[count].size; ++i) groups.items[slots++] = given.items[at + i];
        count += found[count].size != 0 ? 1 : 0;
      }
    }
    groups.fetch(slots);
    for (u32 g = 0, slot = 0; g < count; slot += found[g++].size) groups.sort(slot, found[g]);
  }
};

/// Finds the buckets of several keys in step, so that their loads overlap.
template <class Keys>
struct SerialFindBuckets : FindBuckets<Keys> {
  static constexpr int words = Keys::words;
  static constexpr u32 batch = 512;
  static constexpr u32 together = 8;

  Grid grid() const {
    return {FindBuckets<Keys>::grid().blocks, 1,
            shared_size<u64>(batch) + shared_size<u32>(size_t{1} << this->split.widest_fan_bits())};
  }

  template <class Block>
  void operator()(Block& block) const {
    const auto [group, rows] = this->work_of(block.index());
    if (rows.size == 0) return;
    const Keys own_keys = this->keys;  // a local copy cannot be changed by stores
    const u32 buckets = this->split.buckets_of(group);
    const u32 skipped = skipped_bits<Keys>(group);
    const Key<words>* whole_splitters = &this->splitters[group.first_bucket];
    const u64* short_splitters = &this->split.short_splitters[group.first_bucket];
    const BucketFacts* facts = &this->split.facts[group.first_bucket];
    u64* short_keys = block.template shared<u64>(batch);
    u32* counts = block.template shared<u32>(buckets);
    std::fill_n(counts, buckets, 0U);
    std::copy_n(&this->items[rows.begin], rows.size, &this->copies[rows.begin]);

    for (u32 first = 0; first < rows.size; first += batch) {
      const u32 count = min_of(batch, rows.size - first);
      const auto* chunk = &this->items[rows.begin + first];
      with_prefetch(own_keys, chunk, count, [&](u32 i) {
        short_keys[i] = split_word(own_keys.short_key(chunk[i], skipped));
      });
      u16* bucket_of = &this->split.bucket_of[rows.begin + first];
      for (u32 i = 0; i < count; i += together) {
        const Array<size_t, together> found = search(short_splitters, buckets, short_keys + i);
        for (u32 j = i; j < min_of(count, i + together); ++j) {
          auto bucket = static_cast<u32>(found[j - i]);
          if (short_splitters[bucket] == short_keys[j] && bucket != 0)
            bucket = settle(whole_splitters, facts[bucket].first_alike - 1, bucket,
                            bare_key(own_keys, chunk[j]));
          bucket_of[j] = static_cast<u16>(bucket);
          ++counts[bucket];
        }
      }
    }
    for (u32 b = 0; b < buckets; ++b) {
      if (counts[b] != 0) atomic_add(this->split.cursors[group.first_bucket + b], counts[b]);
    }
  }

  /// The last splitter that is not above each key.
  static Array<size_t, together> search(const u64* splitters, u32 count, const u64* sought) {
    Array<size_t, together> found{};
    for (size_t step = count / 2; step > 0; step /= 2) {
      const u64* ahead = splitters + step;

      for (u32 j = 0; j < together; ++j)
        found[j] = opaque(found[j] + (step & (0 - size_t{ahead[found[j]] <= sought[j]})));
    }
    return found;
  }

  /// The last splitter that is not above a whole key, given that it lies from `low` to `high`.
  static u32 settle(const Key<words>* splitters, u32 low, u32 high, const Key<words>& key) {
    while (low < high) {
      const u32 middle = (low + high + 1) / 2;
      size_t below = 0;
      for (int w = words - 1; w >= 0; --w)
        below =
            opaque((key[w] < splitters[middle][w]) | ((key[w] == splitters[middle][w]) & below));
      const auto mask = static_cast<u32>(0 - below);
      high ^= (high ^ (middle - 1)) & mask;
      low ^= (low ^ middle) & ~mask;
    }
    return low;
  }
};

}  // namespace warpwheel::detail
