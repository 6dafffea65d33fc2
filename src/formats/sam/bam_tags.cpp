#include "formats/sam/bam_tags.hpp"

#include <fmt/format.h>

#include <utility>

namespace warpwheel::detail {
namespace {

/// Calls visit(T{}) with the type of number that BAM's letter names. Returns false if it names
/// none.
template <class Visit>
bool with_number_type(char letter, const Visit& visit) {
  switch (letter) {
    case 'c':
      return visit(std::int8_t{});
    case 'C':
      return visit(u8{});
    case 's':
      return visit(std::int16_t{});
    case 'S':
      return visit(u16{});
    case 'i':
      return visit(std::int32_t{});
    case 'I':
      return visit(u32{});
    case 'f':
      return visit(float{});
    default:
      return false;
  }
}

template <class T>
bool parse_whole(std::string_view text, T& value) {
  if (text.starts_with('+')) text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

template <class T>
bool add_parsed(std::string_view text, T value, TextBuffer& bytes) {
  if (!parse_whole(text, value)) return false;
  bytes.add(raw(value));
  return true;
}

/// `text` is the items' type, and then a comma before each item.
bool add_array(std::string_view text, TextBuffer& bytes) {
  if (text.empty()) return false;
  bytes.add(text[0], raw(static_cast<u32>(std::ranges::count(text, ','))));
  return with_number_type(text[0], [&](auto zero) {
    for (text.remove_prefix(1); text.starts_with(',');) {
      const std::string_view item = text.substr(1, text.find(',', 1) - 1);
      if (!add_parsed(item, zero, bytes)) return false;
      text.remove_prefix(1 + item.size());
    }
    return text.empty();
  });
}

bool add_spelled_tag(std::string_view field, TextBuffer& bytes) {
  if (field.size() < 5 || field[2] != ':' || field[4] != ':') return false;
  SamTag tag{{field[0], field[1]}, field[3], 0, field.substr(5)};
  if (tag.type == 'i') {
    if (!parse_whole(tag.text, tag.number) || tag.number < INT32_MIN || tag.number > UINT32_MAX)
      return false;
    add_bam_tags({&tag, 1}, bytes);
    return true;
  }
  bytes.add(field.substr(0, 2), tag.type);
  if (tag.type == 'B') return add_array(tag.text, bytes);
  if (tag.type == 'f') return add_parsed(tag.text, float{}, bytes);
  bytes.add(tag.text);
  if (tag.type == 'A') return tag.text.size() == 1;
  bytes.add('\0');
  if (tag.type == 'Z') return tag.text.find('\0') == std::string_view::npos;
  return tag.type == 'H' && tag.text.size() % 2 == 0 &&
         tag.text.find_first_not_of("0123456789ABCDEFabcdef") == std::string_view::npos;
}

void spell_number(char type, std::string_view& bytes, TextBuffer& text) {
  with_number_type(type, [&]<class T>(T /*zero*/) {
    if constexpr (std::is_integral_v<T>) {
      text.add(std::int64_t{take_raw<T>(bytes)});
    } else {
      text.add(fmt::to_string(take_raw<T>(bytes)));
    }
    return true;
  });
}

}  // namespace

void add_bam_tags(std::span<const SamTag> tags, TextBuffer& bytes) {
  for (const SamTag& tag : tags) {
    if (tag.type != 'i') {
      bytes.add(tag.name[0], tag.name[1], tag.type);
      tag.type == 'f' ? void(add_parsed(tag.text, float{}, bytes)) : bytes.add(tag.text, '\0');
      continue;
    }
    const bool is_negative = tag.number < 0;
    const u64 magnitude = is_negative ? 2 * ~tag.number : tag.number;
    const unsigned rank = (magnitude > UINT8_MAX ? 1 : 0) + (magnitude > UINT16_MAX ? 1 : 0);
    char* const next = bytes.reserve(7);
    std::memcpy(next, tag.name.data(), 2);
    next[2] = "CSIcsi"[rank + (is_negative ? 3 : 0)];
    std::memcpy(next + 3, &tag.number, 4);
    bytes.advance_to(next + 3 + (1U << rank));
  }
}

bool add_comment_as_bam_tags(std::string_view comment, TextBuffer& bytes) {
  while (!comment.empty()) {
    const std::string_view field = comment.substr(0, comment.find('\t'));
    if (!add_spelled_tag(field, bytes)) return false;
    comment.remove_prefix(min_of(comment.size(), field.size() + 1));
  }
  return true;
}

void spell_bam_tags(std::string_view bytes, TextBuffer& text) {
  while (!bytes.empty()) {
    const char type = bytes[2];
    const bool is_integer = std::string_view("cCsSiI").find(type) != std::string_view::npos;
    text.add(bytes.substr(0, 2), ':', is_integer ? 'i' : type, ':');
    bytes.remove_prefix(3);
    if (type == 'Z' || type == 'H') {
      const std::string_view value = bytes.substr(0, bytes.find('\0'));
      text.add(value);
      bytes.remove_prefix(value.size() + 1);
    } else if (type == 'A') {
      text.add(take_raw<char>(bytes));
    } else if (type == 'B') {
      const char item_type = take_raw<char>(bytes);
      text.add(item_type);
      for (u32 left = take_raw<u32>(bytes); left != 0; --left) {
        text.add(',');
        spell_number(item_type, bytes, text);
      }
    } else {
      spell_number(type, bytes, text);
    }
    if (!bytes.empty()) text.add('\t');
  }
}

}  // namespace warpwheel::detail
