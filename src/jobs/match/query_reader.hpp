// Reads the files of mummer and nucmer, a batch of whole records at a time.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "io/fastx/sequence_reader.hpp"
#include "io/input/input_file.hpp"
#include "warpwheel/spans.hpp"

namespace warpwheel::detail {

struct RecordBatch {
  Sequences sequences;
  std::vector<NamedSequence> records;  // the first records of `sequences`, which are whole
};

class QueryReader {
 public:
  /// The files are opened one after another, and read as if they were joined.
  QueryReader(std::vector<std::string> paths, ThreadPool& pool)
      : paths_(std::move(paths)), pool_(pool) {}

  /// Returns as many records as fit in `symbols` letters and separators, and at least one; or null
  /// if none is left. `on_growth` is told the number of letters so far. @throw InvalidData,
  /// FileError, OutOfMemory
  std::shared_ptr<RecordBatch> read(std::uint64_t symbols,
                                    const std::function<void(std::uint64_t)>& on_growth = nullptr);

 private:
  /// Returns false at the end of the last file.
  bool read_some();

  std::vector<std::string> paths_;
  ThreadPool& pool_;
  size_t next_path_ = 0;
  std::optional<InputFile> file_;
  std::optional<SequenceReader> reader_;
  Sequences pending_;
  std::uint64_t records_in_file_ = 0;
  bool file_has_letters_ = false;
};

}  // namespace warpwheel::detail
