// Alignments of genomes as the lines of a delta file, and as PAF.
#pragma once

#include <string>

#include "io/output/text_output.hpp"
#include "wga/stretches.hpp"

namespace warpwheel::detail::wga {

/// The first two lines of a delta file and of a table of coordinates.
std::string delta_header(const std::string& reference_path, const std::string& query_path);

void write_delta(const Stretches& stretches, TextOutput& output);
/// With `eqx`, a CIGAR has = and X in place of M.
void write_paf(const Stretches& stretches, bool eqx, TextOutput& output);

std::string cigar_of(const GenomeAlignment& alignment);

/// The ends of an alignment in the query, as MUMmer gives them: from 1, and falling if it is
/// reversed.
inline std::pair<u64, u64> query_ends(const GenomeAlignment& alignment) {
  return alignment.reverse ? std::pair(alignment.query_end, alignment.query_begin + 1)
                           : std::pair(alignment.query_begin + 1, alignment.query_end);
}

}  // namespace warpwheel::detail::wga
