// The forward jobs of single texts and of blocks, by induced sorting.
#include <algorithm>
#include <atomic>
#include <vector>

#include "bwt/induced_jobs.hpp"
#include "bwt/induced_outputs.hpp"
#include "host/mapping.hpp"
#include "induce/code_sources.hpp"
#include "induce/least_rotation.hpp"
#include "induce/sampled_lcp.hpp"
#include "suffix/sampled_positions.hpp"

namespace warpwheel::detail {
namespace {

/// Turns the suffix array of a text's least rotation into the order of the text's rotations, and
/// returns the row of the text itself. Equal rotations are neighbours, and go in order of position.
template <class Index>
u64 undo_rotation(const Inducer& inducer, Span<Index> rows, LeastRotation rotation) {
  const auto period = static_cast<Index>(rotation.period);
  const u64 copies = rows.size() / period;
  u64 zero_row = 0;
  inducer.workers.run(ceil_div<u64>(period, inducer.sizes.piece), [&](size_t piece) {
    const u64 end = min_of<u64>(period, (piece + 1) * inducer.sizes.piece);
    for (u64 i = piece * inducer.sizes.piece; i < end; ++i) {
      // The last of the equal rotations has the longest suffix.
      const auto shifted = static_cast<Index>(rows[(i + 1) * copies - 1] + rotation.shift);
      const Index first = min_of<Index>(shifted, shifted - period);
      for (u64 k = 0; k < copies; ++k)
        rows[i * copies + k] = static_cast<Index>(first + k * period);
      if (first == 0) zero_row = i * copies;
    }
  });
  return zero_row;
}

template <class Index>
void store_samples(const Inducer& inducer, const RowSamples& samples, Span<const Index> rows) {
  const SampledPositions sampled(0, samples.step, ceil_div<u64>(rows.size(), samples.step));
  inducer.workers.for_ranges(rows.size(), inducer.sizes.piece, [=](u64 begin, u64 end) {
    for (u64 row = begin; row < end; ++row) {
      if (sampled.contains(rows[row]))
        samples.target.store(sampled.index_of(rows[row]), row + samples.added);
    }
  });
}

/// The size of the caller's suffix array if the sort can work in it, and otherwise 0.
size_t bytes_lent(const Inducer& inducer, const ForwardRequest& request) {
  const u64 n = request.text.length;
  const RowArray& array = request.suffix_array;
  const bool serves = array.target.memory != nullptr && !request.writes_once &&
                      array.item_bytes == (inducer.is_narrow(n) ? 4 : 8) &&
                      array.entries_before(n) == n;
  return serves ? n * array.item_bytes : 0;
}

template <class Index>
u64 induce_and_send(const Inducer& inducer, const ForwardRequest& request, const SymbolCodes& codes,
                    Monitor& monitor, Arena arena) {
  const u64 n = request.text.length;
  const RowArray& array = request.suffix_array;
  const bool sorts_in_output = bytes_lent(inducer, request) != 0;
  const Span<Index> rows = sorts_in_output
                               ? Span<Index>(reinterpret_cast<Index*>(array.target.memory), n)
                               : arena.take<Index>(n);
  const LeastRotation rotation =
      request.cyclic ? find_least_rotation(request.text) : LeastRotation{0, n};
  const InducedOrder order =
      sort_by_induction(codes.source(rotation.shift), rows, request.transform.is_wanted(),
                        inducer.workers, inducer.sizes, monitor, arena);
  const u64 zero_row = request.cyclic ? undo_rotation(inducer, rows, rotation) : order.zero_row;

  if (request.lcp.target.is_wanted()) {
    monitor.stage("compare");
    const SampledLcp<Index> lcp(order.text, rows, inducer.workers, inducer.sizes, arena);
    send_rows(inducer, request.lcp, n, arena, lcp);
  }
  monitor.progress(1);
  monitor.stage("download");
  if (!sorts_in_output) send_rows(inducer, array, n, arena, [rows](u64 row) { return rows[row]; });
  if (request.samples.target.data != nullptr) store_samples<Index>(inducer, request.samples, rows);
  // The transform comes last, since it may overwrite the text.
  const bool keeps_rows = request.cyclic || request.keeps_rows;
  if (u8* const first = order.preceding.data(); !order.preceding.empty() && !keeps_rows) {
    const u8 last_code = first[zero_row];
    std::copy_backward(first, first + zero_row, first + zero_row + 1);
    *first = last_code;
  }
  send_transform(inducer, request.transform, order.preceding, codes.byte_of_code(), arena);
  return keeps_rows ? zero_row : zero_row + 1;
}

/// Reports progress from where the ranking of minimizers leaves it.
class AfterMinimizers final : public Monitor {
 public:
  explicit AfterMinimizers(Monitor& monitor) : monitor_(monitor) {}
  void stage(std::string_view name) override { monitor_.stage(name); }
  void progress(double fraction) override { monitor_.progress(0.2 + 0.6 * fraction); }

