// Reads an aligner's input in batches: any list of files of single reads and of pairs.
#pragma once

#include <deque>
#include <memory>

#include "align/read_batch.hpp"
#include "host/object_pool.hpp"
#include "jobs/align/read_checks.hpp"

namespace warpwheel::detail {

class ReadInput {
 public:
  /// `sources` and `options` must outlive the ReadInput. Files are opened when their turn comes.
  /// @throw InvalidArgument
  ReadInput(std::span<const ReadSource> sources, const ReadOptions& options, bool keeps_originals,
            ThreadPool& pool, bool mate_names_must_agree = false);
  ~ReadInput();

  /// Returns a batch of about `bases` bases, not yet encoded, or null if no reads are left. @throw
  /// InvalidData, FileError, OutOfMemory
  std::shared_ptr<ReadBatch> read(u64 bases);

 private:
  class Stream;

  bool open_next();
  /// Reads ahead, and returns how many records of each stream to take; 0 at the source's end.
  size_t fill(u64 bases);
  std::shared_ptr<ReadBatch> take_batch(size_t count);
  void list_records(ReadBatch& batch, size_t count) const;
  void pair_by_name(ReadBatch& batch) const;
  void list_tabs(ReadBatch& batch, size_t count) const;
  /// Lets the surveys and the check of names see the source's first reads.
  void inspect_first_reads(const ReadBatch& batch);
  void refuse_phred64() const;
  bool is_surveying() const;
  void select(ReadBatch& batch);
  /// Cleans every read, or refuses the first that is wrong.
  void clean(ReadBatch& batch) const;
  std::string clean(std::span<Read> reads, size_t i, KeptTexts& kept) const;
  Stream& stream_of(const Read& read) const;

  std::span<const ReadSource> sources_;
  const ReadOptions& options_;
  bool keeps_originals_;
  bool mate_names_must_agree_;
  ThreadPool& pool_;
  const ReadSource* source_ = nullptr;
  std::vector<std::unique_ptr<Stream>> streams_;
  ReadCleaner cleaner_;
  std::optional<MateNames> mate_names_;  // set by the source's first pair
  ObjectPool<ReadBatch> batches_;
  std::deque<std::shared_ptr<ReadBatch>> ready_;  // held back while a survey is open
  // The reads or pairs so far, skipped ones included.
  u64 fragments_ = 0;
  u64 reads_ = 0;
  u64 input_bytes_ = 0;
};

}  // namespace warpwheel::detail
