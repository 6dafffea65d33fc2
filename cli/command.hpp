// What a command declares and does. The commands do not see the parser, which is slow to build.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "warpwheel/warpwheel.hpp"

namespace warpwheel::cli {

/// The command line itself is wrong.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Syntax {
 public:
  virtual ~Syntax() = default;
  virtual void describe(const char* summary, const char* examples) = 0;
  /// In the help, the options that follow stand under this title.
  virtual void section(const char* title) = 0;
  /// A required positional argument.
  virtual void input(const char* name, std::string& path, const char* help) = 0;
  /// One or more.
  virtual void inputs(const char* name, std::vector<std::string>& paths, const char* help) = 0;
  /// Any number.
  virtual void optional_inputs(const char* name, std::vector<std::string>& paths,
                               const char* help) = 0;
  /// The required -o.
  virtual void output(std::string& path, const char* help) = 0;
  /// A -o that may be left out, for standard output.
  virtual void optional_output(std::string& path, const char* help) = 0;
  /// An option that names a further file.
  virtual void file(const char* name, std::string& path, const char* help) = 0;
  /// An option that names a further input each time that it is given.
  virtual void files(const char* name, std::vector<std::string>& paths, const char* help) = 0;
  virtual void flag(const char* name, bool& value, const char* help) = 0;
  /// A flag that acts where it stands, so that a later one can undo it.
  virtual void action(const char* name, const char* help, std::function<void()> act) = 0;
  /// `read` may throw UsageError or InvalidArgument.
  virtual void option(const char* name, const char* value_name, const char* help,
                      std::function<void(const std::string&)> read) = 0;
};

/// Thrown by an action that has done all that the command line asks.
struct Finished {};

struct Context {
  Options options;
  bool quiet = false;
  bool wants_stats = false;
};

class Command {
 public:
  virtual ~Command() = default;
  virtual const char* name() const = 0;
  virtual void declare(Syntax& syntax) = 0;
  virtual Stats run(const Context& context) = 0;
  /// Those that it reads or writes, though no argument names them in full.
  virtual std::vector<std::string> implied_files() const { return {}; }
  /// The folder that it makes for its outputs, if any.
  virtual std::string output_folder() const { return {}; }
  /// The arguments after the command's name, as the parser knows them.
  virtual std::vector<std::string> respell(std::vector<std::string> arguments) { return arguments; }
  /// Like the tool that it stands in for, it takes options in their order and as often as they
  /// come, and has no exit status of its own for a wrong command line.
  virtual bool follows_peer() const { return false; }
  /// If so, only --quiet is quiet.
  virtual bool has_own_q() const { return false; }
  /// If so, only --help prints the help.
  virtual bool has_own_h() const { return false; }
  /// Under a launcher, its processes form a team.
  virtual bool is_shared() const { return false; }
};

std::unique_ptr<Command> make_sa_command();
std::unique_ptr<Command> make_bwt_command();
std::unique_ptr<Command> make_unbwt_command();
std::unique_ptr<Command> make_set_bwt_command();
std::unique_ptr<Command> make_index_command();
std::unique_ptr<Command> make_count_command();
std::unique_ptr<Command> make_locate_command();
std::unique_ptr<Command> make_mummer_command();
std::unique_ptr<Command> make_nucmer_command();
std::unique_ptr<Command> make_align_command();
std::unique_ptr<Command> make_mem_command();
std::unique_ptr<Command> make_dedup_command();
std::unique_ptr<Command> make_ngram_index_command();
std::unique_ptr<Command> make_check_command();
std::unique_ptr<Command> make_info_command();
std::unique_ptr<Command> make_links_command();
std::unique_ptr<Command> make_generate_command();

/// In the order of the help.
std::vector<std::unique_ptr<Command>> all_commands();

constexpr const char* program_summary =
    "Suffix arrays, the Burrows-Wheeler transform and genome indexes, on the GPU or the CPU.";

/// The command's own arguments, and then the options of every command.
void declare_all(Command& command, Syntax& syntax, Context& context,
                 std::optional<std::string>& stats_path);

/// The parser would take a file named "[a,b]" for a list, so that name gets a "./" in front.
inline std::string as_parser_argument(const std::string& argument) {
  return argument.starts_with('[') && argument.ends_with(']') ? "./" + argument : argument;
}

/// Decimal digits alone. @throw UsageError
std::uint64_t parse_number(const std::string& text);
unsigned parse_number(const std::string& text, unsigned least, unsigned most);

/// Empty parts included.
std::vector<std::string> split(std::string_view text, char separator);

/// The place of `text` among `choices`. @throw UsageError
size_t choose(const std::string& text, std::initializer_list<std::string_view> choices);

/// @throw UsageError if the name of a plot promises another kind of picture
inline void require_svg_name(const std::string& plot) {
  if (plot.ends_with(".png") || plot.ends_with(".pdf"))
    throw UsageError(plot + ": --plot writes only SVG; end the name in .svg");
}

/// A size that is not 0. @throw UsageError, InvalidArgument
std::uint64_t parse_block_size(const std::string& text);

constexpr unsigned max_threads = 4096;

/// Calls `run` with a line of progress, and with warnings printed.
Stats run_reporting(Context context, const std::function<Stats(const Context&)>& run);

/// Parses the arguments and runs their command, or prints the help that they ask for.
void run_command_line(const std::vector<std::unique_ptr<Command>>& commands,
                      std::vector<std::string> arguments);

}  // namespace warpwheel::cli
