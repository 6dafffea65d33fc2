#include "compat/links.hpp"

#include <fmt/format.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "command.hpp"

namespace warpwheel::cli {
namespace {

namespace fs = std::filesystem;

/// Lists the programs that this command line has been handed to. One that calls us is not the real
/// one.
constexpr const char* tried_variable = "WARPWHEEL_HANDED_TO";

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string called_name(int argc, char** argv) {
  const std::string name = argc > 0 ? fs::path(argv[0]).filename() : "";
  return name.starts_with("bowtie2-align-") ? "bowtie2" : name;
}

bool is_called_through_mem_link() {
  constexpr int most_links = 40;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes the path as a number.
  const auto* const called = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  fs::path path = called != nullptr ? called : "";
  std::error_code error;
  for (int step = 0; step < most_links && !error && path.filename() != mem_link_name; ++step)
    path = path.parent_path() / fs::read_symlink(path, error);
  return path.filename() == mem_link_name;
}

/// The first on PATH after our link, or else the first before it.
fs::path find_real_program(const std::string& name) {
  const std::vector<std::string> tried = split(variable(tried_variable), ':');
  fs::path earlier;
  bool has_passed_link = false;
  for (const std::string& folder : split(variable("PATH"), ':')) {
    fs::path path = fs::path(folder.empty() ? "." : folder) / name;
    std::error_code error;
    if (!fs::is_regular_file(path, error) || access(path.c_str(), X_OK) != 0) continue;
    if (std::ranges::count(tried, path.string()) != 0) continue;
    if (fs::equivalent(path, "/proc/self/exe", error) ||
        fs::canonical(path, error).filename() == "warpwheel") {
      has_passed_link = true;
    } else if (has_passed_link) {
      return path;
    } else if (earlier.empty()) {
      earlier = path;
    }
  }
  return earlier;
}

[[noreturn]] void hand_over(const std::string& name, char** argv) {
  std::string path = find_real_program(name);
  if (path.empty()) {
    throw FileError(
        fmt::format("this link does only '{0} index'{1}; the other commands need the real {0}, "
                    "which is not on PATH",
                    name, is_called_through_mem_link() ? " and 'mem'" : ""));
  }
  setenv(tried_variable, (variable(tried_variable) + ':' + path).c_str(), 1);
  // bwa-mem2 finds its siblings by the path that it was called by.
  std::vector<char*> arguments{path.data()};
  for (char** next = argv + 1; *next != nullptr; ++next) arguments.push_back(*next);
  arguments.push_back(nullptr);
  execv(path.c_str(), arguments.data());
  throw FileError(fmt::format("{}: cannot run it: {}", path, std::strerror(errno)));
}

}  // namespace

Link find_link(int argc, char** argv) {
  const std::string name = called_name(argc, argv);
  if (name == "bowtie2-build") return run_bowtie2_build;
  if (name != "bwa" && name != "bwa-mem2") return nullptr;
  const std::string_view command = argc < 2 ? "" : argv[1];
  if (is_called_through_mem_link()) {
    if (command == "mem") return nullptr;
    if (argc < 2) return print_bwa_usage;
    if (name == "bwa-mem2" && command == "version") return print_bwa_mem2_version;
  }
  if (command != "index") hand_over(name, argv);
  return name == "bwa" ? run_bwa_index : run_bwa_mem2_index;
}

std::vector<std::string> own_arguments(int argc, char** argv) {
  std::vector<std::string> arguments(argv + std::min(argc, 1), argv + argc);
  const std::string name = called_name(argc, argv);
  if (name == "mummer" || name == "nucmer" || name == "bowtie2")
    arguments.insert(arguments.begin(), name == "bowtie2" ? "align" : name);
  return arguments;
}

std::string bowtie2_version(std::string_view program) {
  return fmt::format("{} version 2.5.4+warpwheel.{}\n64-bit\n", program, version());
}

}  // namespace warpwheel::cli
