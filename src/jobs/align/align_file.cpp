// The align job: from files of reads to a file of alignments.
#include <cmath>
#include <unordered_map>
#include <variant>

#include "formats/align_summary.hpp"
#include "host/quoting.hpp"
#include "host/resources.hpp"
#include "jobs/align/align_index.hpp"
#include "jobs/align/alignment_output.hpp"
#include "jobs/align/batch_aligner.hpp"
#include "jobs/align/insert_survey.hpp"
#include "jobs/align/read_copies.hpp"
#include "jobs/align/read_input.hpp"
#include "jobs/align/sequence_digests.hpp"
#include "jobs/common/batch_stages.hpp"
#include "jobs/common/file_job.hpp"
#include "jobs/index/index_state.hpp"

namespace warpwheel {

using namespace detail;

namespace {

std::vector<std::string> paths_of(std::span<const ReadSource> sources) {
  std::vector<std::string> paths;
  for (const ReadSource& source : sources) {
    if (source.format == ReadSource::Format::given) continue;
    paths.push_back(source.path);
    if (source.mates_path) paths.push_back(*source.mates_path);
  }
  return paths;
}

std::vector<std::string> joined(std::vector<std::string> first,
                                const std::vector<std::string>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class AlignJob {
 public:
  AlignJob(std::variant<IndexSource, const Index*> index, const std::vector<ReadSource>& sources,
           const std::string& output, const AlignFileOptions& format, const Options& options)
      : format_(format),
        options_(options),
        policy_(make_policy(format.aligning)),
        read_paths_(paths_of(sources)),
        input_bytes_(known_bytes(read_paths_)),
        index_(std::move(index)),
        outputs_(joined(read_paths_, index_paths())),
        gpu_start_(options),
        clock_(stats_, options),
        pool_(thread_count(options.threads)),
        shared_threads_(pool_),
        alignments_(output, format, options, outputs_, pool_),
        metrics_file_(format.metrics_output.empty() ? nullptr
                                                    : outputs_.open(format.metrics_output)),
        copies_(format, outputs_, pool_),
        input_(sources, format.reading, copies_.is_wanted(), pool_,
               format.aligning.mem.has_value()),
        batch_bases_(bases_per_batch(options)) {
    policy_->settings.wants_checksums = format.checksums;
    if (bowtie2() != nullptr) summary_.emplace(*bowtie2());
    if (metrics_file_ != nullptr && !summary_)
      throw InvalidArgument("bowtie2's metrics do not go with bwa mem's options");
    stats_.device = {Device::Kind::cpu};
    stats_.threads = pool_.size();
  }

  Stats run() {
    if (!read_paths_.empty()) require_readable(read_paths_);
    require_device(options_);
    if (bowtie2() != nullptr && bowtie2()->has_positive_minimum())
      warn(options_, "no end-to-end score is above 0, so a higher --score-min counts as 0");
    gpu_start_.expect(
        std::max(input_bytes_ * symbols_per_base / 3, known_bytes(index_paths()) / 4));
    BatchStages<ReadBatch> stages([this] { return input_.read(batch_bases_); }, pool_.size(),
                                  clock_);
    clock_.stage("load index");
    const IndexContents& contents = open_index();
    if (auto* const mem = dynamic_cast<MemPolicy*>(policy_.get())) annotate(contents, *mem);
    naming(index_name(), [&] { alignments_.start(contents, *policy_, digests_, comments_); });
    InsertSurvey survey(*policy_, pool_, format_.on_log);
    const auto consume = [&](const AlignedPart& part) {
      clock_.progress(share_done(part));
      stages.write([this, part] { write(part); });
    };
    while (const std::shared_ptr<ReadBatch> batch = stages.next()) {
      batch->encode(*policy_, pool_);
      if (!device_) choose_device(contents, *batch);
      survey.add(batch, *device_, consume);
    }
    if (device_) survey.finish(*device_, consume);
    clock_.stage("write");
    if (!alignments_.can_use_deflaters()) device_.reset();
    stages.finish_writing();
    return finish();
  }

 private:
  const IndexSource* source() const { return std::get_if<IndexSource>(&index_); }
  std::string index_name() const {
    return source() != nullptr ? printable(source()->name()) : "the index";
  }
  const AlignPolicy* bowtie2() const { return dynamic_cast<const AlignPolicy*>(policy_.get()); }
  std::vector<std::string> index_paths() const {
    return source() != nullptr ? source()->paths() : std::vector<std::string>();
  }

  const IndexContents& open_index() {
    const SamEncoder* const digester = alignments_.digester();
    const auto see_letters = [&](const Sequences& sequences) {
      if (digester != nullptr) digests_ = digests_of(sequences, *digester, pool_);
      if (format_.aligning.mem && format_.aligning.mem->reference_comments) see_comments(sequences);
    };
    const IndexContents& contents = contents_of(
        source() != nullptr ? opened_index_.emplace(source()->open(options_, pool_, see_letters))
                            : *std::get<const Index*>(index_));
    if (digester == nullptr || !digests_.empty()) return contents;
    digests_ = digests_of(contents, *digester, pool_);
    if (const auto unknown = std::ranges::count(digests_, ""); unknown != 0) {
      warn(options_,
           fmt::format("{} @SQ lines have no M5, since the index holds N where the reference may "
                       "have IUPAC codes; give -x the FASTA file to get them",
                       unknown));
    }
    return contents;
  }

  void see_comments(const Sequences& sequences) {
    comments_by_name_.emplace();
    for (size_t r = 0; r < sequences.headers.size(); ++r) {
      std::string_view comment = without_leading_blanks(sequences.headers[r]);
      comment = without_leading_blanks(comment.substr(sequences.name(r).size()));
      comments_by_name_->emplace(sequences.name(r),
                                 comment.substr(0, comment.find_last_not_of(white_space) + 1));
    }
  }

  /// Finds the ALT contigs, and the records' comments if they are wanted.
  void annotate(const IndexContents& index, MemPolicy& policy) {
    const bool has_alt_file = source() != nullptr && policy.options().reads_alt_file;
    const size_t alts = policy.find_alt_contigs(
        index, has_alt_file ? source()->alt_contigs() : std::vector<std::string>());
    if (format_.on_log)
      format_.on_log(fmt::format("[M::bwa_idx_load_from_disk] read {} ALT contigs\n", alts));
    if (!policy.options().reference_comments) return;
    if (!comments_by_name_ && source() != nullptr) {
      if (const auto reference = source()->bwa_reference(pool_)) see_comments(*reference);
    }
    if (!comments_by_name_)
      throw InvalidArgument(index_name() +
                            ": it has no comments for -V; give the FASTA file or bwa's index");
    for (u64 r = 0; r < index.records(); ++r)
      comments_.push_back((*comments_by_name_)[std::string(index.name(r))]);
  }

  /// Returns the share of the reads that is aligned with this part, or 0 if a stream hides that.
  double share_done(const AlignedPart& part) const {
    const auto ratio = [](u64 some, u64 all) {
      return static_cast<double>(some) / static_cast<double>(all);
    };
    const auto [before, after] = part.batch->input_bytes;
    const double of_batch = ratio(part.first + part.size(), part.batch->reads.size());
    const double of_files =
        after > input_bytes_ || input_bytes_ == 0
            ? 0
            : std::lerp(ratio(before, input_bytes_), ratio(after, input_bytes_), of_batch);
    const ReadOptions& reading = format_.reading;
    return std::max(of_files,
                    ratio(part.read(part.size() - 1).number + 1 - reading.skip, reading.most));
  }

  /// The first batch shows whether the job repays a GPU.
  void choose_device(const IndexContents& index, const ReadBatch& batch) {
    const u64 bases = batch.bases.size() * (batch.bases.size() < batch_bases_ / 2 ? 1 : 8);
    device_.emplace(index, std::max(bases, input_bytes_ / 3) * policy_->work_per_base(), options_,
                    stats_, clock_);
  }

  void write(const AlignedPart& part) {
    const StageChecksums& sums = part.aligned->checksums;
    sums_ = {sums_.seeds + sums.seeds, sums_.hits + sums.hits, sums_.scores + sums.scores,
             sums_.alignments + sums.alignments};
    if (summary_) summary_->add(part);
    alignments_.write(part);
    copies_.write(part);
  }

  Stats finish() {
    alignments_.finish(device_ ? device_->deflaters() : std::vector<BatchDeflater*>(), clock_);
    device_.reset();
    copies_.finish();
    if (metrics_file_ != nullptr) metrics_file_->write(bytes_of_text(summary_->metrics()));
    outputs_.commit();
    clock_.stop();
    if (format_.checksums) {
      stats_.checksums = {{"seed ranges", sums_.seeds},
                          {"located hits", sums_.hits},
                          {"scores", sums_.scores},
                          {"alignments", sums_.alignments}};
    }
    if (format_.on_summary && summary_) format_.on_summary(summary_->text());
    return stats_;
  }

  const AlignFileOptions& format_;
  const Options& options_;
  std::unique_ptr<Policy> policy_;
  std::vector<std::string> read_paths_;
  u64 input_bytes_;
  std::variant<IndexSource, const Index*> index_;
  OutputSet outputs_;
  EarlyGpuStart gpu_start_;
  Stats stats_;
  StageClock clock_;
  ThreadPool pool_;
  ThreadPool::Scope shared_threads_;
  std::optional<Index> opened_index_;
  std::optional<BatchAligner> device_;  // outlives the output, which may be deflating on it
  AlignmentOutput alignments_;
  OutputFile* metrics_file_;
  ReadCopies copies_;
  ReadInput input_;
  std::optional<AlignSummary> summary_;
  u64 batch_bases_;
  std::vector<std::string> digests_;
  std::optional<std::unordered_map<std::string, std::string>> comments_by_name_;
  std::vector<std::string> comments_;
  StageChecksums sums_{};
};

}  // namespace

Stats align_file(const std::string& index, const std::vector<ReadSource>& reads,
                 const std::string& output, const AlignFileOptions& format,
                 const Options& options) {
  SamHeader::require_valid(format.sam);
  return AlignJob(IndexSource(index), reads, output, format, options).run();
}

Stats align_file(const Index& index, const std::vector<ReadSource>& reads,
                 const std::string& output, const AlignFileOptions& format,
                 const Options& options) {
  if (index.is_text()) throw InvalidArgument("reads are aligned with an index of DNA, not of text");
  SamHeader::require_valid(format.sam);
  return AlignJob(&index, reads, output, format, options).run();
}

}  // namespace warpwheel
