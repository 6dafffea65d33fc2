// Sorts host memory by an integer key, on all threads: two passes by leading bits, then
// comparisons.
#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include "backend/host_loops.hpp"
#include "host/mapping.hpp"

namespace warpwheel::detail {

/// Divides the keys from `low` up into buckets of 2^shift keys.
struct KeyBuckets {
  u64 low;
  u32 shift;
  size_t count;

  /// Makes about `items` / 8 buckets for the keys up to lowest + range, but at most 2048, so that
  /// their write positions stay in the cache.
  KeyBuckets(u64 lowest, u64 range, size_t items) : low(lowest) {
    const u64 bits = std::clamp<u64>(std::bit_width(items / 8), 1, 11);
    shift = static_cast<u32>(max_of<u64>(std::bit_width(range), bits) - bits);
    count = (range >> shift) + 1;
  }
};

/// Copies `source` to `target` by buckets. Returns the start of each bucket, and then the end.
template <class T, class Key>
std::vector<size_t> distribute(std::span<const T> source, T* target, const KeyBuckets& buckets,
                               ThreadPool& pool, const Key& key) {
  const size_t grain = ceil_div<size_t>(source.size(), pool.size() * 2 - 1);
  const size_t parts = ceil_div(source.size(), grain);
  std::vector<size_t> places(parts * buckets.count);
  const auto for_items = [&](const auto& visit) {
    for_ranges(pool, source.size(), grain, [&](size_t begin, size_t end) {
      const KeyBuckets own = buckets;
      size_t* const next = &places[begin / grain * own.count];
      for (const T& item : source.subspan(begin, end - begin))
        visit(item, next[(key(item) - own.low) >> own.shift]++);
    });
  };
  for_items([](const T& /*item*/, size_t /*place*/) {});
  std::vector<size_t> starts(buckets.count + 1);
  for (size_t b = 0; b < buckets.count; ++b) {
    size_t& end = starts[b + 1] = starts[b];
    for (size_t part = 0; part < parts; ++part)
      end += std::exchange(places[part * buckets.count + b], end);
  }
  for_items([=](const T& item, size_t place) { target[place] = item; });
  return starts;
}

/// Calls finish(first, last) to sort each bucket. Items reach their bucket in their first order.
template <class T, class Key, class Finish>
void sort_by_buckets(std::span<T> items, u64 low, u64 high, ThreadPool& pool, const Key& key,
                     const Finish& finish) {
  if (items.size() < 256) return finish(items.data(), items.data() + items.size());
  const Mapping memory = Mapping::anonymous(items.size_bytes());
  touch_pages(memory.bytes(), pool);  // or else all threads would wait for the same pages
  T* const spare = reinterpret_cast<T*>(memory.bytes().data());
  const KeyBuckets outer(low, high - low, items.size());
  const std::vector<size_t> starts = distribute<T>(items, spare, outer, pool, key);
  pool.run(outer.count, [&](size_t b, unsigned /*worker*/) {
    const std::span<const T> bucket(spare + starts[b], spare + starts[b + 1]);
    if (bucket.empty()) return;
    T* const target = &items[starts[b]];
    ThreadPool alone(1);
    const KeyBuckets inner(low + (b << outer.shift), low_bits(outer.shift), bucket.size());
    const std::vector<size_t> cuts = distribute(bucket, target, inner, alone, key);
    for (size_t i = 0; i < inner.count; ++i) finish(target + cuts[i], target + cuts[i + 1]);
  });
}

/// Sorts items whose keys lie from `low` to `high`. Items with equal keys end in any order.
template <class T, class Key>
void sort_by_key(std::span<T> items, u64 low, u64 high, ThreadPool& pool, const Key& key) {
  sort_by_buckets(items, low, high, pool, key, [&](T* first, T* last) {
    std::sort(first, last, [&](const T& a, const T& b) { return key(a) < key(b); });
  });
}

/// Like sort_by_key, but items with equal keys keep their order.
template <class T, class Key>
void stable_sort_by_key(std::span<T> items, u64 low, u64 high, ThreadPool& pool, const Key& key) {
  const auto less = [&](const T& a, const T& b) { return key(a) < key(b); };
  sort_by_buckets(items, low, high, pool, key, [&](T* first, T* last) {
    T* next = std::is_sorted_until(first, last, less);
    if (last - first > 32 && next != last) return std::stable_sort(first, last, less);
    for (; next != last; ++next) {
      const T item = *next;
      T* place = next;
      for (; place != first && less(item, place[-1]); --place) *place = place[-1];
      *place = item;
    }
  });
}

}  // namespace warpwheel::detail
