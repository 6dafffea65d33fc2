// The values of mem's -R and -H, which add to the header. In both, \t stands for a tab.
#pragma once

#include "command.hpp"

namespace warpwheel::cli {

/// @throw UsageError
void set_read_group(const std::string& line, SamOptions& options);
/// `value` is a line that starts with @, or else names a file of such lines. @throw UsageError,
/// FileError
void add_header_lines(const std::string& value, SamOptions& options);

}  // namespace warpwheel::cli
