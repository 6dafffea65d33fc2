// Copies the lines of a piece of JSON Lines, and cuts the marked ranges out of their text. All
// other bytes of a line stay as they are, escapes too.
#pragma once

#include "io/jsonl/json_documents.hpp"
#include "repeats/repeat_finder.hpp"

namespace warpwheel::detail {

struct Removed {
  u64 documents = 0;
  u64 bytes = 0;
};

Removed rewrite_lines(JsonDocuments& documents, const JoinedBatch& batch, const Piece& piece,
                      u32 window_length, unsigned worker, TextBuffer& lines);

}  // namespace warpwheel::detail
