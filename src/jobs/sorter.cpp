#include "warpwheel/sorter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "jobs/placement.hpp"
#include "jobs/stage_clock.hpp"

namespace warpwheel {

using namespace detail;

namespace {

using Bytes = std::span<const std::byte>;

bool overlap(Bytes a, Bytes b) {
  const auto start = [](Bytes bytes) { return reinterpret_cast<std::uintptr_t>(bytes.data()); };
  return !a.empty() && !b.empty() && start(a) < start(b) + b.size() &&
         start(b) < start(a) + a.size();
}

void require_size(std::string_view what, size_t size, size_t needed) {
  if (size != needed) {
    throw InvalidArgument(fmt::format("{} has {} entries, but needs {}", what, size, needed));
  }
}

IndexArray as_array(IndexSpan span) {
  if (span.empty()) return {};
  return span.wide().empty() ? IndexArray{span.narrow().data(), nullptr}
                             : IndexArray{nullptr, span.wide().data()};
}

}  // namespace

struct Sorter::State {
  Options options;
  u64 max_length;
  Placement placement;
  Stats stats;

  State(u64 length, Options given)
      : options(std::move(given)),
        max_length(length),
        placement({length, storage_bytes(length), storage_bytes(length)}, options) {
    placement.describe(stats);
  }

  void begin_call(size_t length) {
    if (length > max_length) {
      throw InvalidArgument(fmt::format("the text has {} bytes, but this Sorter was made for {}",
                                        length, max_length));
    }
    stats.length = length;
    stats.stages.clear();
  }

  Engine& engine_for(std::initializer_list<const void*> buffers) {
    Engine& engine = placement.engine_for(buffers);
    placement.describe(stats);
    return engine;
  }

  u64 forward(std::span<const u8> text, std::span<u8> transform, const BwtExtras& extras) {
    const std::array buffers{extras.suffix_array.bytes(), extras.samples.bytes(),
                             std::as_bytes(text), std::as_bytes(transform)};
    for (size_t extra = 0; extra < 2; ++extra) {
      for (size_t other = extra + 1; other < buffers.size(); ++other) {
        if (overlap(buffers[extra], buffers[other])) {
          throw InvalidArgument("an array of positions or samples overlaps another buffer");
        }
      }
    }
    if (text.empty()) return 0;
    const ForwardRequest request{{text.data(), text.size()},
                                 transform.empty() ? nullptr : transform.data(),
                                 overlap(std::as_bytes(text), std::as_bytes(transform)),
                                 as_array(extras.suffix_array),
                                 as_array(extras.samples),
                                 static_cast<u32>(std::min(extras.sample_step, max_text_length))};
    Engine& engine = engine_for({text.data(), request.transform, request.suffix_array.address(),
                                 request.samples.address()});
    StageClock clock(stats, options);
    const u64 primary = engine.forward(request, clock);
    clock.stop();
    return primary;
  }
};

Sorter::Sorter(u64 max_length, Options options)
    : state_(std::make_unique<State>(max_length, std::move(options))) {}
Sorter::Sorter(Sorter&&) noexcept = default;
Sorter& Sorter::operator=(Sorter&&) noexcept = default;
Sorter::~Sorter() = default;

u64 Sorter::storage_bytes(u64 max_length) {
  require_supported_length(max_length);
  // Under 8 bytes a symbol, so that 12 also hold a suffix array on the device. Short texts get
  // more, which saves them the launches of extra slabs.
  const u64 roomy = std::min<u64>(24 * max_length, u64{640} << 20);
  return std::max(roomy, max_length * 79 / 10) + (u64{2} << 20);
}

void Sorter::suffix_array(std::span<const u8> text, IndexSpan positions) {
  state_->begin_call(text.size());
  require_size("the suffix array", positions.size(), text.size());
  state_->forward(text, {}, {.suffix_array = positions});
}

u64 Sorter::bwt(std::span<const u8> text, std::span<u8> transform, const BwtExtras& extras) {
  state_->begin_call(text.size());
  require_size("the transform", transform.size(), text.size());
  if (!extras.suffix_array.empty()) {
    require_size("the suffix array", extras.suffix_array.size(), text.size());
  }
  if (!extras.samples.empty()) {
    if (extras.sample_step == 0) throw InvalidArgument("the sample step must be at least 1");
    require_size("the array of samples", extras.samples.size(),
                 ceil_div<u64>(text.size(), extras.sample_step));
  }
  return state_->forward(text, transform, extras);
}

void Sorter::unbwt(std::span<const u8> transform, std::span<u8> text, u64 primary) {
  const size_t n = transform.size();
  state_->begin_call(n);
  require_size("the text", text.size(), n);
  const size_t least = std::min<size_t>(n, 1);
  if (primary < least || primary > n) {
    throw InvalidData(fmt::format("primary index {} is out of range: {} bytes allow {} to {}",
                                  primary, n, least, n));
  }
  if (n == 0) return;
  Engine& engine = state_->engine_for({transform.data(), text.data()});
  StageClock clock(state_->stats, state_->options);
  if (!engine.inverse({transform.data(), n}, static_cast<u32>(primary), text.data(), clock)) {
    throw InvalidData(
        fmt::format("these bytes, with primary index {}, are not the BWT of any text", primary));
  }
  clock.stop();
}

u64 Sorter::max_length() const { return state_->max_length; }
Device Sorter::device() const { return state_->placement.device(); }
const Stats& Sorter::stats() const { return state_->stats; }

}  // namespace warpwheel
