// Recovers the reference from the .1, .3 and .4 files of a bowtie2 index.
#pragma once

#include <optional>
#include <string>

#include "io/sequences.hpp"

namespace warpwheel::detail::bowtie2 {

/// ".bt2" or ".bt2l", if the prefix has such an index.
std::optional<std::string> find_ending(const std::string& prefix);

/// With N in the gaps. @throw InvalidData, FileError, OutOfMemory
Sequences read_reference(const std::string& prefix, const std::string& ending, ThreadPool& pool);

}  // namespace warpwheel::detail::bowtie2
