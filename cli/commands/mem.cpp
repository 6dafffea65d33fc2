#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <cmath>

#include "commands/alignment_file.hpp"
#include "commands/mem_header.hpp"
#include "io/input/file_kind.hpp"
#include "ui/terminal.hpp"

namespace warpwheel::cli {
namespace {

std::uint32_t whole_of(const std::string& text) { return parse_number(text, 0, INT32_MAX); }

double real_of(const std::string& text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || *end != '\0' || !std::isfinite(value) || value < 0)
    throw UsageError(fmt::format("'{}' is not a number without a sign", text));
  return value;
}

/// One number stands for both.
std::array<std::uint32_t, 2> pair_of(const std::string& text) {
  const std::vector<std::string> parts = split(text, ',');
  if (parts.size() > 2) throw UsageError("takes one or two numbers");
  return {whole_of(parts.front()), whole_of(parts.back())};
}

InsertSizes insert_sizes_of(const std::string& text) {
  const std::vector<std::string> parts = split(text, ',');
  if (parts.size() > 4) throw UsageError("takes up to four numbers");
  const auto whole = [&](size_t i) {
    return static_cast<std::uint32_t>(std::lround(std::min(real_of(parts[i]), 1e9)));
  };
  InsertSizes sizes{real_of(parts[0])};
  if (parts.size() > 1) sizes.deviation = real_of(parts[1]);
  if (parts.size() > 2) sizes.most = whole(2);
  if (parts.size() > 3) sizes.least = whole(3);
  return sizes;
}

class MemCommand final : public Command {
 public:
  const char* name() const override { return "mem"; }

  void declare(Syntax& syntax) override {
    syntax.describe("Align reads, with the flags, the scores and the SAM of bwa mem",
                    "  warpwheel mem genome.fa a_1.fq.gz a_2.fq.gz -o a.bam --mark-duplicates\n"
                    "  warpwheel mem -Y -R '@RG\\tID:a\\tSM:a' -p genome pairs.fq > a.sam");
    syntax.input("INDEX", index_, "the prefix of a native, bwa or bwa-mem2 index, or a FASTA file");
    syntax.inputs("READS", paths_, "a file of reads, or two of mates; - is standard input");
    syntax.file("-o,-f,--output", output_,
                "SAM, or by its ending .gz, .bam or .cram (default: standard output)");
    syntax.option("-t", "N", "as --threads", [this](const std::string& text) {
      threads_ = parse_number(text, 0, max_threads);
    });
    number(syntax, "-v", verbosity_, "1: errors only; 2: warnings too; 3: a log too (default: 3)");
    declare_sorting(syntax, format_.sorting);
    declare_reads(syntax);
    declare_scores(syntax);
    declare_records(syntax);
    declare_search(syntax);
  }

  std::vector<std::string> respell(std::vector<std::string> arguments) override {
    format_.sam.command_line = fmt::format("warpwheel mem {}", fmt::join(arguments, " "));
    if (arguments == std::vector<std::string>{"-h"}) return {"--help"};
    return arguments;
  }

  bool follows_peer() const override { return true; }
  bool has_own_q() const override { return true; }
  bool has_own_h() const override { return true; }

  std::vector<std::string> implied_files() const override {
    std::vector<std::string> paths{index_ + ".wwi", index_ + ".alt", output_ + ".bai",
                                   output_ + ".csi"};
    for (const std::vector<std::string>& lane : lanes_)
      paths.insert(paths.end(), lane.begin(), lane.end());
    std::erase(paths, "-");
    return paths;
  }

