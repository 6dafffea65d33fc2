// The align job's file of records, with its index and its table of duplicates.
#pragma once

#include "jobs/align/record_sorter.hpp"

namespace warpwheel::detail {

/// The arguments of all functions must outlive the AlignmentOutput.
class AlignmentOutput {
 public:
  /// Opens the files whose names do not depend on the reference.
  AlignmentOutput(const std::string& path, const AlignFileOptions& format, const Options& options,
                  OutputSet& outputs, ThreadPool& pool);

  /// Returns the encoder if the header needs digests, and otherwise null.
  const SamEncoder* digester() const;
  /// Writes the header. @throw InvalidData if the format cannot describe the reference
  void start(const IndexContents& index, const Policy& policy, std::span<const std::string> digests,
             std::span<const std::string> comments);
  void write(const AlignedPart& part);
  /// A sorted BAM file is compressed after the last read is aligned, when a GPU is free to do it.
  bool can_use_deflaters() { return sorter_ && writer_.bam_stream() != nullptr; }
  void finish(std::span<BatchDeflater* const> deflaters, Monitor& monitor);

 private:
  std::string library() const;

  const std::string& path_;
  const AlignFileOptions& format_;
  OutputSet& outputs_;
  ThreadPool& pool_;
  RecordWriter writer_;
  OutputFile* metrics_file_ = nullptr;
  std::optional<RecordBuilder> builder_;
  std::optional<BamIndexFiles> index_files_;
  std::optional<RecordSorter> sorter_;
};

}  // namespace warpwheel::detail
