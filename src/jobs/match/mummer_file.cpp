// The `mummer` job, which reads a reference and queries, and writes their matches as text.
#include <fmt/format.h>

#include "engine/match_finder.hpp"
#include "formats/dot_plot.hpp"
#include "formats/match_lines.hpp"
#include "host/quoting.hpp"
#include "jobs/common/batch_stages.hpp"
#include "jobs/match/match_job.hpp"

namespace warpwheel {

using namespace detail;

namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

class MummerJob : MatchJob {
 public:
  MummerJob(const std::vector<std::string>& inputs, const std::string& output,
            const MummerFileOptions& format, const Options& options)
      : MatchJob(inputs, format.matching.strands, options),
        format_(format),
        file_(*outputs_.open(output, format.layout.paf ? FileKind::paf : FileKind::other)),
        plot_file_(open_if_named(format.plot_output)),
        times_file_(open_if_named(format.times_output)) {}

  Stats run() {
    read_reference();
    const auto read_batch = [&] {
      const Clock::time_point start = Clock::now();
      auto batch = read_queries();
      reading_seconds_ += seconds_since(start);
      return batch;
    };
    BatchStages<RecordBatch> stages(read_batch, pool_.size(), clock_);
    clock_.stage("encode");
    finder_.emplace(reference_->records, format_.matching, batch_symbols_, options_, pool_, clock_);
    lines_.emplace(reference_->records, format_.layout, file_, pool_);
    if (plot_file_ != nullptr)
      plot_.emplace(reference_->records, plot_title({inputs_.data(), 1}),
                    plot_title(std::span(inputs_).subspan(1)));
    while (const std::shared_ptr<RecordBatch> batch = stages.next()) match(batch, stages);
    clock_.stage("write");
    finder_->describe(stats_);
    finder_->release_device();
    stages.finish_writing();
    if (plot_) plot_file_->write(bytes_of_text(plot_->svg()));
    if (times_file_ != nullptr) times_file_->write(bytes_of_text(mummergpu_times()));
    return commit();
  }

 private:
  /// Names both the reference and the query, since either may be what does not fit.
  std::string name_of_batch(const NamedSequence& first) const {
    return fmt::format("{} with the query {} of {} letters", printable(inputs_[0]),
                       printable(first.name), first.letters.size());
  }

  void match(const std::shared_ptr<RecordBatch>& queries, BatchStages<RecordBatch>& stages) {
    query_count_ += queries->records.size();
    stats_.length += queries->sequences.letters.text.size();
    for (u64 first = 0, query = 0; query < queries->records.size();) {
      auto batch = std::make_shared<MatchBatch>(naming(name_of_batch(queries->records[query]), [&] {
        return finder_->sort(queries->records, first);
      }));
      first = batch->strands.end();
      query = batch->strands.query_of(first);
      stages.write([this, queries, batch] { write(queries->records, *batch); });
    }
  }

  void write(std::span<const NamedSequence> queries, MatchBatch& batch) {
    const Clock::time_point start = Clock::now();
    if (plot_ && batch.strands.first == 0) plot_->add_queries(queries);
    lines_->begin_batch(queries, batch.strands);
    finder_->list(batch, pool_, [&](std::span<const Match> matches) {
      lines_->write(matches);
      if (plot_) plot_->add_matches(matches, pool_);
    });
    lines_->end_batch();
    writing_seconds_ += seconds_since(start);
  }

  /// MUMmerGPU's statistics. Two of its times are always 0 here: one copy takes the reference and
  /// the queries to the GPU, and results return during the sort.
  std::string mummergpu_times() const {
    const auto total_of = [&](std::string_view part) {
      double seconds = 0;
      for (const Stats::Stage& stage : stats_.stages)
        seconds += stage.name.ends_with(part) ? stage.seconds : 0;
      return seconds;
    };
    const bool on_gpu = stats_.device.kind == Device::Kind::cuda;
    std::string text;
    for (const auto& [label, seconds] : {std::pair{"Total", seconds_since(started_)},
                                         {"Kernel", total_of("sort")},
                                         {"Print matches", writing_seconds_},
                                         {"Copy queries to GPU", on_gpu ? total_of("pack") : 0},
                                         {"Copy output from GPU", 0},
                                         {"Copy suffix tree to GPU", 0},
                                         {"Read queries from disk", reading_seconds_},
                                         {"Suffix tree constructions", total_of("anchors")}}) {
      text += fmt::format("{},{:.6f}\n", label, 1000 * seconds);
    }
    return text +
           fmt::format("Minimum substring length, {}\nAverage query length, {:.6f}\n",
                       format_.matching.min_length,
                       static_cast<double>(stats_.length) / static_cast<double>(query_count_));
  }

  const Clock::time_point started_ = Clock::now();
  const MummerFileOptions& format_;
  OutputFile& file_;
  OutputFile* plot_file_;
  OutputFile* times_file_;
  std::optional<MatchFinder> finder_;
  std::optional<MatchLines> lines_;
  std::optional<DotPlot> plot_;
  u64 query_count_ = 0;
  double reading_seconds_ = 0;
  double writing_seconds_ = 0;
};

}  // namespace

Stats mummer_file(const std::string& reference, const std::vector<std::string>& queries,
                  const std::string& output, const MummerFileOptions& format,
                  const Options& options) {
  if (queries.empty()) throw InvalidArgument("the job needs a file of queries");
  std::vector<std::string> inputs{reference};
  inputs.insert(inputs.end(), queries.begin(), queries.end());
  return MummerJob(inputs, output, format, options).run();
}

}  // namespace warpwheel
