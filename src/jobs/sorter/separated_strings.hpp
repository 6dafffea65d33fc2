// The generalised suffix array of strings that each end in a zero, as positions in their text.
#pragma once

#include "warpwheel/sorter_pool.hpp"

namespace warpwheel::detail {

/// Zeros sort below all symbols, and among themselves by position. The text has symbols of 8, 16 or
/// 32 bits, and both arrays are in host memory. @throw InvalidArgument
void sort_separated_strings(SymbolSpan text, IndexSpan positions, SorterPool& sorters,
                            const Options& options);

}  // namespace warpwheel::detail
