#include "warpwheel/compat/libcubwt.cuh"

#include <bit>
#include <memory>
#include <new>

#include "warpwheel/warpwheel.h"

namespace {

struct Storage {
  std::unique_ptr<warpwheel_context, decltype(&warpwheel_destroy)> context;
  int64_t max_length;
};

int64_t cubwt_code(warpwheel_status status) {
  switch (status) {
    case WARPWHEEL_OK:
      return LIBCUBWT_NO_ERROR;
    case WARPWHEEL_INVALID_ARGUMENT:
    case WARPWHEEL_INVALID_DATA:
      return LIBCUBWT_BAD_PARAMETER;
    case WARPWHEEL_OUT_OF_MEMORY:
      return LIBCUBWT_GPU_NOT_ENOUGH_MEMORY;
    default:
      return LIBCUBWT_GPU_ERROR;
  }
}

/// Null, which every call refuses, unless the storage is for texts of this length.
warpwheel_context* context_for(void* device_storage, int64_t length) {
  const auto* const storage = static_cast<const Storage*>(device_storage);
  return storage != nullptr && length <= storage->max_length ? storage->context.get() : nullptr;
}

}  // namespace

int64_t libcubwt_allocate_device_storage(void** device_storage, int64_t max_length) {
  if (device_storage == nullptr || max_length < 0) return LIBCUBWT_BAD_PARAMETER;
  *device_storage = nullptr;
  warpwheel_context* context = nullptr;
  warpwheel_status status = warpwheel_create(nullptr, 0, 0, &context);
  Storage storage{{context, warpwheel_destroy}, max_length};
  if (status == WARPWHEEL_OK) status = warpwheel_reserve(context, max_length);
  if (status != WARPWHEEL_OK) return cubwt_code(status);
  *device_storage = new (std::nothrow) Storage(std::move(storage));
  return *device_storage != nullptr ? LIBCUBWT_NO_ERROR : LIBCUBWT_NOT_ENOUGH_MEMORY;
}

int64_t libcubwt_free_device_storage(void* device_storage) {
  delete static_cast<Storage*>(device_storage);
  return LIBCUBWT_NO_ERROR;
}

int64_t libcubwt_bwt(void* device_storage, const uint8_t* text, uint8_t* transform,
                     int64_t length) {
  uint64_t primary = 0;
  const warpwheel_status status =
      warpwheel_bwt(context_for(device_storage, length), text, transform, length, &primary);
  return status == WARPWHEEL_OK ? static_cast<int64_t>(primary) : cubwt_code(status);
}

int64_t libcubwt_bwt_aux(void* device_storage, const uint8_t* text, uint8_t* transform,
                         int64_t length, int64_t step, uint32_t* rows) {
  if (step <= 0 || !std::has_single_bit(static_cast<uint64_t>(step))) return LIBCUBWT_BAD_PARAMETER;
  return cubwt_code(warpwheel_bwt_sampled(context_for(device_storage, length), text, transform,
                                          length, step, rows, 32));
}

int64_t libcubwt_unbwt(void* device_storage, const uint8_t* transform, uint8_t* text,
                       int64_t length, const int32_t* /*counts*/, int32_t primary) {
  // A caller's cast has made an index from 2^31 on negative.
  return cubwt_code(warpwheel_unbwt(
      context_for(device_storage, 0), transform, text, length,
      length >> 32 == 0 ? static_cast<uint32_t>(primary) : static_cast<uint64_t>(primary)));
}
