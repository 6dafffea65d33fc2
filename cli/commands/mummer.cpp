#include <algorithm>
#include <cctype>

#include "command.hpp"
#include "ui/terminal.hpp"

namespace warpwheel::cli {
namespace {

class MummerCommand final : public Command {
 public:
  const char* name() const override { return "mummer"; }

  void declare(Syntax& syntax) override {
    syntax.describe(
        "Find maximal exact matches, with the flags and the output of MUMmer 3's mummer",
        "  warpwheel mummer -mum -n -b -c human.fa chimp.fa --plot plot.svg > mums.txt\n"
        "  warpwheel mummer -maxmatch -n -b -l 50 genome.fa reads.fq.gz --paf -o mems.paf\n"
        "\nEvery flag takes one dash or two; only -stats and --stats differ.");
    syntax.input("REFERENCE", reference_,
                 "FASTA or FASTQ: plain or compressed; - is standard input");
    syntax.inputs("QUERY", queries_, "likewise");
    syntax.flag("--mum", is_mum_, "matches that are unique in the reference and in the query");
    syntax.flag("--mumreference,--mumcand", is_mumreference_,
                "those unique in the reference (the default)");
    syntax.flag("-M,--maxmatch", is_maxmatch_, "all maximal matches");
    syntax.option("-l", "N", "the shortest match (default: 20)", [this](const std::string& text) {
      format_.matching.min_length = parse_number(text.substr(text.starts_with('+') ? 1 : 0));
      if (format_.matching.min_length == 0) throw UsageError("must be 1 or more");
    });
    syntax.flag("-n", format_.matching.only_acgt, "only a, c, g and t match");
    syntax.flag("-b", both_strands_, "both strands of the queries");
    syntax.flag("-r", reverse_only_, "only their reverse complements");
    syntax.flag("-c", format_.layout.forward_positions,
                "give reverse matches' positions on the forward strand");
    syntax.flag("-s", format_.layout.matched_text, "also write the matched letters");
    syntax.flag("-F", format_.layout.four_columns,
                "name the reference's record even if it has only one");
    syntax.flag("-L", format_.layout.query_lengths, "give the queries' lengths");
    syntax.optional_output(output_, "in place of standard output");
    syntax.flag("--paf", format_.layout.paf,
                "write PAF, on which -c, -s, -F and -L have no effect");
    syntax.file("--plot", format_.plot_output, "also draw a dot plot, as SVG");
    declare_flags_of_others(syntax);
  }

  std::vector<std::string> respell(std::vector<std::string> arguments) override {
    if (arguments.empty()) return {"--help"};
    for (std::string& word : arguments) {
      if (word == "--") break;
      if (word == "-stats") word = "--mummergpu-stats";

      if (word.size() == 3 && word.starts_with("--")) word.erase(0, 1);
      if (word.size() > 2 && word[0] == '-' &&
          std::isalpha(static_cast<unsigned char>(word[1])) != 0)
        word.insert(0, 1, '-');
    }
    return arguments;
  }

  bool follows_peer() const override { return true; }

  Stats run(const Context& context) override {
    if (int{is_mum_} + int{is_mumreference_} + int{is_maxmatch_} > 1)
      throw UsageError("-mum, -mumreference and -maxmatch exclude each other");
    if (both_strands_ && reverse_only_) throw UsageError("-b and -r exclude each other");
    if (format_.layout.forward_positions && !both_strands_ && !reverse_only_)
      throw UsageError("-c needs -b or -r");
    format_.layout.paf |= output_.ends_with(".paf");
    if (is_mum_ || is_maxmatch_)
      format_.matching.mode = is_mum_ ? MatchMode::unique : MatchMode::all;
    if (both_strands_ || reverse_only_)
      format_.matching.strands = both_strands_ ? Strands::both : Strands::reverse;
    Options options = context.options;
    options.threads = std::max(options.threads, query_threads_);
    if (on_cpu_) options.device = Device{Device::Kind::cpu};
    require_svg_name(format_.plot_output);
    if (names_index_) options.on_warning("-save and -load are ignored: no index is kept");
    return mummer_file(reference_, queries_, output_, format_, options);
  }

 private:
  void declare_flags_of_others(Syntax& syntax) {
    syntax.section("Flags of MUMmer 4 and MUMmerGPU");
    syntax.option(
        "--qthreads", "N", "as --threads; the larger counts",
        [this](const std::string& text) { query_threads_ = parse_number(text, 1, max_threads); });
    syntax.option("-k,--skip,--kmer,--suflink,--child,--max-chunk", "N", "ignored",
                  [](const std::string& text) { parse_number(text); });
    syntax.option("--save,--load", "PREFIX", "ignored, with a note",
                  [this](const std::string& /*text*/) { names_index_ = true; });
    syntax.action("--version", "print the version", [] {
      print_result("warpwheel " + std::string(version()) + '\n');
      throw Finished();
    });
    syntax.flag("-C", on_cpu_, "as --device cpu");
    syntax.file("--mummergpu-stats", format_.times_output,
                "also -stats: write MUMmerGPU's statistics file");
    syntax.option("-d,-t", "FILE", "refused", [](const std::string& /*text*/) {
      throw UsageError("there is no suffix tree to dump");
    });
  }

  std::string reference_;
  std::vector<std::string> queries_;
  std::string output_;
  MummerFileOptions format_;
  unsigned query_threads_ = 0;
  bool is_mum_ = false;
  bool is_mumreference_ = false;
  bool is_maxmatch_ = false;
  bool both_strands_ = false;
  bool reverse_only_ = false;
  bool on_cpu_ = false;
  bool names_index_ = false;
};

}  // namespace

std::unique_ptr<Command> make_mummer_command() { return std::make_unique<MummerCommand>(); }

}  // namespace warpwheel::cli
