// An alignment as a binary record. A line of SAM and a record of BAM are both written from it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace warpwheel {

struct SamTag {
  std::array<char, 2> name;
  char type;  ///< SAM's letter; the value is `number` for 'i', and `text` for any other
  std::int64_t number;
  std::string_view text;
};

struct SamPlace {
  std::int64_t sequence = -1;  ///< counts the header's @SQ lines from 0; -1 for none
  std::string_view name = "*";
  std::int64_t position = 0;  ///< counts from 1; 0 for none
};

struct SamRecord {
  enum Flag : std::uint16_t {
    paired = 0x1,
    proper = 0x2,
    unaligned = 0x4,
    mate_unaligned = 0x8,
    reverse = 0x10,
    mate_reverse = 0x20,
    first_mate = 0x40,
    second_mate = 0x80,
    secondary = 0x100,
    duplicate = 0x400,
    supplementary = 0x800,
  };
  static constexpr std::string_view cigar_letters = "MIDNSHP=X";

  std::string_view name;
  std::uint16_t flags = 0;
  SamPlace place;
  std::uint8_t mapping_quality = 0;
  /// Each operation is 16 times its length, plus its index in `cigar_letters`.
  std::span<const std::uint32_t> cigar;
  SamPlace mate_place;
  std::int64_t template_length = 0;
  std::string_view letters;    ///< A, C, G, T and N, on the reference's strand; may be empty
  std::string_view qualities;  ///< Phred+33, one for each letter; empty if they are unknown
  std::span<const SamTag> tags;
  std::string_view comment;  ///< further tags that came with the read, in SAM's spelling
};

}  // namespace warpwheel
