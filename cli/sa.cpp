#include "command.hpp"

namespace warpwheel::cli {
namespace {

class SaCommand final : public Command {
 public:
  const char* name() const override { return "sa"; }

  void declare(Syntax& syntax) override {
    syntax.describe("Write the suffix array of a file's bytes",
                    "  warpwheel sa book.txt -o book.sa\n"
                    "  warpwheel sa book.txt -o book.npy --width 64");
    syntax.input("IN", input_, "the text, or - for standard input");
    syntax.output(output_, "little-endian positions; a NumPy array if it ends in .npy");
    syntax.option("--width", "32|64", "bits of a position (default: 32 where that is enough)",
                  [this](const std::string& text) {
                    if (text != "32" && text != "64") throw UsageError("must be 32 or 64");
                    format_.width = static_cast<unsigned>(parse_number(text));
                  });
  }

  Stats run(const Context& context) override {
    return suffix_array_file(input_, output_, format_, context.options);
  }

 private:
  std::string input_;
  std::string output_;
  SuffixArrayFileOptions format_;
};

}  // namespace

std::unique_ptr<Command> make_sa_command() { return std::make_unique<SaCommand>(); }

}  // namespace warpwheel::cli
