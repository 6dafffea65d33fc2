#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <chrono>
#include <filesystem>
#include <list>

#include "command.hpp"
#include "io/output/output_folder.hpp"
#include "launcher.hpp"
#include "ui/progress_line.hpp"
#include "ui/stats_json.hpp"
#include "ui/terminal.hpp"

namespace warpwheel::cli {
namespace {

class Subcommand final : public Syntax {
 public:
  Subcommand(CLI::App& program, Command& command)
      : app_(*program.add_subcommand(command.name())), command_(command) {
    if (command.has_own_h()) app_.set_help_flag("--help", "Print this help message and exit");
    declare_all(command, *this, context_, stats_path_);
  }

  void describe(const char* summary, const char* examples) override {
    app_.description(summary)->footer(std::string("Examples:\n") + examples);
  }

  void section(const char* title) override { app_.option_defaults()->group(title); }

  void input(const char* name, std::string& path, const char* help) override {
    app_.add_option(name, path, help)->required()->type_name("");
    inputs_.push_back(&path);
  }

  void inputs(const char* name, std::vector<std::string>& paths, const char* help) override {
    add_inputs(name, paths, help)->required()->type_name("");
  }

  void optional_inputs(const char* name, std::vector<std::string>& paths,
                       const char* help) override {
    app_.add_option(name, paths, help)->type_name("");
  }

  void output(std::string& path, const char* help) override {
    app_.add_option("-o,--output", path, help)->required()->type_name("OUT");
    files_.push_back(&path);
  }

  void optional_output(std::string& path, const char* help) override {
    path = "-";
    may_repeat(app_.add_option("-o,--output", path, help)->type_name("OUT"));
    files_.push_back(&path);
  }

  void file(const char* name, std::string& path, const char* help) override {
    option(name, "FILE", help, [&path](const std::string& text) {
      if (text.empty()) throw UsageError("needs the name of a file");
      path = text;
    });
    files_.push_back(&path);
  }

  void files(const char* name, std::vector<std::string>& paths, const char* help) override {
    add_inputs(name, paths, help)->allow_extra_args(false)->type_name("FILE");
  }

  void flag(const char* name, bool& value, const char* help) override {
    app_.add_flag(name, value, help);
  }

  void action(const char* name, const char* help, std::function<void()> act) override {
    app_.add_flag_callback(name, std::move(act), help)->trigger_on_parse();
  }

  void option(const char* name, const char* value_name, const char* help,
              std::function<void(const std::string&)> read) override {
    const auto read_naming_errors = [name, read = std::move(read)](const std::string& text) {
      try {
        read(text);
      } catch (const std::runtime_error& error) {
        throw UsageError(fmt::format("{}: {}", name, error.what()));
      }
    };
    may_repeat(app_.add_option_function<std::string>(name, read_naming_errors, help)
                   ->type_name(value_name));
  }

  bool was_chosen() const { return app_.parsed(); }

  void run(const std::vector<std::string>& arguments) {
    if (!context_.options.device) context_.options.device = Device::from_environment();
    if (command_.is_shared()) join_team(arguments, context_.options);
    const Team* const team = context_.options.team;
    if (team != nullptr && !team->leads() && stats_path_ && *stats_path_ != "-" &&
        (!stats_path_->starts_with("/dev/") || stats_path_->starts_with("/dev/shm/")))
      *stats_path_ += fmt::format(".{}", team->rank);
    if (!stats_path_) {
      run_with_progress();
      return;
    }
    context_.wants_stats = true;
    const std::vector<std::string> implied = command_.implied_files();
    for (const std::string& path : implied) files_.push_back(&path);
    const auto is_stats = [&](const std::string* path) {
      return !path->empty() && same_file(*stats_path_, *path);
    };
    const auto is_stats_output = [&](const std::string* path) {
      return is_stats(path) || (*path == "-" && would_print_into(*stats_path_));
    };
    if (std::any_of(files_.begin(), files_.end(), is_stats_output) ||
        (*stats_path_ != "-" && std::any_of(inputs_.begin(), inputs_.end(), is_stats))) {
      throw UsageError("--stats needs a file of its own");
    }
    // The statistics may go into the folder of outputs, so that folder is made first.
    std::optional<detail::OutputFolder> folder;
    if (!command_.output_folder().empty())
      folder.emplace(command_.output_folder(), std::vector<std::string>());
    write_file(*stats_path_, [&] {
      const auto start = std::chrono::steady_clock::now();
      const Stats stats = run_with_progress();
      const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
      return stats_json(command_.name(), stats, elapsed.count(), team);
    });
  }

 private:
  CLI::Option* add_inputs(const char* name, std::vector<std::string>& paths, const char* help) {
    return app_.add_option_function<std::vector<std::string>>(
        name,
        [this, &paths](const std::vector<std::string>& given) {
          paths = given;
          for (const std::string& path : paths) inputs_.push_back(&path);
        },
        help);
  }

