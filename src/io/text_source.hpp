// Bytes that are in memory already.
#pragma once

#include "io/byte_source.hpp"

namespace warpwheel::detail {

class TextSource final : public ByteSource {
 public:
  /// The text outlives it.
  explicit TextSource(std::string_view text) : rest_(text) {}

  std::span<const std::uint8_t> peek(size_t count) override {
    return bytes_of_text(rest_.substr(0, count));
  }
  void skip(size_t count) override { rest_.remove_prefix(count); }

 private:
  std::string_view rest_;
};

}  // namespace warpwheel::detail