  Stats run(const Context& context) override {
    if (paths_.size() > 2) throw UsageError("mem takes an index, and one or two files of reads");
    if (detail::kind_by_inner_name(index_) == detail::FileKind::fastq)
      throw UsageError(index_ + " is named as FASTQ, not as a reference; is the index missing?");
    Options options = context.options;
    if (options.threads == 0) options.threads = threads_;
    if (verbosity_ < 2) options.on_warning = [](std::string_view /*warning*/) {};
    if (verbosity_ >= 3 && !context.quiet) format_.on_log = print_report;
    if (paths_.size() == 2 && pairs_by_name_) {
      options.on_warning("under -p, the second file of reads is ignored");
      paths_.pop_back();
    }
    std::vector<ReadSource> sources{source_of(paths_)};
    for (const std::vector<std::string>& lane : lanes_) sources.push_back(source_of(lane));
    mem_.scores = scores();
    format_.aligning.mem = mem_;
    format_.checksums = context.wants_stats;
    choose_encoder(output_, format_);
    return align_file(index_, sources, output_, format_, options);
  }

 private:
  using Score = std::uint32_t MemScores::*;

  ReadSource source_of(const std::vector<std::string>& paths) const {
    if (paths.size() == 1) return {.path = paths[0], .pairs_by_name = pairs_by_name_};
    if (pairs_by_name_) throw UsageError("under -p, --lane takes one file");
    return {paths[0], paths[1]};
  }

  static void number(Syntax& syntax, const char* name, std::uint32_t& target, const char* help) {
    syntax.option(name, "N", help, [&target](const std::string& text) { target = whole_of(text); });
  }
  static void sets(Syntax& syntax, const char* name, bool& target, bool value, const char* help) {
    syntax.action(name, help, [&target, value] { target = value; });
  }

  void declare_reads(Syntax& syntax) {
    syntax.section("Reads and pairs");
    sets(syntax, "-p", pairs_by_name_, true, "adjacent reads of one name are a pair");
    syntax.option("--lane", "READS[,MATES]", "further files, which follow those of READS",
                  [this](const std::string& text) {
                    lanes_.push_back(split(text, ','));
                    if (lanes_.back().size() > 2) throw UsageError("takes one or two files");
                  });
    syntax.option("-I", "MEAN[,SD[,MAX[,MIN]]]", "insert sizes of facing mates (default: inferred)",
                  [this](const std::string& text) { mem_.insert_sizes = insert_sizes_of(text); });
    sets(syntax, "-S", mem_.rescues, false, "do not seek a read beside its mate");
    sets(syntax, "-P", mem_.pairs, false, "do not choose mates' alignments as a pair");
    for (const bool is_64 : {false, true}) {
      syntax.action(is_64 ? "--phred64" : "--phred33",
                    is_64 ? "qualities are Phred+64" : "qualities are Phred+33 (the default)",
                    [this, is_64] {
                      format_.reading.phred64 = is_64;
                      format_.reading.phred33 = !is_64;
                    });
    }
  }

  void declare_scores(Syntax& syntax) {
    const auto one = [&](const char* name, Score score, const char* help) {
      syntax.option(name, "N", help, [this, score](const std::string& text) {
        given_scores_.emplace_back(score, whole_of(text));
      });
    };
    const auto two = [&](const char* name, Score first, Score second, const char* help) {
      syntax.option(name, "N[,N]", help, [this, first, second](const std::string& text) {
        given_scores_.emplace_back(first, pair_of(text)[0]);
        given_scores_.emplace_back(second, pair_of(text)[1]);
      });
    };
    syntax.section("Scores");
    number(syntax, "-A", match_, "a match, which multiplies the defaults below (default: 1)");
    one("-B", &MemScores::mismatch, "a mismatch (default: 4)");
    two("-O", &MemScores::deletion_open, &MemScores::insertion_open,
        "opening a deletion, and an insertion (default: 6)");
    two("-E", &MemScores::deletion_extend, &MemScores::insertion_extend,
        "each base of a deletion, and of an insertion (default: 1)");
    two("-L", &MemScores::clip5, &MemScores::clip3, "clipping the 5' end, and the 3' (default: 5)");
    one("-U", &MemScores::unpaired, "leaving mates unpaired (default: 17)");
    one("-T", &MemScores::min_score, "the least score that is written (default: 30)");
    one("-d", &MemScores::z_drop, "an extension ends this far below its best (default: 100)");
    syntax.option("-x", "intractg", "a preset: -B 9 -O 16 -L 5", [this](const std::string& text) {
      if (text == "pacbio" || text == "pbref" || text == "ont2d")
        throw UsageError(text + " is not supported; noisy long reads need another aligner");
      choose(text, {"intractg"});
      is_intractg_ = true;
    });
  }

