#include "formats/sam/bam_record.hpp"

#include <fmt/format.h>

#include "host/quoting.hpp"
#include "host/tuned.hpp"
#include "io/input/byte_source.hpp"
#include "text/byte_lanes.hpp"

namespace warpwheel::detail {
namespace {

constexpr u16 unplaced_bin = 4680;
constexpr char absent_quality = '\xFF';

u32 reference_length(u32 operation) {
  constexpr u32 takes_reference = 0b110001101;  // M, D, N, = and X
  return (takes_reference >> (operation & 15) & 1) * (operation >> 4);
}

/// Returns BAM's codes for A, C, G, T and N, and 0 for any other byte.
ByteLanes codes_of(ByteLanes letters) {
  const auto when = [letters](u8 letter, u8 code) {
    return std::bit_cast<ByteLanes>(letters == letter) & code;
  };
  return when('A', 1) | when('C', 2) | when('G', 4) | when('T', 8) | when('N', 15);
}

void add_bases(std::string_view letters, std::string_view qualities, TextBuffer& bytes) {
  using Pairs = u16 __attribute__((vector_size(byte_lanes)));
  using Packed = u8 __attribute__((vector_size(byte_lanes / 2)));
  // The codes are written a byte each, and then packed in place.
  char* const next = bytes.reserve(2 * letters.size() + byte_lanes);
  map_lanes(letters, false, next, [](ByteLanes lanes) { return codes_of(lanes); });
  std::memset(next + letters.size(), 0, byte_lanes);
  for (size_t first = 0; first < letters.size(); first += byte_lanes) {
    const auto pairs = std::bit_cast<Pairs>(load_lanes(next + first));
    const Packed packed = __builtin_convertvector(pairs << 4 | pairs >> 8, Packed);
    std::memcpy(next + first / 2, &packed, sizeof packed);
  }
  char* const target = next + ceil_div<size_t>(letters.size(), 2);
  map_lanes(qualities, false, target, [](ByteLanes lanes) { return lanes - '!'; });
  if (qualities.empty()) std::memset(target, absent_quality, letters.size());
  bytes.advance_to(target + letters.size());
}

[[noreturn, gnu::noinline]] void refuse(const SamRecord& record, std::string_view cause) {
  throw InvalidData(fmt::format("the record of {} cannot be sorted or stored as BAM or CRAM: {}",
                                printable(record.name), cause));
}

}  // namespace

void require_fit_for_bam(const SamHeader& header) {
  if (!header.lists_own_sequences())
    throw InvalidData("the @SQ lines of -H must have its names and lengths, in its order");
  for (const SamHeader::Sequence& sequence : header.sequences()) {
    if (sequence.length <= INT32_MAX) continue;
    throw InvalidData(fmt::format(
        "{} has {} bases, but BAM, CRAM and sorting take sequences below 2^31; write unsorted SAM",
        printable(sequence.name), sequence.length));
  }
}

std::string bam_header(const SamHeader& header, std::string_view text) {
  if (text.size() > INT32_MAX) throw InvalidData("BAM cannot hold a header of over 2 GiB");
  TextBuffer bytes;
  bytes.add("BAM\1", raw<u32>(text.size()), text, raw<u32>(header.sequences().size()));
  for (const SamHeader::Sequence& sequence : header.sequences())
    bytes.add(raw<u32>(sequence.name.size() + 1), sequence.name, '\0', raw<u32>(sequence.length));
  return std::string(as_text(bytes.bytes()));
}

void add_bam_record(const SamRecord& record, TextBuffer& bytes) {
  if (record.cigar.size() > UINT16_MAX) refuse(record, "its CIGAR has over 65535 operations");
  const size_t start = bytes.bytes().size();
  run_tuned([&] {
    bytes.advance_to(bytes.reserve(sizeof(BamFields)) + sizeof(BamFields));
    bytes.add(record.name, '\0');
    for (const u32 operation : record.cigar) bytes.add(raw(operation));
    add_bases(record.letters, record.qualities, bytes);
  });
  add_bam_tags(record.tags, bytes);
  if (!add_comment_as_bam_tags(record.comment, bytes))
    refuse(record, "its comment must be SAM tags");

  u32 covered = 0;
  for (const u32 operation : record.cigar) covered += reference_length(operation);
  const std::int64_t begin = record.place.position - 1;
  const size_t size = bytes.bytes().size() - start;
  const BamFields fields{
      static_cast<u32>(size - sizeof(u32)),
      static_cast<std::int32_t>(record.place.sequence),
      static_cast<std::int32_t>(begin),
      static_cast<u8>(record.name.size() + 1),
      record.mapping_quality,
      begin < 0 ? unplaced_bin
                : static_cast<u16>(bin_of(begin, begin + max_of(covered, 1U), bai_depth).number),
      static_cast<u16>(record.cigar.size()),
      record.flags,
      static_cast<u32>(record.letters.size()),
      static_cast<std::int32_t>(record.mate_place.sequence),
      static_cast<std::int32_t>(record.mate_place.position - 1),
      static_cast<std::int32_t>(record.template_length)};
  std::memcpy(bytes.reserve(0) - size, &fields, sizeof fields);
}

BamInterval interval_of(std::string_view record) {
  const auto fields = take_raw<BamFields>(record);
  record.remove_prefix(fields.name_bytes);
  u32 covered = 0;
  for (u32 i = 0; i < fields.operations; ++i) covered += reference_length(take_raw<u32>(record));
  const auto begin = static_cast<u32>(fields.position);
  return {fields.sequence, begin, begin + max_of(covered, 1U),
          (fields.flags & SamRecord::unaligned) == 0};
}

SamPlace BamRecordReader::place_of(std::int32_t sequence, std::int32_t position) const {
  if (sequence < 0) return {};
  return {sequence, header_.sequences()[sequence].name, std::int64_t{position} + 1};
}

SamRecord BamRecordReader::read(std::string_view bytes) {
  const auto fields = take_raw<BamFields>(bytes);
  const std::string_view name = bytes.substr(0, fields.name_bytes - 1);
  bytes.remove_prefix(fields.name_bytes);
  cigar_.resize(fields.operations);
  for (u32& operation : cigar_) operation = take_raw<u32>(bytes);
  letters_.resize(fields.length);
  for (size_t i = 0; i < fields.length; ++i)
    letters_[i] = "=ACMGRSVTWYHKDBN"[static_cast<u8>(bytes[i / 2]) >> (i % 2 == 0 ? 4 : 0) & 15];
  bytes.remove_prefix(ceil_div(fields.length, 2U));
  qualities_ = bytes.substr(0, fields.length);
  if (qualities_.starts_with(absent_quality)) qualities_.clear();
  for (char& quality : qualities_) quality += '!';
  tags_.clear();
  spell_bam_tags(bytes.substr(fields.length), tags_);
  return {name,
          fields.flags,
          place_of(fields.sequence, fields.position),
          fields.mapping_quality,
          cigar_,
          place_of(fields.mate_sequence, fields.mate_position),
          fields.template_length,
          letters_,
          qualities_,
          {},
          as_text(tags_.bytes())};
}

}  // namespace warpwheel::detail
