/* The sorting of libsais16 2.10.4, on warpwheel. Link with -lwarpwheel-sais.
 *
 * Each function is that of libsais.h with 16-bit symbols, so `counts` has 65536 entries. */
#ifndef LIBSAIS16_H
#define LIBSAIS16_H 1

#include <stdint.h>

#define LIBSAIS16_VERSION_MAJOR 2
#define LIBSAIS16_VERSION_MINOR 10
#define LIBSAIS16_VERSION_PATCH 4
#define LIBSAIS16_VERSION_STRING "2.10.4"

#ifdef __cplusplus
extern "C" {
#endif

int32_t libsais16(const uint16_t* text, int32_t* positions, int32_t length, int32_t spare,
                  int32_t* counts);
int32_t libsais16_omp(const uint16_t* text, int32_t* positions, int32_t length, int32_t spare,
                      int32_t* counts, int32_t threads);

int32_t libsais16_gsa(const uint16_t* text, int32_t* positions, int32_t length, int32_t spare,
                      int32_t* counts);
int32_t libsais16_gsa_omp(const uint16_t* text, int32_t* positions, int32_t length, int32_t spare,
                          int32_t* counts, int32_t threads);

int32_t libsais16_int(int32_t* text, int32_t* positions, int32_t length, int32_t alphabet,
                      int32_t spare);
int32_t libsais16_int_omp(int32_t* text, int32_t* positions, int32_t length, int32_t alphabet,
                          int32_t spare, int32_t threads);

#ifdef __cplusplus
}
#endif

#endif
