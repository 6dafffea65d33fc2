// The ways in which MUMmer 3 and 4 let the flags of nucmer be written.
#pragma once

#include <string>
#include <vector>

namespace warpwheel::cli {

/// Gives each long flag its two dashes and its whole name, and drops a --delta that names no file.
/// @throw InvalidArgument for a flag that is not honoured, or is cut too short
std::vector<std::string> respell_nucmer(std::vector<std::string> arguments);

}  // namespace warpwheel::cli
