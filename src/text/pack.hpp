// Makes a PackedText. Bytes get dense codes in order; a wider symbol's code is its distance from
// the least symbol.
#pragma once

#include <algorithm>

#include "backend/transfer.hpp"
#include "text/packed_text.hpp"
#include "text/symbol_counts.hpp"
#include "text/symbols.hpp"

namespace warpwheel::detail {

using ByteTable = Array<u8, byte_values>;

/// Gathers codes into words, most significant first.
class WordWriter {
 public:
  WW_INLINE explicit WordWriter(u32* words) : words_(words) {}

  WW_INLINE void put(u32 value, u32 bits) {
    pending_ = pending_ << bits | value;
    pending_bits_ += bits;
    if (pending_bits_ < 32) return;
    pending_bits_ -= 32;
    *words_++ = static_cast<u32>(pending_ >> pending_bits_);
  }

 private:
  u32* words_;
  u64 pending_ = 0;
  u32 pending_bits_ = 0;
};

/// Packs codes in groups of 32, which fill whole words. source.write(first, bits, writer) puts one
/// group.
template <class Source>
struct PackGroups {
  static constexpr u32 max_threads = 256;
  Source source;
  u32 bits;
  Span<u32> words;

  Grid grid() const {
    return {ceil_div<size_t>(words.size(), size_t{max_threads} * bits), max_threads,
            shared_size<u32>(size_t{max_threads} * bits) + byte_values};
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    u32* staged = block.template shared<u32>(max_threads * bits);
    const auto reader = source.prepare(block);
    const size_t first = block.index() * max_threads;
    const auto count =
        static_cast<u32>(min_of<size_t>(max_threads * bits, words.size() - first * bits));
    block.for_each(count / bits, [&](u32 group) {
      reader.write((first + group) * 32, bits, WordWriter(staged + group * bits));
    });
    block.for_each(count, [&](u32 i) { words[first * bits + i] = staged[i]; });
  }
};

/// Copies a table to shared memory, where scattered reads are cheap.
template <class Block>
WW_KERNEL const u8* copy_to_shared(Block& block, const ByteTable& table) {
  u8* copy = block.template shared<u8>(byte_values);
  block.for_each(byte_values, [&](u32 i) { copy[i] = table[i]; });
  return copy;
}

struct ByteCodes {
  Span<const u8> text;
  ByteTable code_of_byte;  // byte 0 has code 0, so padding packs to zeros

  struct Reader {
    Span<const u8> text;
    const u8* codes;

    WW_INLINE void write(size_t first, u32 bits, WordWriter writer) const {
      WW_UNROLL
      for (size_t half = 0; half < 32; half += 16) {
        const Quad quad = load_bytes(text, first + half);
        WW_UNROLL
        for (u32 i = 0; i < 16; i += 4) {
          u32 four = 0;
          WW_UNROLL
          for (u32 j = i; j < i + 4; ++j) four = four << bits | codes[byte_of(quad, j)];
          writer.put(four, 4 * bits);
        }
      }
    }
  };

  template <class Block>
  WW_KERNEL Reader prepare(Block& block) const {
    return {text, copy_to_shared(block, code_of_byte)};
  }
};

struct ValueCodes {
  Symbols text;
  u32 least;

  template <class Block>
  WW_KERNEL ValueCodes prepare(Block& /*block*/) const {
    return *this;
  }
  WW_INLINE void write(size_t first, u32 bits, WordWriter writer) const {
    for (u64 i = first; i < first + 32; ++i)
      writer.put(i < text.length ? text[i] - least : 0, bits);
  }
};

struct Alphabet {
  Array<u32, byte_values> occurs;  // set only for a text of bytes
  u32 least_inverted;              // this and `most` are set only for wider symbols
  u32 most;

  void add(const Alphabet& other) {
    for (u32 byte = 0; byte < byte_values; ++byte) occurs[byte] |= other.occurs[byte];
    least_inverted = max_of(least_inverted, other.least_inverted);
    most = max_of(most, other.most);
  }
};

struct NoteOccurrence {
  Alphabet* alphabet;
  WW_INLINE void operator()(const SymbolTile& /*tile*/, u32 symbol, u32 count) const {
    if (count != 0) raise_flag(alphabet->occurs[symbol]);
  }
};

struct FindValueRange {
  static constexpr u32 max_threads = 256;
  static constexpr u32 tile = 16384;
  Symbols text;
  Alphabet* alphabet;

  Grid grid() const { return {ceil_div<size_t>(text.length, tile), max_threads, 0}; }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    const size_t first = block.index() * tile;
    const auto size = static_cast<u32>(min_of<size_t>(tile, text.length - first));
    const u32 least = block.least(size, [&](u32 i) { return text[first + i]; });
    const u32 most = ~block.least(size, [&](u32 i) { return ~text[first + i]; });
    block.for_lanes(1, [&](u32) {
      atomic_max(alphabet->least_inverted, ~least);
      atomic_max(alphabet->most, most);
    });
  }
};

/// How a text's symbols become codes.
struct Coding {
  ByteTable code_of_byte{};
  ByteTable byte_of_code{};
  u32 least = 0;
  u32 max_code = 0;

