// Stands in for libsais, libsais64 and libsais16. A plain form is its _omp form on one thread.
#include "warpwheel/compat/libsais.h"

#include "sais_calls.hpp"
#include "warpwheel/compat/libsais16.h"
#include "warpwheel/compat/libsais64.h"

namespace sais = warpwheel::sais;

int32_t libsais_omp(const uint8_t* text, int32_t* positions, int32_t length, int32_t spare,
                    int32_t* counts, int32_t threads) {
  return sais::sort(text, positions, length, spare, counts, threads);
}
int32_t libsais(const uint8_t* text, int32_t* positions, int32_t length, int32_t spare,
                int32_t* counts) {
  return libsais_omp(text, positions, length, spare, counts, 1);
}

int32_t libsais_gsa_omp(const uint8_t* text, int32_t* positions, int32_t length, int32_t spare,
                        int32_t* counts, int32_t threads) {
  return sais::sort_set(text, positions, length, spare, counts, threads);
}
int32_t libsais_gsa(const uint8_t* text, int32_t* positions, int32_t length, int32_t spare,
                    int32_t* counts) {
  return libsais_gsa_omp(text, positions, length, spare, counts, 1);
}

int32_t libsais_int_omp(int32_t* text, int32_t* positions, int32_t length, int32_t /*alphabet*/,
                        int32_t spare, int32_t threads) {
  return sais::sort<int32_t, int32_t>(text, positions, length, spare, nullptr, threads);
}
int32_t libsais_int(int32_t* text, int32_t* positions, int32_t length, int32_t alphabet,
                    int32_t spare) {
  return libsais_int_omp(text, positions, length, alphabet, spare, 1);
}

int32_t libsais_bwt_omp(const uint8_t* text, uint8_t* transform, int32_t* work, int32_t length,
                        int32_t spare, int32_t* counts, int32_t threads) {
  return sais::bwt(text, transform, work, length, spare, counts, threads);
}
int32_t libsais_bwt(const uint8_t* text, uint8_t* transform, int32_t* work, int32_t length,
                    int32_t spare, int32_t* counts) {
  return libsais_bwt_omp(text, transform, work, length, spare, counts, 1);
}

int32_t libsais_bwt_aux_omp(const uint8_t* text, uint8_t* transform, int32_t* work, int32_t length,
                            int32_t spare, int32_t* counts, int32_t step, int32_t* rows,
                            int32_t threads) {
  return sais::bwt_aux(text, transform, work, length, spare, counts, step, rows, threads);
}
int32_t libsais_bwt_aux(const uint8_t* text, uint8_t* transform, int32_t* work, int32_t length,
                        int32_t spare, int32_t* counts, int32_t step, int32_t* rows) {
  return libsais_bwt_aux_omp(text, transform, work, length, spare, counts, step, rows, 1);
}

int32_t libsais_unbwt_omp(const uint8_t* transform, uint8_t* text, int32_t* work, int32_t length,
                          const int32_t* /*counts*/, int32_t primary, int32_t threads) {
  return sais::unbwt_aux(transform, text, work, length, length, &primary, threads);
}
int32_t libsais_unbwt(const uint8_t* transform, uint8_t* text, int32_t* work, int32_t length,
                      const int32_t* counts, int32_t primary) {
  return libsais_unbwt_omp(transform, text, work, length, counts, primary, 1);
}

int32_t libsais_unbwt_aux_omp(const uint8_t* transform, uint8_t* text, int32_t* work,
                              int32_t length, const int32_t* /*counts*/, int32_t step,
                              const int32_t* rows, int32_t threads) {
  return sais::unbwt_aux(transform, text, work, length, step, rows, threads);
}
int32_t libsais_unbwt_aux(const uint8_t* transform, uint8_t* text, int32_t* work, int32_t length,
                          const int32_t* counts, int32_t step, const int32_t* rows) {
  return libsais_unbwt_aux_omp(transform, text, work, length, counts, step, rows, 1);
}

int64_t libsais64_omp(const uint8_t* text, int64_t* positions, int64_t length, int64_t spare,
                      int64_t* counts, int64_t threads) {
  return sais::sort(text, positions, length, spare, counts, threads);
}
int64_t libsais64(const uint8_t* text, int64_t* positions, int64_t length, int64_t spare,
                  int64_t* counts) {
  return libsais64_omp(text, positions, length, spare, counts, 1);
}

