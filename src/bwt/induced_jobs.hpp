// The forward jobs by induced sorting, on the host. Each declines, and writes nothing, where the
// slab sorter is faster or the arena is too small.
#pragma once

#include <optional>

#include "backend/monitor.hpp"
#include "bwt/forward_request.hpp"
#include "induce/inducer.hpp"

namespace warpwheel::detail {

struct PackedText;
struct SetFraming;
struct SetRequest;

/// Returns the primary index, as Engine::forward does.
std::optional<u64> induce_forward(const Inducer& inducer, const ForwardRequest& request,
                                  Monitor& monitor, Arena arena);

bool induce_blocks(const Inducer& inducer, const BlocksRequest& request, Span<u64> primaries,
                   Monitor& monitor, Arena arena);

bool induce_set(const Inducer& inducer, const SetRequest& request, const SetFraming& framing,
                const PackedText& text, Monitor& monitor, Arena arena);

/// Returns the suffix array, which lies in `arena`, or no rows.
Span<const u32> induce_positions(const Inducer& inducer, const PackedText& text, Monitor& monitor,
                                 Arena arena);

}  // namespace warpwheel::detail
