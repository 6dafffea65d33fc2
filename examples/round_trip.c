/* cc round_trip.c $(pkg-config --cflags --libs warpwheel-c) */
#include <stdio.h>
#include <warpwheel/warpwheel.h>

int main(void) {
  uint8_t text[] = "banana";
  uint64_t primary = 0;
  warpwheel_context* context = NULL;
  warpwheel_status status = warpwheel_create(NULL, 0, 0, &context);
  if (status == WARPWHEEL_OK) status = warpwheel_bwt(context, text, text, 6, &primary);
  if (status == WARPWHEEL_OK) {
    printf("%s %d\n", text, (int)primary);
    status = warpwheel_unbwt(context, text, text, 6, primary);
  }
  warpwheel_destroy(context);
  if (status != WARPWHEEL_OK) {
    fprintf(stderr, "%s\n", warpwheel_last_error());
    return 1;
  }
  printf("%s\n", text);
  return 0;
}
