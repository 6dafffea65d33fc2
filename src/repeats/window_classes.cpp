#include "repeats/window_classes.hpp"

namespace warpwheel::detail {
namespace {

constexpr u64 rolling_base = 0x9E3779B97F4A7C15;

}  // namespace

WindowClasses::WindowClasses(u32 window_length) : length_(window_length) {
  for (u32 i = 0; i < length_; ++i) leaving_factor_ *= rolling_base;
}

void WindowClasses::clear() {
  text_.clear();
  offset_of_class_.clear();
}

u32 WindowClasses::store(std::string_view bytes) {
  text_ += bytes;
  return static_cast<u32>(text_.size() - bytes.size());
}

void WindowClasses::start_classifying(size_t windows) {
  table_.clear(windows);
  class_at_.assign(text_.size() + 1, IdTable::none);
}

template <bool Adds>
void WindowClasses::find_classes(std::string_view bytes, u32* found) {
  const auto* const own = reinterpret_cast<const u8*>(bytes.data());
  const auto* const text = reinterpret_cast<const u8*>(text_.data());
  const u32 length = length_;
  u64 hash = 0;
  for (u32 i = 0; i + 1 < length; ++i) hash = (hash + own[i]) * rolling_base;
  u32 last = IdTable::none;
  for (size_t i = 0; i + length <= bytes.size(); ++i) {
    hash = (hash + own[i + length - 1]) * rolling_base;
    const u32 next = last == IdTable::none ? 0 : offset_of_class_[last] + 1;
    // The previous window equals the stored one at next - 1. So a stored window at `next` agrees
    // with this window on all but the last byte, and only that byte is compared.
    if (next != 0 && class_at_[next] != IdTable::none &&
        text[next + length - 1] == own[i + length - 1]) {
      last = class_at_[next];
    } else {
      last = table_.find_or_add(hash >> 32, Adds ? classes() : IdTable::none, [&](u32 id) {
        return std::memcmp(text + offset_of_class_[id], own + i, length) == 0;
      });
      if (Adds && last == classes()) offset_of_class_.push_back(static_cast<u32>(own + i - text));
    }
    found[i] = last;
    hash -= own[i] * leaving_factor_;
  }
}

void WindowClasses::classify(u32 offset, u32 size) {
  find_classes<true>(stored(offset, size), &class_at_[offset]);
}

const std::vector<u32>& WindowClasses::look_up(std::string_view bytes) {
  looked_up_.resize(bytes.size() - length_ + 1);
  find_classes<false>(bytes, looked_up_.data());
  return looked_up_;
}

}  // namespace warpwheel::detail
