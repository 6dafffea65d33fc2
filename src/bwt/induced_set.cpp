// The BWT of a set of strings by induced sorting. The suffixes that start in leads and digits sort
// last, and are dropped.
#include <algorithm>

#include "bwt/induced_jobs.hpp"
#include "bwt/induced_outputs.hpp"
#include "bwt/set_request.hpp"
#include "induce/code_sources.hpp"
#include "text/set_framing.hpp"

namespace warpwheel::detail {
namespace {

template <class Index>
void induce_set_as(const Inducer& inducer, const SetRequest& request, const SetFraming& framing,
                   const CodeSource& source, Monitor& monitor, Arena arena) {
  const Span<Index> rows = arena.take<Index>(source.length);
  const u64 count = framing.shape.rows();
  const Span<const u8> codes =
      sort_by_induction(source, rows, true, inducer.workers, inducer.sizes, monitor, arena)
          .preceding.subspan(0, count);
  monitor.progress(1);
  monitor.stage("download");
  const auto string_of = [&](u64 row) { return framing.number_of(framing.string_at(rows[row])); };
  send_transform(inducer, request.transform, codes, request.byte_of_code.values, arena);
  send_rows(inducer, request.strings, count, arena, string_of);
  send_rows(inducer, request.string_offsets, count, arena, [&](u64 row) {
    return rows[row] - framing.frame_of(framing.string_at(rows[row])) - 1;
  });
  if (request.ends == nullptr) return;
  // A whole string follows its lead.
  const auto lead = static_cast<u8>(framing.shape.lead());
  SetEnd* next = request.ends;
  for (u64 row = 0; row < count; ++row) {
    if (codes[row] == lead) (next++)->row = row;
  }
  inducer.workers.for_ranges(framing.shape.strings, inducer.sizes.piece, [&](u64 begin, u64 end) {
    for (u64 i = begin; i < end; ++i) request.ends[i].string = string_of(request.ends[i].row);
  });
}

}  // namespace

bool induce_set(const Inducer& inducer, const SetRequest& request, const SetFraming& framing,
                const PackedText& text, Monitor& monitor, Arena arena) {
  const CodeSource source = source_of(text);
  const std::optional<Inducer> fit =
      inducer.fitted(text.length, source.alphabet, arena.bytes_left());
  if (!fit || !request.team->is_alone()) return false;
  fit->is_narrow(text.length) ? induce_set_as<u32>(*fit, request, framing, source, monitor, arena)
                              : induce_set_as<u64>(*fit, request, framing, source, monitor, arena);
  return true;
}

}  // namespace warpwheel::detail
