// The documents of JSON Lines files, plain or compressed. A document takes the offsets of its line.
// Decoding never lengthens a text, so each of the text's bytes has an offset of its own.
#pragma once

#include "io/input/documents.hpp"
#include "io/input/file_kind.hpp"
#include "io/input/input_file.hpp"
#include "io/jsonl/json_line.hpp"

namespace warpwheel::detail {

/// Returns the line of a piece that holds an offset, with its line feed.
Piece line_at(const Piece& piece, std::uint64_t offset);

class JsonDocuments final : public Documents {
 public:
  struct Sizes {
    size_t piece_bytes;
    size_t batch_pieces;
  };

  /// The files are dealt to `ranks` owners, so that each has about the same number of bytes.
  JsonDocuments(std::vector<std::string> paths, const std::string& field, Sizes sizes,
                unsigned ranks, ThreadPool& pool);

  size_t files() const override { return paths_.size(); }
  unsigned owner(size_t file) const override { return owners_[file]; }
  void open(size_t file) override;
  std::span<const Piece> next_batch() override;
  double fraction_read() const override;
  Document document_at(const Piece& piece, std::uint64_t offset, unsigned worker) override;
  void for_pieces(const std::function<void(size_t, unsigned)>& work) override;

  /// Parses a clean line of the batch. See JsonLineParser::parse.
  JsonLineParser::Text parse(std::string_view line, unsigned worker, TextBuffer* others = nullptr);
  /// The open file's compression, or FileKind::other.
  FileKind compression() const { return compression_; }
  /// The number of line feeds before each piece of the batch. They are counted only on request,
  /// which must then come for every batch of the file.
  std::vector<std::uint64_t> count_lines();

 private:
  ByteSource& source() { return decompressed_ ? *decompressed_ : *file_; }
  std::string_view peek_whole_lines();
  [[noreturn]] void refuse_line(const char* line, const std::string& cause);

  std::vector<std::string> paths_;
  Sizes sizes_;
  ThreadPool& pool_;
  std::vector<JsonLineParser> parsers_;
  std::vector<unsigned> owners_;
  std::vector<std::uint64_t> bytes_before_;  // each file, and the end
  std::vector<std::optional<std::array<std::uint64_t, 3>>> identities_;
  size_t number_ = 0;
  std::optional<InputFile> file_;
  std::unique_ptr<ByteSource> decompressed_;
  FileKind compression_ = FileKind::other;
  Piece batch_{};
  std::vector<Piece> pieces_;
  std::optional<std::uint64_t> lines_before_;  // the batch, if they have been counted
  std::uint64_t lines_in_batch_ = 0;
};

}  // namespace warpwheel::detail