int64_t libsais64_gsa_omp(const uint8_t* text, int64_t* positions, int64_t length, int64_t spare,
                          int64_t* counts, int64_t threads) {
  return sais::sort_set(text, positions, length, spare, counts, threads);
}
int64_t libsais64_gsa(const uint8_t* text, int64_t* positions, int64_t length, int64_t spare,
                      int64_t* counts) {
  return libsais64_gsa_omp(text, positions, length, spare, counts, 1);
}

int64_t libsais64_bwt_omp(const uint8_t* text, uint8_t* transform, int64_t* work, int64_t length,
                          int64_t spare, int64_t* counts, int64_t threads) {
  return sais::bwt(text, transform, work, length, spare, counts, threads);
}
int64_t libsais64_bwt(const uint8_t* text, uint8_t* transform, int64_t* work, int64_t length,
                      int64_t spare, int64_t* counts) {
  return libsais64_bwt_omp(text, transform, work, length, spare, counts, 1);
}

int64_t libsais64_bwt_aux_omp(const uint8_t* text, uint8_t* transform, int64_t* work,
                              int64_t length, int64_t spare, int64_t* counts, int64_t step,
                              int64_t* rows, int64_t threads) {
  return sais::bwt_aux(text, transform, work, length, spare, counts, step, rows, threads);
}
int64_t libsais64_bwt_aux(const uint8_t* text, uint8_t* transform, int64_t* work, int64_t length,
                          int64_t spare, int64_t* counts, int64_t step, int64_t* rows) {
  return libsais64_bwt_aux_omp(text, transform, work, length, spare, counts, step, rows, 1);
}

int64_t libsais64_unbwt_omp(const uint8_t* transform, uint8_t* text, int64_t* work, int64_t length,
                            const int64_t* /*counts*/, int64_t primary, int64_t threads) {
  return sais::unbwt_aux(transform, text, work, length, length, &primary, threads);
}
int64_t libsais64_unbwt(const uint8_t* transform, uint8_t* text, int64_t* work, int64_t length,
                        const int64_t* counts, int64_t primary) {
  return libsais64_unbwt_omp(transform, text, work, length, counts, primary, 1);
}

int64_t libsais64_unbwt_aux_omp(const uint8_t* transform, uint8_t* text, int64_t* work,
                                int64_t length, const int64_t* /*counts*/, int64_t step,
                                const int64_t* rows, int64_t threads) {
  return sais::unbwt_aux(transform, text, work, length, step, rows, threads);
}
int64_t libsais64_unbwt_aux(const uint8_t* transform, uint8_t* text, int64_t* work, int64_t length,
                            const int64_t* counts, int64_t step, const int64_t* rows) {
  return libsais64_unbwt_aux_omp(transform, text, work, length, counts, step, rows, 1);
}

int32_t libsais16_omp(const uint16_t* text, int32_t* positions, int32_t length, int32_t spare,
                      int32_t* counts, int32_t threads) {
  return sais::sort(text, positions, length, spare, counts, threads);
}
int32_t libsais16(const uint16_t* text, int32_t* positions, int32_t length, int32_t spare,
                  int32_t* counts) {
  return libsais16_omp(text, positions, length, spare, counts, 1);
}

int32_t libsais16_gsa_omp(const uint16_t* text, int32_t* positions, int32_t length, int32_t spare,
                          int32_t* counts, int32_t threads) {
  return sais::sort_set(text, positions, length, spare, counts, threads);
}
int32_t libsais16_gsa(const uint16_t* text, int32_t* positions, int32_t length, int32_t spare,
                      int32_t* counts) {
  return libsais16_gsa_omp(text, positions, length, spare, counts, 1);
}

int32_t libsais16_int_omp(int32_t* text, int32_t* positions, int32_t length, int32_t /*alphabet*/,
                          int32_t spare, int32_t threads) {
  return sais::sort<int32_t, int32_t>(text, positions, length, spare, nullptr, threads);
}
int32_t libsais16_int(int32_t* text, int32_t* positions, int32_t length, int32_t alphabet,
                      int32_t spare) {
  return libsais16_int_omp(text, positions, length, alphabet, spare, 1);
}
