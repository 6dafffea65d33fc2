// Writes a forward job's outputs from each slab. An output that must be downloaded is copied to a
// buffer of its own, so that the next slab can be sorted meanwhile.
#pragma once

#include "bwt/forward_request.hpp"
#include "suffix/lcp.hpp"
#include "suffix/suffix_sorter.hpp"

namespace warpwheel::detail {

template <class T>
Span<const u8> bytes_of(Span<T> values) {
  return {reinterpret_cast<const u8*>(values.data()), values.bytes()};
}

/// Writes value(i) for each row i of a slab to a RowArray.
template <class Backend>
class RowWriter {
 public:
  RowWriter(Backend& backend, const RowArray& array)
      : backend_(backend),
        array_(array),
        direct_(array.target.memory != nullptr && backend.can_address(array.target.memory)) {}

  bool is_wanted() const { return array_.target.is_wanted(); }
  size_t row_bytes() const {
    return buffer_bytes(1) == 0 ? 0 : ceil_div<u64>(array_.item_bytes, array_.step);
  }
  /// Returns the array if the back end can write it, and it holds a `Value` for each of `rows`
  /// rows.
  template <class Value>
  Span<Value> whole(size_t rows) const {
    const bool is_plain =
        array_.item_bytes == sizeof(Value) && array_.step == 1 && array_.first == 0;
    return {reinterpret_cast<Value*>(array_.target.memory), direct_ && is_plain ? rows : 0};
  }
  void take_buffer(size_t rows, Arena& arena) { buffer_ = arena.take<u8>(buffer_bytes(rows)); }

  template <class Value>
  void write(u64 first_row, size_t rows, Value value) {
    const u64 step = array_.step;
    const u64 before = array_.entries_before(first_row);
    const u64 count = array_.entries_before(first_row + rows) - before;
    const u64 first = array_.first + before * step - first_row;
    const size_t offset = before * array_.item_bytes;
    const IndexArray target{direct_ ? array_.target.memory + offset : buffer_.data(),
                            array_.item_bytes};
    backend_.for_each(count, [=] WW_HD(size_t i) { target.store(i, value(first + i * step)); });
    if (!direct_)
      send(backend_, array_.target, offset, buffer_.subspan(0, count * array_.item_bytes));
  }

 private:
  size_t buffer_bytes(size_t rows) const {
    return is_wanted() && !direct_ ? ceil_div<u64>(rows, array_.step) * array_.item_bytes : 0;
  }

  Backend& backend_;
  RowArray array_;
  bool direct_;
  Span<u8> buffer_;
};

template <class Position>
struct PositionOfRow {
  Span<const Position> positions;
  u64 origin;
  WW_INLINE u64 operator()(size_t row) const { return positions[row] - origin; }
};

template <class Position>
struct LcpOfRow {
  CommonPrefixes<Position> prefixes;
  Span<const Position> positions;
  const Position* previous;  // the last position of the slab before; null for the first slab
  u64 most;                  // caps the LCP of equal rotations, which agree beyond one turn

  WW_INLINE u64 operator()(size_t row) const {
    if (row + 16 < positions.size()) prefixes.order.text.prefetch_context(positions[row + 16]);
    if (row == 0 && previous == nullptr) return 0;
    return min_of(most, prefixes.of(row == 0 ? *previous : positions[row - 1], positions[row]));
  }
};

struct StoreSampledRows {
  IndexArray target;
  SampledPositions sampled;
  u64 first_row;
  WW_INLINE void operator()(size_t i, u64 position) const {
    if (sampled.contains(position)) target.store(sampled.index_of(position), first_row + i);
  }
};

struct StoreInOrder {
  IndexArray target;
  u32 added;
  WW_INLINE void operator()(size_t i, u64 value) const { target.store(i, value + added); }
};

/// Calls store(i, values[i]) on the device if it can address the target, and otherwise on the host.
template <class Backend, class Value, class Store>
void deliver(Backend& backend, Span<const Value> values, Store store) {
  if (backend.can_address(store.target.data)) {
    backend.for_each(values.size(), [=] WW_HD(size_t i) { store(i, values[i]); });
  } else {
    backend.visit(values, [=](size_t first, Span<const Value> piece) {
      for (size_t i = 0; i < piece.size(); ++i) store(first + i, piece[i]);
    });
  }
}

/// Sends the BWT. A plain BWT starts with the text's last symbol, and omits suffix 0's row.
template <class Backend>
class TransformWriter {
 public:
  static constexpr u64 not_yet = ~u64{0};

  /// `zero_row` is where the sorter writes suffix 0's row; null unless the transform is plain.
  TransformWriter(Backend& backend, Destination target, const u64* zero_row)
      : backend_(backend), target_(std::move(target)), zero_row_at_(zero_row) {}

  size_t row_bytes() const { return target_.is_wanted() ? 2 : 0; }

  void start(const PackedText& text, size_t rows, bool is_one_slab, Arena& arena) {
    if (!target_.is_wanted()) return;
    sorting_ = arena.take<u8>(rows);
    travelling_ = arena.take<u8>(rows);
    if (zero_row_at_ == nullptr) return;
    goes_whole_ = is_one_slab && rows <= short_text;
    if (goes_whole_) return;
    const Span<u8> last = last_symbol_ = arena.take<u8>(1);
    backend_.for_each(1, [=] WW_HD(size_t) { last[0] = text.byte_of_code[text.code_before(0)]; });
  }

  /// Spares the slabs before `row` their wait to learn whether they hold suffix 0.
  void expect_zero_row_from(u64 row) { least_zero_row_ = row; }

  /// Where the sorter puts the next slab's symbols.
  Span<u8> buffer() const { return sorting_; }

  void write(u64 first_row, size_t rows) {
    if (!target_.is_wanted()) return;

    if (goes_whole_) return write_whole();
    std::swap(sorting_, travelling_);
    if (zero_row_at_ == nullptr)
      return send(backend_, target_, first_row, travelling_.subspan(0, rows));
    const u64 end = first_row + rows;
    if (zero_row_ == not_yet && end > least_zero_row_) zero_row_ = backend_.read(zero_row_at_);
    if (first_row == 0) send(backend_, target_, 0, last_symbol_);
    const size_t above = min_of(end, max_of(first_row, zero_row_)) - first_row;
    const size_t skipped = zero_row_ >= first_row && zero_row_ < end ? above + 1 : above;
    send(backend_, target_, first_row + 1, travelling_.subspan(0, above));
    send(backend_, target_, first_row + skipped, travelling_.subspan(skipped, rows - skipped));
  }

  /// Sends the transform in one copy instead of three, which matters for a short text.
  void write_whole() {
    const Span<const u8> rows = sorting_;
    const Span<u8> whole = travelling_;
    const u64* const zero_row = zero_row_at_;
    backend_.for_each(ceil_div<size_t>(rows.size(), 4), [=] WW_HD(size_t i) {
      for (size_t row = 4 * i; row < 4 * i + 4 && row < rows.size(); ++row) {
        whole[row] = rows[plain_source_row(row, *zero_row)];
      }
    });
    send(backend_, target_, 0, whole);
    zero_row_ = backend_.read(zero_row);
  }

  u64 primary() const { return zero_row_ + 1; }

 private:
  static constexpr size_t short_text = size_t{4} << 20;

  Backend& backend_;
  Destination target_;

  const u64* zero_row_at_;
  u64 zero_row_ = not_yet;
  u64 least_zero_row_ = 0;
  bool goes_whole_ = false;
  Span<u8> sorting_;
  Span<u8> travelling_;
  Span<u8> last_symbol_;
};

}  // namespace warpwheel::detail
