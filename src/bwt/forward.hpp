// The forward jobs: sorts a text, and hands the caller its BWT, suffix array, LCP array and samples
// as the slabs finish.
#pragma once

#include <limits>

#include "bwt/slab_outputs.hpp"
#include "suffix/inducing_sorter.hpp"
#include "text/framing.hpp"
#include "text/pack_on_arrival.hpp"

namespace warpwheel::detail {

/// Sets `zero_row` to 0 if suffix 0 belongs to an earlier MPI rank. Any row before this process's
/// first can stand for that suffix's row.
template <class Position>
struct NotePassed {
  SuffixOrder<Position> order;
  u64 origin;
  const Position* before;
  u64* zero_row;
  WW_INLINE void operator()(size_t /*item*/) const {
    if (!order.is_below(*before, origin)) *zero_row = 0;
  }
};

/// Sorts the text and sends the outputs. Returns the primary index, if the transform is wanted.
template <class Position, class Backend>
u64 sort_and_send(Backend& backend, const ForwardRequest& request, const PackedText& text,
                  MinimizerChooser<Backend>& chooser, const Destination& transform_target,
                  const Tuning& tuning, Monitor& monitor, Arena arena) {
  const Selection selection{request.cyclic ? 1U : 0U, request.text.length, request.text.length};
  const u64 n = selection.count;
  const size_t reserve = least_slab_bytes(n);
  Team& team = *request.team;
  PendingRanks ranks;
  const bool ranks_can_wait = team.is_alone() && !request.lcp.target.is_wanted();
  const auto order = finish_order<Position>(backend, text, chooser, {}, tuning, monitor, arena,
                                            team, ranks_can_wait ? &ranks : nullptr);
  RowWriter<Backend> suffix_array(backend, request.suffix_array);
  RowWriter<Backend> lcp(backend, request.lcp);
  CommonPrefixes<Position> prefixes{};
  if (lcp.is_wanted()) {
    monitor.stage("compare anchors");
    prefixes = prepare_common_prefixes(backend, order, reserve, arena);
  }

  // Sparse samples are noted while sorting. Dense ones would crowd the storage, so they are taken
  // from each finished slab.
  const RowSamples& samples = request.samples;
  const u64 sample_count = samples.target.data == nullptr ? 0 : ceil_div(n, samples.step);
  const bool dense = sample_count > min_of<u64>(n / 16, arena.bytes_left() / 128) + 1;
  const SampledPositions sampled(selection.begin, samples.step, sample_count);
  const Span<u64> noted_rows = arena.take<u64>(dense ? 1 : max_of<u64>(sample_count, 1));
  const SampledPositions noted(selection.begin, samples.step, noted_rows.size());
  const bool keeps_rows = request.cyclic || request.keeps_rows;
  TransformWriter<Backend> transform(backend, transform_target,
                                     keeps_rows ? nullptr : noted_rows.data());
  fill(backend, noted_rows.subspan(0, 1), transform.not_yet);

  const size_t copy_bytes =
      dense && !backend.can_address(samples.target.data) ? sizeof(Position) : 0;
  const size_t row_bytes =
      transform.row_bytes() + suffix_array.row_bytes() + lcp.row_bytes() + copy_bytes;
  const bool exact = dense || suffix_array.is_wanted() || lcp.is_wanted();
  // Induction reads all earlier rows, so it needs every suffix of the text in one process.
  using Inducer = InducingSorter<Backend, Position>;
  constexpr bool can_induce = sizeof(Position) <= sizeof(RowToken);
  auto inducer = [&]() -> std::optional<Inducer> {
    if constexpr (can_induce) {
      if (!request.cyclic && team.is_alone())
        return Inducer::make(backend, order, exact, suffix_array.template whole<Position>(n),
                             row_bytes, tuning, arena);
    }
    return {};
  }();
  const u32 rows = SlabSorter<Backend, Position>::plan_rows(
      text, selection, row_bytes + (inducer ? Inducer::row_bytes : 0), tuning, arena, team);
  transform.start(text, rows, rows == n && !inducer, arena);
  if (inducer) transform.expect_zero_row_from(inducer->least_zero_row());
  suffix_array.take_buffer(rows, arena);
  lcp.take_buffer(rows, arena);
  const Span<Position> copy = arena.take<Position>(copy_bytes == 0 ? 0 : rows);
  Position* const previous = arena.take<Position>(1).data();

  const auto sink_for = [&](u64 first_row) {
    return RowSink{exact, text.byte_of_code, transform.buffer(), noted, noted_rows, first_row};
  };
  const auto consume = [&](const Slab<Position>& slab) {
    Span<const Position> positions = slab.positions;
    const size_t size = positions.size();
    if (!slab.is_awaited || suffix_array.row_bytes() + lcp.row_bytes() + copy_bytes != 0)
      backend.finish_downloads();
    if (slab.before != nullptr)
      backend.for_each(
          1, NotePassed<Position>{order, selection.begin, slab.before, noted_rows.data()});
    transform.write(slab.first_row, size);
    if (suffix_array.is_wanted() && !(inducer && inducer->fills_suffix_array())) {
      suffix_array.write(slab.first_row, size, PositionOfRow<Position>{positions, selection.begin});
    }
    if (lcp.is_wanted()) {
      const Position* before =
          slab.first_row == 0 || slab.before != nullptr ? slab.before : previous;
      lcp.write(slab.first_row, size, LcpOfRow<Position>{prefixes, positions, before, n});
      copy_values(backend, positions.subspan(size - 1, 1), previous);
    }
    if (!dense) return;
    if (!copy.empty()) {
      copy_values(backend, positions, copy.data());
      positions = copy.subspan(0, size);
    }
    deliver(backend, positions,
            StoreSampledRows{samples.target, sampled, slab.first_row + samples.added});
  };
  if (!inducer) {
    SlabSorter<Backend, Position>(backend, order, selection, rows, tuning, arena, std::move(ranks))
        .run(monitor, sink_for, consume, team);
  } else if constexpr (can_induce) {
    inducer->run(rows, monitor, sink_for, consume, std::move(ranks), arena);
  }

  monitor.progress(1);
  monitor.stage("download");
  if (sample_count != 0 && !dense) {
    deliver(backend, Span<const u64>(noted_rows), StoreInOrder{samples.target, samples.added});
  }
  backend.finish();
  backend.finish_downloads();
  if (team.is_alone()) return keeps_rows ? backend.read(noted_rows.data()) : transform.primary();
  // MPI ranks before the one with suffix 0 hold not_yet, which wraps to 0; those after it hold row
  // 0.
  const u64 primary = std::ranges::max(allgather(team, backend.read(noted_rows.data()) + 1));
  return keeps_rows ? primary - 1 : primary;
}

template <class Backend>
Tuning fit_to_request(Tuning tuning, Backend& backend, const ForwardRequest& request) {
  const bool has_arrays = request.suffix_array.target.is_wanted() || request.lcp.target.is_wanted();
  if (!has_arrays && request.samples.target.data == nullptr) tuning = tuning.for_transform();
  // With a short last slab, most of the output is downloaded while that slab is sorted.
  if (request.transform.memory != nullptr && !backend.can_address(request.transform.memory)) {
    const u64 most = max_of<u64>(tuning.min_slab_rows / 8 * 3, request.text.length / 8 * 7);
    tuning.min_slab_rows = static_cast<u32>(min_of<u64>(tuning.min_slab_rows, most));
  }
  return tuning;
}

/// Runs a forward job, and returns the primary index. Positions are `Narrow` if they all fit.
template <class Narrow, class Backend>
u64 run_forward(Backend& backend, const ForwardRequest& request, const Tuning& given,
                Monitor& monitor, Arena arena) {
  const Tuning tuning = fit_to_request(given, backend, request);
  const u64 n = request.text.length;
  const size_t reserve = least_slab_bytes(n);
  monitor.stage("pack");
  // An in-place transform waits in `held` until nothing else can fail.
  const Span<u8> held = take_held_output(backend, request.overwrites_text ? n : 0, arena);
  const Destination target = held.empty() ? request.transform : Destination{held.data()};
  const auto is_wide = [](u64 length) { return length - 1 > std::numeric_limits<Narrow>::max(); };
  std::optional<MinimizerChooser<Backend>> chooser;
  const auto start_choosing = [&](const PackedText& packed, size_t kept_clear) {
    chooser.emplace(backend, packed, is_wide(packed.length), tuning, reserve, kept_clear, arena,
                    *request.team);
  };
  PackedText text{};
  if (Backend::is_gpu && request.text.bits == 8 && !request.cyclic && request.team->is_alone() &&
      n > 4 * u64{tuning.upload_piece} && 4 * n + reserve <= arena.bytes_left() &&
      !can_load(backend, request.text.data)) {
    text = pack_on_arrival(
        backend, request.text.bytes(), tuning.upload_piece, tuning.min_symbol_bits, arena,
        [&](const PackedText& packed) { start_choosing(packed, bytes_for_arrival(n)); },
        [&](u64 packed) { chooser->advance(packed); });
  } else {
    text = pack_text(backend, request.text, tuning.min_symbol_bits, reserve, arena, *request.team);
    if (request.cyclic)
      text = frame_text(backend, {text, {}, true}, tuning.min_symbol_bits, reserve, arena);
    start_choosing(text, 0);
  }
  const u64 primary =
      is_wide(text.length)
          ? sort_and_send<u64>(backend, request, text, *chooser, target, tuning, monitor, arena)
          : sort_and_send<Narrow>(backend, request, text, *chooser, target, tuning, monitor, arena);
  send(backend, request.transform, 0, held);
  backend.finish_downloads();
  return primary;
}

}  // namespace warpwheel::detail
