#include "formats/checksum.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <vector>

namespace warpwheel::detail {

std::uint64_t short_checksum(std::span<const std::byte> bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::uint64_t long_checksum(std::span<const std::uint8_t> bytes, ThreadPool& pool) {
  constexpr size_t piece = size_t{1} << 20;
  std::vector<std::uint64_t> sums((bytes.size() + piece - 1) / piece);
  pool.run(sums.size(), [&](size_t i, unsigned /*worker*/) {
    const auto rest = std::as_bytes(bytes).subspan(i * piece);
    sums[i] = short_checksum(rest.first(std::min(piece, rest.size())));
  });
  return short_checksum(std::as_bytes(std::span(sums)));
}

}  // namespace warpwheel::detail
