// What the `mummer` and `nucmer` jobs share: a reference that is held whole, and queries in
// batches.
#pragma once

#include "jobs/common/file_job.hpp"
#include "jobs/match/query_reader.hpp"
#include "warpwheel/matches.hpp"

namespace warpwheel::detail {

class MatchJob {
 protected:
  /// The first input is the reference, and the others hold the queries.
  MatchJob(std::vector<std::string> inputs, Strands strands, const Options& options);

  /// Returns null if the path is empty.
  OutputFile* open_if_named(const std::string& path, FileKind kind = FileKind::other);
  /// Checks that all inputs can be read, and reads the reference while the GPU starts.
  void read_reference();
  /// Returns as many queries as one sort takes, or null if none is left.
  std::shared_ptr<RecordBatch> read_queries();
  Stats commit();

  const std::vector<std::string> inputs_;
  const Options& options_;
  OutputSet outputs_;
  Stats stats_;
  StageClock clock_;
  ThreadPool pool_;
  std::shared_ptr<RecordBatch> reference_;
  std::uint64_t batch_symbols_ = 0;  // known once the reference is read

 private:
  Strands strands_;
  EarlyGpuStart gpu_start_;
  ThreadPool::Scope shared_threads_;
  QueryReader queries_;
};

}  // namespace warpwheel::detail
