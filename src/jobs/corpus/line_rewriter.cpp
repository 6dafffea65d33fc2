#include "jobs/corpus/line_rewriter.hpp"

#include "repeats/ranges.hpp"
#include "warpwheel/error.hpp"

namespace warpwheel::detail {
namespace {

/// Adds a line without its marked ranges. `origin` is the position of its text. Returns the number
/// of bytes that the text has lost.
u64 add_cut_line(std::string_view line, const JsonLineParser::Text& text,
                 std::span<const Superwindow> marks, u32 window_length, u64 origin,
                 TextBuffer& lines) {
  const char* copied = line.data();
  const char* spelling = copied + text.spelling;
  u64 decoded = 0;
  u64 lost = 0;
  const auto cut = [&](std::optional<ByteRange> joined) {
    if (!joined) return;
    if (joined->end > text.decoded.size()) throw FileError("an input changed while it was read");
    const auto [begin, end] = shrink_to_characters(*joined, text.decoded);
    if (begin == end) return;
    spelling = skip_decoded(spelling, begin - decoded);
    lines.add(std::string_view(copied, spelling));
    copied = spelling = skip_decoded(spelling, end - begin);
    decoded = end;
    lost += end - begin;
  };
  RangeJoiner joiner;
  for (const Superwindow& own : marks) cut(joiner.add(range_of(own, window_length, origin)));
  cut(joiner.finish());
  lines.add(line.substr(copied - line.data()), '\n');
  return lost;
}

}  // namespace

Removed rewrite_lines(JsonDocuments& documents, const JoinedBatch& batch, const Piece& piece,
                      u32 window_length, unsigned worker, TextBuffer& lines) {
  Removed removed;
  std::span<const Superwindow> marks = batch.within(piece);
  for (Piece line{piece.offset, {}}; line.end() < piece.end();) {
    line = line_at(piece, line.end());
    const std::string_view clean = clean_line(line.bytes);
    if (clean.empty()) continue;
    size_t count = 0;
    while (count < marks.size() && marks[count].position < batch.file_start + line.end()) ++count;
    if (count == 0) {
      lines.add(clean, '\n');
      continue;
    }
    const size_t size_before = lines.bytes().size();
    const JsonLineParser::Text text = documents.parse(clean, worker);
    const u64 lost = add_cut_line(clean, text, marks.first(count), window_length,
                                  batch.file_start + line.offset, lines);
    marks = marks.subspan(count);
    removed.bytes += lost;
    if (lost != text.decoded.size()) continue;
    lines.resize(size_before);
    ++removed.documents;
  }
  return removed;
}

}  // namespace warpwheel::detail
