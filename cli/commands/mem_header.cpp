#include "commands/mem_header.hpp"

#include <algorithm>

#include "host/quoting.hpp"
#include "io/input/file_kind.hpp"
#include "io/input/input_file.hpp"

namespace warpwheel::cli {
namespace {

std::string unescaped(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    const size_t escape = text[i] == '\\' && i + 1 < text.size()
                              ? std::string_view("tn\\").find(text[i + 1])
                              : std::string_view::npos;
    plain += escape == std::string_view::npos ? text[i] : "\t\n\\"[escape];
    i += escape == std::string_view::npos ? 0 : 1;
  }
  return plain;
}

}  // namespace

void set_read_group(const std::string& line, SamOptions& options) {
  if (line.find('\t') != std::string::npos) throw UsageError("write each tab as \\t");
  const std::vector<std::string> fields = split(unescaped(line), '\t');
  if (fields[0] != "@RG") throw UsageError("the line must start with @RG\\t");
  options.read_group.clear();
  options.read_group_fields.clear();
  for (const std::string& field : std::span(fields).subspan(1)) {
    if (field.empty()) continue;
    if (field.find(':') != 2 || std::ranges::any_of(field, [](unsigned char c) { return c < ' '; }))
      throw UsageError(detail::printable(field) + " is no field, such as SM:sample");
    if (!field.starts_with("ID:")) {
      options.read_group_fields.push_back(field);
    } else if (!std::exchange(options.read_group, field.substr(3)).empty()) {
      throw UsageError("the line has two ID fields");
    }
  }
  if (options.read_group.empty()) throw UsageError("the line needs an ID field");
}

void add_header_lines(const std::string& value, SamOptions& options) {
  std::string text = value;
  if (!value.starts_with('@')) {
    detail::InputFile file(value);
    text = detail::without_byte_order_mark(detail::as_text(file.take(SIZE_MAX)));
  }
  for (std::string& line : split(unescaped(text), '\n')) {
    if (line.ends_with('\r')) line.pop_back();
    if (line.empty()) continue;
    if (line[0] != '@')
      throw UsageError(detail::printable(value.substr(0, 200)) + ": a line does not start with @");
    options.header_lines.push_back(std::move(line));
  }
}

}  // namespace warpwheel::cli
