// Users' text within our messages.
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace warpwheel::detail {

/// With control characters spelled out, so that a message stays one line and moves no cursor.
inline std::string printable(std::string_view text) {
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    result += byte < 0x20 || byte == 0x7F ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return result;
}

}  // namespace warpwheel::detail
