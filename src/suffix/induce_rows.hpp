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

  /// Stores the suffix before `position` as induced row `place`, with a history read from the text.
  WW_INLINE void induce_from_text(u64 position, u32 place) const {
    induced_tokens[place] = RowToken::of(rule, position - 1, rule.at(text, position - 1), sampled);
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
      range.induce_from_text(last + 1, cursor);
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

template <class Position>
struct InduceRows {
  static constexpr u32 max_threads = 32 * TileMultisplit::max_warps;
  InductionRange<Position> range;
  u32 warps;

  Grid grid() const {
    return {range.tiles, 32 * warps,
            TileMultisplit::bytes(range.tile_rows, warps, range.text.bits) +
                PositionRows::bytes(range.tile_rows) + shared_size<u8>(range.tile_rows) +
                2 * shared_size<u32>(byte_values)};
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    const auto tile = range.tile(block.index());
    const TileMultisplit multisplit(block, range.tile_rows, range.text.bits);
    const PositionRows position_rows(block, range.tile_rows);
    block.for_lanes(1, [&](u32) { position_rows.clear(); });
    u8* codes = block.template shared<u8>(range.tile_rows);
    u32* ends = block.template shared<u32>(byte_values);
    u32* shifts = block.template shared<u32>(byte_values);
    const auto token_at = [&](u32 i) { return tile.tokens[i]; };
    block.template for_each_fetched<8>(tile.size, token_at, [&](u32 i, RowToken token) {
      if (token.is_position()) position_rows.add<Block>(i);
      codes[i] = static_cast<u8>(range.rule.nearest(token.history()));
    });
    position_rows.for_each(block, [&](u32 i) {
      const u32 position = tile.tokens[i].word;
      // Suffix 0 induces nothing, and neither does a suffix that follows code 0.
      codes[i] = static_cast<u8>(position == 0 ? 0 : range.text.code_before(position));
    });
    multisplit.sort(block, codes, tile.size, range.first_code, range.text.max_code + 1,
                    [&](u32 code) {
                      ends[code] = range.end_of_induced(code);
                      shifts[code] = range.position_shift(code);
                      return range.counts[(code - range.first_code) * range.tiles + block.index()];
                    });
    const auto if_inducing = [&](u32 i, auto store) {
      const u32 code = codes[i];
      if (code < range.first_code) return;
      const u32 place = multisplit.place(i, code);
      if (place < ends[code]) store(code, place);
    };
    struct Row {
      RowToken token;
      Position position;
    };
    block.template for_each_fetched<8>(
        tile.size,
        [&](u32 i) {
          return Row{tile.tokens[i], tile.positions == nullptr ? Position{} : tile.positions[i]};
        },
        [&](u32 i, Row row) {
          if_inducing(i, [&](u32 code, u32 place) {
            // The next step replaces what this stores for a token that is a position.
            range.induced_tokens[place] =
                RowToken::of_history(range.rule.rest(row.token.history()));
            if (tile.positions != nullptr)
              range.induced_positions[place + shifts[code]] = row.position - 1;
          });
        });
    position_rows.for_each(block, [&](u32 i) {
      if_inducing(i, [&](u32, u32 place) { range.induce_from_text(tile.tokens[i].word, place); });
    });
  }
};

}  // namespace warpwheel::detail
