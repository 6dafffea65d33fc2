// Reads an aligner's input in batches: any list of files of single reads and of pairs.
#pragma once

#include <memory>

#include "align/read_batch.hpp"
#include "io/recycler.hpp"

namespace warpwheel::detail {

class ReadInput {
 public:
  /// The first two outlive it. Files are opened when their turn comes.
  ReadInput(std::span<const ReadSource> sources, const ReadOptions& options, bool keeps_originals,
            ThreadPool& pool);
  ~ReadInput();

  /// Of about so many bases, and not encoded yet; null if none are left.
  /// @throw InvalidData, FileError, OutOfMemory
  std::shared_ptr<ReadBatch> read(u64 bases);

 private:
  class Stream;

  bool open_next();
  /// How many records of each stream to take; 0 at the source's end.
  size_t fill(u64 bases);
  void list_records(ReadBatch& batch, size_t count) const;
  void list_tabs(ReadBatch& batch, size_t count) const;
  /// Trims it. `record` counts in the batch's part of that stream.
  void check_and_trim(Read& read, size_t stream, size_t record) const;
  void number_and_select(ReadBatch& batch);

  std::span<const ReadSource> sources_;
  const ReadOptions& options_;
  bool keeps_originals_;
  ThreadPool& pool_;
  const ReadSource* source_ = nullptr;
  std::vector<std::unique_ptr<Stream>> streams_;
  Recycler<ReadBatch> batches_;
  u64 fragments_ = 0;  // skipped ones included
  u64 reads_ = 0;
};

}  // namespace warpwheel::detail
