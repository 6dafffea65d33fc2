// Packs a text of bytes while it is uploaded, so that work on its start hides behind the transfer.
//
// The alphabet is known only at the end. Each piece is packed with the codes of the bytes seen so
// far, and packing starts over when a new byte changes the codes. A piece's turn packs at most
// three pieces, so starting over never holds up the upload.
#pragma once

#include <algorithm>
#include <optional>

#include "text/pack.hpp"

namespace warpwheel::detail {

/// Lets bytes be their own codes where dense codes would be no narrower. Most new bytes then leave
/// the codes as they are.
inline Alphabet fill_gaps(Alphabet alphabet) {
  u32 count = 0;
  u32 highest = 0;
  for (u32 byte = 0; byte < byte_values; ++byte) {
    count += alphabet.occurs[byte];
    highest = alphabet.occurs[byte] != 0 ? byte : highest;
  }
  const u32 bits = ceil_log2(count);
  if (highest >> bits == 0) std::fill_n(alphabet.occurs.values, 1U << bits, 1U);
  return alphabet;
}

/// The bytes at the end of the arena that hold the uploaded text.
inline size_t bytes_for_arrival(u64 length) { return ceil_div<u64>(length, 4096) * 4096; }

/// Works like pack_text. `arena` must hold the text twice, and what `start` takes. Calls
/// start(text) when packing starts or starts over, and advance(count) when so many symbols are
/// packed. What `start` takes from `arena` stays there.
template <class Backend, class Start, class Advance>
PackedText pack_on_arrival(Backend& backend, Span<const u8> source, size_t least_piece,
                           u32 min_bits, Arena& arena, Start start, Advance advance) {
  const size_t n = source.size();
  const size_t piece = bytes_for_arrival(max_of(least_piece, n / 8));
  const Span<Alphabet> alphabet = arena.take<Alphabet>(1);
  const Span<u8> copy = arena.last(bytes_for_arrival(n));
  const Arena unused = arena;
  // The last pieces shrink, since the work on the very last is not hidden.
  const auto end_of = [&](size_t first) {
    const size_t most = bytes_for_arrival(max_of(least_piece, (n - first) / 3 * 2));
    return min_of(n, first + min_of(piece, most));
  };
  const auto upload = [&](size_t first) {
    if (first >= n) return backend.await_uploads();
    backend.upload_next(&copy[first], &source[first], end_of(first) - first);
  };
  upload(0);
  fill(backend, Span<u32>(reinterpret_cast<u32*>(alphabet.data()), sizeof(Alphabet) / 4), 0U);
  std::optional<Coding> coding;
  std::optional<PackedWords> packed;
  for (size_t first = 0, done = 0; first < n; first = end_of(first)) {
    const size_t arrived = end_of(first);
    upload(arrived);
    backend.launch(CountSymbols<NoteOccurrence>{TiledText(copy.subspan(first, arrived - first)),
                                                {alphabet.data()}});
    const Coding latest(fill_gaps(backend.read(alphabet.data())), 8);
    if (!coding || !latest.has_codes_of(*coding)) {
      coding = latest;
      arena = unused;
      packed.emplace(backend, n, latest.max_code, min_bits, 0, arena);
      start(packed->text);
      done = 0;
    }
    const size_t end = arrived == n ? n : min_of(arrived, done + 3 * piece);
    backend.launch(PackGroups<ByteCodes>{{copy.subspan(done, end - done), coding->code_of_byte},
                                         packed->text.bits,
                                         packed->of(done, end - done)});
    done = end;
    if (done < n) advance(done);
  }
  return packed->finish(backend, coding->byte_of_code);
}

}  // namespace warpwheel::detail
