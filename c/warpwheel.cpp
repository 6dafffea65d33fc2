#include "warpwheel/warpwheel.h"

#include <cstdio>
#include <limits>
#include <string>

#include "jobs/sorter/separated_strings.hpp"
#include "warpwheel/error.hpp"
#include "warpwheel/sorter_pool.hpp"

using namespace warpwheel;

struct warpwheel_context {
  Options options;
  SorterPool pool{std::numeric_limits<std::uint64_t>::max()};
};

namespace {

thread_local char last_error[512];

warpwheel_status failure(warpwheel_status status, const char* message) {
  std::snprintf(last_error, sizeof last_error, "%s", message);
  return status;
}

template <class Call>
warpwheel_status guarded(Call call) noexcept {
  try {
    call();
    return WARPWHEEL_OK;
  } catch (const InvalidArgument& error) {
    return failure(WARPWHEEL_INVALID_ARGUMENT, error.what());
  } catch (const InvalidData& error) {
    return failure(WARPWHEEL_INVALID_DATA, error.what());
  } catch (const OutOfMemory& error) {
    return failure(WARPWHEEL_OUT_OF_MEMORY, error.what());
  } catch (const std::bad_alloc&) {
    return failure(WARPWHEEL_OUT_OF_MEMORY, "not enough memory");
  } catch (const DeviceError& error) {
    return failure(WARPWHEEL_DEVICE_ERROR, error.what());
  } catch (const std::exception& error) {
    return failure(WARPWHEEL_INTERNAL_ERROR, error.what());
  } catch (...) {
    return failure(WARPWHEEL_INTERNAL_ERROR, "an unknown exception");
  }
}

template <class T>
std::span<T> span_of(const char* name, T* items, std::uint64_t count) {
  if (items == nullptr && count != 0) throw InvalidArgument(std::string(name) + " is NULL");
  if (count > max_text_length) throw InvalidArgument("the length is past the limit of 2^40");
  return {items, count};
}

IndexSpan indexes_of(const char* name, void* items, std::uint64_t count, unsigned bits) {
  if (bits == 32) return span_of(name, static_cast<std::uint32_t*>(items), count);
  if (bits == 64) return span_of(name, static_cast<std::uint64_t*>(items), count);
  throw InvalidArgument("index_bits must be 32 or 64");
}

SymbolSpan text_of(const void* text, std::uint64_t count, unsigned bits) {
  if (bits == 8) return span_of("text", static_cast<const std::uint8_t*>(text), count);
  if (bits == 16) return span_of("text", static_cast<const std::uint16_t*>(text), count);
  if (bits == 32) return span_of("text", static_cast<const std::uint32_t*>(text), count);
  throw InvalidArgument("symbol_bits must be 8, 16 or 32");
}

void sort_in(warpwheel_context* context, const Workload& workload,
             const std::function<void(Sorter&)>& work) {
  if (context == nullptr) throw InvalidArgument("context is NULL");
  context->pool.use(workload, context->options, work);
}

}  // namespace

const char* warpwheel_version() { return WARPWHEEL_VERSION; }
const char* warpwheel_last_error() { return last_error; }

warpwheel_status warpwheel_create(const char* device, unsigned threads, std::uint64_t memory,
                                  warpwheel_context** context) {
  return guarded([&] {
    span_of("context", context, 1)[0] = nullptr;
    auto made = std::make_unique<warpwheel_context>();
    made->options = {device != nullptr ? Device::parse(device) : Device::from_environment(),
                     threads, memory != 0 ? std::optional(memory) : std::nullopt};
    if (made->options.device->kind == Device::Kind::cuda) sort_in(made.get(), {0}, [](Sorter&) {});
    *context = made.release();
  });
}

void warpwheel_destroy(warpwheel_context* context) { delete context; }

warpwheel_status warpwheel_reserve(warpwheel_context* context, std::uint64_t length) {
  return guarded([&] { sort_in(context, {length}, [](Sorter&) {}); });
}

warpwheel_status warpwheel_suffix_array(warpwheel_context* context, const void* text,
                                        std::uint64_t length, unsigned symbol_bits, void* positions,
                                        void* lcp, unsigned index_bits) {
  return guarded([&] {
    const SymbolSpan symbols = text_of(text, length, symbol_bits);
    const IndexSpan rows = indexes_of("positions", positions, length, index_bits);
    const IndexSpan common = indexes_of("lcp", lcp, lcp != nullptr ? length : 0, index_bits);
    sort_in(context, {symbols.bytes().size(), Form::plain, lcp != nullptr},
            [&](Sorter& sorter) { sorter.suffix_array(symbols, rows, {.lcp = common}); });
  });
}

warpwheel_status warpwheel_set_suffix_array(warpwheel_context* context, const void* text,
                                            std::uint64_t length, unsigned symbol_bits,
                                            void* positions, unsigned index_bits) {
  return guarded([&] {
    const SymbolSpan symbols = text_of(text, length, symbol_bits);
    const IndexSpan rows = indexes_of("positions", positions, length, index_bits);
    warpwheel_context& own = span_of("context", context, 1)[0];
    detail::sort_separated_strings(symbols, rows, own.pool, own.options);
  });
}

warpwheel_status warpwheel_bwt(warpwheel_context* context, const std::uint8_t* text,
                               std::uint8_t* transform, std::uint64_t length,
                               std::uint64_t* primary) {
  return guarded([&] {
    const auto source = span_of("text", text, length);
    const auto target = span_of("transform", transform, length);
    std::uint64_t& result = span_of("primary", primary, 1)[0];
    sort_in(context, {length}, [&](Sorter& sorter) { result = sorter.bwt(source, target); });
  });
}

warpwheel_status warpwheel_bwt_sampled(warpwheel_context* context, const std::uint8_t* text,
                                       std::uint8_t* transform, std::uint64_t length,
                                       std::uint64_t step, void* rows, unsigned index_bits) {
  return guarded([&] {
    if (step == 0) throw InvalidArgument("step must be at least 1");
    const auto source = span_of("text", text, length);
    const auto target = span_of("transform", transform, length);
    const IndexSpan samples =
        indexes_of("rows", rows, length == 0 ? 0 : (length - 1) / step + 1, index_bits);
    sort_in(context, {length}, [&](Sorter& sorter) {
      sorter.bwt(source, target,
                 {.samples = samples, .sample_step = std::min(step, max_text_length)});
    });
  });
}

warpwheel_status warpwheel_unbwt(warpwheel_context* context, const std::uint8_t* transform,
                                 std::uint8_t* text, std::uint64_t length, std::uint64_t primary) {
  return guarded([&] {
    const auto source = span_of("transform", transform, length);
    const auto target = span_of("text", text, length);
    sort_in(context, {length, Form::plain, false, true},
            [&](Sorter& sorter) { sorter.unbwt(source, target, primary); });
  });
}
