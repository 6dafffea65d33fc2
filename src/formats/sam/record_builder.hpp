// Makes the records of aligned reads, with the flags and tags of the policy's peer.
#pragma once

#include "align/mem_policy.hpp"
#include "align/read_batch.hpp"
#include "formats/sam/sam_header.hpp"

namespace warpwheel::detail {

class RecordBuilder {
 public:
  /// `read` is the index of the record's read in its part. The record lasts for the call.
  using Consume = std::function<void(const SamRecord& record, size_t read)>;

  /// The arguments must outlive the RecordBuilder. `comments` is empty, or has the XR tag of each
  /// of the index's records. @throw InvalidData
  RecordBuilder(const IndexContents& index, const Policy& policy, const SamOptions& options,
                std::span<const std::string> comments = {})
      : index_(index),
        policy_(policy),
        options_(options),
        comments_(comments),
        header_(index, options, policy.settings.mem) {}

  const SamHeader& header() const { return header_; }
  /// Makes the records in the part's slots from `begin` up to `end`.
  void build(const AlignedPart& part, size_t begin, size_t end, const Consume& consume) const {
    policy_.settings.mem.is_on ? build_as_mem(part, begin, end, consume)
                               : build_as_bowtie2(part, begin, end, consume);
  }

 private:
  class Bowtie2Piece;
  class MemPiece;

  void build_as_bowtie2(const AlignedPart& part, size_t begin, size_t end,
                        const Consume& consume) const;
  /// All records of a read or pair belong to its first slot.
  void build_as_mem(const AlignedPart& part, size_t begin, size_t end,
                    const Consume& consume) const;

  const IndexContents& index_;
  const Policy& policy_;
  const SamOptions& options_;
  std::span<const std::string> comments_;
  SamHeader header_;
};

}  // namespace warpwheel::detail
