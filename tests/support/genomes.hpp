// Seeded letters for the tests that align genomes.
#pragma once

#include <algorithm>

#include "support/oracles.hpp"
#include "wga/record_pair.hpp"

namespace warpwheel::test::genomes {

using detail::u32;
using detail::wga::i64;
using Records = std::vector<std::string>;
using Alignments = std::vector<GenomeAlignment>;

inline std::vector<NamedSequence> named(const Records& records) {
  std::vector<NamedSequence> list;
  for (const std::string& record : records) list.push_back({"name", record});
  return list;
}

inline std::string bases(Random& random, size_t length) {
  std::string text(length, 'A');
  for (char& letter : text) letter = "ACGT"[random() % 4];
  return text;
}

inline std::string turned(std::string text) {
  constexpr std::string_view from = "ACGTacgtRY";
  std::ranges::reverse(text);
  for (char& c : text) c = from.find(c) == from.npos ? 'N' : "TGCAtgcaYR"[from.find(c)];
  return text;
}

/// Changes one letter in `period`, on average.
inline std::string mutated(Random& random, std::string_view text, u32 period) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    const u32 roll = random() % (8 * period);
    if (roll == 0) i += random() % 6;
    if (roll == 1) result += bases(random, 1 + random() % 6);
    if (roll != 0) result += roll < 8 ? "ACGTacgtNR"[random() % 10] : text[i];
  }
  return result;
}

/// Copies of a unit, in which one letter in `period` is replaced, on average.
inline std::string tandem(Random& random, std::string_view unit, size_t length, u32 period) {
  std::string text(length, 'A');
  for (size_t i = 0; i < length; ++i)
    text[i] = random() % period == 0 ? "ACGT"[random() % 4] : unit[i % unit.size()];
  return text;
}

}  // namespace warpwheel::test::genomes