  Coding(const Alphabet& alphabet, u32 source_bits) {
    u32 codes = 0;
    for (u32 byte = 0; byte < byte_values; ++byte) {
      if (source_bits < 8 ? byte >> source_bits != 0 : alphabet.occurs[byte] == 0) continue;
      code_of_byte[byte] = static_cast<u8>(codes);
      byte_of_code[codes++] = static_cast<u8>(byte);
    }
    least = source_bits > 8 ? ~alphabet.least_inverted : 0;
    max_code = source_bits > 8 ? alphabet.most - least : codes - 1;
  }

  bool has_codes_of(const Coding& other) const {
    return max_code == other.max_code &&
           std::ranges::equal(byte_of_code.values, other.byte_of_code.values);
  }
};

/// Memory for a packed text, on the host if it would not leave `reserve` bytes of `arena`.
struct PackedWords {
  Span<u32> words;
  Span<u8> byte_of_code;
  PackedText text;

  template <class Backend>
  PackedWords(Backend& backend, u64 length, u32 max_code, u32 min_bits, size_t reserve,
              Arena& arena) {
    const u32 bits = max_of(min_bits, max_code == 0 ? 1 : highest_bit(max_code) + 1);
    byte_of_code = arena.take<u8>(byte_values);
    const size_t spills = backend.spills().mark();
    words = take_or_spill<u32>(backend, arena, PackedText::words_needed(length, bits), reserve);
    text = {words, byte_of_code, length, bits, max_code, backend.spills().mark() != spills};
  }

  /// The words that hold `count` symbols from `first`, which is a multiple of 32.
  Span<u32> of(u64 first, u64 count) const {
    return words.subspan(text.bit_of(first) / 32, ceil_div<u64>(count, 32) * text.bits);
  }

  /// Writes the padding and the table of bytes, once the symbols are written. The back end must be
  /// able to read byte_of[code].
  template <class Backend, class ByteOf>
  PackedText finish(Backend& backend, ByteOf byte_of) const {
    backend.for_each(byte_values, Finish<ByteOf>{words, byte_of_code, text, byte_of});
    return text;
  }

  template <class ByteOf>
  struct Finish {
    Span<u32> words;
    Span<u8> byte_of_code;
    PackedText text;
    ByteOf byte_of;

    WW_INLINE void operator()(size_t i) const {
      byte_of_code[i] = byte_of[static_cast<u32>(i)];
      if (i < PackedText::back_words) words[words.size() - 1 - i] = 0;
      if (i + 1 < PackedText::front_words) words[i] = 0;
      if (i + 1 == PackedText::front_words) words[i] = text.code_within(text.length - 1);
    }
  };
};

/// Packs the caller's text, which is not empty, at `min_bits` or more a symbol. The result stays in
/// `arena`. A text that does not fit there with the result crosses the bus twice.
template <class Backend>
PackedText pack_text(Backend& backend, const Symbols& source, u32 min_bits, size_t reserve,
                     Arena& arena, Team& team = Team::alone()) {
  constexpr size_t granule = 4096;
  const Span<Alphabet> alphabet = arena.take<Alphabet>(1);
  const Span<const u8> bytes = slice_to_pack(team, team.rank, source.bytes());
  const size_t skipped = bytes.data() - source.data;
  const auto buffer = [&] {
    return arena.last(min_of(ceil_div(bytes.size(), granule), arena.bytes_left() / granule) *
                      granule);
  };
  Span<const u8> resident;
  fill(backend, Span<u32>(reinterpret_cast<u32*>(alphabet.data()), sizeof(Alphabet) / 4), 0U);
  if (source.bits >= 8) {
    for_pieces(backend, bytes, buffer(), [&](Span<const u8> piece, size_t offset) {
      if (piece.size() == bytes.size()) resident = piece;
      if (source.bits == 8) {
        backend.launch(CountSymbols<NoteOccurrence>{TiledText(piece), {alphabet.data()}});
      } else {
        backend.launch(FindValueRange{source.within(piece, skipped + offset), alphabet.data()});
      }
    });
  }
  Alphabet found{};
  for (const Alphabet& part : allgather(team, backend.read(alphabet.data()))) found.add(part);
  const Coding coding(found, source.bits);
  const PackedWords packed(backend, source.length, coding.max_code, min_bits, reserve, arena);
  const auto words_of = [&](Span<const u8> piece, size_t offset) {
    return packed.of(offset * 8 / source.bits, source.within(piece, offset).length);
  };
  const auto pack = [&](Span<const u8> piece, size_t offset) {
    if (piece.empty()) return;
    const Symbols symbols = source.within(piece, skipped + offset);
    const Span<u32> words = words_of(piece, skipped + offset);
    if (source.bits == 8) {
      backend.launch(PackGroups<ByteCodes>{{piece, coding.code_of_byte}, packed.text.bits, words});
    } else {
      backend.launch(PackGroups<ValueCodes>{{symbols, coding.least}, packed.text.bits, words});
    }
  };
  if (!resident.empty() && buffer().size() >= bytes.size()) {
    pack(resident, 0);
  } else {
    for_pieces(backend, bytes, buffer(), pack);
  }
  for (unsigned owner = 0; owner < team.size && !team.is_alone(); ++owner) {
    const Span<const u8> part = slice_to_pack(team, owner, source.bytes());
    if (!part.empty()) broadcast(backend, team, words_of(part, part.data() - source.data), owner);
  }
  return packed.finish(backend, coding.byte_of_code);
}

}  // namespace warpwheel::detail
