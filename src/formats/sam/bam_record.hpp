// A header and a record in BAM's layout, before compression.
#pragma once

#include "formats/sam/bam_tags.hpp"
#include "formats/sam/sam_header.hpp"

namespace warpwheel::detail {

/// A record's fixed fields. Its name, CIGAR, letters, qualities and tags follow them.
struct BamFields {
  u32 rest_bytes;  // the size of the record after this field
  std::int32_t sequence;
  std::int32_t position;  // counts from 0
  u8 name_bytes;
  u8 mapping_quality;
  u16 bin;
  u16 operations;
  u16 flags;
  u32 length;
  std::int32_t mate_sequence;
  std::int32_t mate_position;
  std::int32_t template_length;
};
static_assert(sizeof(BamFields) == 36);

/// The positions that a record covers, from 0. A record that covers none counts as covering one.
struct BamInterval {
  std::int32_t sequence;
  u32 begin;
  u32 end;
  bool is_aligned;
};

/// Bins form a tree of eight branches, whose leaves span 2^leaf_bits positions.
constexpr unsigned leaf_bits = 14;
constexpr unsigned bai_depth = 5;

constexpr u32 first_bin_at(unsigned level) { return ((u32{1} << 3 * level) - 1) / 7; }

struct Bin {
  u32 number;
  unsigned level;
};

/// Returns the smallest bin that holds the positions from `begin` up to `end`.
inline Bin bin_of(u64 begin, u64 end, unsigned depth) {
  const unsigned above = (std::bit_width((begin ^ (end - 1)) >> leaf_bits) + 2) / 3;
  const unsigned level = depth - min_of(above, depth);
  return {
      level == 0 ? 0 : static_cast<u32>(first_bin_at(level) + (begin >> (leaf_bits + 3 * above))),
      level};
}

/// @throw InvalidData if a sequence is too long for BAM's positions, or the header lists others
void require_fit_for_bam(const SamHeader& header);
std::string bam_header(const SamHeader& header, std::string_view text);

/// @throw InvalidData if BAM cannot hold the record
void add_bam_record(const SamRecord& record, TextBuffer& bytes);
BamInterval interval_of(std::string_view record);

/// Turns records from add_bam_record back into SamRecords, with all tags in `comment`.
class BamRecordReader {
 public:
  explicit BamRecordReader(const SamHeader& header) : header_(header) {}

  /// The result lasts until the next call.
  SamRecord read(std::string_view bytes);

 private:
  SamPlace place_of(std::int32_t sequence, std::int32_t position) const;

  const SamHeader& header_;
  std::vector<u32> cigar_;
  std::string letters_;
  std::string qualities_;
  TextBuffer tags_;
};

}  // namespace warpwheel::detail
