// A batch of reads on the host, both as they were read and as the aligner takes them.
#pragma once

#include <array>
#include <list>
#include <memory>

#include "align/policy.hpp"
#include "io/fastx/sequences.hpp"

namespace warpwheel::detail {

struct Read {
  std::string_view header;
  std::string_view letters;    // `letters` and `qualities` are trimmed
  std::string_view qualities;  // Phred+33 once cleaned; empty if the file has none
  /// What --un and --al copy: a FASTQ record after its '@', FASTA's untrimmed letters, or the line.
  std::string_view original;
  u64 number;  // the number of the read or pair, from 0
  Role role;
  u32 record;  // the index among the batch's records from the same file
};

/// Starts to fetch the text of a short read. A batch outgrows the cache, and the processor does not
/// follow its many streams well. GCC drops a call that only prefetches, unless it is inlined.
WW_INLINE void prefetch_text(std::string_view text) {
  for (size_t at = 0; at < min_of<size_t>(text.size(), 256); at += 64) prefetch(text.data() + at);
}
/// How many reads ahead prefetch_text is called.
constexpr size_t reads_ahead = 12;

/// Owns the text of reads that had to be changed.
using KeptTexts = std::list<std::string>;

/// Returns the message for a read whose bases and qualities differ in number.
std::string unequal_lengths(const Read& read);

/// Returns a mate's name without a final "/1", "/2" or "/3".
inline std::string_view without_slash_number(std::string_view name) {
  const bool has_number =
      name.size() >= 2 && name[name.size() - 2] == '/' && name.back() >= '1' && name.back() <= '3';
  return name.substr(0, name.size() - (has_number ? 2 : 0));
}
/// Returns a read's name as bwa takes it: the header's first word, less a final slash and digit.
inline std::string_view mem_name_in(std::string_view header) {
  const std::string_view name = name_in(header);
  const bool has_number =
      name.size() > 2 && name[name.size() - 2] == '/' && name.back() >= '0' && name.back() <= '9';
  return name.substr(0, name.size() - (has_number ? 2 : 0));
}
inline bool has_dot_number(std::string_view name) {
  return name.ends_with(".1") || name.ends_with(".2");
}
/// Returns whether two names differ only in a final ".1" and ".2".
inline bool differ_in_dot_number(std::string_view a, std::string_view b) {
  return has_dot_number(a) && has_dot_number(b) && a.back() != b.back() &&
         a.substr(0, a.size() - 1) == b.substr(0, b.size() - 1);
}

struct ReadBatch {
  enum class Kind { fastq, fasta, line };

  /// Sets `infos` and `bases` from the reads, which must have been cleaned.
  void encode(const Policy& policy, ThreadPool& pool);
  ReadsRequest request_from(size_t first) const {
    return {{infos.data() + first, infos.size() - first},
            {bases.as<const ReadBase>().data(), bases.size()},
            first_read + first};
  }

  std::array<Sequences, 2> files;  // the text that the reads point into
  std::array<Kind, 2> kinds{};     // the formats of first and second mates
  KeptTexts kept;
  u64 first_read = 0;                // the number of reads in earlier batches
  std::array<u64, 2> input_bytes{};  // how much of the job's files was read before it, and with it
  LargeVector<Read> reads;
  LargeVector<ReadInfo> infos;
  Buffer bases;
};

/// The reads of a batch from `first` on that were aligned together, with their results.
struct AlignedPart {
  std::shared_ptr<const ReadBatch> batch;
  size_t first;
  std::shared_ptr<const AlignedReads> aligned;

  size_t size() const { return aligned->results.size(); }
  const Read& read(size_t i) const { return batch->reads[first + i]; }
  const ReadInfo& info(size_t i) const { return batch->infos[first + i]; }
  const ReadResult& result(size_t i) const { return aligned->results[i]; }

  /// Each record has a slot of its own, so that threads can share even one read's records.
  size_t slots() const { return size() + aligned->reports.size(); }
  size_t first_slot(size_t i) const { return i + result(i).first_report; }
  static constexpr size_t slots_per_piece = 2048;
};

}  // namespace warpwheel::detail
