#include "io/jsonl/json_line.hpp"

#include <fmt/format.h>
#include <simdjson.h>
#include <utf8.h>

#include <optional>

#include "host/quoting.hpp"
#include "io/input/file_kind.hpp"

namespace warpwheel::detail {
namespace {

namespace ondemand = simdjson::ondemand;

constexpr std::string_view blanks = " \t\r\n";

/// simdjson aborts if an allocation fails while it picks the code for this processor. This makes it
/// pick at start-up.
[[maybe_unused]] const std::string& chosen_kernels = simdjson::get_active_implementation()->name();

/// simdjson crashes if it cannot allocate its string buffer. So a trial mapping of that much memory
/// comes first, and throws.
void grow_parser(ondemand::parser& parser, size_t line_bytes) {
  constexpr size_t buffer_bytes_per_byte = 6;
  const size_t capacity = line_bytes + std::min<size_t>(line_bytes, 1 << 20);
  Mapping::anonymous(buffer_bytes_per_byte * capacity);
  if (parser.allocate(capacity) == simdjson::MEMALLOC) throw std::bad_alloc();
}

std::string_view cause_of(simdjson::error_code code) {
  switch (code) {
    case simdjson::UTF8_ERROR:
      return "it is not UTF-8";
    case simdjson::STRING_ERROR:
      return "a string has a bad escape, or half of a surrogate pair";
    case simdjson::UNESCAPED_CHARS:
      return "a string has a control character that is not escaped";
    case simdjson::UNCLOSED_STRING:
    case simdjson::INCOMPLETE_ARRAY_OR_OBJECT:
      return "it is not one whole JSON object";
    case simdjson::CAPACITY:
      return "it is longer than 4 GB";
    default:
      return "it is not valid JSON";
  }
}

/// Checks values, and spells them as Python would if there is a buffer for that.
class ValueWalker {
 public:
  explicit ValueWalker(TextBuffer* json) : json_(json) {}

  /// Leaves out the fields for which take(key, value) returns true.
  template <class Take>
  void walk_object(ondemand::object object, unsigned depth, Take take) {
    std::string_view separator;
    put("{");
    for (ondemand::field field : object) {
      const std::string_view key = field.unescaped_key();
      if (take(key, field.value())) continue;
      put(std::exchange(separator, ", "));
      put_string(key);
      put(": ");
      walk(field.value(), depth + 1);
    }
    put("}");
  }

 private:
  static constexpr unsigned deepest = 500;

  static bool take_none(std::string_view /*key*/, ondemand::value& /*value*/) { return false; }
  void put(std::string_view text) {
    if (json_ != nullptr) json_->add(text);
  }
  void put_string(std::string_view text) {
    if (json_ != nullptr) add_json_string(text, *json_);
  }

  void walk(ondemand::value value, unsigned depth) {
    if (depth > deepest) throw InvalidData(fmt::format("it is nested over {} deep", deepest));
    std::string_view token = value.raw_json_token();
    token = token.substr(0, token.find_last_not_of(blanks) + 1);
    if (token.starts_with('"')) return put_string(value.get_string());
    if (token == "{") return walk_object(value.get_object(), depth, take_none);
    if (token != "[") return walk_scalar(value, token);
    std::string_view separator;
    put("[");
    for (const ondemand::value item : value.get_array()) {
      put(std::exchange(separator, ", "));
      walk(item, depth + 1);
    }
    put("]");
  }

  void walk_scalar(ondemand::value value, std::string_view token) {
    for (const char* word : {"true", "false", "null", "NaN", "Infinity", "-Infinity"}) {
      if (token == word) return put(token);
    }
    // simdjson checks the grammar. Its value can be wrong past 19 digits, and it refuses overflow.
    const simdjson::error_code fault = value.get_double().error();
    if (fault == simdjson::SUCCESS && json_ == nullptr) return;
    double number = token.starts_with('-') ? -0.0 : 0.0;
    const auto [end, range] = std::from_chars(token.begin(), token.end(), number);
    const bool overflows = fault != simdjson::SUCCESS;
    if (overflows && (range != std::errc::result_out_of_range || end != token.end()))
      throw simdjson::simdjson_error(fault);
    if (token.find_first_of(".eE") == std::string_view::npos) return put(token);
    if (overflows) return put(token.starts_with('-') ? "-Infinity" : "Infinity");
    const std::string shortest = fmt::format("{}", number);
    json_->add(shortest, shortest.find_first_of(".e") == std::string::npos ? ".0" : "");
  }

