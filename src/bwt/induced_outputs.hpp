// Writes a forward job's outputs from a whole suffix array in host memory.
#pragma once

#include <array>

#include "bwt/forward_request.hpp"
#include "induce/inducer.hpp"

namespace warpwheel::detail {

/// Sends `count` items of `item_bytes` each. make(first, count, bytes) makes a range of them, and
/// is called on many threads. A stream is gathered in `scratch`.
inline void send_items(const Inducer& inducer, const Destination& target, u64 count, u32 item_bytes,
                       Arena scratch, const std::function<void(u64, size_t, u8*)>& make) {
  constexpr size_t most_piece = 1 << 14;
  const size_t piece = min_of<size_t>(most_piece, inducer.sizes.piece);
  const auto for_pieces = [&](u64 begin, u64 end, const auto& body) {
    inducer.workers.run(ceil_div<u64>(end - begin, piece), [&](size_t i) {
      body(begin + i * piece, min_of<u64>(piece, end - begin - i * piece));
    });
  };
  if (target.write) {
    const Span<u8> buffer = scratch.take<u8>(min_of(scratch.bytes_left(), 256 * piece));
    const u64 step = buffer.size() / item_bytes;
    for (u64 begin = 0; begin < count; begin += step) {
      const u64 end = min_of(count, begin + step);
      for_pieces(begin, end, [&](u64 first, size_t size) {
        make(first, size, &buffer[(first - begin) * item_bytes]);
      });
      target.write({buffer.data(), (end - begin) * item_bytes});
    }
  } else if (target.visit) {
    for_pieces(0, count, [&](u64 first, size_t size) {
      std::array<u64, most_piece> items;
      u8* const bytes = reinterpret_cast<u8*>(items.data());
      make(first, size, bytes);
      target.visit(first * item_bytes, {bytes, size * item_bytes});
    });
  } else if (target.memory != nullptr) {
    for_pieces(0, count, [&](u64 first, size_t size) {
      make(first, size, target.memory + first * item_bytes);
    });
  }
}

/// Sends value(row) for the array's rows below `rows`.
template <class Value>
void send_rows(const Inducer& inducer, const RowArray& array, u64 rows, Arena scratch,
               const Value& value) {
  send_items(inducer, array.target, array.entries_before(rows), array.item_bytes, scratch,
             [&](u64 first, size_t count, u8* bytes) {
               const IndexArray target{bytes, array.item_bytes};
               const u64 step = array.step;
               const u64 first_row = array.first + first * step;
               const Value own = value;
               for (size_t i = 0; i < count; ++i) target.store(i, own(first_row + i * step));
             });
}

/// Sends a transform, from each row's code.
inline void send_transform(const Inducer& inducer, const Destination& target, Span<const u8> codes,
                           const u8* byte_of_code, Arena scratch) {
  send_items(inducer, target, codes.size(), 1, scratch, [&](u64 first, size_t count, u8* bytes) {
    const u8* const source = &codes[first];
    const u8* const table = byte_of_code;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; ++i) bytes[i] = table[source[i]];
  });
}

}  // namespace warpwheel::detail
