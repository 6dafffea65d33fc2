#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "benchmarks.hpp"
#include "warpwheel/device.hpp"

namespace warpwheel::bench {

void print_row(const std::string& workload, size_t bytes, const std::string& measure, double ours,
               std::optional<double> peer) {
  fmt::print("{}\t{}\t{}\t{:.3f}\t{}\n", workload, bytes, measure, ours,
             peer ? fmt::format("{:.3f}", *peer) : "");
  std::fflush(stdout);
}

namespace {

int run(int argc, char** argv) {
  CLI::App app("Times warpwheel, proves its results, and prints a TSV table of milliseconds.");
  app.require_subcommand(1);
  std::vector<std::string> names;
  const auto add = [&](const char* name, const char* help) {
    CLI::App* command = app.add_subcommand(name, help);
    command->add_option("files", names, "the workloads");
    return command;
  };
  std::string libcubwt;
  std::string prose;
  CLI::App* core = add("core", "BWT, suffix array and inverse beside libcubwt");
  core->add_option("--libcubwt", libcubwt, "its shared library")->required();
  core->add_option("--edge-cases", prose, "also 1 MB of this prose, and three periodic texts");
  std::string libsais;
  std::string libdivsufsort;
  unsigned threads = 0;
  CLI::App* cpu = add("cpu", "sorting on the CPU beside libsais or libdivsufsort");
  cpu->add_option("--libsais", libsais, "its shared library, built with OpenMP");
  cpu->add_option("--libdivsufsort", libdivsufsort, "its shared library");
  cpu->add_option("--threads", threads)->required();
  bool with_suffix_array = false;
  cpu->add_flag("--suffix-array", with_suffix_array, "also the suffix array beside libsais");
  Budgets budgets{"none"};
  bool both_strands = false;
  bool inverse = false;
  CLI::App* large = add("budgets", "BWT under memory budgets");
  large->add_flag("--both-strands", both_strands, "append the reverse complement");
  large->add_flag("--inverse", inverse, "also the inverse under each");
  CLI::App* lcp = add("lcp", "suffix array, alone and with the LCP array");
  for (CLI::App* command : {large, lcp}) {
    command->add_option("--memory", budgets, "budgets, as in none,10G")
        ->delimiter(',')
        ->allow_extra_args(false);
  }
  std::string block_size = "900kB";
  CLI::App* blocks = add("blocks", "independent blocks, both ways");
  blocks->add_option("--block-size", block_size);
  CLI::App* reading = add("read", "the sequence reader");
  reading->add_option("--threads", threads)->required();
  size_t pattern_length = 32;
  CLI::App* counting = add("count", "patterns in a native index; the size is their number");
  counting->add_option("--length", pattern_length);
  CLI::App* on_device = add("device", "BWT and suffix array, from and to the GPU's memory");
  std::string own_sais;
  CLI::App* drop_in = add("drop-in", "callers of libsais_bwt on 16 MiB blocks, beside libsais");
  drop_in->add_option("--ours", own_sais, "libwarpwheel-sais.so")->required();
  drop_in->add_option("--libsais", libsais, "its shared library")->required();
  drop_in->add_option("--threads", threads)->required();
  CLI11_PARSE(app, argc, argv);

  const Files files(names.begin(), names.end());
  fmt::print("workload\tbytes\tmeasure\twarpwheel\tpeer\n");
  if (*core) compare_with_libcubwt(libcubwt, files, prose);
  if (*cpu) compare_on_the_cpu(libsais, libdivsufsort, threads, with_suffix_array, files);
  for (const auto& file : files) {
    if (*large) time_under_budgets(file, budgets, both_strands, inverse);
    if (*reading) time_reading(file, threads);
    if (*counting) time_counting(file, pattern_length);
    if (*on_device) time_on_device(file);
    if (*drop_in) compare_drop_in(own_sais, libsais, threads, file);
    if (*lcp) time_lcp(file, budgets);
    if (*blocks) time_blocks(file, parse_size(block_size));
  }
  return 0;
}

}  // namespace
}  // namespace warpwheel::bench

int main(int argc, char** argv) {
  try {
    return warpwheel::bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpwheel_bench: %s\n", error.what());
    return 1;
  }
}
