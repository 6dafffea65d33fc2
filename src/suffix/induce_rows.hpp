// The kernels that pass a range of complete rows to the sink, and induce further rows from them.
//
// Invariant: a code's cursor has moved on once for each earlier row that follows that code. A row
// induces a suffix exactly when the cursor is still within the code's induced rows.
// Cost: one pass of a stable counting sort, over tokens of 4 bytes.
#pragma once

#include "backend/deferred_rows.hpp"
#include "suffix/induction_plan.hpp"
#include "suffix/suffix_order.hpp"

namespace warpwheel::detail {

/// A range of rows within one step, and the state that its kernels share.
template <class Position>
struct InductionRange {
  PackedText text;
  HistoryRule rule;
  Span<const InductionPlan::Run> runs;
  u32 tile_rows;
  Span<RowToken> induced_tokens;     // of the whole text
  Span<Position> induced_positions;  // beside the tokens, or by row
  bool positions_by_row;
  Span<u32> cursors;  // by code, into the induced tokens
  Span<u32> counts;   // by code from first_code, then by tile
  SampledPositions sampled = {};
  Span<const RowToken> sorted_tokens = {};  // of one slab
  Span<const Position> sorted_positions = {};
  u32 sorted_before = 0;
  u32 first_row = 0;
  u32 end_row = 0;
  u32 first_run = 0;
  u32 run_count = 0;
  u32 first_tile = 0;
  u32 tiles = 0;
  u32 first_code = 0;

  /// Rows of one run.
  struct Tile {
    u32 first_row;
    u32 size;
    const RowToken* tokens;
    const Position* positions;  // null unless the sink is exact
  };

  WW_INLINE u32 codes() const { return text.max_code + 1 - first_code; }
  WW_INLINE u32 end_of_induced(u32 code) const { return runs[2 * code + 2].first_of_kind; }
  /// How far the positions of a code's induced rows lie from their tokens.
  WW_INLINE u32 position_shift(u32 code) const {
    return positions_by_row ? runs[2 * code].first_row - runs[2 * code].first_of_kind : 0;
  }

  WW_INLINE Tile tile(size_t index) const {
    const u32 number = first_tile + static_cast<u32>(index);
    const u32 r = first_run + last_where(run_count, [&](u32 i) {
                    return runs[first_run + i].first_tile <= number;
                  });
    const InductionPlan::Run run = runs[r];
    const u32 start = run.first_row + (number - run.first_tile) * tile_rows;
    const u32 begin = max_of(start, first_row);
    const u32 size = min_of(min_of(start + tile_rows, runs[r + 1].first_row), end_row) - begin;
    const u32 first = run.first_of_kind + (begin - run.first_row);
    const bool has_positions = !induced_positions.empty();
    if (r % 2 == 0) {
      return {begin, size, induced_tokens.subspan(first, size).data(),
              has_positions ? &induced_positions[positions_by_row ? begin : first] : nullptr};
    }
    return {begin, size, sorted_tokens.subspan(first - sorted_before, size).data(),
            has_positions ? &sorted_positions[first - sorted_before] : nullptr};
  }

  /// A suffix that is one symbol longer than another.
  struct Longer {
    u32 code;
    RowToken token;
  };

  /// Reads the suffix before `position` from the text. Suffix 0 gets code 0, which induces nothing.
  WW_INLINE Longer before(u64 position) const {
    if (position == 0) return {};
    const u64 window = rule.window_at(text, position - 1).get();
    return {static_cast<u32>(window << PackedText::history_bits >> (64 - text.bits)),
            RowToken::of(rule, position - 1, rule.of(window), sampled)};
  }
};

/// The rows of a tile whose tokens are positions. They are few, and each reads the text.
using PositionRows = DeferredRows<u16>;

/// Sets the cursors, and induces the last suffix from the empty one, which precedes every row.
template <class Position>
struct StartInduction {
  InductionRange<Position> range;
  Span<const u32> marks;

  WW_INLINE void operator()(size_t code) const {
    const u64 last = range.text.length - 1;
    u32 cursor = range.runs[2 * code].first_of_kind;
    if (code == range.text.code(last) && (marks[last / 32] >> last % 32 & 1) != 0) {
      range.induced_tokens[cursor] = range.before(last + 1).token;
      if (!range.induced_positions.empty())
        range.induced_positions[cursor + range.position_shift(static_cast<u32>(code))] =
            static_cast<Position>(last);
      ++cursor;
    }
    range.cursors[code] = cursor;
  }
};

/// Hands each row to the sink, and counts the codes that stand before each tile's suffixes.
template <class Position>
struct EmitRows {
  static constexpr u32 max_threads = 256;
  InductionRange<Position> range;
  RowSink sink;
  Span<Position> positions;  // of the sink's slab; empty unless the sink is exact