 private:
  Monitor& monitor_;
};

struct BlockToSort {
  size_t number;
  u64 offset;
};

}  // namespace

std::optional<u64> induce_forward(const Inducer& inducer, const ForwardRequest& request,
                                  Monitor& monitor, Arena arena) {
  const u64 n = request.text.length;
  const size_t bytes = arena.bytes_left() + bytes_lent(inducer, request);
  if (!request.team->is_alone() || (request.cyclic && request.lcp.target.is_wanted()) ||
      !inducer.fitted(n, 1, bytes))
    return std::nullopt;
  monitor.stage("pack");
  const SymbolCodes codes(request.text, inducer.workers, inducer.sizes);
  const std::optional<Inducer> fit = inducer.fitted(n, codes.alphabet(), bytes);
  if (!fit) return std::nullopt;
  return fit->is_narrow(n) ? induce_and_send<u32>(*fit, request, codes, monitor, arena)
                           : induce_and_send<u64>(*fit, request, codes, monitor, arena);
}

bool induce_blocks(const Inducer& inducer, const BlocksRequest& request, Span<u64> primaries,
                   Monitor& monitor, Arena arena) {
  constexpr u64 least_mean_length = 128;  // shorter blocks are sorted faster in batches
  if (inducer.strategy == Strategy::slabs) return false;
  const Span<const u64> lengths = request.lengths;
  u64 total = 0;
  u64 longest = 0;
  for (size_t i = 0; i < lengths.size(); ++i) {
    total += lengths[i];
    longest = max_of(longest, lengths[i]);
  }
  // A block for each thread keeps any number of threads busy.
  const size_t bytes = bytes_to_induce(longest, 256, 1, inducer.sizes) + Arena::alignment;
  const size_t wanted = min_of<u64>(inducer.workers.count, total / longest);
  const size_t lanes = min_of(wanted, arena.bytes_left() / bytes);
  const bool is_automatic = inducer.strategy == Strategy::automatic;
  if (lanes == 0 || (is_automatic && total / lengths.size() < least_mean_length) ||
      (!inducer.is_preferred() && 2 * lanes <= inducer.workers.count))
    return false;
  const bool shares_blocks = 2 * lanes <= inducer.workers.count;
  const Inducer each{Strategy::induction, shares_blocks ? inducer.workers : Workers{},
                     inducer.sizes};

  monitor.stage("sort blocks");
  // A transform in place waits here until nothing else can fail.
  const Mapping held = Mapping::anonymous(request.overwrites_source ? total : 0);
  u8* const target = request.overwrites_source ? held.bytes().data() : request.target;
  std::vector<Arena> arenas;
  for (size_t lane = 0; lane < lanes && !shares_blocks; ++lane)
    arenas.emplace_back(arena.take<u8>(bytes / Arena::alignment * Arena::alignment));
  if (shares_blocks) arenas.push_back(arena);

  const u64 wave_bytes = max_of<u64>(4 * longest, u64{16} * inducer.sizes.piece) * arenas.size();
  std::vector<BlockToSort> wave;
  for (u64 number = 0, offset = 0; offset < total; wave.clear()) {
    monitor.progress(static_cast<double>(offset) / static_cast<double>(total));
    for (const u64 end = min_of(total, offset + wave_bytes); offset < end;
         offset += lengths[number++]) {
      if (lengths[number] != 0) wave.push_back({number, offset});
    }
    std::atomic<size_t> next = 0;
    inducer.workers.run(arenas.size(), [&](size_t lane) {
      Unreported quiet;
      for (size_t i = next++; i < wave.size(); i = next++) {
        const BlockToSort block = wave[i];
        const ForwardRequest one{{request.source + block.offset, lengths[block.number]},
                                 request.cyclic,
                                 {target + block.offset}};
        primaries[block.number] = induce_forward(each, one, quiet, arenas[lane]).value();
      }
    });
  }
  if (request.overwrites_source) std::copy_n(target, total, request.target);
  return true;
}

Span<const u32> induce_positions(const Inducer& inducer, const PackedText& text, Monitor& monitor,
                                 Arena arena) {
  const CodeSource source = source_of(text);
  const std::optional<Inducer> fit =
      inducer.fitted(text.length, source.alphabet, arena.bytes_left());
  if (!fit || !fit->is_narrow(text.length)) return {};
  const Span<u32> rows = arena.take<u32>(text.length);
  AfterMinimizers later(monitor);
  sort_by_induction(source, rows, false, fit->workers, fit->sizes, later, arena);
  return rows;
}

}  // namespace warpwheel::detail
