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
    syntax.flag("--nucmer", links_nucmer_, "also make a link named nucmer");
  }

  Stats run(const Context& /*context*/) override {
    namespace fs = std::filesystem;
    const fs::path program = fs::canonical("/proc/self/exe");
    std::vector<fs::path> links;
    std::error_code error;
    std::vector<std::string> peers = split(WARPWHEEL_PEER_NAMES, ' ');
    if (links_nucmer_) peers.emplace_back("nucmer");
    for (const std::string& peer : peers) {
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
    // A script that is then written to this name must not go through a link into the program.
    const fs::path nucmer = fs::path(folder_) / "nucmer";
    if (!links_nucmer_ && fs::read_symlink(nucmer, error).filename() == program.filename())
      fs::remove(nucmer, error);
    return {.device = {Device::Kind::cpu}, .stages = {}};
  }

 private:
  std::string folder_;
  bool runs_mem_ = false;
  bool links_nucmer_ = false;
};

}  // namespace

std::unique_ptr<Command> make_links_command() { return std::make_unique<LinksCommand>(); }

}  // namespace warpwheel::cli
