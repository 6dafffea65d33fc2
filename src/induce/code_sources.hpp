// Presents a caller's text, or a packed one, to the induced sorter.
#pragma once

#include <array>

#include "induce/suffix_rows.hpp"
#include "text/packed_text.hpp"
#include "text/symbols.hpp"

namespace warpwheel::detail {

/// The codes of a caller's text. Bytes get dense codes in order; a wider symbol's code is its
/// distance from the least symbol.
class SymbolCodes {
 public:
  SymbolCodes(const Symbols& text, const Workers& workers, const InduceSizes& sizes);

  u64 alphabet() const { return alphabet_; }
  const u8* byte_of_code() const { return byte_of_code_.data(); }

  /// The text from position `shift` on, and then the part before. The result refers to this object.
  CodeSource source(u64 shift) const;

 private:
  void count_bytes(const Workers& workers, size_t grain);
  void find_range(const Workers& workers, size_t grain);
  template <class Code>
  void read(u64 first, size_t count, Code* codes) const;

  Symbols text_;
  u64 alphabet_ = 0;
  u32 least_ = 0;
  std::array<u8, 256> code_of_byte_{};
  std::array<u8, 256> byte_of_code_{};
  std::array<u64, 256> counts_{};
};

/// The result refers to `text`.
CodeSource source_of(const PackedText& text);

}  // namespace warpwheel::detail
