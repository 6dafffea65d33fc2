// Loops whose stores go to addresses that depend on their loads.
#pragma once

#include <array>

#include "backend/portable.hpp"

namespace warpwheel::detail {

constexpr u32 batch_items = 8;

/// Calls visit(j) for each item of a batch, without a loop.
template <class Visit>
WW_INLINE void for_batch(Visit visit) {
#pragma GCC unroll 8
  for (u32 j = 0; j < batch_items; ++j) visit(j);
}

/// Calls store(i, load(i)) for each i below `count`, with each batch's loads before its stores.
/// Where speculative store bypass is off, as in many virtual machines, a load waits for the address
/// of every store before it. This order pays that delay once for a batch.
template <class Load, class Store>
WW_INLINE void load_then_store(size_t count, Load load, Store store) {
  size_t i = 0;
  for (; i + batch_items <= count; i += batch_items) {
    std::array<decltype(load(i)), batch_items> values;
    for_batch([&](u32 j) { values[j] = load(i + j); });
    for_batch([&](u32 j) { store(i + j, values[j]); });
  }
#pragma GCC unroll 1
  for (; i < count; ++i) store(i, load(i));
}

/// Calls store(i, next[digit(i)]++) for each i below `count`, likewise.
template <class Counter, class Digit, class Store>
WW_INLINE void deal(size_t count, Counter* next, Digit digit, Store store) {
  size_t i = 0;
  for (; i + batch_items <= count; i += batch_items) {
    std::array<size_t, batch_items> places;
    for_batch([&](u32 j) { places[j] = digit(i + j); });
    for_batch([&](u32 j) { places[j] = next[places[j]]++; });
    for_batch([&](u32 j) { store(i + j, places[j]); });
  }
#pragma GCC unroll 1
  for (; i < count; ++i) store(i, size_t{next[digit(i)]++});
}

}  // namespace warpwheel::detail
