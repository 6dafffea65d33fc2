#include "support/texts.hpp"

#include <algorithm>
#include <bit>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <numeric>
#include <stdexcept>

namespace warpwheel::test {

Text text_of(std::string_view letters) { return {letters.begin(), letters.end()}; }

Text random_text(Random& random, size_t length, unsigned alphabet) {
  Text symbols(256);
  std::iota(symbols.begin(), symbols.end(), 0);
  std::shuffle(symbols.begin() + static_cast<int>(random() % 2), symbols.end(), random);
  Text text(length);
  for (auto& symbol : text) symbol = symbols[random() % alphabet];
  return text;
}

Text repeated(const Text& unit, size_t length) {
  Text text(length);
  for (size_t i = 0; i < length; ++i) text[i] = unit[i % unit.size()];
  return text;
}

Text with_breaks(Random& random, Text text, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    const auto symbol = static_cast<std::uint8_t>(text[random() % text.size()] + random() % 3 - 1);
    text[random() % text.size()] = symbol;
  }
  return text;
}

Text fibonacci_word(size_t length) {
  Text word = text_of("ab");
  for (size_t previous = 1; word.size() < length;) {
    const size_t size = word.size();
    for (size_t i = 0; i < previous; ++i) word.push_back(word[i]);
    previous = size;
  }
  word.resize(length);
  return word;
}

Text thue_morse_word(size_t length) {
  Text word(length);
  for (size_t i = 0; i < length; ++i) word[i] = std::popcount(i) % 2;
  return word;
}

Text runs(Random& random, size_t length, unsigned alphabet, size_t longest) {
  const Text symbols = random_text(random, 40, alphabet);
  Text text;
  while (text.size() < length) {
    const auto first = symbols.begin() + static_cast<int>(random() % 4);
    const auto period = static_cast<int>(1 + random() % (random() % 2 == 0 ? 3 : 20));
    const Text run = repeated(Text(first, first + period), 1 + random() % longest);
    text.insert(text.end(), run.begin(), run.end());
  }
  text.resize(length);
  return text;
}

Text any_text(Random& random, size_t length) {
  const auto alphabet = static_cast<unsigned>(1 + random() % (1U << (1 + random() % 8)));
  const auto unit = [&](size_t longest) {
    return random_text(random, 1 + random() % longest, alphabet);
  };
  switch (random() % 8) {
    case 0:
      return random_text(random, length, alphabet);
    case 1:
      return with_breaks(random, repeated(unit(20), length), random() % 8);
    case 2:
      return with_breaks(random, repeated(unit(length), length), random() % 8);
    case 3:
      return with_breaks(random, repeated(unit(300), length), length / 500);
    case 4:
      return runs(random, length, alphabet, 1 + random() % 1000);
    case 5:
      return with_breaks(random, fibonacci_word(length), random() % 3);
    case 6:
      return repeated(runs(random, 1 + length / 3, alphabet, 600), length);
    default:
      Text text = any_text(random, 1 + random() % length);
      text.resize(length, 0);
      return text;
  }
}

std::vector<Text> all_texts(const Text& symbols, size_t longest) {
  std::vector<Text> texts{{}};
  for (size_t i = 0; texts[i].size() < longest; ++i) {
    for (const std::uint8_t symbol : symbols) {
      Text longer = texts[i];
      longer.push_back(symbol);
      texts.push_back(longer);
    }
  }
  texts.erase(texts.begin());
  return texts;
}

Text source_file(const std::string& name) {
  // Tests that were copied to another machine run from the root of its source tree.
  const std::filesystem::path built_from = WARPWHEEL_SOURCE_DIR;
  std::ifstream file(exists(built_from / name) ? (built_from / name).string() : name);
  if (!file) throw std::runtime_error("cannot read " + name);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace warpwheel::test
