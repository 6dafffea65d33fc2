// Sums up how much of each genome is aligned, and how well.
#pragma once

#include <string>

#include "wga/record_pair.hpp"

namespace warpwheel::detail::wga {

class GenomeSummary {
 public:
  explicit GenomeSummary(std::span<const NamedSequence> reference);

  /// Adds a batch of queries with all of their alignments.
  void add(std::span<const GenomeAlignment> alignments, std::span<const NamedSequence> queries);
  std::string text();

 private:
  struct Range {
    u64 record;
    u64 begin;
    u64 end;
  };

  /// Joins the ranges that overlap, and returns the letters that they cover.
  static u64 merge(std::vector<Range>& ranges);

  std::vector<Range> reference_ranges_;
  size_t merged_ranges_ = 0;
  u64 reference_letters_ = 0;
  u64 query_letters_ = 0;
  u64 aligned_query_letters_ = 0;
  u64 alignments_ = 0;
  u64 columns_ = 0;
  u64 errors_ = 0;
};

}  // namespace warpwheel::detail::wga
