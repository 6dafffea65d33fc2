// A policy translates a peer's options into the aligner's settings, and into limits for each read
// length. AlignPolicy is bowtie2's.
#pragma once

#include "align/aligner.hpp"
#include "warpwheel/align.hpp"

namespace warpwheel::detail {

class Policy {
 public:
  Policy() = default;
  Policy(const Policy&) = delete;  // the settings may point into a policy
  Policy& operator=(const Policy&) = delete;
  virtual ~Policy() = default;

  /// Sets every field but `first_base` and `salt`, for a read with `ns` bases that are N.
  virtual ReadInfo describe(u32 length, u32 ns, Role role) const = 0;
  /// Estimates the cost of a base, as a multiple of its cost in the default search.
  virtual u32 work_per_base() const = 0;

  AlignSettings settings{};
};

class AlignPolicy final : public Policy {
 public:
  /// @throw InvalidArgument
  explicit AlignPolicy(const AlignOptions& options);

  ReadInfo describe(u32 length, u32 ns, Role role) const override;
  /// Returns the YF tag's reason for not aligning such a read, or nothing if the read is aligned.
  std::string_view filter_of(u32 length, u32 ns) const;
  /// Returns whether an end-to-end --score-min is above 0. Such a minimum counts as 0.
  bool has_positive_minimum() const;

  /// Returns bowtie2's MAPQ. For a pair, each argument is the sum over both mates. `second` may be
  /// no_score.
  u32 mapping_quality(i64 best, i64 second, i64 min_score, u64 length) const;
  bool reports_several() const { return options_.alignments != 0; }
  /// Under -k 1, bowtie2 stops before it finds a second alignment, so none may be shown.
  bool knows_second() const { return options_.alignments != 1; }
  u32 work_per_base() const override { return min_of(settings.reports / 16 + 1, 32U); }

 private:
  ReadInfo describe_length(u32 length) const;
  i32 least_score(u32 length) const;
  u32 longest_gap(u32 length) const;

  AlignOptions options_;
  LengthFunction min_score_;
  LengthFunction seed_interval_;
  u32 seed_length_;
  std::vector<ReadInfo> by_length_;  // a cache for the usual lengths
};

}  // namespace warpwheel::detail
