// Lists a folder. libstdc++'s directory iterators end the process if an allocation fails.
#pragma once

#include <string>
#include <vector>

namespace warpwheel::detail {

/// The names in a folder, without "." and "..", in any order. @throw FileError
std::vector<std::string> names_in_folder(const std::string& folder);

}  // namespace warpwheel::detail
