// The kernel that passes a range of complete rows to the sink, and induces further rows from them.
//
// Invariant: a code's cursor has moved on once for each earlier row that follows that code. A row
// induces a suffix exactly when the cursor is still within the code's induced rows.
// Cost: one pass of a stable counting sort, over tokens of 4 bytes.
#pragma once

#include "backend/chained_scan.hpp"
#include "backend/deferred_rows.hpp"
#include "suffix/induction_plan.hpp"
#include "suffix/suffix_order.hpp"

namespace warpwheel::detail {

/// A range of rows within one step, and the state of the induction.
template <class Position>
struct InductionRange {
  PackedText text;
  HistoryRule rule;
  Span<const InductionPlan::Run> runs;
  u32 tile_rows;
  Span<RowToken> induced_tokens;     // of the whole text
  Span<Position> induced_positions;  // beside the tokens, or by row
  bool positions_by_row;
  ChainedScan cursors;  // by code, into the induced tokens; each tile draws a ticket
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
  u32 first_ticket = 1;
  u32 first_code = 0;

  /// Rows of one run.
  struct Tile {
    u32 ticket;
    u32 first_row;
    u32 size;
    const RowToken* tokens;
    const Position* positions;  // null unless the sink is exact
  };

  WW_INLINE u32 codes() const { return text.max_code + 1 - first_code; }
  /// The codes that the step can induce have the keys from 1 to codes(), and all others have key 0.
  WW_INLINE u8 key_of(u32 code) const {
    return static_cast<u8>(max_of(code, first_code - 1) - (first_code - 1));
  }
  WW_INLINE u32 key_bits() const { return ceil_log2(codes() + 1); }
  WW_INLINE u32 end_of_induced(u32 code) const { return runs[2 * code + 2].first_of_kind; }
  /// How far the positions of a code's induced rows lie from their tokens.
  WW_INLINE u32 position_shift(u32 code) const {
    return positions_by_row ? runs[2 * code].first_row - runs[2 * code].first_of_kind : 0;
  }

  /// Completes a tile that has only its ticket, if the tile lies in run `r`.
  WW_INLINE void find_in_run(u32 r, Tile& tile) const {
    const u32 number = first_tile + (tile.ticket - first_ticket);
    const InductionPlan::Run run = runs[r];
    if (number < run.first_tile || number >= runs[r + 1].first_tile) return;
    const u32 start = run.first_row + (number - run.first_tile) * tile_rows;
    const u32 begin = max_of(start, first_row);
    const u32 size = min_of(min_of(start + tile_rows, runs[r + 1].first_row), end_row) - begin;
    const u32 first = run.first_of_kind + (begin - run.first_row);
    const bool has_positions = !induced_positions.empty();
    tile.first_row = begin;
    tile.size = size;
    if (r % 2 == 0) {
      tile.tokens = induced_tokens.subspan(first, size).data();
      tile.positions =
          has_positions ? &induced_positions[positions_by_row ? begin : first] : nullptr;
    } else {
      tile.tokens = sorted_tokens.subspan(first - sorted_before, size).data();
      tile.positions = has_positions ? &sorted_positions[first - sorted_before] : nullptr;
    }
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
    range.cursors.post_sum(0, static_cast<u32>(code), cursor);
  }
};

/// Hands a tile's rows to the sink. Then it sorts them by their codes in shared memory, so that the
/// writes of the induced rows come in runs.
template <class Position>
struct InduceRows {
  static constexpr u32 max_threads = 256;
  static constexpr u32 min_blocks = 4;
  static constexpr bool has_max_threads = true;
  using Tile = typename InductionRange<Position>::Tile;
  /// The rows of a tile whose tokens are positions. Each reads the text.
  using PositionRows = DeferredRows<u16>;
  InductionRange<Position> range;
  RowSink sink;
  Span<Position> positions;  // of the sink's slab; empty unless the sink is exact
  u32 warps;

  /// For each row of a tile, the key of the code before its suffix, and the token of the longer
  /// suffix.
  struct LongerRows {
    u8* keys;
    RowToken* tokens;
  };

  /// Where the sorted rows of one code go.
  struct alignas(8) Route {
    u32 end_slot;  // later rows induce nothing
    u32 shift;
  };

