// Translates bwa mem's options into the aligner's settings, and gives its mapping qualities.
#pragma once

#include "align/policy.hpp"

namespace warpwheel::detail {

class MemPolicy final : public Policy {
 public:
  /// @throw InvalidArgument
  explicit MemPolicy(const MemOptions& options);

  ReadInfo describe(u32 length, u32 ns, Role role) const override;
  u32 work_per_base() const override { return options_.reports_all ? 4 : 1; }

  const MemOptions& options() const { return options_; }
  /// Takes the reference's records of these names, and of the options', for ALT contigs. Returns
  /// how many there are.
  size_t find_alt_contigs(const IndexContents& index, std::span<const std::string> names = {});
  void set_inserts(const Array<InsertRange, orientations>& inserts);

  /// Returns the MAPQ of a part, or of a mate in a chosen pair. `mate` is null unless it is one.
  u32 mapping_quality(const Alignment& alignment, const Standing& own, const Standing* mate) const;

 private:
  double single_quality(const Alignment& alignment, const Standing& own) const;

  MemOptions options_;
  std::vector<i32> insert_costs_;
  std::vector<u8> alt_records_;
};

/// Returns bwa mem's policy if the options have one, and otherwise bowtie2's. @throw
/// InvalidArgument
std::unique_ptr<Policy> make_policy(const AlignOptions& options);

}  // namespace warpwheel::detail
