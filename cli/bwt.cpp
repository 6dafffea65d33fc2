#include "command.hpp"
#include "terminal.hpp"

namespace warpwheel::cli {
namespace {

class BwtCommand final : public Command {
 public:
  const char* name() const override { return "bwt"; }

  void declare(Syntax& syntax) override {
    syntax.describe("Write the Burrows-Wheeler transform of a file's bytes",
                    "  warpwheel bwt book.txt -o book.bwt\n"
                    "  printf banana | warpwheel bwt - -o banana.raw --raw");
    syntax.input("IN", input_, "the text, or - for standard input");
    syntax.output(output_, "a container for unbwt, or - for standard output");
    syntax.flag("--raw", format_.raw, "write the transform alone, and print the primary index");
  }

  Stats run(const Context& context) override {
    if (format_.raw) {
      format_.on_primary = [this](std::uint64_t primary) {
        print_result(std::to_string(primary) + "\n", output_);
      };
    }
    return bwt_file(input_, output_, format_, context.options);
  }

 private:
  std::string input_;
  std::string output_;
  BwtFileOptions format_;
};

}  // namespace

std::unique_ptr<Command> make_bwt_command() { return std::make_unique<BwtCommand>(); }

}  // namespace warpwheel::cli
