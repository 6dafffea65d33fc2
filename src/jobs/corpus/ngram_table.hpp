// Writes the table of an infini-gram shard: the byte offset of each token, in the order of the
// bytes from there on. An entry has the fewest bytes that hold every offset.
#pragma once

#include "io/output/output_file.hpp"
#include "warpwheel/device.hpp"

namespace warpwheel::detail {

/// Checks a shard's tokens against the separators of its first documents, since no file records
/// their width. @throw InvalidData, FileError
void require_tokens(const std::string& tokens_path, const std::string& offsets_path,
                    unsigned token_bytes);

/// Errors name the tokens by `shown_path`, since their own path may be a hidden one. The table is
/// whole but still open when this returns.
Stats write_ngram_table(const std::string& tokens_path, const std::string& shown_path,
                        unsigned token_bytes, OutputFile& table, const Options& options);

}  // namespace warpwheel::detail