  TextBuffer* json_;
};

}  // namespace

std::string_view clean_line(std::string_view line) {
  line = without_byte_order_mark(line);
  if (line.find_first_not_of(blanks) == std::string_view::npos) return {};
  return line.substr(0, line.find_last_not_of("\r\n") + 1);
}

struct JsonLineParser::State {
  std::string field;
  ondemand::parser parser;
  std::string padded;
};

JsonLineParser::JsonLineParser(std::string field) : state_(std::make_unique<State>()) {
  state_->field = std::move(field);
}
JsonLineParser::JsonLineParser(JsonLineParser&& other) noexcept = default;
JsonLineParser::~JsonLineParser() = default;

JsonLineParser::Text JsonLineParser::parse(std::string_view line, const char* readable_end,
                                           TextBuffer* others) {
  const size_t padded_size = line.size() + simdjson::SIMDJSON_PADDING;
  const char* start = line.data();
  if (static_cast<size_t>(readable_end - start) < padded_size)
    start = state_->padded.assign(line).append(simdjson::SIMDJSON_PADDING, ' ').data();
  if (line[line.find_first_not_of(blanks)] != '{')
    throw InvalidData("it is not a JSON object, which each line of JSON Lines must be");
  if (state_->parser.capacity() < line.size()) grow_parser(state_->parser, line.size());
  std::optional<Text> text;
  try {
    ondemand::document document = state_->parser.iterate(start, line.size(), padded_size);
    const auto take_text = [&](std::string_view key, ondemand::value& value) {
      if (key != state_->field) return false;
      const char* const quote = value.raw_json_token().data();
      if (*quote != '"')
        throw InvalidData(fmt::format("its field '{}' is not a string", printable(key)));
      text = {value.get_string(), static_cast<size_t>(quote + 1 - start)};
      return true;
    };
    ValueWalker(others).walk_object(document.get_object(), 0, take_text);
    if (document.current_location().error() == simdjson::SUCCESS)
      throw InvalidData("more follows its JSON object; is a line feed missing?");
  } catch (const simdjson::simdjson_error& error) {
    if (error.error() == simdjson::MEMALLOC) throw std::bad_alloc();
    throw InvalidData(std::string(cause_of(error.error())));
  }
  if (text) return *text;
  throw InvalidData(
      fmt::format("it has no field '{}'; --field names another", printable(state_->field)));
}

void add_json_string(std::string_view text, TextBuffer& json) {
  constexpr std::u16string_view escaped = u"\"\\\b\f\n\r\t";
  json.add('"');
  for (const char16_t unit : utf8::utf8to16(utf8::replace_invalid(text))) {
    if (const size_t at = escaped.find(unit); at != std::u16string_view::npos) {
      json.add('\\', "\"\\bfnrt"[at]);
    } else if (unit >= ' ' && unit <= '~') {
      json.add(static_cast<char>(unit));
    } else {
      json.add(fmt::format("\\u{:04x}", static_cast<unsigned>(unit)));
    }
  }
  json.add('"');
}

const char* skip_decoded(const char* spelling, size_t count) {
  for (;;) {
    const auto* const escape = static_cast<const char*>(std::memchr(spelling, '\\', count));
    if (escape == nullptr) return spelling + count;
    unsigned unit = 0;
    if (escape[1] == 'u') std::from_chars(escape + 2, escape + 6, unit, 16);
    const bool is_pair = unit >> 10 == 0xD800 >> 10;
    const size_t bytes = is_pair ? 4 : unit < 0x80 ? 1 : unit < 0x800 ? 2 : 3;
    count -= escape - spelling + bytes;
    spelling = escape + (is_pair ? 12 : escape[1] == 'u' ? 6 : 2);
  }
}

}  // namespace warpwheel::detail
