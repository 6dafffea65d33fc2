// Called through a link with another tool's name, the program takes that tool's command line.
#pragma once

#include <string>
#include <vector>

namespace warpwheel::cli {

/// A link named bwa or bwa-mem2 runs our mem only if it leads to the program through a link of this
/// name.
constexpr const char* mem_link_name = ".warpwheel-mem";

using Link = void (*)(int argc, char** argv);

/// What the program's name asks for; null for its own commands. Does not return if the command
/// line is one for the real tool, further along PATH.
Link find_link(int argc, char** argv);

/// Those after the program's name. The links mummer, nucmer and bowtie2 stand for a command.
std::vector<std::string> own_arguments(int argc, char** argv);

/// In the shape that pipelines parse.
std::string bowtie2_version(std::string_view program);

/// Each prints what wrappers parse. The first then exits with status 1, as bwa does.
void print_bwa_usage(int argc, char** argv);
void print_bwa_mem2_version(int argc, char** argv);

void run_bwa_index(int argc, char** argv);
void run_bwa_mem2_index(int argc, char** argv);
void run_bowtie2_build(int argc, char** argv);

}  // namespace warpwheel::cli
