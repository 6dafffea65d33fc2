#include "jobs/match/match_job.hpp"

#include <filesystem>

#include "engine/match_finder.hpp"
#include "host/resources.hpp"

namespace warpwheel::detail {

MatchJob::MatchJob(std::vector<std::string> inputs, Strands strands, const Options& options)
    : inputs_(std::move(inputs)),
      options_(options),
      outputs_(inputs_),
      clock_(stats_, options),
      pool_(thread_count(options.threads)),
      strands_(strands),
      gpu_start_(options),
      shared_threads_(pool_),
      queries_({inputs_.begin() + 1, inputs_.end()}, pool_) {}

OutputFile* MatchJob::open_if_named(const std::string& path, FileKind kind) {
  return path.empty() ? nullptr : outputs_.open(path, kind);
}

void MatchJob::read_reference() {
  require_readable(inputs_);
  if (std::error_code error; std::filesystem::is_regular_file(inputs_[0], error))
    InputFile(inputs_[0]).require_within_limit();
  require_device(options_);
  clock_.stage("read");
  gpu_start_.expect(known_bytes(inputs_) / 2);
  reference_ = QueryReader({inputs_[0]}, pool_).read(max_text_length, [&](u64 letters) {
    gpu_start_.expect(letters);
  });
  require_supported_length(reference_->sequences.letters.text.size() + reference_->records.size());
  batch_symbols_ = match_batch_symbols(joined_length(reference_->records), options_);
}

std::shared_ptr<RecordBatch> MatchJob::read_queries() {
  return queries_.read(batch_symbols_ / (strands_ == Strands::both ? 2 : 1));
}

Stats MatchJob::commit() {
  outputs_.commit();
  clock_.stop();
  return stats_;
}

}  // namespace warpwheel::detail
