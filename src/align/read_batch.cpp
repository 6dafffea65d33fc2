#include "align/read_batch.hpp"

#include <fmt/format.h>

#include <numeric>

#include "backend/host_loops.hpp"
#include "host/checksum.hpp"
#include "text/byte_lanes.hpp"

namespace warpwheel::detail {
namespace {

/// Encodes 16 letters or more, and returns whether all are bases. `qualities` may be null.
bool encode_lanes(const char* letters, const char* qualities, size_t length, u8* target) {
  const ByteLanes best = lanes_of(ReadBase::best_quality);
  ByteLanes all_known = lanes_of(0xFF);
  for_lanes(length, [&](size_t first) {
    const ByteLanes own = load_lanes(letters + first);
    const ByteLanes is_known = lanes_with_bases_or_u(own);
    const ByteLanes quality = qualities == nullptr ? best : load_lanes(qualities + first) - '!';
    const ByteLanes known = (quality < best ? quality : best) << 2 | ((own >> 1 ^ own >> 2) & 3);
    store_lanes(target + first, (known & is_known) | (lanes_of(ReadBase::unknown) & ~is_known));
    all_known &= is_known;
  });
  return are_all_set(all_known);
}

/// Encodes a read, pads it with zeros to a multiple of 32 bases, and returns its number of Ns.
u32 encode_bases(const Read& read, u8* target) {
  const size_t length = read.letters.size();
  if (length % 32 != 0) std::memset(target + length / 32 * 32, 0, 32);
  if (length < byte_lanes) {
    std::array<char, byte_lanes> letters{};
    std::array<char, byte_lanes> qualities{};
    std::array<u8, byte_lanes> bases{};
    std::ranges::copy(read.letters, letters.begin());
    std::ranges::copy(read.qualities, qualities.begin());
    encode_lanes(letters.data(), read.qualities.empty() ? nullptr : qualities.data(), byte_lanes,
                 bases.data());
    std::copy_n(bases.begin(), length, target);
  } else if (encode_lanes(read.letters.data(),
                          read.qualities.empty() ? nullptr : read.qualities.data(), length,
                          target)) {
    return 0;
  }
  return std::count(target, target + length, ReadBase::unknown);
}

u64 hash_of(std::string_view text, u64 seed) {
  return short_checksum(std::as_bytes(std::span(text)), seed);
}

}  // namespace

std::string unequal_lengths(const Read& read) {
  return fmt::format("it has {} bases but {} qualities", read.letters.size(),
                     read.qualities.size());
}

void ReadBatch::encode(const Policy& policy, ThreadPool& pool) {
  infos.resize(reads.size());
  constexpr size_t grain = 2048;
  const auto padded_length = [&](size_t r) {
    return ceil_div<size_t>(reads[r].letters.size(), 32) * 32;
  };
  std::vector<size_t> starts(ceil_div(reads.size(), grain) + 1);
  for_ranges(pool, reads.size(), grain, [&](size_t begin, size_t end) {
    size_t sum = 0;
    for (size_t r = begin; r < end; ++r) sum += padded_length(r);
    starts[begin / grain + 1] = sum;
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  bases.shrink_to(0);
  u8* const all = bases.extend(starts.back()).data();
  for_ranges(pool, reads.size(), grain, [&](size_t begin, size_t end) {
    for (size_t r = begin, first = starts[begin / grain]; r < end; first += padded_length(r++)) {
      const Read& read = reads[r];
      const Read& later = reads[min_of(r + reads_ahead, end - 1)];
      for (const std::string_view text : {later.header, later.letters, later.qualities})
        prefetch_text(text);
      const u32 ns = encode_bases(read, all + first);
      infos[r] = policy.describe(read.letters.size(), ns, read.role);
      infos[r].first_base = first;
      infos[r].salt = hash_of({reinterpret_cast<const char*>(all + first), read.letters.size()},
                              hash_of(read.header.substr(0, read.header.find(' ')), 0));
    }
  });
}

}  // namespace warpwheel::detail
