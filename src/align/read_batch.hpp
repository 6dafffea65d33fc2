// Reads on the host: as they were read, and as the aligner takes them.
#pragma once

#include <array>

#include "align/policy.hpp"
#include "io/sequences.hpp"

namespace warpwheel::detail {

struct Read {
  std::string_view header;
  std::string_view letters;    // trimmed, as are the next
  std::string_view qualities;  // empty if the file has none
  /// For copies: FASTQ's record after its '@', FASTA's untrimmed letters, or the line.
  std::string_view original;
  u64 number;  // of the read or pair, from 0
  Role role;
};

inline bool are_qualities(std::string_view qualities, u8 lowest) {
  u8 is_wrong = 0;
  for (const u8 quality : qualities)
    is_wrong |= static_cast<u8>((quality < lowest) | (quality > '~'));
  return is_wrong == 0;
}

/// Causes for refusing a read.
[[gnu::noinline]] std::string too_long(size_t length);
std::string unequal_lengths(const Read& read);

struct ReadBatch {
  enum class Kind { fastq, fasta, line };

  /// Sets `infos` and `bases`. The qualities and lengths have been checked.
  void encode(const AlignPolicy& policy, ThreadPool& pool);
  ReadsRequest request_from(size_t first) const {
    return {{infos.data() + first, infos.size() - first},
            {bases.as<const ReadBase>().data(), bases.size()},
            first_read + first};
  }

  std::array<Sequences, 2> files;  // own what the reads point to
  std::array<Kind, 2> kinds{};     // of first and second mates
  char lowest_quality = '!';
  u64 first_read = 0;  // how many came before
  LargeVector<Read> reads;
  LargeVector<ReadInfo> infos;
  Buffer bases;
};

}  // namespace warpwheel::detail
