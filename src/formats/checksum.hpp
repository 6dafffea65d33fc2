// The checksums in our files. docs/container.md defines them.
#pragma once

#include <cstdint>
#include <span>

#include "io/thread_pool.hpp"

namespace warpwheel::detail {

/// XXH3, 64 bits.
std::uint64_t short_checksum(std::span<const std::byte> bytes, std::uint64_t seed = 0);

/// The short checksum of the short checksums of each MiB, so that threads can share the work.
std::uint64_t long_checksum(std::span<const std::uint8_t> bytes, ThreadPool& pool);

}  // namespace warpwheel::detail
