// gzip, BGZF and zstd, known by their content. A stream that is cut or corrupt throws InvalidData.
#pragma once

#include <memory>

#include "io/byte_source.hpp"

namespace warpwheel::detail {

bool starts_like_gzip(std::span<const std::uint8_t> bytes);
bool starts_like_zstd(std::span<const std::uint8_t> bytes);

/// What `source` holds, decompressed ahead of its reader on other threads; null if it is not
/// compressed. Nothing else may use `source` meanwhile. `piece` bytes are decompressed at a time.
std::unique_ptr<ByteSource> decompress(ByteSource& source, unsigned threads, size_t piece);

}  // namespace warpwheel::detail
