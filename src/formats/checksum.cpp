#include "formats/checksum.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <vector>

namespace warpwheel::detail {

std::uint64_t short_checksum(std::span<const std::byte> bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

LongChecksum& LongChecksum::add(std::span<const std::uint8_t> bytes) {
  constexpr size_t piece = size_t{1} << 20;
  if (!partial_.empty()) {
    const auto front = bytes.first(std::min(bytes.size(), piece - partial_.size()));
    partial_.insert(partial_.end(), front.begin(), front.end());
    if (partial_.size() < piece) return *this;
    sums_.push_back(short_checksum(std::as_bytes(std::span(partial_))));
    bytes = bytes.subspan(front.size());
  }
  const size_t first = sums_.size();
  const size_t pieces = bytes.size() / piece;
  sums_.resize(first + pieces);
  const auto sum = [&](size_t i, unsigned /*worker*/) {
    sums_[first + i] = short_checksum(std::as_bytes(bytes.subspan(i * piece, piece)));
  };
  if (pool_ != nullptr) {
    pool_->run(pieces, sum);
  } else {
    for (size_t i = 0; i < pieces; ++i) sum(i, 0);
  }
  const auto rest = bytes.subspan(pieces * piece);
  partial_.assign(rest.begin(), rest.end());
  return *this;
}

std::uint64_t LongChecksum::value() {
  if (!partial_.empty()) sums_.push_back(short_checksum(std::as_bytes(std::span(partial_))));
  return short_checksum(std::as_bytes(std::span(sums_)));
}

}  // namespace warpwheel::detail
