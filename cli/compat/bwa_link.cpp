// The links bwa and bwa-mem2: their command index, and what they say of themselves.
#include <fmt/format.h>

#include <cstdlib>

#include "compat/link_parser.hpp"
#include "compat/links.hpp"
#include "ui/terminal.hpp"

namespace warpwheel::cli {
namespace {

void run_index(int argc, char** argv, bool is_mem2) {
  const std::string usage = fmt::format("{} index [-p PREFIX]{} FILE", is_mem2 ? "bwa-mem2" : "bwa",
                                        is_mem2 ? "" : " [-6] [-a ALGORITHM] [-b SIZE]");
  LinkParser parser;
  std::string prefix;
  bool names_64 = false;
  bool wants_help = false;
  parser.app.add_flag("-h,--help", wants_help);
  parser.app.add_option("-p", prefix);
  if (!is_mem2) {
    parser.app.add_flag("-6", names_64);
    for (const char* ignored : {"-a", "-b"}) parser.app.add_option(ignored);
  }
  parser.parse(argc, argv);
  if (wants_help)
    return print_result(fmt::format("Usage: {}\nThis is warpwheel {}.\n", usage, version()));
  if (parser.operands.size() != 1) throw UsageError("one FASTA file is needed: " + usage);
  const std::string& input = parser.operands[0];
  if (prefix.empty()) prefix = input + (names_64 ? ".64" : "");
  run_reporting({}, [&](const Context& context) {
    return index_file({input}, prefix, {.native = false, .bwa = !is_mem2, .bwa_mem2 = is_mem2},
                      context.options);
  });
}

}  // namespace

void print_bwa_usage(int /*argc*/, char** /*argv*/) {
  print_report(fmt::format(
      "\nProgram: bwa (warpwheel's stand-in)\nVersion: 0.7.17-r1188+warpwheel.{}\n"
      "Contact: see warpwheel --help\n\nUsage:   bwa <command> [options]\n\n"
      "Command: index         index sequences in the FASTA format\n"
      "         mem           align reads\n\nOther commands go to the real program on PATH.\n",
      version()));
  std::exit(1);
}

void print_bwa_mem2_version(int /*argc*/, char** /*argv*/) {
  print_result(fmt::format("2.2.1+warpwheel.{}\n", version()));
}

void run_bwa_index(int argc, char** argv) { run_index(argc - 1, argv + 1, false); }
void run_bwa_mem2_index(int argc, char** argv) { run_index(argc - 1, argv + 1, true); }

}  // namespace warpwheel::cli
