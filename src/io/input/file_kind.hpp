// Tells what a file holds, from its first bytes or from its name.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace warpwheel::detail {

enum class FileKind {
  other,
  fasta,
  fastq,
  colour_space,
  gzip,
  zstd,
  bzip2,
  xz,
  zip,
  tar,
  sam,
  bam,
  cram,
  paf,
  fmd,
  npy,
  native_index,
  genbank,
  markup,
  utf16,
  git_lfs
};

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
inline constexpr std::string_view npy_magic = "\x93NUMPY";
inline constexpr std::string_view native_index_magic = "\x89WWI\r\n\x1A\n";

/// How many of a file's first bytes `kind_of` should be shown.
inline constexpr size_t sniffed_bytes = 4096;

/// FASTA and FASTQ are known by their first character after the preamble, if `start` reaches it.
FileKind kind_of(std::span<const std::uint8_t> start);
/// The kind that the last ending of a path promises, in either case.
FileKind kind_by_name(std::string_view path);
/// Works like kind_by_name, but looks before any ending of compression.
FileKind kind_by_inner_name(std::string_view path);
/// The kind as a message names it.
std::string_view describe(FileKind kind);

/// Whether `decompress` reads this kind.
bool is_compressed(FileKind kind);
inline bool is_sequences(FileKind kind) {
  return kind == FileKind::fasta || kind == FileKind::fastq;
}
/// Whether the path ends like FASTA or FASTQ, before any ending of compression.
inline bool is_named_like_sequences(std::string_view path) {
  return is_sequences(kind_by_inner_name(path));
}
/// Whether any ending of the file's name is one of FASTA or FASTQ, as in a.fq.1 or a.fastq.txt.
bool mentions_sequences(std::string_view path);
/// Whether a header is followed by a line of letters, which tells sequences from other text that
/// starts with '>' or '@'.
bool has_header_and_letters(std::string_view start);
/// Whether the letters are a SOLiD read: at most one base, and then colours.
bool is_colour_space(std::string_view letters);

inline std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

/// The length of what may precede the first record: a byte-order mark, blanks, and whole comment
/// lines, which start with ';' or '#'.
size_t preamble_length(std::string_view text);
inline bool starts_comment(std::string_view line) {
  return line.starts_with(';') || line.starts_with('#');
}

}  // namespace warpwheel::detail
