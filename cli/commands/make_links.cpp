#include <filesystem>

#include "command.hpp"
#include "compat/links.hpp"
#include "ui/terminal.hpp"

namespace warpwheel::cli {
namespace {

class LinksCommand final : public Command {
 public:
  const char* name() const override { return "links"; }

  void declare(Syntax& syntax) override {
    syntax.describe("Make links with these names in a folder: " WARPWHEEL_PEER_NAMES,
                    "  warpwheel links ~/warpwheel-links && export PATH=~/warpwheel-links:$PATH");
    syntax.input("FOLDER", folder_,
                 "made if it is missing; it may hold no other program of those names");
    syntax.flag("--mem", runs_mem_, "let bwa mem and bwa-mem2 mem run warpwheel mem");
  }

  Stats run(const Context& /*context*/) override {
    namespace fs = std::filesystem;
    const fs::path program = fs::canonical("/proc/self/exe");
    std::vector<fs::path> links;
    std::error_code error;
    for (const std::string& peer : split(WARPWHEEL_PEER_NAMES, ' ')) {
      const fs::path& link = links.emplace_back(fs::path(folder_) / peer);
      const fs::path target = fs::read_symlink(link, error).filename();
      if (fs::exists(fs::symlink_status(link, error)) && target != program.filename() &&
          target != mem_link_name)
        throw FileError(link.string() +
                        ": it is another program; the links need a folder of their own");
    }
    fs::create_directories(folder_, error);
    const auto make = [&](const fs::path& link, const fs::path& target) {
      if (!error) fs::remove(link, error);
      if (!error) fs::create_symlink(target, link, error);
      if (error) throw FileError(link.string() + ": cannot make the link: " + error.message());
    };
    const fs::path mem_link = fs::path(folder_) / mem_link_name;
    if (runs_mem_) make(mem_link, program);
    for (const fs::path& link : links)
      make(link,
           runs_mem_ && link.filename().string().starts_with("bwa") ? mem_link_name : program);
    if (!runs_mem_) fs::remove(mem_link, error);
    return {.device = {Device::Kind::cpu}, .stages = {}};
  }

 private:
  std::string folder_;
  bool runs_mem_ = false;
};

}  // namespace

std::unique_ptr<Command> make_links_command() { return std::make_unique<LinksCommand>(); }

}  // namespace warpwheel::cli
