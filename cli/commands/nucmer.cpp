#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "command.hpp"
#include "commands/nucmer_spelling.hpp"
#include "ui/terminal.hpp"

namespace warpwheel::cli {
namespace {

class NucmerCommand final : public Command {
 public:
  const char* name() const override { return "nucmer"; }

  void declare(Syntax& syntax) override {
    syntax.describe("Align whole genomes, with the flags and the delta file of MUMmer's nucmer",
                    "  warpwheel nucmer human.fa chimp.fa --paf out.paf --plot plot.svg\n"
                    "  warpwheel nucmer --maxmatch -p k12 k12.fa draft.fa && dnadiff -d k12.delta\n"
                    "\nnucmer's long flags take one dash or two, and may be cut short.");
    syntax.input("REFERENCE", reference_,
                 "FASTA or FASTQ: plain or compressed; - is standard input");
    syntax.input("QUERY", query_, "likewise");
    declare_outputs(syntax);
    declare_matching(syntax);
    declare_extension(syntax);
    syntax.section("Other flags of nucmer");
    syntax.option("-t", "N", "as --threads", [this](const std::string& text) {
      threads_ = parse_number(text, 1, max_threads);
    });
    syntax.action("--nobanded", "the default", [] {});
    syntax.action("-V,--version", "print the version, as pipelines expect it", [] {
      print_report(fmt::format("nucmer \nNUCmer (NUCleotide MUMmer) version 3.1\nwarpwheel {}\n",
                               version()));
      throw Finished();
    });
  }

  std::vector<std::string> respell(std::vector<std::string> arguments) override {
    return respell_nucmer(std::move(arguments));
  }

  bool follows_peer() const override { return true; }

  std::vector<std::string> implied_files() const override { return {delta_path(), coords_path()}; }

  Stats run(const Context& context) override {
    if (int{is_mum_} + int{is_mumreference_} + int{is_maxmatch_} > 1)
      throw UsageError("--mum, --mumreference and --maxmatch exclude each other");
    if (prefix_ && !delta_.empty()) throw UsageError("-p and --delta FILE exclude each other");
    if (format_.eqx && format_.paf_output.empty()) throw UsageError("--eqx needs --paf");
    require_svg_name(format_.plot_output);
    NucmerOptions& aligning = format_.aligning;
    if (is_mum_ || is_maxmatch_) aligning.mode = is_mum_ ? MatchMode::unique : MatchMode::all;
    if (is_forward_ != is_reverse_)
      aligning.strands = is_forward_ ? Strands::forward : Strands::reverse;
    format_.coords_output = coords_path();
    if (!context.quiet) format_.on_summary = print_report;
    Options options = context.options;
    options.threads = std::max(options.threads, threads_);
    return nucmer_file(reference_, query_, delta_path(), format_, options);
  }

 private:
  static void number(Syntax& syntax, const char* name, std::uint32_t& value, unsigned least,
                     const char* help, unsigned most = ~0U) {
    syntax.option(name, "N", help, [&value, least, most](const std::string& text) {
      value = parse_number(text.substr(text.starts_with('+') ? 1 : 0), least, most);
    });
  }

  static void toggle(Syntax& syntax, const char* off, const char* on, bool& value,
                     const char* help) {
    syntax.action(off, help, [&value] { value = false; });
    syntax.action(on, "the default", [&value] { value = true; });
  }

  void declare_outputs(Syntax& syntax) {
    syntax.option("-p,--prefix", "PREFIX", "write PREFIX.delta (default: out)",
                  [this](const std::string& text) { prefix_ = text; });
    syntax.file("--delta", delta_, "write this file in place of PREFIX.delta");
    syntax.flag("-o,--coords", wants_coords_, "also write the table PREFIX.coords");
    syntax.file("--paf", format_.paf_output, "also write PAF, with CIGARs");
    syntax.flag("--eqx", format_.eqx, "write = and X in the CIGARs, in place of M");
    syntax.file("--plot", format_.plot_output, "also draw the alignments, as SVG");
  }

  void declare_matching(Syntax& syntax) {
    NucmerOptions& aligning = format_.aligning;
    syntax.section("Matches and clusters");
    syntax.flag("--mum", is_mum_, "matches that are unique in the reference and in the query");
    syntax.flag("--mumreference,--mumcand", is_mumreference_,
                "those unique in the reference (the default)");
    syntax.flag("--maxmatch", is_maxmatch_, "all maximal matches");
    syntax.flag("-f,--forward", is_forward_, "only the query's forward strand");
    syntax.flag("-r,--reverse", is_reverse_, "only its reverse complement");
    number(syntax, "-l,--minmatch", aligning.min_match, 1, "the shortest match (default: 20)");
    number(syntax, "-g,--maxgap", aligning.max_gap, 0,
           "the most query letters between neighbours in a cluster (default: 90)");
    number(syntax, "-D,--diagdiff", aligning.diagonal_difference, 0,
           "by how much their diagonals may differ (default: 5)");
    syntax.option("-d,--diagfactor", "X", "or by this share of their gap (default: 0.12)",
                  [&factor = aligning.diagonal_factor](const std::string& text) {
                    const char* const end = text.data() + text.size();
                    const auto [last, error] = std::from_chars(text.data(), end, factor);
                    if (error != std::errc() || last != end || !std::isfinite(factor) || factor < 0)
                      throw UsageError(fmt::format("'{}' is not a number from 0 up", text));
                  });
    number(syntax, "-c,--mincluster", aligning.min_cluster, 0,
           "the least sum of a cluster's matches (default: 65)");
  }

  void declare_extension(Syntax& syntax) {
    NucmerOptions& aligning = format_.aligning;
    syntax.section("Extension");
    number(syntax, "-b,--breaklen", aligning.break_length, 1,
           "how far to go through a poor region (default: 200)", NucmerOptions::max_break_length);
    number(syntax, "-L,--minalign", aligning.min_alignment, 0,
           "the shortest alignment (default: 0)");
    toggle(syntax, "--noextend", "--extend", aligning.extend, "align only within clusters");
    toggle(syntax, "--nooptimize", "--optimize", aligning.optimize,
           "an extension that gets to a record's end stays there");
    toggle(syntax, "--nosimplify", "--simplify", aligning.simplify,
           "keep the clusters within the ranges of another alignment");
  }

  std::string delta_path() const {
    return delta_.empty() ? prefix_.value_or("out") + ".delta" : delta_;
  }
  std::string coords_path() const {
    return wants_coords_ ? prefix_.value_or("out") + ".coords" : "";
  }

  std::string reference_;
  std::string query_;
  std::optional<std::string> prefix_;
  std::string delta_;
  NucmerFileOptions format_;
  unsigned threads_ = 0;
  bool wants_coords_ = false;
  bool is_mum_ = false;
  bool is_mumreference_ = false;
  bool is_maxmatch_ = false;
  bool is_forward_ = false;
  bool is_reverse_ = false;
};

}  // namespace

std::unique_ptr<Command> make_nucmer_command() { return std::make_unique<NucmerCommand>(); }

}  // namespace warpwheel::cli
