// Removing repeated passages from a corpus of text, and indexing one for infini-gram.
//
// A corpus is JSON Lines files, plain or compressed, or folders of them. No output appears until
// all are whole. Repeats are found on the CPU, whatever the device.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "warpwheel/device.hpp"

namespace warpwheel {

inline constexpr std::uint64_t max_window_length = 65536;
/// The smallest Options::memory for finding repeats.
inline constexpr std::uint64_t least_repeat_memory = std::uint64_t{16} << 20;

enum class Keep {
  first,  ///< a window is marked if an equal one starts earlier in the input
  none,   ///< a window is marked if an equal one starts anywhere else
};

/// A window is `min_length` bytes of one document. If there are texts to compare against, a window
/// is marked exactly when it occurs in those.
struct RepeatOptions {
  std::uint64_t min_length = 100;
  std::optional<Keep> keep = std::nullopt;  ///< Keep::first if unset; refused with such texts
  /// For data past the budget. If empty, it is the output's folder, or else $TMPDIR or /tmp.
  std::string temporary_folder = {};
};

/// UTF-8 documents that lie one after another, as in an Arrow array.
struct DocumentList {
  std::string_view bytes;
  std::span<const std::uint64_t> offsets;  ///< where each starts, from 0, and then bytes.size()
};

/// Bytes of one document, as offsets within that document.
struct RepeatedRange {
  std::uint64_t document;
  std::uint64_t begin;
  std::uint64_t end;
};

/// Returns the marked windows in order, joined into ranges and shrunk to whole characters.
std::vector<RepeatedRange> repeated_ranges(const DocumentList& documents,
                                           const RepeatOptions& repeats = {},
                                           const std::optional<DocumentList>& against = {},
                                           const Options& options = {});

struct DedupFileOptions {
  RepeatOptions repeats = {};
  std::vector<std::string> against = {};  ///< files of the same kind as the input
  std::string field = "text";
};

/// Writes each file to `folder` without its repeated ranges, under its own name and with its own
/// compression. A document that loses all of its text is dropped. Stats::deduplication is set.
Stats dedup_files(const std::vector<std::string>& corpus, const std::string& folder,
                  const DedupFileOptions& format = {}, const Options& options = {});

/// Takes a file's bytes as one text, and writes its repeated ranges as the `collect` command of
/// deduplicate-text-datasets does. Stats::deduplication is set.
Stats repeated_ranges_file(const std::string& input, const std::string& output,
                           const DedupFileOptions& format = {}, const Options& options = {});

struct NgramIndexOptions {
  std::uint64_t shard_size = 0;  ///< in bytes; 0 for as much as the device sorts at full speed
  std::string field = "text";
  bool metadata = false;
};

/// Writes an index of the documents' bytes, which infini-gram's engine opens.
Stats ngram_index_files(const std::vector<std::string>& corpus, const std::string& folder,
                        const NgramIndexOptions& format = {}, const Options& options = {});

/// Adds table.N for each file tokenized.N of the folder. A token has 8, 16 or 32 bits.
Stats ngram_table_files(const std::string& folder, unsigned token_bits,
                        const Options& options = {});

}  // namespace warpwheel
