#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <utility>

#include "outline.hpp"

namespace warpwheel::cli {
namespace {

using Outlines = std::vector<Outline>;

std::string as_roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text)
    escaped += c == '\\'   ? "\\e"
               : c == '-'  ? "\\-"
               : c == '\'' ? "\\(aq"
               : c == '\n' ? "\n\\&"
                           : std::string(1, c);
  return escaped;
}

std::string page_head(const std::string& name, const std::string& summary,
                      const std::string& usage) {
  return fmt::format(".TH {0} 1 \"\" \"warpwheel {1}\"\n.SH NAME\n{0} \\- {2}\n.SH SYNOPSIS\n{3}\n",
                     name, version(), as_roff(summary), as_roff(usage));
}

std::string command_page(const Outline& command) {
  std::string page = page_head("warpwheel-" + command.name, command.summary,
                               "warpwheel " + command.name + " [OPTIONS]" + command.usage);
  std::string section;
  for (const Outline::Entry& entry : command.entries) {
    if (std::exchange(section, entry.section) != entry.section) page += ".SH " + section + '\n';
    page += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n",
                        as_roff(fmt::to_string(fmt::join(entry.names, ", "))), as_roff(entry.value),
                        as_roff(entry.help));
  }
  return page + ".SH Examples\n.nf\n" + as_roff(command.examples) +
         "\n.fi\n.SH See also\n\\fBwarpwheel\\fR(1)\n";
}

std::string program_page(const Outlines& commands) {
  std::string page =
      page_head("warpwheel", program_summary, "warpwheel COMMAND [OPTIONS] ...") + ".SH Commands\n";
  for (const Outline& command : commands)
    page += fmt::format(".TP\n\\fBwarpwheel\\-{}\\fR(1)\n{}\n", as_roff(command.name),
                        as_roff(command.summary));
  return page +
         ".SH Exit status\n0 for success, 1 for a failed job or check, and 2 for a wrong command "
         "line; mummer and align give 1 for that too.\n";
}

/// Calls visit(name, entry) for each spelling of each option.
template <class Visit>
void for_options(const Outline& command, Visit visit) {
  for (const Outline::Entry& entry : command.entries) {
    for (const std::string& name : entry.names) {
      if (entry.is_option()) visit(name, entry);
    }
  }
}

std::string bash_completion(const Outlines& commands) {
  std::string names;
  std::string cases;
  std::string value_cases;
  for (const Outline& command : commands) {
    names += command.name + ' ';
    cases += "    " + command.name + ") words='";
    for_options(command, [&](const std::string& name, const Outline::Entry& entry) {
      cases += name + ' ';
      if (!entry.choices().empty())
        value_cases +=
            fmt::format("    '{} {}') words='{}' ;;\n", command.name, name, entry.choices());
    });
    cases += "' ;;\n";
  }
  return fmt::format(R"(_warpwheel() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  case ${{COMP_WORDS[1]}} in
{}  esac
  [[ $word == -* ]] || words=
  case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD - 1]}}" in
{}  esac
  ((COMP_CWORD == 1)) && words='{}--help --version'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _warpwheel warpwheel
)",
                     cases, value_cases, names);
}

/// Within single quotes, and within zsh's brackets.
std::string as_hint(std::string_view text) {
  std::string hint;
  for (const char c : text)
    hint += c == '\'' ? "’" : c == '[' ? "(" : c == ']' ? ")" : std::string(1, c);
  return hint;
}

std::string zsh_completion(const Outlines& commands) {
  std::string names;
  std::string cases;
  for (const Outline& command : commands) {
    names += fmt::format(" '{}:{}'", command.name, as_hint(command.summary));
    cases += "  " + command.name + ") _arguments";
    for_options(command, [&](const std::string& name, const Outline::Entry& entry) {
      cases += fmt::format(" '*{}[{}]{}'", name, as_hint(entry.help),
                           entry.value.empty()       ? ""
                           : entry.choices().empty() ? ": :_files"
                                                     : ": :(" + entry.choices() + ')');
    });
    cases += " '*: :_files' ;;\n";
  }
  return fmt::format(
      "#compdef warpwheel\nlocal -a commands=({} )\n((CURRENT == 2)) && {{ _describe command "
      "commands; return }}\ncase $words[2] in\n{}esac\n",
      names, cases);
}

std::string fish_completion(const Outlines& commands) {
  std::string script;
  for (const Outline& command : commands) {
    script += fmt::format("complete -c warpwheel -f -n __fish_use_subcommand -a {} -d '{}'\n",
                          command.name, as_hint(command.summary));
    for_options(command, [&](const std::string& name, const Outline::Entry& entry) {
      const bool is_long = name.starts_with("--");
      script +=
          fmt::format("complete -c warpwheel -n '__fish_seen_subcommand_from {}' {} {}{} -d '{}'\n",
                      command.name, is_long ? "-l" : "-s", name.substr(is_long ? 2 : 1),
                      entry.value.empty()       ? ""
                      : entry.choices().empty() ? " -r"
                                                : " -x -a '" + entry.choices() + '\'',
                      as_hint(entry.help));
    });
  }
  return script;
}

class GenerateCommand final : public Command {
 public:
  const char* name() const override { return "generate"; }

  void declare(Syntax& syntax) override {
    syntax.describe("Write the manual pages, and completion for bash, zsh and fish",
                    "  warpwheel generate ~/.local/share");
    syntax.input("FOLDER", folder_,
                 "as /usr/share: it gets man/, bash-completion/, zsh/ and fish/");
  }

  Stats run(const Context& /*context*/) override {
    Outlines commands;
    for (const auto& command : all_commands()) commands.emplace_back(*command);
    write("man/man1/warpwheel.1", program_page(commands));
    for (const Outline& command : commands)
      write("man/man1/warpwheel-" + command.name + ".1", command_page(command));
    write("bash-completion/completions/warpwheel", bash_completion(commands));
    write("zsh/site-functions/_warpwheel", zsh_completion(commands));
    write("fish/vendor_completions.d/warpwheel.fish", fish_completion(commands));
    return {.device = {Device::Kind::cpu}, .stages = {}};
  }

 private:
  void write(const std::string& name, const std::string& text) const {
    const std::filesystem::path path = std::filesystem::path(folder_) / name;
    std::error_code shown_by_the_write;
    create_directories(path.parent_path(), shown_by_the_write);
    write_file(path, [&] { return text; });
  }

  std::string folder_;
};

}  // namespace

std::unique_ptr<Command> make_generate_command() { return std::make_unique<GenerateCommand>(); }

}  // namespace warpwheel::cli
