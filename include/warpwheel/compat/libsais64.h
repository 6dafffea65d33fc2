/* The sorting and transforms of libsais64 2.10.4, on warpwheel. Link with -lwarpwheel-sais.
 *
 * Each function is that of libsais.h with 64-bit indexes. A text has at most 2^40 bytes. */
#ifndef LIBSAIS64_H
#define LIBSAIS64_H 1

#include <stdint.h>

#define LIBSAIS64_VERSION_MAJOR 2
#define LIBSAIS64_VERSION_MINOR 10
#define LIBSAIS64_VERSION_PATCH 4
#define LIBSAIS64_VERSION_STRING "2.10.4"

#ifdef __cplusplus
extern "C" {
#endif

int64_t libsais64(const uint8_t* text, int64_t* positions, int64_t length, int64_t spare,
                  int64_t* counts);
int64_t libsais64_omp(const uint8_t* text, int64_t* positions, int64_t length, int64_t spare,
                      int64_t* counts, int64_t threads);

int64_t libsais64_gsa(const uint8_t* text, int64_t* positions, int64_t length, int64_t spare,
                      int64_t* counts);
int64_t libsais64_gsa_omp(const uint8_t* text, int64_t* positions, int64_t length, int64_t spare,
                          int64_t* counts, int64_t threads);

int64_t libsais64_bwt(const uint8_t* text, uint8_t* transform, int64_t* work, int64_t length,
                      int64_t spare, int64_t* counts);
int64_t libsais64_bwt_omp(const uint8_t* text, uint8_t* transform, int64_t* work, int64_t length,
                          int64_t spare, int64_t* counts, int64_t threads);

int64_t libsais64_bwt_aux(const uint8_t* text, uint8_t* transform, int64_t* work, int64_t length,
                          int64_t spare, int64_t* counts, int64_t step, int64_t* rows);
int64_t libsais64_bwt_aux_omp(const uint8_t* text, uint8_t* transform, int64_t* work,
                              int64_t length, int64_t spare, int64_t* counts, int64_t step,
                              int64_t* rows, int64_t threads);

int64_t libsais64_unbwt(const uint8_t* transform, uint8_t* text, int64_t* work, int64_t length,
                        const int64_t* counts, int64_t primary);
int64_t libsais64_unbwt_omp(const uint8_t* transform, uint8_t* text, int64_t* work, int64_t length,
                            const int64_t* counts, int64_t primary, int64_t threads);

int64_t libsais64_unbwt_aux(const uint8_t* transform, uint8_t* text, int64_t* work, int64_t length,
                            const int64_t* counts, int64_t step, const int64_t* rows);
int64_t libsais64_unbwt_aux_omp(const uint8_t* transform, uint8_t* text, int64_t* work,
                                int64_t length, const int64_t* counts, int64_t step,
                                const int64_t* rows, int64_t threads);

#ifdef __cplusplus
}
#endif

#endif
