// The counts that bowtie2 prints at its end, in the text that MultiQC reads.
#pragma once

#include "formats/sam.hpp"

namespace warpwheel::detail {

class AlignSummary {
 public:
  explicit AlignSummary(const AlignPolicy& policy) : policy_(policy) {}

  void add(const AlignedPart& part);
  std::string text() const;

 private:
  /// Of those that aligned 0 times, once, and more often.
  using Times = std::array<u64, 3>;

  const AlignPolicy& policy_;
  Times singles_{};
  Times pairs_{};  // concordantly
  Times mates_{};  // of pairs that are neither concordant nor discordant
  u64 discordant_ = 0;
};

}  // namespace warpwheel::detail
