/* The sorting and transforms of libsais 2.10.4, on warpwheel. Link with -lwarpwheel-sais.
 *
 * All are safe from many threads, and keep their storage for later calls. They return -1 for a bad
 * argument or bytes that are no transform, and -2 for want of memory or a failed device.
 *
 * An output may be the input text. `work` must not be NULL, but is not touched, nor are the `spare`
 * entries after an array. `counts`, unless NULL, gets the number of each byte; an inverse ignores
 * it. `step` is a power of two from 2, and `rows` holds the row of every `step`-th suffix. The
 * plain forms use one thread; for the _omp ones, 0 is all. */
#ifndef LIBSAIS_H
#define LIBSAIS_H 1

#include <stdint.h>

#define LIBSAIS_VERSION_MAJOR 2
#define LIBSAIS_VERSION_MINOR 10
#define LIBSAIS_VERSION_PATCH 4
#define LIBSAIS_VERSION_STRING "2.10.4"

#ifdef __cplusplus
extern "C" {
#endif

int32_t libsais(const uint8_t* text, int32_t* positions, int32_t length, int32_t spare,
                int32_t* counts);
int32_t libsais_omp(const uint8_t* text, int32_t* positions, int32_t length, int32_t spare,
                    int32_t* counts, int32_t threads);

/* The text is a set of strings that each end in a zero. Zeros sort among themselves by position. */
int32_t libsais_gsa(const uint8_t* text, int32_t* positions, int32_t length, int32_t spare,
                    int32_t* counts);
int32_t libsais_gsa_omp(const uint8_t* text, int32_t* positions, int32_t length, int32_t spare,
                        int32_t* counts, int32_t threads);

/* No symbol is negative. The text is not changed, and `alphabet` is ignored. */
int32_t libsais_int(int32_t* text, int32_t* positions, int32_t length, int32_t alphabet,
                    int32_t spare);
int32_t libsais_int_omp(int32_t* text, int32_t* positions, int32_t length, int32_t alphabet,
                        int32_t spare, int32_t threads);

/* The next two functions return the primary index. On success, all others return 0. */
int32_t libsais_bwt(const uint8_t* text, uint8_t* transform, int32_t* work, int32_t length,
                    int32_t spare, int32_t* counts);
int32_t libsais_bwt_omp(const uint8_t* text, uint8_t* transform, int32_t* work, int32_t length,
                        int32_t spare, int32_t* counts, int32_t threads);

int32_t libsais_bwt_aux(const uint8_t* text, uint8_t* transform, int32_t* work, int32_t length,
                        int32_t spare, int32_t* counts, int32_t step, int32_t* rows);
int32_t libsais_bwt_aux_omp(const uint8_t* text, uint8_t* transform, int32_t* work, int32_t length,
                            int32_t spare, int32_t* counts, int32_t step, int32_t* rows,
                            int32_t threads);

int32_t libsais_unbwt(const uint8_t* transform, uint8_t* text, int32_t* work, int32_t length,
                      const int32_t* counts, int32_t primary);
int32_t libsais_unbwt_omp(const uint8_t* transform, uint8_t* text, int32_t* work, int32_t length,
                          const int32_t* counts, int32_t primary, int32_t threads);

/* In the next two functions, `step` may also be `length`. */
int32_t libsais_unbwt_aux(const uint8_t* transform, uint8_t* text, int32_t* work, int32_t length,
                          const int32_t* counts, int32_t step, const int32_t* rows);
int32_t libsais_unbwt_aux_omp(const uint8_t* transform, uint8_t* text, int32_t* work,
                              int32_t length, const int32_t* counts, int32_t step,
                              const int32_t* rows, int32_t threads);

#ifdef __cplusplus
}
#endif

#endif