  Grid grid() const {
    return {range.tiles, max_threads,
            shared_size<u32>(byte_values) + byte_values + PositionRows::bytes(range.tile_rows)};
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    const auto tile = range.tile(block.index());
    const auto first = static_cast<u32>(tile.first_row - sink.first_row);
    u8* const preceding =
        sink.preceding.empty() ? nullptr : sink.preceding.subspan(first, tile.size).data();
    u32* counts = block.template shared<u32>(byte_values);
    u8* bytes = block.template shared<u8>(byte_values);
    const PositionRows position_rows(block, range.tile_rows);
    block.for_each(byte_values, [&](u32 code) {
      if (code == 0) position_rows.clear();
      counts[code] = 0;
      bytes[code] = sink.byte_of_code[code];
    });
    block.template for_each_fetched<8>(
        tile.size, [&](u32 i) { return tile.tokens[i]; },
        [&](u32 i, RowToken token) {
          if (token.is_position()) return position_rows.add<Block>(i);
          const u32 code = range.rule.nearest(token.history());
          if (preceding != nullptr) preceding[i] = bytes[code];
          Block::add(counts[code], 1);
        });
    position_rows.for_each(block, [&](u32 i) {
      const u32 position = tile.tokens[i].word;
      const u32 code = range.text.code_before(position);
      sink(first + i, {position, code}, 0, false);
      if (position != 0) Block::add(counts[code], 1);
    });
    block.for_each(range.codes(), [&](u32 c) {
      range.counts[c * range.tiles + block.index()] = counts[range.first_code + c];
    });
    if (positions.empty() || &positions[first] == tile.positions) return;
    Position* const target = positions.subspan(first, tile.size).data();
    block.template for_each_fetched<8>(
        tile.size, [&](u32 i) { return tile.positions[i]; },
        [&](u32 i, Position position) { target[i] = position; });
  }
};

/// Turns the tiles' counts into their cursors, one code in each thread block.
struct AdvanceCursors {
  static constexpr u32 max_threads = 1024;
  Span<u32> counts;
  Span<u32> cursors;
  u32 tiles;

  Grid grid() const { return {cursors.size(), min_of(max_threads, 32 * ceil_div(tiles, 32U)), 0}; }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    const Span<u32> own = counts.subspan(block.index() * tiles, tiles);
    const u32 cursor = cursors[block.index()];
    const u32 total = block.exclusive_scan(own.data(), tiles);
    block.for_each(tiles, [&](u32 i) {
      own[i] += cursor;
      if (i == 0) cursors[block.index()] = cursor + total;
    });
  }
};

/// Sorts a tile's rows by their codes in shared memory, so that the writes come in runs.
template <class Position>
struct InduceRows {
  static constexpr u32 max_threads = 32 * TileMultisplit::max_warps;
  InductionRange<Position> range;
  u32 warps;

  /// Where the sorted rows of one code go.
  struct alignas(16) Route {
    u32 end_slot;  // later rows induce nothing
    u32 token_shift;
    u32 position_shift;
  };

  Grid grid() const {
    const u32 rows = range.tile_rows;
    return {range.tiles, 32 * warps,
            TileMultisplit::bytes(rows, warps, range.text.bits) + PositionRows::bytes(rows) +
                shared_size<u8>(rows) + shared_size<RowToken>(rows) +
                shared_size<u32>(range.codes()) + shared_size<Route>(range.codes())};
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    const auto tile = range.tile(block.index());
    const TileMultisplit multisplit(block, range.tile_rows, range.text.bits);
    const PositionRows position_rows(block, range.tile_rows);
    block.for_lanes(1, [&](u32) { position_rows.clear(); });
    u8* codes = block.template shared<u8>(range.tile_rows);
    auto* tokens = block.template shared<RowToken>(range.tile_rows);
    u32* first_slots = block.template shared<u32>(range.codes());
    auto* routes = block.template shared<Route>(range.codes());
    block.template for_each_fetched<8>(
        tile.size, [&](u32 i) { return tile.tokens[i]; },
        [&](u32 i, RowToken token) {
          if (token.is_position()) position_rows.add<Block>(i);
          codes[i] = static_cast<u8>(range.rule.nearest(token.history()));
          tokens[i] =
              token.is_position() ? token : RowToken::of_history(range.rule.rest(token.history()));
        });
    position_rows.for_each(block, [&](u32 i) {
      const auto longer = range.before(tokens[i].word);
      codes[i] = static_cast<u8>(longer.code);
      tokens[i] = longer.token;
    });
    multisplit.count(block, codes, tile.size);
    block.for_each(range.codes(),
                   [&](u32 c) { first_slots[c] = multisplit.count_of(range.first_code + c); });
    const u32 slots = block.exclusive_scan(first_slots, range.codes());
    multisplit.assign(block, range.first_code, range.text.max_code + 1, [&](u32 code) {
      const u32 c = code - range.first_code;
      const u32 cursor = range.counts[c * range.tiles + block.index()];
      const u32 room = range.end_of_induced(code) - min_of(cursor, range.end_of_induced(code));
      const u32 shift = cursor - first_slots[c];
      routes[c] = {first_slots[c] + min_of(room, tile.size), shift,
                   shift + range.position_shift(code)};
      return first_slots[c];
    });
    u16* const row_at = position_rows.memory();
    block.for_each(tile.size, [&](u32 i) {
      if (codes[i] >= range.first_code) row_at[multisplit.place(i, codes[i])] = static_cast<u16>(i);
    });
    block.template for_each_fetched<4>(
        slots,
        [&](u32 slot) {
          return tile.positions == nullptr ? Position{} : tile.positions[row_at[slot]];
        },
        [&](u32 slot, Position position) {
          const u32 i = row_at[slot];
          const Route route = routes[codes[i] - range.first_code];
          if (slot >= route.end_slot) return;
          range.induced_tokens[slot + route.token_shift] = tokens[i];
          if (tile.positions != nullptr)
            range.induced_positions[slot + route.position_shift] = position - 1;
        });
  }
};

}  // namespace warpwheel::detail
