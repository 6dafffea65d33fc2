#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <filesystem>

#include "command.hpp"
#include "io/jsonl/corpus_files.hpp"
#include "ui/terminal.hpp"

namespace warpwheel::cli {
namespace {

std::string summary_of(const Stats::Deduplication& summary, bool is_raw) {
  const auto line = [](const char* name, std::uint64_t before, std::uint64_t after) {
    const double removed = before == 0 ? 0 : 100.0 * (before - after) / before;
    return fmt::format("{:<10} {} before, {} after ({:.2f}% removed)\n", name, before, after,
                       removed);
  };
  std::string text =
      is_raw ? "" : line("documents:", summary.documents_before, summary.documents_after);
  text += line("bytes:", summary.bytes_before, summary.bytes_after);
  if (!summary.passages.empty()) text += "the most repeated passages:\n";
  for (const Stats::Passage& passage : summary.passages) {
    constexpr size_t shown = 100;
    std::u32string letters = utf8::utf8to32(utf8::replace_invalid(passage.text)).substr(0, shown);
    // A terminal may act on any control character, also on those past ASCII.
    std::ranges::replace_if(
        letters, [](char32_t c) { return c < U' ' || (c >= 0x7F && c < 0xA0); }, U' ');
    text += fmt::format("{:>10} x  {}\n", passage.count, utf8::utf32to8(letters));
  }
  return text;
}

class DedupCommand final : public Command {
 public:
  const char* name() const override { return "dedup"; }
  bool is_shared() const override { return true; }

  void declare(Syntax& syntax) override {
    syntax.describe(
        "Remove repeated passages from a corpus of JSON Lines",
        "  warpwheel dedup crawl/ -o clean/\n"
        "  warpwheel dedup train.jsonl.zst -o clean/ --against test.jsonl\n"
        "  warpwheel dedup --raw dataset.big_sequence --keep none --ranges a.bytearange");
    syntax.optional_inputs("CORPUS", corpus_, "JSON Lines files, plain or compressed, or folders");
    syntax.option("-o,--output", "FOLDER", "receives files of the same names",
                  [this](const std::string& text) { folder_ = text; });
    syntax.option("--min-length", "BYTES", "the shortest repeat that is removed (default: 100)",
                  [this](const std::string& text) {
                    format_.repeats.min_length = parse_number(text, 1, max_window_length);
                  });
    syntax.option("--keep", "first|none", "the copy that stays (default: first)",
                  [this](const std::string& text) {
                    format_.repeats.keep = static_cast<Keep>(choose(text, {"first", "none"}));
                  });
    syntax.files("--against", format_.against,
                 "remove only what also occurs in this file or folder; may be repeated");
    syntax.option("--field", "NAME", "the field that holds the text (default: text)",
                  [this](const std::string& text) { field_ = text; });
    syntax.option("--temp-dir", "DIR", "the folder for data past --memory (default: the output's)",
                  [this](const std::string& text) { format_.repeats.temporary_folder = text; });
    syntax.file("--raw", raw_, "take this file's bytes as one text, in place of a corpus");
    syntax.file("--ranges", ranges_, "receives the repeated ranges of --raw; - is standard output");
  }

  std::vector<std::string> respell(std::vector<std::string> arguments) override {
    for (size_t i = 0; i < arguments.size(); ++i) {
      const size_t next = i + (arguments[i] == "--against" ? 2 : 1);
      if (arguments[i].starts_with("--against") && next < arguments.size() &&
          !arguments[next].starts_with('-'))
        after_against_ = arguments[next];
    }
    return arguments;
  }

  std::string output_folder() const override { return folder_; }

  std::vector<std::string> implied_files() const override {
    std::vector<std::string> files;
    for (const auto* paths : {&corpus_, &format_.against}) {
      for (const detail::CorpusFile& file : detail::list_corpus(*paths, folder_))
        files.insert(files.end(), {file.path, std::filesystem::path(folder_) / file.name});
    }
    return files;
  }

  Stats run(const Context& context) override {
    const bool is_raw = !raw_.empty();
    if (is_raw == ranges_.empty()) throw UsageError("--raw and --ranges go together");
    if (is_raw && (!corpus_.empty() || !folder_.empty() || field_))
      throw UsageError("--raw takes the place of CORPUS, -o and --field");
    if (!is_raw && (corpus_.empty() || folder_.empty()))
      throw UsageError("CORPUS and -o are required");
    if (format_.repeats.keep && !format_.against.empty())
      throw UsageError("--keep does not go with --against, which removes every copy");
    // A pattern such as tests/*.jsonl would put all of its files but the first into the corpus.
    if (after_against_ && corpus_.size() > 1)
      throw UsageError(fmt::format(
          "--against takes one file or folder, so '{}' would be corpus; repeat --against for "
          "each file, and give the corpus first",
          *after_against_));
    format_.field = field_.value_or(format_.field);
    Stats stats = is_raw ? repeated_ranges_file(raw_, ranges_, format_, context.options)
                         : dedup_files(corpus_, folder_, format_, context.options);
    const Team* const team = context.options.team;
    if (!context.quiet && (team == nullptr || team->leads()))
      print_report(summary_of(*stats.deduplication, is_raw));
    return stats;
  }

 private:
  std::vector<std::string> corpus_;
  std::string folder_;
  std::optional<std::string> field_;
  std::optional<std::string> after_against_;
  std::string raw_;
  std::string ranges_;
  DedupFileOptions format_;
};

}  // namespace

std::unique_ptr<Command> make_dedup_command() { return std::make_unique<DedupCommand>(); }

}  // namespace warpwheel::cli
