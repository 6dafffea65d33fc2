#include "command.hpp"

namespace warpwheel::cli {

std::vector<std::unique_ptr<Command>> all_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  for (const auto make :
       {make_sa_command, make_bwt_command, make_unbwt_command, make_set_bwt_command,
        make_index_command, make_count_command, make_locate_command, make_mummer_command,
        make_nucmer_command, make_align_command, make_mem_command, make_dedup_command,
        make_ngram_index_command, make_check_command, make_info_command, make_links_command,
        make_generate_command}) {
    commands.push_back(make());
  }
  return commands;
}

void declare_all(Command& command, Syntax& syntax, Context& context,
                 std::optional<std::string>& stats_path) {
  command.declare(syntax);
  Options& options = context.options;
  syntax.section("Options of every command");
  syntax.option("--device", "auto|cpu|cuda",
                "where it runs; cuda:N is one of several (default: $WARPWHEEL_DEVICE, or auto)",
                [&](const std::string& name) { options.device = Device::parse(name); });
  syntax.option(
      "--threads", "N", "CPU threads (default: as many as this process may use)",
      [&](const std::string& text) { options.threads = parse_number(text, 1, max_threads); });
  syntax.option("--memory", "SIZE", "cap on working memory, as in 10G (default: $WARPWHEEL_MEMORY)",
                [&](const std::string& text) { options.memory = parse_size(text); });
  syntax.flag(command.has_own_q() ? "--quiet" : "-q,--quiet", context.quiet,
              "print only results and errors");
  syntax.option("--stats", "FILE", "write the device, stage times and peak memory as JSON",
                [&](const std::string& path) { stats_path = path; });
}

}  // namespace warpwheel::cli
