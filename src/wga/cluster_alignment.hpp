// Turns clusters into finished alignments.
#pragma once

#include "backend/monitor.hpp"
#include "wga/clustering.hpp"

namespace warpwheel::detail::wga {

/// Returns the alignments in the order of a delta file: by query, then by the first cluster that
/// each record of the reference has along the query's two strands, then along the reference.
std::vector<GenomeAlignment> align_clusters(const Clusters& clusters, const Genomes& genomes,
                                            const NucmerOptions& options, LegAligner& aligner,
                                            ThreadPool& pool, Monitor& monitor);

}  // namespace warpwheel::detail::wga
