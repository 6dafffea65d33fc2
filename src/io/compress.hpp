// gzip, a member at a time, so that threads can share a file.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace warpwheel::detail {

/// Of under 4 GB.
std::string gzip_member(std::span<const std::uint8_t> bytes);

}  // namespace warpwheel::detail
