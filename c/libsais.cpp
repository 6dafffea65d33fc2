#include "warpwheel/compat/libsais.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>

#include "warpwheel/warpwheel.h"

namespace {

constexpr int32_t bad_argument = -1;
constexpr int32_t failed = -2;

/// Calls `call` with the context for so many threads. These last as long as the process.
template <class Call>
int32_t with_threads(int32_t threads, Call call) {
  static std::array<std::atomic<warpwheel_context*>, 257> contexts;
  if (threads < 0) return bad_argument;
  threads = std::min<int32_t>(threads, contexts.size() - 1);
  if (contexts[threads] == nullptr) {
    warpwheel_context* made = nullptr;
    warpwheel_context* none = nullptr;
    if (warpwheel_create(nullptr, threads, 0, &made) != WARPWHEEL_OK) return failed;
    if (!contexts[threads].compare_exchange_strong(none, made)) warpwheel_destroy(made);
  }
  const warpwheel_status status = call(contexts[threads].load());
  if (status == WARPWHEEL_OK) return 0;
  return status == WARPWHEEL_INVALID_ARGUMENT || status == WARPWHEEL_INVALID_DATA ? bad_argument
                                                                                  : failed;
}

template <class... Pointers>
bool are_given(Pointers... pointers) {
  return ((pointers != nullptr) && ...);
}

bool is_step(int32_t step) { return step >= 2 && std::has_single_bit(static_cast<uint32_t>(step)); }

void count_bytes(const uint8_t* text, int32_t length, int32_t* counts) {
  if (counts == nullptr) return;
  std::fill_n(counts, 256, 0);
  for (int32_t i = 0; i < length; ++i) ++counts[text[i]];
}

}  // namespace

int32_t libsais_omp(const uint8_t* text, int32_t* positions, int32_t length, int32_t spare,
                    int32_t* counts, int32_t threads) {
  if (!are_given(text, positions) || length < 0 || spare < 0 || threads < 0) return bad_argument;
  count_bytes(text, length, counts);
  return with_threads(threads, [&](warpwheel_context* context) {
    return warpwheel_suffix_array(context, text, length, 8, positions, nullptr, 32);
  });
}

int32_t libsais_bwt_omp(const uint8_t* text, uint8_t* transform, int32_t* work, int32_t length,
                        int32_t spare, int32_t* counts, int32_t threads) {
  if (!are_given(text, transform, work) || length < 0 || spare < 0 || threads < 0)
    return bad_argument;
  count_bytes(text, length, counts);
  uint64_t primary = 0;
  const int32_t code = with_threads(threads, [&](warpwheel_context* context) {
    return warpwheel_bwt(context, text, transform, length, &primary);
  });
  return code == 0 ? static_cast<int32_t>(primary) : code;
}

int32_t libsais_bwt_aux_omp(const uint8_t* text, uint8_t* transform, int32_t* work, int32_t length,
                            int32_t spare, int32_t* counts, int32_t step, int32_t* rows,
                            int32_t threads) {
  if (!are_given(text, transform, work, rows) || length < 0 || spare < 0 || threads < 0 ||
      !is_step(step))
    return bad_argument;
  count_bytes(text, length, counts);
  if (length == 0) rows[0] = 0;
  return with_threads(threads, [&](warpwheel_context* context) {
    return warpwheel_bwt_sampled(context, text, transform, length, step, rows, 32);
  });
}

int32_t libsais_unbwt_aux_omp(const uint8_t* transform, uint8_t* text, int32_t* work,
                              int32_t length, const int32_t* /*counts*/, int32_t step,
                              const int32_t* rows, int32_t threads) {
  if (!are_given(transform, text, work, rows) || length < 0 || (step != length && !is_step(step)))
    return bad_argument;
  if (length != 0 && std::any_of(rows, rows + (length - 1) / step + 1,
                                 [&](int32_t row) { return row <= 0 || row > length; }))
    return bad_argument;
  return with_threads(threads, [&](warpwheel_context* context) {
    return warpwheel_unbwt(context, transform, text, length, rows[0]);
  });
}

int32_t libsais_unbwt_omp(const uint8_t* transform, uint8_t* text, int32_t* work, int32_t length,
                          const int32_t* counts, int32_t primary, int32_t threads) {
  return libsais_unbwt_aux_omp(transform, text, work, length, counts, length, &primary, threads);
}

int32_t libsais(const uint8_t* text, int32_t* positions, int32_t length, int32_t spare,
                int32_t* counts) {
  return libsais_omp(text, positions, length, spare, counts, 1);
}

int32_t libsais_bwt(const uint8_t* text, uint8_t* transform, int32_t* work, int32_t length,
                    int32_t spare, int32_t* counts) {
  return libsais_bwt_omp(text, transform, work, length, spare, counts, 1);
}

int32_t libsais_bwt_aux(const uint8_t* text, uint8_t* transform, int32_t* work, int32_t length,
                        int32_t spare, int32_t* counts, int32_t step, int32_t* rows) {
  return libsais_bwt_aux_omp(text, transform, work, length, spare, counts, step, rows, 1);
}

int32_t libsais_unbwt(const uint8_t* transform, uint8_t* text, int32_t* work, int32_t length,
                      const int32_t* counts, int32_t primary) {
  return libsais_unbwt_omp(transform, text, work, length, counts, primary, 1);
}

int32_t libsais_unbwt_aux(const uint8_t* transform, uint8_t* text, int32_t* work, int32_t length,
                          const int32_t* counts, int32_t step, const int32_t* rows) {
  return libsais_unbwt_aux_omp(transform, text, work, length, counts, step, rows, 1);
}