  Grid grid() const {
    const u32 rows = range.tile_rows;
    return {range.tiles, 32 * warps,
            TileMultisplit::bytes(rows, warps, range.key_bits()) + PositionRows::bytes(rows) +
                shared_size<u8>(rows) + shared_size<RowToken>(rows) + byte_values +
                shared_size<Tile>(1) + shared_size<u32>(range.codes()) +
                shared_size<Route>(range.codes())};
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    Tile* found = block.template shared<Tile>(1);
    u8* bytes = block.template shared<u8>(byte_values);
    const PositionRows position_rows(block, range.tile_rows);
    const LongerRows longer{block.template shared<u8>(range.tile_rows),
                            block.template shared<RowToken>(range.tile_rows)};
    block.for_each(byte_values, [&](u32 code) {
      bytes[code] = sink.byte_of_code[code];
      if (code != 0) return;
      position_rows.clear();
      found->ticket = range.cursors.draw_ticket();
    });
    block.for_each(range.run_count, [&](u32 i) { range.find_in_run(range.first_run + i, *found); });
    const Tile tile = *found;
    const auto first = static_cast<u32>(tile.first_row - sink.first_row);
    u8* const preceding =
        sink.preceding.empty() ? nullptr : sink.preceding.subspan(first, tile.size).data();
    block.template for_strips<16>(tile.size, [&](const auto& strip) {
      const auto tokens = strip.map([&](u32 k) { return tile.tokens[strip[k]]; });
      u32 are_positions = 0;
      strip.for_each([&](u32 k, u32 i) {
        const RowToken token = tokens[k];
        const u32 code = range.rule.nearest(token.history());
        longer.keys[i] = range.key_of(code);
        longer.tokens[i] =
            token.is_position() ? token : RowToken::of_history(range.rule.rest(token.history()));
        if (preceding != nullptr) preceding[i] = bytes[code];
        are_positions |= token.is_position() ? 1U << k : 0;
      });
      position_rows.template add_each<Block>(are_positions, strip.first, strip.stride);
    });
    position_rows.for_each(block, [&](u32 i) {
      const u32 position = longer.tokens[i].word;
      const auto own = range.before(position);
      sink(first + i, {position, position == 0 ? range.text.code_before(0) : own.code}, 0, false);
      longer.keys[i] = range.key_of(own.code);
      longer.tokens[i] = own.token;
    });
    if (range.codes() != 0) induce(block, tile, longer, position_rows.memory());
    if (positions.empty() || &positions[first] == tile.positions) return;
    Position* const target = positions.subspan(first, tile.size).data();
    block.template for_each_fetched<8>(
        tile.size, [&](u32 i) { return tile.positions[i]; },
        [&](u32 i, Position position) { target[i] = position; });
  }

  template <class Block>
  WW_KERNEL void induce(Block& block, const Tile& tile, LongerRows longer, u16* row_at) const {
    const u32 first_code = range.first_code;
    const TileMultisplit multisplit(block, range.tile_rows, range.key_bits());
    u32* first_slots = block.template shared<u32>(range.codes());
    auto* routes = block.template shared<Route>(range.codes());
    multisplit.count(block, longer.keys, tile.size);
    block.for_each(range.codes(), [&](u32 c) {
      first_slots[c] = multisplit.count_of(c + 1);
      range.cursors.post_count(tile.ticket, first_code + c, first_slots[c]);
    });
    const u32 slots = block.exclusive_scan(first_slots, range.codes());
    multisplit.assign(block, 1, range.codes() + 1, [&](u32 key) { return first_slots[key - 1]; });
    block.template for_each_fetched<8>(
        tile.size, [&](u32 i) { return longer.keys[i]; },
        [&](u32 i, u32 key) {
          if (key != 0) row_at[multisplit.place(i, key)] = static_cast<u16>(i);
        });
    block.for_each(range.codes(), [&](u32 c) {
      const u32 count = (c + 1 == range.codes() ? slots : first_slots[c + 1]) - first_slots[c];
      const u32 end = range.end_of_induced(first_code + c);
      const u32 cursor = range.cursors.sum_before(tile.ticket, first_code + c);
      range.cursors.post_sum(tile.ticket, first_code + c, cursor + count);
      routes[c] = {first_slots[c] + min_of(end - min_of(cursor, end), count),
                   cursor - first_slots[c]};
    });
    constexpr u32 nowhere = ~0U;
    const auto place_of = [&](u32 slot) {
      const Route own = routes[longer.keys[row_at[slot]] - 1];
      return slot < own.end_slot ? slot + own.shift : nowhere;
    };
    block.template for_strips<4>(slots, [&](const auto& strip) {
      const auto places = strip.map([&](u32 k) { return place_of(strip[k]); });
      const auto tokens = strip.map([&](u32 k) { return longer.tokens[row_at[strip[k]]]; });
      strip.for_each([&](u32 k, u32 /*slot*/) {
        if (places[k] != nowhere) range.induced_tokens[places[k]] = tokens[k];
      });
    });
    if (tile.positions == nullptr) return;
    block.template for_each_fetched<8>(
        slots, [&](u32 slot) { return tile.positions[row_at[slot]]; },
        [&](u32 slot, Position position) {
          if (const u32 place = place_of(slot); place != nowhere)
            range.induced_positions[place + range.position_shift(first_code - 1 +
                                                                 longer.keys[row_at[slot]])] =
                position - 1;
        });
  }
};

}  // namespace warpwheel::detail
