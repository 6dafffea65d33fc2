// The `nucmer` job, which reads two genomes, and writes their alignments as a delta file and more.
#include <fmt/format.h>

#include <filesystem>
#include <unordered_set>

#include "engine/genome_engine.hpp"
#include "formats/coords_table.hpp"
#include "formats/dot_plot.hpp"
#include "formats/genome_lines.hpp"
#include "formats/genome_summary.hpp"
#include "host/quoting.hpp"
#include "jobs/common/batch_stages.hpp"
#include "jobs/match/match_job.hpp"

namespace warpwheel {

using namespace detail;

namespace {

/// Names the records of one file as nucmer does, by their headers' first words.
class RecordNames {
 public:
  explicit RecordNames(const std::string& path)
      : file_(path == "-" ? "standard input" : printable(path)) {}

  /// @throw InvalidData unless a delta file can tell the records from each other, and from earlier
  /// ones
  void assign(RecordBatch& batch) {
    for (size_t r = 0; r < batch.records.size(); ++r) {
      const std::string_view name = batch.records[r].name = batch.sequences.name(r);
      if (name.empty()) {
        throw InvalidData(fmt::format("{}: record {} has no name, which a delta file needs", file_,
                                      seen_.size() + 1));
      }
      if (!seen_.emplace(name).second) {
        throw InvalidData(
            fmt::format("{}: duplicate record name '{}': a delta file could not tell such records "
                        "apart; give each record a first word of its own",
                        file_, printable(name)));
      }
    }
  }

 private:
  std::string file_;
  std::unordered_set<std::string> seen_;
};

class NucmerJob : MatchJob {
 public:
  NucmerJob(const std::string& reference, const std::string& query, const std::string& output,
            const NucmerFileOptions& format, const Options& options)
      : MatchJob({reference, query}, format.aligning.strands, options),
        format_(format),
        delta_file_(*outputs_.open(output)),
        paf_file_(open_if_named(format.paf_output, FileKind::paf)),
        coords_file_(open_if_named(format.coords_output)),
        plot_file_(open_if_named(format.plot_output)) {}

  Stats run() {
    read_reference();
    RecordNames(inputs_[0]).assign(*reference_);
    const std::string reference_path = path_in_delta(0);
    const std::string header = wga::delta_header(reference_path, path_in_delta(1));
    delta_file_.hold(bytes_of_text(header));
    align_queries();
    if (coords_) {
      coords_file_->write(bytes_of_text(header));
      coords_->write(*coords_file_, pool_);
    }
    if (plot_) plot_file_->write(bytes_of_text(plot_->svg()));
    Stats stats = commit();
    if (format_.on_summary) format_.on_summary(summary_->text());
    return stats;
  }

 private:
  /// Warns of an input that MUMmer's programs could not open by the delta file's first line.
  std::string path_in_delta(size_t input) const {
    const std::string& path = inputs_[input];
    std::error_code error;
    const std::string absolute =
        path == "-" ? "/dev/stdin" : std::filesystem::absolute(path).string();
    if (absolute.find_first_of(white_space) != std::string::npos) {
      warn(options_, fmt::format("{}: MUMmer's programs will not read the delta file, since this "
                                 "path holds white space",
                                 printable(absolute)));
    } else if (path == "-" || !std::filesystem::is_regular_file(path, error) ||
               kind_of(InputFile(path).peek(sniffed_bytes)) != FileKind::fasta) {
      warn(options_, fmt::format("{}: show-snps, show-aligns and dnadiff will fail on the delta "
                                 "file, since they need this input as a plain FASTA file",
                                 printable(absolute)));
    } else if (as_text(InputFile(path).peek(sniffed_bytes)).find('\r') != std::string_view::npos) {
      warn(options_, fmt::format("{}: show-snps, show-aligns and dnadiff may fail on the delta "
                                 "file, since this input has CRLF line ends",
                                 printable(absolute)));
    }
    return printable(absolute);
  }

  void align_queries() {
    const std::span<const NamedSequence> reference = reference_->records;
    summary_.emplace(reference);
    if (coords_file_ != nullptr) coords_.emplace(reference);
    if (plot_file_ != nullptr) {
      plot_.emplace(reference, plot_title({inputs_.data(), 1}), plot_title({&inputs_[1], 1}),
                    DotPlot::Subject::alignments);
    }
    RecordNames names(inputs_[1]);
    const auto read_batch = [&] {
      auto batch = read_queries();
      if (batch) names.assign(*batch);
      return batch;
    };
    BatchStages<RecordBatch> stages(read_batch, pool_.size(), clock_);
    clock_.stage("encode");
    GenomeEngine engine(reference, format_.aligning, batch_symbols_, options_, pool_, clock_);
    while (const std::shared_ptr<RecordBatch> batch = stages.next()) {
      stats_.length += batch->sequences.letters.text.size();
      stages.write([this, batch, alignments = naming(printable(inputs_[0]), [&] {
                                   return engine.align(batch->records);
                                 })] { write(batch->records, alignments); });
    }
    clock_.stage("write");
    engine.describe(stats_);
    engine.release_device();
    stages.finish_writing();
  }

  void write(std::span<const NamedSequence> queries, std::span<const GenomeAlignment> alignments) {
    const wga::Stretches stretches(alignments, {reference_->records, queries});
    TextOutput delta(delta_file_, pool_);
    wga::write_delta(stretches, delta);
    if (paf_file_ != nullptr) {
      TextOutput paf(*paf_file_, pool_);
      wga::write_paf(stretches, format_.eqx, paf);
    }
    if (coords_) coords_->add(alignments, queries);
    if (plot_) {
      plot_->add_queries(queries);
      plot_->add_alignments(stretches, pool_);
    }
    summary_->add(alignments, queries);
  }

  const NucmerFileOptions& format_;
  OutputFile& delta_file_;
  OutputFile* paf_file_;
  OutputFile* coords_file_;
  OutputFile* plot_file_;
  std::optional<wga::GenomeSummary> summary_;
  std::optional<wga::CoordsTable> coords_;
  std::optional<DotPlot> plot_;
};

}  // namespace

Stats nucmer_file(const std::string& reference, const std::string& query, const std::string& output,
                  const NucmerFileOptions& format, const Options& options) {
  require_valid(format.aligning);
  return NucmerJob(reference, query, output, format, options).run();
}

}  // namespace warpwheel
