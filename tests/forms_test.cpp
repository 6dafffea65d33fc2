// The LCP and inverse arrays, other symbol widths, and rotations, on every back end.
#include <algorithm>

#include "support/engines.hpp"

namespace warpwheel::test {
namespace {

class Forms : public EngineTest {
 protected:
  void start_tiny(const Tuning& tuning = tiny_tuning()) { start(0, tuning, size_t{6} << 20); }

  /// `symbols` are in the order of the bytes of `text`.
  testing::AssertionResult gives_all_arrays(const Symbols& symbols, const Text& text, bool cyclic) {
    Positions positions(text.size());
    Positions lcp(text.size());
    Positions inverse(text.size());
    forward(
        {symbols, cyclic, {}, false, rows_of(positions), rows_of(lcp), {{inverse.data()}, 1, 1}});
    const Positions right = cyclic ? sort_rotations(text) : sort_by_divsufsort(text);
    const char* wrong = positions != right                            ? "suffix array"
                        : lcp != common_prefixes(text, right, cyclic) ? "LCP array"
                        : inverse != sampled_rows(right, 1)           ? "inverse"
                                                                      : nullptr;
    if (wrong == nullptr) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "wrong " << wrong << " of " << text.size() << " symbols";
  }

  testing::AssertionResult gives_all_arrays(const Text& text, bool cyclic = false) {
    return gives_all_arrays(symbols_of(text), text, cyclic);
  }
};

/// Whole copies of a random root.
Text periodic_text(Random& random, size_t longest) {
  const Text root = any_text(random, 1 + random() % (random() % 2 == 0 ? 8 : longest / 2));
  return repeated(root, root.size() * (1 + random() % (longest / root.size())));
}

TEST_P(Forms, EveryShortString) {
  start(0, {}, size_t{384} << 10);
  for (const auto& texts : {all_texts({0, 1}, 8), all_texts({0, 'a', 255}, 4)}) {
    for (const Text& text : texts) {
      if (!in_time()) break;
      ASSERT_TRUE(gives_all_arrays(text)) << testing::PrintToString(text);
      ASSERT_TRUE(gives_all_arrays(text, true)) << testing::PrintToString(text);
      ASSERT_EQ(transform(text, true), transform_rotations(text)) << testing::PrintToString(text);
    }
  }
  EXPECT_EQ(transform(text_of("banana"), true), (Transform{text_of("nnbaaa"), 3}));
}

TEST_P(Forms, LcpOfRandomTexts) {
  Random random(1);
  for (const u32 max_minimizers : {~0U, 200U, 20U}) {
    Tuning tuning = tiny_tuning();
    tuning.max_minimizers = max_minimizers;
    start_tiny(tuning);
    for (int i = 0; i < 50 && in_time(); ++i) {
      ASSERT_TRUE(gives_all_arrays(any_text(random, 1 + random() % 9000)))
          << max_minimizers << " " << i;
    }
  }
}

TEST_P(Forms, LcpOfLongRepeats) {
  start(200000);
  Random random(2);
  for (const Text& text : {Text(200000, 0), fibonacci_word(200000), runs(random, 200000, 3, 30000),
                           repeated(source_file("tests/data/lambda.fa"), 200000)}) {
    ASSERT_TRUE(gives_all_arrays(text));
  }
}

TEST_P(Forms, RotationsOfRandomAndPeriodicTexts) {
  start_tiny();
  Random random(3);
  for (int i = 0; i < 80 && in_time(); ++i) {
    const size_t longest = i < 76 ? 5000 : 50000;
    const Text text =
        i % 2 == 0 ? any_text(random, 1 + random() % longest) : periodic_text(random, longest);
    ASSERT_TRUE(gives_all_arrays(text, true)) << i;
    const Transform right = transform_rotations(text);
    ASSERT_EQ(transform(text, true), right) << i;
    ASSERT_EQ(invert(right, true), text) << i;
  }
}

TEST_P(Forms, RotationsOfAllByteValues) {
  start_tiny();
  Random random(4);
  const Text text = repeated(random_text(random, 4000, 256), 12000);
  EXPECT_EQ(transform(text, true), transform_rotations(text));
}

TEST_P(Forms, WideSymbolsOfAnyValue) {
  start_tiny();
  Random random(5);
  for (u32 bits = 8; bits <= 32; bits += in_time() ? 1 : 8) {
    std::vector<u32> values{0, ~0U >> (32 - bits)};
    while (values.size() < 256) {
      const auto value = static_cast<u32>(random() >> (64 - bits));
      if (std::find(values.begin(), values.end(), value) == values.end()) values.push_back(value);
    }
    std::sort(values.begin(), values.end());
    Text extremes = with_breaks(random, Text(600, 255), 1);
    extremes[random() % 600] = 0;
    for (const Text& text : {any_text(random, 3000), periodic_text(random, 3000),
                             repeated(extremes, 1800), Text(700, 255)}) {
      std::vector<u32> wide;
      for (const u8 byte : text) wide.push_back(values[byte]);
      const std::vector<u16> narrow(wide.begin(), wide.end());
      const Symbols symbols = bits <= 16 ? symbols_of(narrow) : symbols_of(wide);
      ASSERT_TRUE(gives_all_arrays(symbols, text, false)) << bits;
      ASSERT_TRUE(gives_all_arrays(symbols, text, true)) << bits;
    }
  }
}

TEST_P(Forms, PackedSymbolsInEitherBitOrder) {
  start_tiny();
  Random random(6);
  for (int i = 0; i < 40 && in_time(); ++i) {
    const u32 bits = i % 2 == 0 ? 2 : 4;
    const bool low_first = i % 4 < 2;
    Text text = any_text(random, 1 + random() % 4000);
    Text packed(ceil_div<size_t>(text.size() * bits, 8), 0xFF);  // the spare bits must not matter
    for (size_t k = 0; k < text.size(); ++k) {
      text[k] %= 1U << bits;
      const size_t shift = low_first ? k * bits % 8 : 8 - bits - k * bits % 8;
      packed[k * bits / 8] ^= (text[k] ^ ((1U << bits) - 1)) << shift;
    }
    const Symbols symbols{packed.data(), text.size(), bits, low_first};
    ASSERT_TRUE(gives_all_arrays(symbols, text, false)) << i;
    Transform result{Text(text.size())};
    result.primary = forward({symbols, false, {result.bytes.data()}});
    ASSERT_EQ(result, transform_by_divsufsort(text)) << i;
  }
}

TEST_P(Forms, LengthsAroundTheLimitOfSixteenBitPositions) {
  Tuning tuning;
  tuning.min_slab_rows = 20000;
  start(70000, tuning);
  Random random(7);
  for (const size_t length : {32767, 32768, 32769, 65535, 65536, 65537, 70000}) {
    ASSERT_TRUE(gives_all_arrays(any_text(random, length), length < 60000)) << length;
    ASSERT_TRUE(gives_all_arrays(Text(length, 1), length < 60000)) << length;
    ASSERT_TRUE(sorts_like_divsufsort(any_text(random, length))) << length;
  }
}

TEST_ON_ALL_SORTERS(Forms);

}  // namespace
}  // namespace warpwheel::test
