// Writes the documents of a corpus as the shards of an infini-gram index, all but their tables.
//
// tokenized.N has a byte 0xFF before each document's UTF-8, and offset.N has the offset of each
// such byte in 64 bits. metadata.N has a line for each document, and metaoff.N the lines' offsets.
#pragma once

#include "io/jsonl/json_documents.hpp"
#include "io/output/output_folder.hpp"

namespace warpwheel::detail {

class ShardWriter {
 public:
  /// fits(bytes) tells whether a shard may have that size. A shard has at least one document.
  ShardWriter(OutputFolder& folder, bool has_metadata, std::function<bool(std::uint64_t)> fits,
              ThreadPool& pool);

  /// Adds the batch that `documents` has just given. `name` is its file's name in the metadata.
  void add(JsonDocuments& documents, std::span<const Piece> pieces, const std::string& name);
  /// Closes the last shard, and returns each tokenized.N.
  std::vector<OutputFile*> finish();

 private:
  /// The documents of one piece as records of one kind.
  struct Records {
    TextBuffer bytes;
    std::vector<std::uint64_t> ends;
  };
  /// The open shard's file of records, and its file of their offsets.
  struct RecordFiles {
    OutputFile* records = nullptr;
    OutputFile* offsets = nullptr;
    std::uint64_t size = 0;
  };
  struct Copy {
    OutputFile::ReservedExtent extent;
    std::span<const std::uint8_t> bytes;
  };

  void start_shard();
  void close_shard();
  void add_piece(const Records& texts, const Records& metadata);
  void append(const Records& records, size_t begin, size_t end, RecordFiles& files);
  void fill_extents();

  OutputFolder& folder_;
  bool has_metadata_;
  std::function<bool(std::uint64_t)> fits_;
  ThreadPool& pool_;
  std::vector<Records> texts_;
  std::vector<Records> metadata_;
  RecordFiles text_files_;
  RecordFiles metadata_files_;
  std::vector<Copy> copies_;
  std::vector<OutputFile*> shards_;
};

}  // namespace warpwheel::detail
