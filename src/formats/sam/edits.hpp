// How a read differs from the reference where it is aligned: SAM's CIGAR, MD and counts.
#pragma once

#include <string>
#include <vector>

#include "align/aligner.hpp"
#include "io/output/text_output.hpp"

namespace warpwheel::detail {

/// An Edits object reuses its buffers from one alignment to the next.
class Edits {
 public:
  /// Gaps always move left across matches. `leftmost_gaps` also moves them across mismatches, as
  /// long as that adds none.
  enum class Style { plain, match_operators, leftmost_gaps };

  /// `letters` is the whole read on the reference's strand, of A, C, G, T and N.
  void describe(const AlignmentRecord& report, std::span<const Indel> all_indels,
                std::string_view letters, const IndexContents& index, Style style);

  std::vector<u32> cigar;  // as in SamRecord
  TextBuffer md;
  u32 reference_ns = 0;
  u32 mismatches = 0;
  u32 gaps = 0;
  u32 gapped_bases = 0;

 private:
  void add_operation(size_t length, char letter);
  void slide_gaps_left(std::string_view letters, u32 first, bool passes_mismatches);
  /// Compares an ungapped stretch of the read with the reference bases that face it.
  void compare(std::string_view letters, const char* reference, bool has_match_operators);

  std::string reference_;
  std::vector<Indel> indels_;
  u32 unbroken_ = 0;  // matches since MD's last event
};

}  // namespace warpwheel::detail
