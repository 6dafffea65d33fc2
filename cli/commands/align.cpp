#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "commands/align_flags.hpp"
#include "commands/align_spelling.hpp"
#include "commands/alignment_file.hpp"
#include "compat/links.hpp"
#include "formats/hts/hts_decoder.hpp"
#include "ui/terminal.hpp"

namespace warpwheel::cli {
namespace {

class AlignCommand final : public Command {
 public:
  const char* name() const override { return "align"; }

  void declare(Syntax& syntax) override {
    syntax.describe(
        "Align reads, with the flags, the scores and the SAM of bowtie2",
        "  warpwheel align -x genome -1 a_1.fq.gz -2 a_2.fq.gz -S a.bam --mark-duplicates\n"
        "  warpwheel align -x genome.fa -U reads.fq --local --sort -S a.bam");
    const auto list = [&](const char* name, std::vector<std::string>& target, const char* help) {
      syntax.option(name, "FILES", help,
                    [&target](const std::string& text) { target.push_back(text); });
    };
    syntax.optional_inputs("READS", bare_, "as -U");
    syntax.option("-x,--index", "INDEX",
                  "the prefix of a native, bowtie2 or bwa index, or a FASTA file",
                  [this](const std::string& text) { index_ = text; });
    list("-U,--unpaired", singles_, "single reads; commas part files, and - is standard input");
    list("-1", firsts_, "first mates");
    list("-2", seconds_, "second mates");
    list("--interleaved", interleaved_, "pairs, one mate after the other");
    list("--tab5,--12", tab5_,
         "lines of name, bases and qualities, and for a pair bases and qualities");
    list("--tab6", tab6_, "the same with a second name");
    syntax.file("-S,--output", output_,
                "SAM, or by its ending .gz, .bam or .cram (default: standard output)");
    syntax.option("-p", "N", "as --threads", [this](const std::string& text) {
      threads_ = parse_number(text, 1, max_threads);
    });
    syntax.action("--version", "print the version, as bowtie2 does", [] {
      print_result(bowtie2_version("bowtie2-align-s"));
      throw Finished();
    });
    declare_sorting(syntax, format_.sorting);
    syntax.section("Reads");
    const auto format = [&](const char* name, Format chosen, bool is_bam, const char* help) {
      syntax.action(name, help, [this, chosen, is_bam] {
        read_format_ = chosen;
        is_bam_ = is_bam;
      });
    };
    format("-q,-f", Format::sequences, false,
           "FASTQ or FASTA, which the content tells (the default)");
    format("-r", Format::raw, false, "one read a line");
    format("-c", Format::given, false,
           "the reads themselves stand in place of files, as SEQ or SEQ:QUAL");
    format("-b", Format::sequences, true, "unaligned BAM; its single reads are aligned");
    syntax.action("--align-paired-reads", "with -b: its pairs are aligned instead",
                  [this] { takes_bam_pairs_ = true; });
    syntax.action("--preserve-tags", "with -b: each record keeps its tags",
                  [this] { keeps_bam_tags_ = true; });
    declare_align_flags(syntax, format_);
  }

  std::vector<std::string> respell(std::vector<std::string> arguments) override {
    format_.sam.command_line = fmt::format("warpwheel align {}", fmt::join(arguments, " "));
    std::ranges::replace(arguments, std::string("--usage"), std::string("--help"));
    return respell_for_align(arguments, Outline(*this));
  }

  bool follows_peer() const override { return true; }
  bool has_own_q() const override { return true; }

  std::vector<std::string> implied_files() const override {
    std::vector<std::string> paths{index_,
                                   index_ + ".wwi",
                                   format_.aligned.path,
                                   format_.unaligned.path,
                                   format_.metrics_output,
                                   output_ + ".bai",
                                   output_ + ".csi"};
    for (const ReadSource& source : sources())
      paths.insert(paths.end(), {source.path, source.mates_path.value_or("")});
    std::erase(paths, "-");
    return paths;
  }

