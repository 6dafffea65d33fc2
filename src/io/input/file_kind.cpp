#include "io/input/file_kind.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

#include "io/input/byte_source.hpp"

namespace warpwheel::detail {
namespace {

using namespace std::string_view_literals;

struct KindMark {
  std::string_view text;
  FileKind kind;
};

constexpr std::array signatures{
    KindMark{"\x1F\x8B", FileKind::gzip},   KindMark{"\x28\xB5\x2F\xFD", FileKind::zstd},
    KindMark{"\3757zXZ\0"sv, FileKind::xz}, KindMark{"PK\3\4", FileKind::zip},
    KindMark{"BAM\1", FileKind::bam},       KindMark{"CRAM\2", FileKind::cram},
    KindMark{"CRAM\3", FileKind::cram},     KindMark{"CRAM\4", FileKind::cram},
    KindMark{npy_magic, FileKind::npy},     KindMark{"RLD\3", FileKind::fmd},
    KindMark{"\xFF\xFE", FileKind::utf16},  KindMark{"\xFE\xFF", FileKind::utf16}};

/// These texts may follow a preamble. The first match counts.
constexpr std::array openings{KindMark{"@HD\t", FileKind::sam},
                              KindMark{"@SQ\t", FileKind::sam},
                              KindMark{"@RG\t", FileKind::sam},
                              KindMark{"@PG\t", FileKind::sam},
                              KindMark{"@", FileKind::fastq},
                              KindMark{">", FileKind::fasta},
                              KindMark{"<", FileKind::markup},
                              KindMark{"LOCUS ", FileKind::genbank},
                              KindMark{"version https://git-lfs", FileKind::git_lfs}};

constexpr std::array name_endings{
    KindMark{".fa", FileKind::fasta},    KindMark{".fasta", FileKind::fasta},
    KindMark{".fna", FileKind::fasta},   KindMark{".faa", FileKind::fasta},
    KindMark{".fas", FileKind::fasta},   KindMark{".fsa", FileKind::fasta},
    KindMark{".ffn", FileKind::fasta},   KindMark{".frn", FileKind::fasta},
    KindMark{".mfa", FileKind::fasta},   KindMark{".fq", FileKind::fastq},
    KindMark{".fastq", FileKind::fastq}, KindMark{".gz", FileKind::gzip},
    KindMark{".bgz", FileKind::gzip},    KindMark{".zst", FileKind::zstd},
    KindMark{".bz2", FileKind::bzip2},   KindMark{".xz", FileKind::xz},
    KindMark{".bam", FileKind::bam},     KindMark{".cram", FileKind::cram},
    KindMark{".paf", FileKind::paf},     KindMark{".fmd", FileKind::fmd},
    KindMark{".npy", FileKind::npy}};

bool has_at(std::string_view text, size_t at, std::string_view part) {
  return at <= text.size() && text.substr(at).starts_with(part);
}

/// "BZh" alone may start a text, so the mark of the first block or of the end is required too.
bool starts_bzip2(std::string_view start) {
  return start.starts_with("BZh") &&
         (has_at(start, 4, "1AY&SY") || has_at(start, 4, "\27rE8P\220"));
}

bool starts_skippable_zstd_frame(std::string_view start) {
  return has_at(start, 1, "\x2A\x4D\x18") && (start[0] & 0xF0) == 0x50;
}

/// The line after the first, without its end; empty if there is none.
std::string_view second_line(std::string_view text) {
  const size_t feed = text.find('\n');
  if (feed == std::string_view::npos) return {};
  text.remove_prefix(feed + 1);
  return text.substr(0, text.find_first_of("\r\n"));
}

}  // namespace

size_t preamble_length(std::string_view text) {
  size_t at = text.size() - without_byte_order_mark(text).size();
  for (;;) {
    at = std::min(text.size(), text.find_first_not_of(" \t\r\n", at));
    const size_t feed = starts_comment(text.substr(at)) ? text.find('\n', at) : text.npos;
    if (feed == text.npos) return at;
    at = feed + 1;
  }
}

bool is_colour_space(std::string_view letters) {
  if (!letters.empty() && std::isalpha(static_cast<unsigned char>(letters[0])) != 0)
    letters.remove_prefix(1);
  constexpr size_t fewest_colours = 4;
  return letters.size() >= fewest_colours && letters.find_first_not_of("01234.") == letters.npos &&
         letters.find_first_not_of('.') != letters.npos;
}

FileKind kind_of(std::span<const std::uint8_t> bytes) {
  const std::string_view start = as_text(bytes);
  if (start.empty()) return FileKind::other;
  for (const auto& [signature, kind] : signatures) {
    if (start.starts_with(signature)) return kind;
  }
  if (starts_bzip2(start)) return FileKind::bzip2;
  if (starts_skippable_zstd_frame(start)) return FileKind::zstd;
  // An index that is cut within its magic is still an index, and is reported as damaged.
  if (native_index_magic.starts_with(start.substr(0, native_index_magic.size())))
    return FileKind::native_index;
  constexpr size_t tar_magic_at = 256;
  if (has_at(start, tar_magic_at, "\0ustar"sv)) return FileKind::tar;
  const std::string_view text = start.substr(preamble_length(start));
  for (const auto& [opening, kind] : openings) {
    if (!text.starts_with(opening)) continue;
    return is_sequences(kind) && is_colour_space(second_line(text)) ? FileKind::colour_space : kind;
  }
  return FileKind::other;
}

FileKind kind_by_name(std::string_view path) {
  std::string ending(path.substr(std::min(path.size(), path.rfind('.'))));
  for (char& c : ending) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const auto* const found = std::ranges::find(name_endings, ending, &KindMark::text);
  return found == name_endings.end() ? FileKind::other : found->kind;
}

bool is_compressed(FileKind kind) {
  return kind == FileKind::gzip || kind == FileKind::zstd || kind == FileKind::bzip2 ||
         kind == FileKind::xz;
}

FileKind kind_by_inner_name(std::string_view path) {
  if (is_compressed(kind_by_name(path))) path = path.substr(0, path.rfind('.'));
  return kind_by_name(path);
}

bool mentions_sequences(std::string_view path) {
  for (path.remove_prefix(path.rfind('/') + 1); path.find('.') != std::string_view::npos;
       path = path.substr(0, path.rfind('.'))) {
    if (is_sequences(kind_by_name(path))) return true;
  }
  return false;
}

bool has_header_and_letters(std::string_view start) {
  const std::string_view line = second_line(start.substr(preamble_length(start)));
  return is_sequences(kind_of(bytes_of_text(start))) && !line.empty() &&
         std::ranges::all_of(
             line, [](unsigned char c) { return std::isalpha(c) != 0 || c == '-' || c == '*'; });
}

std::string_view describe(FileKind kind) {
  switch (kind) {
    case FileKind::other:
      break;
    case FileKind::fasta:
      return "FASTA";
    case FileKind::fastq:
      return "FASTQ";
    case FileKind::colour_space:
      return "colour-space (SOLiD) reads";
    case FileKind::gzip:
      return "gzip";
    case FileKind::zstd:
      return "zstd";
    case FileKind::bzip2:
      return "bzip2";
    case FileKind::xz:
      return "xz";
    case FileKind::zip:
      return "a zip archive";
    case FileKind::tar:
      return "a tar archive";
    case FileKind::sam:
      return "SAM";
    case FileKind::bam:
      return "BAM";
    case FileKind::cram:
      return "CRAM";
    case FileKind::paf:
      return "PAF";
    case FileKind::fmd:
      return "FMD";
    case FileKind::npy:
      return "a NumPy array";
    case FileKind::native_index:
      return "a warpwheel index";
    case FileKind::genbank:
      return "GenBank";
    case FileKind::markup:
      return "a web page or XML";
    case FileKind::utf16:
      return "UTF-16 text, which must be saved as UTF-8";
    case FileKind::git_lfs:
      return "a Git LFS pointer";
  }
  return "plain data";
}

}  // namespace warpwheel::detail
