// Seeded texts that are hard for a suffix sorter in different ways.
#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace warpwheel::test {

using Text = std::vector<std::uint8_t>;
using Positions = std::vector<std::uint32_t>;
using Random = std::mt19937_64;

Text text_of(std::string_view letters);

/// Over `alphabet` distinct bytes, which include 0 half of the time.
Text random_text(Random& random, size_t length, unsigned alphabet);
Text repeated(const Text& unit, size_t length);
/// Sets `count` random places to other symbols of the text, or to their neighbours in value.
Text with_breaks(Random& random, Text text, size_t count);
Text fibonacci_word(size_t length);
Text thue_morse_word(size_t length);
/// Runs of random short periods and random lengths up to `longest`.
Text runs(Random& random, size_t length, unsigned alphabet, size_t longest);
/// One of the kinds above, or a mix.
Text any_text(Random& random, size_t length);

/// Every text of 1 to `longest` of these symbols.
std::vector<Text> all_texts(const Text& symbols, size_t longest);

/// A file of the source tree.
Text source_file(const std::string& name);

}  // namespace warpwheel::test
