// Proves a suffix array right without sorting, a piece of its rows at a time. Cost: one scattered
// read a row.
//
// Put the empty suffix above row 0. Going down the rows, the suffixes one symbol longer than those
// met must fill their first symbols' buckets in order. If they do, every position is present,
// since each leads to the one before, and by induction on length every pair is in order.
#pragma once

#include <utility>

#include "backend/monitor.hpp"
#include "backend/transfer.hpp"
#include "suffix/check_findings.hpp"
#include "text/symbol_counts.hpp"

namespace warpwheel::detail {

/// The findings in one piece of rows. Each row is stored inverted, so that zero means none and the
/// maximum is the first row.
struct PieceFindings {
  Array<u32, byte_values> counts;
  u32 row_out_of_range;
  u32 row_of_zero;
  u32 place_out_of_order;
};

template <class Index>
struct CheckPlace {
  Span<const Index> positions;
  Span<const Index> expected;  // the bucket entries that this piece must match, in bucket order
  PieceFindings* findings;

  WW_INLINE void operator()(const SymbolTile& /*tile*/, size_t i, u32 /*symbol*/, u32 place) const {
    if (expected[place] != positions[i] - 1) atomic_max(findings->place_out_of_order, ~place);
  }
};

template <class Backend, class Index>
class Checker {
 public:
  /// The text is not empty, and has as many symbols as there are positions.
  Checker(Backend& backend, Span<const u8> text, Span<const Index> positions)
      : backend_(backend), text_(text), positions_(positions), arena_(backend.arena()) {}

  CheckFindings run(Monitor& monitor) {
    const size_t n = text_.size();
    findings_ = arena_.take<PieceFindings>(1).data();
    fill(backend_,
         Span<u32>(reinterpret_cast<u32*>(findings_), sizeof(PieceFindings) / sizeof(u32)), 0U);
    if (!can_load(backend_, text_.data()))
      text_ = upload_copy(backend_, text_, least_bytes_to_check / 2, arena_);
    find_buckets();
    const size_t piece =
        min_of(n, min_of(rows_to_check, (arena_.bytes_left() - 16384) / (2 * sizeof(Index) + 2)));
    rows_ = arena_.take<Index>(piece);
    expected_ = arena_.take<Index>(piece);
    preceding_ = arena_.take<u8>(piece);

    const u8 last = read_symbol(n - 1);
    if (read_position(next_[last]++) != n - 1)
      return {CheckFindings::out_of_order, next_[last] - 1};
    for (size_t first = 0; first < n; first += piece) {
      monitor.progress(static_cast<double>(first) / n);
      const CheckFindings found = check_piece(first, min_of(piece, n - first));
      if (found.fault != CheckFindings::none) return found;
    }
    return {};
  }

  u8 read_symbol(size_t i) {
    u8 symbol = 0;
    backend_.download(&symbol, &text_[i], 1);
    backend_.finish_downloads();
    return symbol;
  }

  u64 read_position(size_t row) {
    backend_.upload(rows_.data(), &positions_[row], sizeof(Index));
    Index position = 0;
    backend_.download(&position, rows_.data(), sizeof(Index));
    backend_.finish_downloads();
    return position;
  }

  void find_buckets() {
    constexpr size_t most = size_t{1} << 31;
    for (size_t first = 0; first < text_.size(); first += most) {
      const TiledText tiled(text_.subspan(first, min_of(most, text_.size() - first)));
      backend_.launch(
          CountSymbols<StoreCounts>{tiled, {{}, {findings_->counts.values, byte_values}}});
      const PieceFindings found = backend_.read_and_clear(findings_);
      for (u32 symbol = 0; symbol < byte_values; ++symbol) ends_[symbol] += found.counts[symbol];
    }
    for (u32 symbol = 1; symbol < byte_values; ++symbol) {
      next_[symbol] = ends_[symbol - 1];
      ends_[symbol] += next_[symbol];
    }
  }

  CheckFindings check_piece(size_t first, size_t count) {
    const Span<const u8> text = text_;
    const Span<Index> rows = rows_.subspan(0, count);
    const Span<u8> preceding = preceding_;
    PieceFindings* const findings = findings_;
    backend_.upload(rows.data(), &positions_[first], rows.bytes());
    backend_.for_each(count, [=] WW_HD(size_t i) {
      const u64 position = rows[i];
      if (position >= text.size()) atomic_max(findings->row_out_of_range, ~static_cast<u32>(i));
      if (position == 0) atomic_max(findings->row_of_zero, ~static_cast<u32>(i));
      preceding[i] = position - 1 < text.size() ? text[position - 1] : 0;
    });
    const PieceFindings found = backend_.read_and_clear(findings);
    if (found.row_out_of_range != 0)
      return {CheckFindings::out_of_range, first + ~found.row_out_of_range};
    if (found.row_of_zero == 0) return check_rows(first, count);
    // No suffix is one symbol longer than that at position 0, so its row is left out.
    const size_t zero_row = ~found.row_of_zero;
    if (std::exchange(met_zero_, true)) return {CheckFindings::repeated, first + zero_row};
    const CheckFindings above = check_rows(first, zero_row);
    if (above.fault != CheckFindings::none || zero_row + 1 == count) return above;
    return check_piece(first + zero_row + 1, count - zero_row - 1);
  }

  CheckFindings check_rows(size_t first, size_t count) {
    if (count == 0) return {};
    Arena scratch = arena_;
    const TiledText tiled(preceding_.subspan(0, count));
    const auto offsets =
        find_tile_offsets(backend_, tiled, {findings_->counts.values, byte_values}, scratch);
    const PieceFindings counted = backend_.read_and_clear(findings_);
    for (u32 symbol = 0, place = 0; symbol < byte_values; place += counted.counts[symbol++]) {
      const size_t size = counted.counts[symbol];
      if (size > ends_[symbol] - next_[symbol]) return {CheckFindings::repeated, first + count - 1};
      if (size != 0)
        backend_.upload(&expected_[place], &positions_[next_[symbol]], size * sizeof(Index));
    }
    place_symbols(backend_, tiled, offsets, 0, CheckPlace<Index>{rows_, expected_, findings_});
    u64 wrong = ~backend_.read_and_clear(findings_).place_out_of_order;
    for (u32 symbol = 0; symbol < byte_values; ++symbol) {
      if (wrong < counted.counts[symbol])
        return {CheckFindings::out_of_order, next_[symbol] + wrong};
      wrong -= counted.counts[symbol];
      next_[symbol] += counted.counts[symbol];
    }
    return {};
  }

 private:
  Backend& backend_;
  Span<const u8> text_;
  Span<const Index> positions_;  // in the caller's memory
  Arena arena_;
  PieceFindings* findings_ = nullptr;
  Span<Index> rows_;
  Span<Index> expected_;
  Span<u8> preceding_;
  Array<u64, byte_values> next_{};  // the next row to check in each bucket
  Array<u64, byte_values> ends_{};
  bool met_zero_ = false;
};

}  // namespace warpwheel::detail