  Stats run(const Context& context) override {
    std::vector<ReadSource> reads = sources();
    if (index_.empty()) throw UsageError("-x must name an index");
    if (reads.empty()) throw UsageError("reads are needed: -U, or -1 and -2, or --interleaved");
    if (!format_.sam.lengths_count_clips && !format_.aligning.scores.local)
      throw UsageError("--soft-clipped-unmapped-tlen needs --local");
    const AlignPairing& pairing = format_.aligning.pairing;
    if (pairing.min_fragment > pairing.max_fragment && !(firsts_.empty() && interleaved_.empty()))
      throw UsageError("the least fragment length (-I) is above the most (-X)");
    Options options = context.options;
    if (options.threads == 0) options.threads = threads_;
    if (format_.sam.read_group.empty() && !format_.sam.read_group_fields.empty())
      options.on_warning("--rg has no effect without --rg-id");
    if (is_bam_) read_bam(reads, options);
    if (!is_bam_ && (takes_bam_pairs_ || keeps_bam_tags_))
      throw UsageError("--align-paired-reads and --preserve-tags need -b");
    choose_encoder(output_, format_);
    format_.checksums = context.wants_stats;
    if (!context.quiet) format_.on_summary = print_report;
    return align_file(index_, reads, output_, format_, options);
  }

 private:
  using Format = ReadSource::Format;

  /// Pairs come first.
  std::vector<ReadSource> sources() const {
    const auto paths_in = [&](const std::vector<std::string>& lists) {
      if (read_format_ == Format::given) return lists;
      std::vector<std::string> paths;
      for (const std::string& list : lists)
        std::ranges::copy(split(list, ','), std::back_inserter(paths));
      std::erase(paths, "");
      return paths;
    };
    const std::vector<std::string> firsts = paths_in(firsts_);
    const std::vector<std::string> seconds = paths_in(seconds_);
    if (firsts.size() != seconds.size())
      throw UsageError(
          fmt::format("-1 and -2 must name as many files, not {} and {}; single reads need -U",
                      firsts.size(), seconds.size()));
    std::vector<ReadSource> all;
    for (const std::string& path : paths_in(tab5_))
      all.push_back({path, std::nullopt, Format::tab5});
    for (const std::string& path : paths_in(tab6_))
      all.push_back({path, std::nullopt, Format::tab6});
    for (const std::string& path : paths_in(interleaved_))
      all.push_back({path, std::nullopt, read_format_, true});
    for (size_t i = 0; i < firsts.size(); ++i) all.push_back({firsts[i], seconds[i], read_format_});
    for (const auto* lists : {&singles_, &bare_}) {
      for (const std::string& path : paths_in(*lists))
        all.push_back({path, std::nullopt, read_format_});
    }
    return all;
  }

  void read_bam(std::vector<ReadSource>& reads, const Options& options) {
    using Reads = BamSelection::Reads;
    // BAM has one encoding of qualities.
    ReadOptions& reading = format_.reading;
    reading.phred64 = reading.solexa = reading.integer_qualities = false;
    reading.phred33 = true;
    format_.sam.appends_comments = keeps_bam_tags_;
    format_.sam.whole_names = false;
    for (ReadSource& source : reads) {
      if (source.format != Format::sequences)
        throw UsageError("-b does not go with --tab5 or --tab6");
      source.interleaved |= takes_bam_pairs_ && !source.mates_path;
      const Reads usual = source.mates_path    ? Reads::first_mates
                          : source.interleaved ? Reads::pairs
                                               : Reads::singles;
      source.make_decoder = [this, usual, warn = options.on_warning](const std::string& path,
                                                                     bool holds_mates) {
        return make_bam_decoder(path, {holds_mates ? Reads::second_mates : usual, keeps_bam_tags_,
                                       !format_.sam.read_group.empty(), warn});
      };
    }
  }

  std::string index_;
  std::string output_ = "-";
  std::vector<std::string> bare_;
  std::vector<std::string> singles_;
  std::vector<std::string> firsts_;
  std::vector<std::string> seconds_;
  std::vector<std::string> interleaved_;
  std::vector<std::string> tab5_;
  std::vector<std::string> tab6_;
  Format read_format_ = Format::sequences;
  bool is_bam_ = false;
  bool takes_bam_pairs_ = false;
  bool keeps_bam_tags_ = false;
  unsigned threads_ = 0;

  AlignFileOptions format_;
};

}  // namespace

std::unique_ptr<Command> make_align_command() { return std::make_unique<AlignCommand>(); }

}  // namespace warpwheel::cli