  void may_repeat(CLI::Option* option) const {
    if (command_.follows_peer()) option->take_last()->trigger_on_parse();
  }

  static bool same_file(const std::string& a, const std::string& b) {
    const auto resolved = [](const std::string& path) {
      std::error_code error;
      return std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
    };
    return a != "/dev/null" && (a == b || (!resolved(a).empty() && resolved(a) == resolved(b)));
  }

  Stats run_with_progress() {
    return run_reporting(context_, [&](const Context& context) { return command_.run(context); });
  }

  CLI::App& app_;
  Command& command_;
  Context context_;
  std::optional<std::string> stats_path_;
  std::vector<const std::string*> inputs_;
  std::vector<const std::string*> files_;
};

}  // namespace

std::uint64_t parse_number(const std::string& text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc::result_out_of_range) throw UsageError(text + " is too large");
  if (error != std::errc() || *end != '\0') {
    throw UsageError(fmt::format("'{}' is not a whole number without a sign", text));
  }
  return number;
}

unsigned parse_number(const std::string& text, unsigned least, unsigned most) {
  const std::uint64_t number = parse_number(text);
  if (number < least || number > most)
    throw UsageError(fmt::format("must be from {} to {}", least, most));
  return static_cast<unsigned>(number);
}

Stats run_reporting(Context context, const std::function<Stats(const Context&)>& run) {
  ProgressLine line(!context.quiet && context.options.team == nullptr);
  context.options.on_progress = [&](const Progress& progress) { line.update(progress); };
  context.options.on_warning = [&](std::string_view warning) {
    if (!context.quiet) print_diagnostic(fmt::format("{}warning: {}", rank_label(), warning));
  };
  return run(context);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char c : text) c == separator ? void(parts.emplace_back()) : parts.back().push_back(c);
  return parts;
}

size_t choose(const std::string& text, std::initializer_list<std::string_view> choices) {
  const auto* found = std::find(choices.begin(), choices.end(), text);
  if (found == choices.end())
    throw UsageError(fmt::format("must be one of {}", fmt::join(choices, ", ")));
  return found - choices.begin();
}

std::uint64_t parse_block_size(const std::string& text) {
  const std::uint64_t size = parse_size(text);
  if (size == 0 || size > max_text_length) throw UsageError("must be from 1 byte to 1T");
  return size;
}

namespace {

void parse_and_run(const std::vector<std::unique_ptr<Command>>& commands,
                   const std::vector<std::string>& arguments) {
  CLI::App program(program_summary, "warpwheel");
  program.set_version_flag("--version", fmt::format("warpwheel {}", version()));
  program.require_subcommand(0, 1);
  program.get_formatter()->column_width(26);
  std::list<Subcommand> subcommands;
  for (const auto& command : commands) subcommands.emplace_back(program, *command);
  program.footer(
      "Examples:\n"
      "  warpwheel bwt book.txt -o book.bwt\n"
      "  warpwheel unbwt book.bwt -o book.copy\n"
      "  warpwheel index genome.fa -o genome --format bwa\n"
      "  warpwheel sa --help");
  std::vector<std::string> reversed;
  for (size_t i = arguments.size(); i-- > 0;) reversed.push_back(as_parser_argument(arguments[i]));
  try {
    program.parse(reversed);
  } catch (const Finished&) {
    return;
  } catch (const CLI::CallForHelp&) {
    return print_result(program.help());
  } catch (const CLI::CallForVersion& request) {
    return print_result(fmt::format("{}\n", request.what()));
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  for (Subcommand& subcommand : subcommands) {
    if (subcommand.was_chosen()) return subcommand.run(arguments);
  }
  throw UsageError("a command is needed");
}

}  // namespace

void run_command_line(const std::vector<std::unique_ptr<Command>>& commands,
                      std::vector<std::string> arguments) {
  const std::string first = arguments.empty() ? "-h" : arguments[0];
  if (first == "-h" || first == "--help" || first == "--version")
    return parse_and_run(commands, arguments);
  if (first.starts_with('-'))
    throw UsageError(fmt::format("the command comes first, before '{}'", first));
  const auto chosen = std::find_if(commands.begin(), commands.end(),
                                   [&](const auto& command) { return command->name() == first; });
  if (chosen == commands.end()) throw UsageError(fmt::format("'{}' is not a command", first));
  const std::vector<std::string> typed(arguments.begin() + 1, arguments.end());
  arguments = (*chosen)->respell(typed);
  arguments.insert(arguments.begin(), first);
  try {
    parse_and_run(commands, arguments);
  } catch (const UsageError& error) {
    if (!(*chosen)->follows_peer()) throw;
    std::string message = error.what();
    for (size_t i = 0; i < typed.size() && typed.size() + 1 == arguments.size(); ++i) {
      const size_t at = message.find(arguments[i + 1]);
      if (at != std::string::npos) message.replace(at, arguments[i + 1].size(), typed[i]);
    }
    throw InvalidArgument(message + " (see --help)");
  }
}

}  // namespace warpwheel::cli
