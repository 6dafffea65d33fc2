#include "command.hpp"
#include "io/jsonl/corpus_files.hpp"

namespace warpwheel::cli {
namespace {

class NgramIndexCommand final : public Command {
 public:
  const char* name() const override { return "ngram-index"; }
  bool is_shared() const override { return true; }

  void declare(Syntax& syntax) override {
    syntax.describe("Index a corpus of JSON Lines for infini-gram",
                    "  warpwheel ngram-index crawl/ -o index/ --metadata\n"
                    "  warpwheel ngram-index --tokenized index/ --symbols u16");
    syntax.optional_inputs("CORPUS", corpus_, "JSON Lines files, plain or compressed, or folders");
    syntax.option("-o,--output", "FOLDER", "receives an index of the text's bytes",
                  [this](const std::string& text) { folder_ = text; });
    syntax.option("--shard-size", "SIZE",
                  "the most text in a shard (default: what the device sorts at full speed)",
                  [this](const std::string& text) { format_.shard_size = parse_block_size(text); });
    syntax.option("--field", "NAME", "the field that holds the text (default: text)",
                  [this](const std::string& text) { field_ = text; });
    syntax.flag("--metadata", format_.metadata, "also store each document's other fields");
    syntax.option("--tokenized", "FOLDER", "add the tables to this folder's files tokenized.N",
                  [this](const std::string& text) { tokenized_ = text; });
    syntax.option("--symbols", "u8|u16|u32", "the width of those files' tokens",
                  [this](const std::string& text) {
                    token_bits_ = 8U << choose(text, {"u8", "u16", "u32"});
                  });
  }

  std::string output_folder() const override { return folder_; }

  std::vector<std::string> implied_files() const override {
    std::vector<std::string> files;
    for (const detail::CorpusFile& file : detail::list_corpus(corpus_, folder_))
      files.push_back(file.path);
    return files;
  }

  Stats run(const Context& context) override {
    if (tokenized_.empty() != (token_bits_ == 0))
      throw UsageError("--tokenized and --symbols go together");
    if (tokenized_.empty()) {
      if (corpus_.empty() || folder_.empty()) throw UsageError("CORPUS and -o are required");
      format_.field = field_.value_or(format_.field);
      return ngram_index_files(corpus_, folder_, format_, context.options);
    }
    if (!corpus_.empty() || !folder_.empty() || field_ || format_.metadata ||
        format_.shard_size != 0)
      throw UsageError("--tokenized takes the place of CORPUS, -o and their options");
    return ngram_table_files(tokenized_, token_bits_, context.options);
  }

 private:
  std::vector<std::string> corpus_;
  std::string folder_;
  std::optional<std::string> field_;
  std::string tokenized_;
  unsigned token_bits_ = 0;
  NgramIndexOptions format_;
};

}  // namespace

std::unique_ptr<Command> make_ngram_index_command() {
  return std::make_unique<NgramIndexCommand>();
}

}  // namespace warpwheel::cli
