#include "align/read_batch.hpp"

#include "formats/checksum.hpp"
#include "text/packed_bases.hpp"

namespace warpwheel::detail {
namespace {

/// Returns the number of N.
template <class QualityAt>
u32 encode_bases(std::string_view letters, u8* __restrict target, QualityAt quality_at) {
  u16 ns = 0;
  for (size_t i = 0; i < letters.size(); ++i) {
    const auto letter = static_cast<u8>(letters[i]);
    const u8 known = min_of<u8>(quality_at(i), ReadBase::best_quality) << 2 | base_codes(letter);
    const u8 mask = -static_cast<u8>(is_base(letter));
    target[i] = (known & mask) | (ReadBase::unknown & ~mask);
    ns += ~mask & 1;
  }
  return ns;
}

u64 hash_of(std::string_view text, u64 seed) {
  return short_checksum(std::as_bytes(std::span(text)), seed);
}

}  // namespace

void ReadBatch::encode(const AlignPolicy& policy, ThreadPool& pool) {
  infos.resize(reads.size());
  size_t total = 0;
  for (size_t r = 0; r < reads.size(); ++r)
    infos[r].first_base =
        std::exchange(total, total + ceil_div<size_t>(reads[r].letters.size(), 32) * 32);
  u8* const all = bases.extend(total).data();
  for_ranges(pool, reads.size(), 2048, [&](size_t begin, size_t end) {
    for (size_t r = begin; r < end; ++r) {
      const Read& read = reads[r];
      const u32 first = infos[r].first_base;
      const u32 ns = read.qualities.empty()
                         ? encode_bases(read.letters, all + first,
                                        [](size_t) { return ReadBase::best_quality; })
                         : encode_bases(read.letters, all + first,
                                        [q = read.qualities.data(), zero = lowest_quality](
                                            size_t i) -> u8 { return q[i] - zero; });
      infos[r] = policy.describe(read.letters.size(), ns, read.role);
      infos[r].first_base = first;
      infos[r].salt = hash_of({reinterpret_cast<const char*>(all + first), read.letters.size()},
                              hash_of(read.header.substr(0, read.header.find(' ')), 0));
    }
  });
}

}  // namespace warpwheel::detail
