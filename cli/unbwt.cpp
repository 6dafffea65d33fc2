#include "command.hpp"

namespace warpwheel::cli {
namespace {

class UnbwtCommand final : public Command {
 public:
  const char* name() const override { return "unbwt"; }

  void declare(Syntax& syntax) override {
    syntax.describe("Restore a text from its Burrows-Wheeler transform",
                    "  warpwheel unbwt book.bwt -o book.txt\n"
                    "  printf annbaa | warpwheel unbwt - -o - --raw --primary 4");
    syntax.input("IN", input_, "what bwt wrote, or - for standard input");
    syntax.output(output_, "the text, or - for standard output");
    syntax.flag("--raw", raw_, "IN is the transform alone; needs --primary");
    syntax.option("--primary", "I", "the primary index that bwt --raw printed",
                  [this](const std::string& text) { format_.raw_primary = parse_number(text); });
  }

  Stats run(const Context& context) override {
    if (raw_ != format_.raw_primary.has_value()) {
      throw UsageError(raw_ ? "--raw needs --primary" : "--primary needs --raw");
    }
    return unbwt_file(input_, output_, format_, context.options);
  }

 private:
  std::string input_;
  std::string output_;
  bool raw_ = false;
  UnbwtFileOptions format_;
};

}  // namespace

std::unique_ptr<Command> make_unbwt_command() { return std::make_unique<UnbwtCommand>(); }

}  // namespace warpwheel::cli
