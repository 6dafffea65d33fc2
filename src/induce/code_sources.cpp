#include "induce/code_sources.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>

#include "induce/batched.hpp"

namespace warpwheel::detail {

SymbolCodes::SymbolCodes(const Symbols& text, const Workers& workers, const InduceSizes& sizes)
    : text_(text) {
  const size_t grain = size_t{4} * sizes.piece;
  if (text.bits > 8) {
    find_range(workers, grain);
  } else {
    count_bytes(workers, grain);
  }
}

void SymbolCodes::count_bytes(const Workers& workers, size_t grain) {
  const u32 per_byte = 8 / text_.bits;
  const u64 whole_bytes = text_.length / per_byte;
  std::array<u64, 256> of_byte{};
  std::mutex mutex;
  workers.for_ranges(whole_bytes, grain, [&, bytes = text_.data](u64 begin, u64 end) {
    // With four tables, a run does not wait on one counter.
    std::array<std::array<u32, 256>, 4> tables{};
    load_then_store(
        end - begin, [=](size_t i) { return bytes[begin + i]; },
        [&](size_t i, u8 byte) { ++tables[i % 4][byte]; });
    const std::lock_guard lock(mutex);
    for (u32 byte = 0; byte < 256; ++byte)
      of_byte[byte] += tables[0][byte] + tables[1][byte] + tables[2][byte] + tables[3][byte];
  });
  std::array<u64, 256> of_symbol{};
  for (u32 shift = 0; shift < 8; shift += text_.bits) {
    for (u32 byte = 0; byte < 256; ++byte)
      of_symbol[byte >> shift & low_bits(text_.bits)] += of_byte[byte];
  }
  for (u64 i = whole_bytes * per_byte; i < text_.length; ++i) ++of_symbol[text_[i]];
  for (u32 symbol = 0; symbol < 256; ++symbol) {
    if (of_symbol[symbol] == 0) continue;
    code_of_byte_[symbol] = static_cast<u8>(alphabet_);
    byte_of_code_[alphabet_] = static_cast<u8>(symbol);
    counts_[alphabet_++] = of_symbol[symbol];
  }
}

void SymbolCodes::find_range(const Workers& workers, size_t grain) {
  least_ = ~0U;
  u32 most = 0;
  std::mutex mutex;
  workers.for_ranges(text_.length, grain, [&, text = text_](u64 begin, u64 end) {
    u32 low = ~0U;
    u32 high = 0;
    for (u64 i = begin; i < end; ++i) {
      low = min_of(low, text[i]);
      high = max_of(high, text[i]);
    }
    const std::lock_guard lock(mutex);
    least_ = min_of(least_, low);
    most = max_of(most, high);
  });
  alphabet_ = u64{most - least_} + 1;
}

template <class Code>
void SymbolCodes::read(u64 first, size_t count, Code* codes) const {
  const Symbols text = text_;
  const u8* const code_of = code_of_byte_.data();
  if (sizeof(Code) > 1) {
    for (size_t i = 0; i < count; ++i) codes[i] = static_cast<Code>(text[first + i] - least_);
  } else if (text.bits < 8) {
    for (size_t i = 0; i < count; ++i) codes[i] = code_of[text[first + i]];
  } else if (alphabet_ == 256) {
    std::copy_n(text.data + first, count, codes);
  } else {
#pragma GCC unroll 8
    for (size_t i = 0; i < count; ++i) codes[i] = code_of[text.data[first + i]];
  }
}

CodeSource SymbolCodes::source(u64 shift) const {
  const auto reader = [this, shift](u64 first, size_t count, auto* codes) {
    const u64 begin = (first + shift) % text_.length;
    const size_t before_end = min_of<u64>(count, text_.length - begin);
    read(begin, before_end, codes);
    read(0, count - before_end, codes + before_end);
  };
  if (text_.bits > 8) return {text_.length, alphabet_, nullptr, reader};
  return {text_.length, alphabet_, reader, nullptr, counts_.data()};
}

CodeSource source_of(const PackedText& text) {
  const auto reader = [&text]<class Code>(u64 first, size_t count, Code* codes) {
    const u32 bits = text.bits;
    for (size_t i = 0; i < count;) {
      u64 word = text.word_at_bit(text.bit_of(first + i));
      for (const size_t end = min_of<size_t>(count, i + 64 / bits); i < end; ++i, word <<= bits)
        codes[i] = static_cast<Code>(word >> (64 - bits));
    }
  };
  const u64 alphabet = u64{text.max_code} + 1;
  if (alphabet > 256) return {text.length, alphabet, nullptr, reader};
  return {text.length, alphabet, reader};
}

}  // namespace warpwheel::detail
