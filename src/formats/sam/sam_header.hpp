// The header of a file of alignments, and the reference's sequences as it lists them.
#pragma once

#include <algorithm>
#include <list>

#include "align/aligner.hpp"
#include "warpwheel/align.hpp"

namespace warpwheel::detail {

class SamHeader {
 public:
  struct Sequence {
    std::string_view name;
    u64 start;  // the position in the index's text
    u64 length;
    bool is_alt;
  };

  /// The arguments must outlive the SamHeader. @throw InvalidData if a name is repeated
  SamHeader(const IndexContents& index, const SamOptions& options, const MemRules& mem = {});

  /// @throw InvalidArgument
  static void require_valid(const SamOptions& options);

  /// `digests` is empty, or holds the M5 of each @SQ line. An empty string leaves that M5 out.
  std::string text(bool is_sorted = false, std::span<const std::string> digests = {}) const;

  /// Returns false if the options' own @SQ lines differ from `sequences` in a name or a length.
  bool lists_own_sequences() const;

  /// SAM has no sequence of length 0, so these are the index's records that have letters.
  std::span<const Sequence> sequences() const { return sequences_; }
  SamPlace place_of(u64 record, u64 text_position) const {
    const u32 number = numbers_[record];
    const Sequence& sequence = sequences_[number];
    return {number, sequence.name, static_cast<std::int64_t>(text_position - sequence.start + 1)};
  }

 private:
  const SamOptions& options_;
  bool is_mem_;
  std::vector<Sequence> sequences_;
  std::vector<u32> numbers_;           // for each record, its place among `sequences_`
  std::list<std::string> made_names_;  // for records without a name
};

inline size_t first_blank(std::string_view text) {
  return std::ranges::find_if(text, [](u8 c) { return c <= ' '; }) - text.begin();
}

}  // namespace warpwheel::detail
