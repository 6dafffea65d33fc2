// The calls of libsais, once for every symbol and index width. `Index` is the callers' signed type.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

#include "warpwheel/warpwheel.h"

namespace warpwheel::sais {

constexpr int bad_argument = -1;
constexpr int failed = -2;

/// Returns the context for so many threads, or null. These last as long as the process.
inline warpwheel_context* context_for(int64_t threads) {
  static std::array<std::atomic<warpwheel_context*>, 257> contexts;
  threads = std::min<int64_t>(threads, contexts.size() - 1);
  if (contexts[threads] == nullptr) {
    warpwheel_context* made = nullptr;
    warpwheel_context* none = nullptr;
    if (warpwheel_create(nullptr, threads, 0, &made) != WARPWHEEL_OK) return nullptr;
    if (!contexts[threads].compare_exchange_strong(none, made)) warpwheel_destroy(made);
  }
  return contexts[threads];
}

/// Calls a function of the C interface, and returns libsais's code for its status.
template <class Function, class... Arguments>
int call(Function function, int64_t threads, Arguments... arguments) {
  if (threads < 0) return bad_argument;
  warpwheel_context* const context = context_for(threads);
  if (context == nullptr) return failed;
  const warpwheel_status status = function(context, arguments...);
  if (status == WARPWHEEL_OK) return 0;
  return status == WARPWHEEL_INVALID_ARGUMENT || status == WARPWHEEL_INVALID_DATA ? bad_argument
                                                                                  : failed;
}

template <class T>
constexpr unsigned bits_of = 8 * sizeof(T);

template <class... Pointers>
bool are_given(Pointers... pointers) {
  return ((pointers != nullptr) && ...);
}

inline bool is_step(int64_t step) {
  return step >= 2 && std::has_single_bit(static_cast<uint64_t>(step));
}

/// Checks the arguments that all sorts share, and fills `counts` if it is given.
template <class Symbol, class Index>
bool accept(const Symbol* text, const Index* array, Index length, Index spare, Index* counts,
            Index threads) {
  if (!are_given(text, array) || length < 0 || spare < 0 || threads < 0) return false;
  if constexpr (sizeof(Symbol) <= 2) {
    if (counts == nullptr) return true;
    std::fill_n(counts, size_t{1} << bits_of<Symbol>, 0);
    for (Index i = 0; i < length; ++i) ++counts[text[i]];
  }
  return true;
}

template <class Symbol, class Index>
Index sort(const Symbol* text, Index* positions, Index length, Index spare, Index* counts,
           Index threads) {
  if (!accept(text, positions, length, spare, counts, threads)) return bad_argument;
  return call(warpwheel_suffix_array, threads, text, length, bits_of<Symbol>, positions, nullptr,
              bits_of<Index>);
}

template <class Symbol, class Index>
Index sort_set(const Symbol* text, Index* positions, Index length, Index spare, Index* counts,
               Index threads) {
  if (!accept(text, positions, length, spare, counts, threads)) return bad_argument;
  return call(warpwheel_set_suffix_array, threads, text, length, bits_of<Symbol>, positions,
              bits_of<Index>);
}

template <class Index>
Index bwt(const uint8_t* text, uint8_t* transform, Index* work, Index length, Index spare,
          Index* counts, Index threads) {
  if (!are_given(transform) || !accept(text, work, length, spare, counts, threads))
    return bad_argument;
  uint64_t primary = 0;
  const int code = call(warpwheel_bwt, threads, text, transform, length, &primary);
  return code == 0 ? static_cast<Index>(primary) : code;
}

template <class Index>
Index bwt_aux(const uint8_t* text, uint8_t* transform, Index* work, Index length, Index spare,
              Index* counts, Index step, Index* rows, Index threads) {
  if (!are_given(transform, rows) || !is_step(step) ||
      !accept(text, work, length, spare, counts, threads))
    return bad_argument;
  if (length == 0) rows[0] = 0;
  return call(warpwheel_bwt_sampled, threads, text, transform, length, step, rows, bits_of<Index>);
}

template <class Index>
Index unbwt_aux(const uint8_t* transform, uint8_t* text, Index* work, Index length, Index step,
                const Index* rows, Index threads) {
  if (!are_given(transform, text, work, rows) || length < 0 || (step != length && !is_step(step)))
    return bad_argument;
  if (length != 0 && std::any_of(rows, rows + (length - 1) / step + 1,
                                 [&](Index row) { return row <= 0 || row > length; }))
    return bad_argument;
  return call(warpwheel_unbwt, threads, transform, text, length, rows[0]);
}

}  // namespace warpwheel::sais
