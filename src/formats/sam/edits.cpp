#include "formats/sam/edits.hpp"

#include <algorithm>

#include "warpwheel/sam_record.hpp"

namespace warpwheel::detail {
namespace {

bool match(char read, char reference) { return read == reference && read != 'N'; }

}  // namespace

void Edits::add_operation(size_t length, char letter) {
  const auto* const found = std::ranges::find(SamRecord::cigar_letters, letter);
  cigar.push_back(length << 4 | (found - SamRecord::cigar_letters.begin()));
}

void Edits::slide_gaps_left(std::string_view letters, u32 first, bool passes_mismatches) {
  // A base of the read faces the reference's at its offset plus `diagonal_offset`.
  i64 diagonal_offset = -i64{first};
  u32 earliest = first + 1;
  for (Indel& indel : indels_) {
    const u32 inserted = max_of(-indel.length, 0);
    const u32 deleted = max_of(indel.length, 0);
    i32 added = 0;  // the mismatches that the move adds
    for (u32 at = indel.offset; at > earliest && added < 3; --at) {
      const bool matched = match(letters[at - 1], reference_[at - 1 + diagonal_offset]);
      const bool matches =
          match(letters[at - 1 + inserted], reference_[at - 1 + diagonal_offset + deleted]);
      if (!passes_mismatches && !(matched && matches)) break;
      added += (matched ? 1 : 0) - (matches ? 1 : 0);
      if (added <= 0) indel.offset = at - 1;
    }
    diagonal_offset += indel.length;
    earliest = indel.offset + inserted + 1;
  }
}

void Edits::compare(std::string_view letters, const char* reference, bool has_match_operators) {
  if (letters.empty()) return;
  if (!has_match_operators) add_operation(letters.size(), 'M');
  for (size_t at = 0; at < letters.size();) {
    const size_t first = at;
    while (reference_ns == 0 && at + 8 <= letters.size() &&
           std::memcmp(&letters[at], reference + at, 8) == 0)
      at += 8;
    while (at < letters.size() && match(letters[at], reference[at])) ++at;
    if (has_match_operators && at != first) add_operation(at - first, '=');
    unbroken_ += at - first;
    const size_t first_mismatch = at;
    for (; at < letters.size() && !match(letters[at], reference[at]); ++at)
      md.add(std::exchange(unbroken_, 0), reference[at]);
    if (has_match_operators && at != first_mismatch) add_operation(at - first_mismatch, 'X');
    mismatches += at - first_mismatch;
  }
}

void Edits::describe(const AlignmentRecord& report, std::span<const Indel> all_indels,
                     std::string_view letters, const IndexContents& index, Style style) {
  const bool has_match_operators = style == Style::match_operators;
  const Alignment& alignment = report.alignment;
  reference_.resize(alignment.end() - alignment.begin());
  reference_ns = index.unpack(alignment.begin(), reference_);
  indels_.clear();
  for (u32 d = 0; d < 2; ++d) {
    if (report.indels[d] != 0)
      std::ranges::copy(all_indels.subspan(report.first_indel[d], report.indels[d]),
                        std::back_inserter(indels_));
  }
  slide_gaps_left(letters, alignment.read_begin(), style == Style::leftmost_gaps);
  cigar.clear();
  md.clear();
  mismatches = gapped_bases = unbroken_ = 0;
  gaps = indels_.size();
  u32 at = alignment.read_begin();
  const char* facing = reference_.data();
  if (at != 0) add_operation(at, 'S');
  for (const Indel& indel : indels_) {
    compare(letters.substr(at, indel.offset - at), facing, has_match_operators);
    facing += indel.offset - at;
    at = indel.offset;
    const u32 length = std::abs(indel.length);
    gapped_bases += length;
    add_operation(length, indel.length > 0 ? 'D' : 'I');
    if (indel.length > 0) {
      md.add(std::exchange(unbroken_, 0), '^', std::string_view(facing, length));
      facing += length;
    } else {
      at += length;
    }
  }
  compare(letters.substr(at, alignment.read_end() - at), facing, has_match_operators);
  md.add(unbroken_);
  if (alignment.read_end() != letters.size())
    add_operation(letters.size() - alignment.read_end(), 'S');
}

}  // namespace warpwheel::detail
