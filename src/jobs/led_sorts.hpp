// Sorts whose text and results only the leader of a team holds. The other ranks serve them.
#pragma once

#include "jobs/file_job.hpp"

namespace warpwheel::detail {

/// Of a transform and a suffix array at most. Returns what the forward job does.
u64 lead_sort(FileJob& job, const ForwardRequest& request, u64 longest);
void dismiss_team(FileJob& job);
/// Until they are dismissed.
void serve_sorts(FileJob& job);

}  // namespace warpwheel::detail
