// The BWT of a set of strings, with its end markers and its generalised suffix array.
#pragma once

#include <limits>

#include "bwt/induced_jobs.hpp"
#include "bwt/set_request.hpp"
#include "bwt/slab_outputs.hpp"
#include "text/set_framing.hpp"

namespace warpwheel::detail {

template <class Position>
struct StringOfRow {
  SetFraming framing;
  Span<const Position> positions;
  bool gives_offset;

  WW_INLINE u64 operator()(size_t row) const {
    const u32 string = framing.string_at(positions[row]);
    return gives_offset ? positions[row] - framing.frame_of(string) - 1 : framing.number_of(string);
  }
};

template <class Position>
struct StoreEnd {
  StringOfRow<Position> string_of;
  u32 marker;
  u64 first_row;
  Span<SetEnd> ends;

  WW_INLINE void operator()(const SymbolTile& /*tile*/, size_t row, u32 symbol, u32 rank) const {
    if (symbol == marker) ends[rank] = {first_row + row, string_of(row)};
  }
};

template <class Backend, class Position>
void number_slab(Backend& backend, const SetFraming& framing, const Slab<Position>& slab,
                 Span<u32> numbers) {
  backend.for_each(slab.positions.size(), [=] WW_HD(size_t row) {
    numbers[framing.string_at(slab.positions[row])] = static_cast<u32>(slab.first_row + row);
  });
}

/// Numbers the strings of a text that is framed backwards, by sorting its terminators.
template <class Position, class Backend>
void number_strings(Backend& backend, const SetFraming& framing, const PackedText& text,
                    Span<u32> numbers, const Tuning& tuning, Arena arena, Team& team) {
  Unreported monitor;
  const auto order = prepare_order<Position>(backend, text, {}, tuning,
                                             least_slab_bytes(text.length), monitor, arena, team);
  const Selection selection = select_below(text, 1, numbers.size());
  const u32 rows = SlabSorter<Backend, Position>::plan_rows(text, selection, 0, tuning, arena);
  SlabSorter<Backend, Position>(backend, order, selection, rows, tuning, arena)
      .run(
          monitor, [](u64 /*first_row*/) { return RowSink{true}; },
          [&](const Slab<Position>& slab) { number_slab(backend, framing, slab, numbers); });
}

template <class Position, class Backend>
void sort_set(Backend& backend, const SetRequest& request, const SetFraming& framing,
              const PackedText& text, const Tuning& tuning, Monitor& monitor, Arena arena) {
  const size_t reserve = least_slab_bytes(text.length);
  Team& team = *request.team;
  const auto order =
      prepare_order<Position>(backend, text, {}, tuning, reserve, monitor, arena, team);
  const SetShape shape = framing.shape;
  const bool ends_travel = request.ends != nullptr && !backend.can_address(request.ends);
  const Span<SetEnd> ends =
      ends_travel ? take_or_spill<SetEnd>(backend, arena, shape.strings, 4 * reserve)
                  : Span<SetEnd>(request.ends, request.ends != nullptr ? shape.strings : 0);
  TransformWriter<Backend> transform(backend, request.transform, nullptr);
  RowWriter<Backend> strings(backend, request.strings);
  RowWriter<Backend> offsets(backend, request.string_offsets);
  const Span<u32> totals = arena.take<u32>(byte_values);
  fill(backend, totals, 0U);
  const size_t row_bytes = transform.row_bytes() + strings.row_bytes() + offsets.row_bytes();
  const Selection selection = select_below(text, shape.lead(), shape.rows());
  const u32 rows =
      SlabSorter<Backend, Position>::plan_rows(text, selection, row_bytes, tuning, arena, team);
  transform.start(text, rows, false, arena);
  strings.take_buffer(rows, arena);
  offsets.take_buffer(rows, arena);
  SlabSorter<Backend, Position> sorter(backend, order, selection, rows, tuning, arena);

  const auto sink_for = [&](u64 /*first_row*/) {
    RowSink sink{strings.is_wanted() || offsets.is_wanted(), text.byte_of_code, transform.buffer()};
    if (!ends.empty()) sink.exact_after = shape.lead() % byte_values;
    return sink;
  };
  size_t ends_found = 0;
  sorter.run(
      monitor, sink_for,
      [&](const Slab<Position>& slab) {
        const size_t size = slab.positions.size();
        const StringOfRow<Position> string_of{framing, slab.positions, false};
        if (!ends.empty()) {
          const u32 marker = request.byte_of_code[0];
          const TiledText tiled(transform.buffer().subspan(0, size));
          Arena scratch = sorter.scratch();
          const Span<const u32> places = find_tile_offsets(backend, tiled, totals, scratch);
          const Span<SetEnd> rest = ends.subspan(ends_found, ends.size() - ends_found);
          place_symbols(backend, tiled, places, tiled.tiles,
                        StoreEnd<Position>{string_of, marker, slab.first_row, rest});
          ends_found += backend.read_and_clear(&totals[marker]);
        }
        backend.finish_downloads();
        transform.write(slab.first_row, size);
        if (strings.is_wanted()) strings.write(slab.first_row, size, string_of);
        if (offsets.is_wanted())
          offsets.write(slab.first_row, size, StringOfRow<Position>{framing, slab.positions, true});
      },
      team);
  monitor.progress(1);
  monitor.stage("download");
  if (ends_travel) backend.download(request.ends, ends.data(), ends.bytes());
  backend.finish();
  backend.finish_downloads();
  if (!ends.empty()) concatenate(team, std::span(request.ends, ends.size()), ends_found);
}

template <class Backend>
void require_rising_offsets(Backend& backend, Span<const u64> offsets, u64 symbols, u32* fault) {
  backend.for_each(offsets.size(), [=] WW_HD(size_t i) {
    const bool rises = i == 0 ? offsets[0] == 0 : offsets[i - 1] <= offsets[i];
    if (!rises || (i + 1 == offsets.size() && offsets[i] != symbols)) raise_flag(*fault);
  });
  if (backend.read(fault) != 0)
    throw InvalidArgument("a set's offsets must rise from 0 to the number of its symbols");
}

template <class Narrow, class Backend>
void run_forward_set(Backend& backend, const SetRequest& request, const Tuning& tuning,
                     const Inducer& inducer, Monitor& monitor) {
  Arena arena = backend.arena();
  const SetShape shape = request.shape;
  const size_t reserve = least_slab_bytes(shape.framed_length());
  const size_t text_bytes =
      4 * PackedText::words_needed(shape.framed_length(),
                                   max_of(tuning.min_symbol_bits, ceil_log2(shape.max_code() + 1)));
  monitor.stage("pack");
  SetFraming framing{request.symbols, request.offsets, {},    request.code_of_symbol,
                     shape,           false,           false, arena.take<u32>(1).data()};
  fill(backend, Span<u32>(framing.forbidden, 1), 0U);
  const size_t for_sorting =
      !Backend::is_gpu
          ? 0
          : max_of(4 * reserve, min_of(text_bytes + 2 * reserve, arena.bytes_left() / 2));
  framing.offsets = to_device(backend, request.offsets, for_sorting, arena);
  require_rising_offsets(backend, framing.offsets, request.symbols.length, framing.forbidden);
  const Span<u32> numbers = take_or_spill<u32>(
      backend, arena, request.order == SetOrder::input ? 0 : shape.strings, for_sorting);

  // The symbols are needed only while framing, so their copy lies at the far end of the storage.
  const Span<const u8> source = request.symbols.bytes();
  const bool travels = !source.empty() && !backend.can_address(source.data());
  const size_t copy_bytes = ceil_div(source.size(), Arena::alignment) * Arena::alignment;
  const bool fits = copy_bytes + text_bytes + 4 * Arena::alignment <= arena.bytes_left();
  const Span<u8> copy = !travels ? Span<u8>()
                        : fits   ? arena.last(copy_bytes)
                                 : backend.spill(copy_bytes);
  bool is_copied = false;
  const auto frame = [&](SetFraming layout, Arena& memory) {
    if (travels) layout.symbols.data = copy.data();
    if (travels && (fits || !std::exchange(is_copied, true)))
      backend.upload(copy.data(), source.data(), source.size());
    const PackedText text =
        frame_set(backend, layout, request.byte_of_code, tuning.min_symbol_bits, reserve, memory);
    if (backend.read(layout.forbidden) != 0)
      throw InvalidData("a string holds the byte that marks the strings' ends");
    return text;
  };
  const bool is_narrow = framing.length() - 1 <= std::numeric_limits<Narrow>::max();
  if (!numbers.empty()) {
    monitor.stage("order strings");
    const size_t spills = backend.spills().mark();
    SetFraming backwards = framing;
    backwards.backwards = true;
    backwards.complemented = request.order == SetOrder::rclo;
    Arena scratch = arena;
    const PackedText text = frame(backwards, scratch);
    is_narrow
        ? number_strings<Narrow>(backend, backwards, text, numbers, tuning, scratch, *request.team)
        : number_strings<u64>(backend, backwards, text, numbers, tuning, scratch, *request.team);
    monitor.stage("pack");
    backend.spills().release(spills);
    framing.numbers = numbers;
  }
  const PackedText text = frame(framing, arena);
  if (induce_set(inducer, request, framing, text, monitor, arena)) return;
  is_narrow ? sort_set<Narrow>(backend, request, framing, text, tuning, monitor, arena)
            : sort_set<u64>(backend, request, framing, text, tuning, monitor, arena);
}

}  // namespace warpwheel::detail