  void declare_records(Syntax& syntax) {
    syntax.section("Records");
    syntax.option("-R", "LINE", "the read group's line, as in '@RG\\tID:a\\tSM:b'",
                  [this](const std::string& text) { set_read_group(text, format_.sam); });
    syntax.option("-H", "LINE|FILE", "add a line that starts with @, or a file of such lines",
                  [this](const std::string& text) { add_header_lines(text, format_.sam); });
    sets(syntax, "-Y", mem_.soft_clips, true, "soft clips in supplementary records too");
    sets(syntax, "-M", mem_.parts_are_secondary, true, "flag supplementary records as secondary");
    sets(syntax, "-5", mem_.five_prime_primary, true,
         "a split read's part nearest its 5' end is primary; implies -q");
    sets(syntax, "-q", mem_.keeps_part_qualities, true,
         "do not cap a supplementary record's MAPQ at the primary's");
    sets(syntax, "-a", mem_.reports_all, true, "write an unpaired read's other hits as records");
    syntax.option("-h", "N[,N]", "the most hits in XA, and with an ALT hit (default: 5,200)",
                  [this](const std::string& text) {
                    mem_.listed_hits = pair_of(text)[0];
                    mem_.listed_alt_hits = pair_of(text)[1];
                  });
    sets(syntax, "-j", mem_.reads_alt_file, false, "ignore INDEX.alt, the list of ALT contigs");
    sets(syntax, "-C", format_.sam.appends_comments, true, "append each read's comment");
    sets(syntax, "-V", mem_.reference_comments, true, "give the reference's comment as XR");
  }

  void declare_search(Syntax& syntax) {
    syntax.section("The search");
    number(syntax, "-k", mem_.seed_length, "the shortest match that makes a hit (default: 19)");
    number(syntax, "-w", mem_.longest_gap, "the longest gap (default: 100)");
    number(syntax, "-c", mem_.repeat_copies, "seeds with more copies lower MAPQ (default: 500)");
    syntax.option("-K", "N", "ignored, since no result depends on batches",
                  [](const std::string& text) { parse_number(text); });
    for (const char* const ignored : {"-r", "-y", "-D", "-W", "-m", "-s", "-G", "-N", "-Q", "-X"})
      syntax.option(ignored, "N", "ignored", [](const std::string& text) { real_of(text); });
    syntax.action("-1", "ignored", [] {});
  }

  /// As in bwa, -A multiplies the defaults only if there is no preset.
  MemScores scores() const {
    MemScores scores = MemScores::scaled(is_intractg_ ? 1 : match_);
    scores.match = match_;
    if (is_intractg_) {
      scores.mismatch = 9;
      scores.deletion_open = scores.insertion_open = 16;
    }
    for (const auto& [score, value] : given_scores_) scores.*score = value;
    return scores;
  }

  std::string index_;
  std::vector<std::string> paths_;
  std::vector<std::vector<std::string>> lanes_;
  std::string output_ = "-";
  unsigned threads_ = 0;
  std::uint32_t verbosity_ = 3;
  bool pairs_by_name_ = false;
  std::uint32_t match_ = 1;
  bool is_intractg_ = false;
  std::vector<std::pair<Score, std::uint32_t>> given_scores_;
  MemOptions mem_;
  AlignFileOptions format_;
};

}  // namespace

std::unique_ptr<Command> make_mem_command() { return std::make_unique<MemCommand>(); }

}  // namespace warpwheel::cli
