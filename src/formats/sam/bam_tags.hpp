// The optional fields of a record, to and from BAM's encoding.
#pragma once

#include <bit>

#include "backend/portable.hpp"
#include "io/output/text_output.hpp"
#include "warpwheel/sam_record.hpp"

namespace warpwheel::detail {

static_assert(std::endian::native == std::endian::little, "BAM's numbers are copied as they are");

/// Returns the bytes of a value.
template <class T>
std::string_view raw(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// Removes a value from the front of `bytes`, and returns it.
template <class T>
T take_raw(std::string_view& bytes) {
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);
  bytes.remove_prefix(sizeof value);
  return value;
}

/// Adds tags of the types i, f and Z. A number gets the smallest type that holds it.
void add_bam_tags(std::span<const SamTag> tags, TextBuffer& bytes);
/// Adds the tags that a read's comment spells out. Returns false if it is anything else.
bool add_comment_as_bam_tags(std::string_view comment, TextBuffer& bytes);
/// Adds the tags of a record from add_bam_record in SAM's spelling, with tabs between them.
void spell_bam_tags(std::string_view bytes, TextBuffer& text);

}  // namespace warpwheel::detail
