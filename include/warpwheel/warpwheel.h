/* The C interface: suffix arrays and the Burrows-Wheeler transform. Link with -lwarpwheel-c.
 *
 * Every function may be called from many threads at once, with one context or several. A buffer
 * may be in pageable, pinned or GPU memory. A call that fails leaves its input intact. */
#ifndef WARPWHEEL_WARPWHEEL_H
#define WARPWHEEL_WARPWHEEL_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum warpwheel_status {
  WARPWHEEL_OK = 0,
  WARPWHEEL_INVALID_ARGUMENT = 1,
  WARPWHEEL_INVALID_DATA = 2, /* the bytes are not the transform of any text */
  WARPWHEEL_OUT_OF_MEMORY = 3,
  WARPWHEEL_DEVICE_ERROR = 4,
  WARPWHEEL_INTERNAL_ERROR = 5
} warpwheel_status;

/* A context says where calls run, and holds the storage that they reuse. */
typedef struct warpwheel_context warpwheel_context;

/* Returns the version, as in "0.1.0". */
const char* warpwheel_version(void);

/* The message of this thread's last failed call. It lasts until the thread's next one. */
const char* warpwheel_last_error(void);

/* `device` is "auto", "cpu", "cuda" or "cuda:N"; NULL follows $WARPWHEEL_DEVICE. `threads` is for
 * each call; 0 is all. `memory` caps each call's working bytes; 0 follows $WARPWHEEL_MEMORY. */
warpwheel_status warpwheel_create(const char* device, unsigned threads, uint64_t memory,
                                  warpwheel_context** context);

/* Frees the context and its storage. NULL is allowed. */
void warpwheel_destroy(warpwheel_context* context);

/* Allocates now what a text of `length` bytes needs. Otherwise the first call does. */
warpwheel_status warpwheel_reserve(warpwheel_context* context, uint64_t length);

/* `text` has `length` unsigned symbols of 8, 16 or 32 bits. `positions`, and `lcp` unless it is
 * NULL, get as many unsigned entries of 32 or 64 bits. */
warpwheel_status warpwheel_suffix_array(warpwheel_context* context, const void* text,
                                        uint64_t length, unsigned symbol_bits, void* positions,
                                        void* lcp, unsigned index_bits);

/* The generalised suffix array of strings that each end in a zero, which the last symbol must be.
 * Zeros sort among themselves by position. Both arrays are in host memory. */
warpwheel_status warpwheel_set_suffix_array(warpwheel_context* context, const void* text,
                                            uint64_t length, unsigned symbol_bits, void* positions,
                                            unsigned index_bits);

/* "banana" gives "annbaa" and the primary index 4. `transform` may be `text`. */
warpwheel_status warpwheel_bwt(warpwheel_context* context, const uint8_t* text, uint8_t* transform,
                               uint64_t length, uint64_t* primary);

/* Like warpwheel_bwt, but `rows` gets the row of every `step`-th suffix, in ceil(length / step)
 * entries of 32 or 64 bits. The first entry is the primary index. */
warpwheel_status warpwheel_bwt_sampled(warpwheel_context* context, const uint8_t* text,
                                       uint8_t* transform, uint64_t length, uint64_t step,
                                       void* rows, unsigned index_bits);

/* Inverts warpwheel_bwt. `text` may be `transform`. */
warpwheel_status warpwheel_unbwt(warpwheel_context* context, const uint8_t* transform,
                                 uint8_t* text, uint64_t length, uint64_t primary);

#ifdef __cplusplus
}
#endif

#endif
