// Makes a PackedText from bytes: finds the bytes that occur and gives them dense codes in order.
#pragma once

#include "text/packed_text.hpp"
#include "text/symbol_counts.hpp"

namespace warpwheel::detail {

struct Alphabet {
  Array<u32, byte_values> occurs;
};

struct NoteOccurrence {
  Alphabet* alphabet;
  WW_INLINE void operator()(size_t /*tile*/, u32 symbol, u32 count) const {
    if (count != 0) raise_flag(alphabet->occurs[symbol]);
  }
};

struct PackSymbols {
  static constexpr u32 max_threads = 256;
  static constexpr u32 groups_per_block = 512;  // a group is 32 symbols, so `bits` whole words
  Span<const u8> text;
  const Alphabet* alphabet;
  u32 bits;
  Span<u32> words;
  Span<u8> byte_of_code;

  WW_INLINE size_t groups() const { return ceil_div<size_t>(text.size(), 32); }

  Grid grid() const {
    return {ceil_div<size_t>(groups(), groups_per_block), max_threads,
            shared_size<u32>(byte_values) + shared_size<u32>(size_t{groups_per_block} * bits)};
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    u32* codes = block.template shared<u32>(byte_values);
    u32* staged = block.template shared<u32>(groups_per_block * bits);
    block.for_each(byte_values, [&](u32 symbol) { codes[symbol] = alphabet->occurs[symbol]; });
    block.exclusive_scan(codes, byte_values);  // byte 0 gets code 0, so padding packs to zeros
    const size_t first = block.index() * groups_per_block;
    const auto count = static_cast<u32>(min_of<size_t>(groups_per_block, groups() - first));
    block.for_each(count, [&](u32 group) {
      u32 written = group * bits;
      u64 pending = 0;
      u32 pending_bits = 0;
      WW_UNROLL
      for (size_t half = 0; half < 2; ++half) {
        const Quad quad = load_bytes(text, (first + group) * 32 + half * 16);
        WW_UNROLL
        for (u32 i = 0; i < 16; i += 4) {
          u32 four = 0;
          WW_UNROLL
          for (u32 j = i; j < i + 4; ++j) four = four << bits | codes[byte_of(quad, j)];
          pending = pending << (4 * bits) | four;
          pending_bits += 4 * bits;
          if (pending_bits >= 32) {
            pending_bits -= 32;
            staged[written++] = static_cast<u32>(pending >> pending_bits);
          }
        }
      }
    });
    block.for_each(count * bits,
                   [&](u32 i) { words[PackedText::front_words + first * bits + i] = staged[i]; });
    if (block.index() == 0) write_margins(block, codes);
  }

  template <class Block>
  WW_KERNEL void write_margins(Block& block, const u32* codes) const {
    block.for_each(byte_values, [&](u32 i) {
      if (alphabet->occurs[i] != 0) byte_of_code[codes[i]] = static_cast<u8>(i);
      if (i < PackedText::back_words) words[words.size() - 1 - i] = 0;
      if (i < PackedText::front_words) {
        words[i] = i + 1 == PackedText::front_words ? codes[text[text.size() - 1]] : 0;
      }
    });
  }
};

/// The caller's bytes where the back end's code can read them, copied into `arena` if need be.
template <class Backend, class T>
Span<const T> bring_in(Backend& backend, Span<const T> source, Arena& arena) {
  const bool aligned =
      reinterpret_cast<std::uintptr_t>(source.data()) % Backend::load_alignment == 0;
  if (aligned && backend.can_address(source.data())) return source;
  const Span<T> copy = arena.take<T>(source.size());
  backend.upload(copy.data(), source.data(), source.bytes());
  return copy;
}

/// Packs the caller's text, which is not empty, at `min_bits` or more. The result stays in `arena`.
template <class Backend>
PackedText pack_text(Backend& backend, Span<const u8> source, u32 min_bits, Arena& arena) {
  const Span<u8> byte_of_code = arena.take<u8>(byte_values);
  Arena scratch = arena;
  scratch.take<u32>(PackedText::words_needed(source.size(), 8));  // room for the result
  const Span<Alphabet> alphabet = scratch.take<Alphabet>(1);
  fill(backend, Span<u32>(reinterpret_cast<u32*>(alphabet.data()), byte_values), 0U);
  const Span<const u8> text = bring_in(backend, source, scratch);
  backend.launch(CountSymbols<NoteOccurrence>{text, 32768, {alphabet.data()}});
  u32 distinct = 0;
  for (const u32 occurs : backend.read(alphabet.data()).occurs.values) distinct += occurs;
  const u32 bits = max_of(min_bits, ceil_log2(distinct));
  const Span<u32> words = arena.take<u32>(PackedText::words_needed(text.size(), bits));
  backend.launch(PackSymbols{text, alphabet.data(), bits, words, byte_of_code});
  return {words, byte_of_code, static_cast<u32>(text.size()), bits};
}

}  // namespace warpwheel::detail
