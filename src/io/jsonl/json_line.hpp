// Parses the lines of a JSON Lines file, each an object with a field of text.
#pragma once

#include <memory>

#include "io/output/text_output.hpp"

namespace warpwheel::detail {

/// Returns a line without its line end and any byte-order mark, or nothing if it is blank.
std::string_view clean_line(std::string_view line);

/// One thread's parser. It also takes NaN, Infinity and integers of any size, as Python writes
/// them.
class JsonLineParser {
 public:
  struct Text {
    std::string_view decoded;  // lasts until the next call
    size_t spelling;           // the offset in the line after the opening quote
  };

  explicit JsonLineParser(std::string field);
  JsonLineParser(JsonLineParser&& other) noexcept;
  ~JsonLineParser();

  /// Checks a clean line, after which memory may be read up to `readable_end`. If `others` is
  /// given, it gets the object without the field, as Python's json.dumps spells it.
  /// @throw InvalidData
  Text parse(std::string_view line, const char* readable_end, TextBuffer* others = nullptr);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Adds a JSON string as Python's json.dumps spells it.
void add_json_string(std::string_view text, TextBuffer& json);

/// Returns the place in a JSON string's spelling that is `count` decoded bytes after `spelling`.
const char* skip_decoded(const char* spelling, size_t count);

}  // namespace warpwheel::detail
