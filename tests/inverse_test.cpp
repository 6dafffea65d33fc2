// The inverse transform, on every back end.
#include <map>

#include "support/engines.hpp"

namespace warpwheel::test {
namespace {

class Inverse : public EngineTest {};

TEST_P(Inverse, AcceptsExactlyTheTransformsOfShortStrings) {
  start(0, {}, size_t{64} << 10);
  for (const auto& [texts, cyclic] : {std::pair{all_texts({0, 255}, 8), false},
                                      {all_texts(text_of("abc"), 5), false},
                                      {all_texts({0, 255}, 8), true},
                                      {all_texts(text_of("abc"), 4), true}}) {
    std::map<std::pair<std::string, u64>, Text> sources;
    for (const Text& text : texts) {
      const Transform transform =
          cyclic ? transform_rotations(text) : transform_by_divsufsort(text);
      sources[{{transform.bytes.begin(), transform.bytes.end()}, transform.primary}] = text;
    }
    for (const Text& bytes : texts) {
      if (!in_time()) break;
      for (u64 row = 0; row < bytes.size(); ++row) {
        const u64 primary = cyclic ? row : row + 1;
        const auto source = sources.find({{bytes.begin(), bytes.end()}, primary});
        ASSERT_EQ(invert({bytes, primary}, cyclic),
                  source == sources.end() ? std::nullopt : std::optional(source->second));
      }
    }
  }
}

TEST_P(Inverse, RestoresRandomTexts) {
  Random random(1);
  for (const u32 walk_bits : {5, 6, 7}) {
    Tuning tuning;
    tuning.walk_bits = walk_bits;
    tuning.segment_bits = 8 + walk_bits;
    tuning.least_paired = 1000;
    start(100000, tuning);
    for (int i = 0; i < 40 && in_time(); ++i) {
      const Text text = any_text(random, 1 + random() % (i < 30 ? 3000 : 100000));
      ASSERT_EQ(invert(transform_by_divsufsort(text)), text) << i;
    }
  }
}

TEST_P(Inverse, RestoresLengthsAroundEveryTileSize) {
  start(70000);
  Random random(2);
  for (const size_t size : {16, 32, 256, 1024, 2048, 8192, 16384, 65536}) {
    for (size_t length = size - 1; length <= size + 1; ++length) {
      for (const Text& text : {Text(length, 7), random_text(random, length, 256)}) {
        ASSERT_EQ(invert(transform_by_divsufsort(text)), text) << length;
      }
    }
  }
}

TEST_P(Inverse, RestoresShortAndPeriodicTextsByPairs) {
  Tuning tuning;
  tuning.least_paired = 1;
  start(0, tuning, size_t{400} << 10);
  Random random(4);
  for (size_t length = 1; length <= 40 && in_time(); ++length) {
    const Text unit = random_text(random, length, 2 + length % 3 * 127);
    for (const Text& text : {unit, repeated(unit, 3 * length)}) {
      ASSERT_EQ(invert(transform_by_divsufsort(text)), text) << length;
      ASSERT_EQ(invert(transform_rotations(text), true), text) << length;
    }
  }
}

// Between them, these storages and alphabets select counts, an LF table on the host, nibbles, a
// packed table and an LF table.
TEST_P(Inverse, RestoresTextsInEveryBudget) {
  constexpr size_t length = 200000;
  Random random(5);
  for (const size_t storage : {length, length / 10 * 19, length / 2 * 5, 8 * length}) {
    start(0, {}, storage);
    for (const unsigned alphabet : {1, 5, 16, 17, 256}) {
      if (!in_time()) break;
      const Text text = random_text(random, length - random() % 5000, alphabet);
      ASSERT_EQ(invert(transform_by_divsufsort(text)), text) << storage << " " << alphabet;
    }
    const Text periodic = repeated(text_of("abcab"), length);
    Transform rotations{{}, length / 5};
    for (const char symbol : {'c', 'b', 'a', 'a', 'b'})
      rotations.bytes.insert(rotations.bytes.end(), length / 5, symbol);
    ASSERT_EQ(invert(rotations, true), periodic) << storage;
    ASSERT_EQ(invert({Text(length, 'a'), 5}), std::nullopt) << storage;
  }
}

TEST_P(Inverse, RestoresTextsInAnyStorageFromTheLeast) {
  Random random(7);
  for (int i = 0; i < 60 && in_time(); ++i) {
    const Text text = any_text(random, 1 + random() % (i % 6 == 0 ? 600000 : 60000));
    const size_t least = least_bytes_to_invert(text.size()) + text.size() / 1024 + 8192;
    const size_t storage = least + random() % (1 + text.size() * (i % 3));
    start(0, {}, storage);
    ASSERT_EQ(invert(transform_by_divsufsort(text)), text) << i << " in " << storage;
  }
}

// The 17th symbol stands before a run of the least or the greatest letter, so it lies near the
// start or the end of the transform.
TEST_P(Inverse, ChangesItsTableWhereverASeventeenthSymbolLies) {
  constexpr size_t length = 400000;
  start(0, {}, length / 4 * 9);
  Random random(8);
  for (const u8 next : {u8{'a'}, u8{'p'}}) {
    Text text(length);
    for (u8& symbol : text) symbol = static_cast<u8>('a' + random() % 16);
    text[1000] = 0;
    std::fill_n(&text[1001], 10, next);
    ASSERT_EQ(invert(transform_by_divsufsort(text)), text) << next;
  }
}

TEST_P(Inverse, RestoresSkewedBytesFromAPackedTable) {
  constexpr size_t length = 400000;
  start(0, {}, length / 4 * 9);
  Random random(9);
  for (const unsigned common : {1, 4, 5, 6}) {
    if (!in_time()) break;
    Text text(length - random() % 9000);
    for (u8& symbol : text) symbol = random() % 50 == 0 ? random() : 255 - random() % common * 51;
    ASSERT_EQ(invert(transform_by_divsufsort(text)), text) << common;
  }
}

TEST_P(Inverse, SendsALongTextInParts) {
  constexpr size_t length = 2200000;
  Random random(6);
  const Text text = random_text(random, length, 13);
  const Transform transform = transform_by_divsufsort(text);
  for (const size_t bytes_per_symbol : {1, 2, 8}) {
    start(0, {}, length * bytes_per_symbol + (size_t{256} << 10));
    ASSERT_EQ(invert(transform), text) << bytes_per_symbol;
  }
}

TEST_P(Inverse, GivesNoTextWhoseTransformDiffers) {
  Tuning tuning;
  tuning.least_paired = 15000;
  start(30000, tuning);
  Random random(3);
  int refused = 0;
  for (int i = 0; i < 100 && in_time(); ++i) {
    Transform damaged = transform_by_divsufsort(any_text(random, 1 + random() % 30000));
    damaged.bytes = with_breaks(random, damaged.bytes, 1 + random() % 2);
    if (i % 3 == 0) damaged.primary = 1 + random() % damaged.bytes.size();
    if (const std::optional<Text> text = invert(damaged)) {
      ASSERT_EQ(transform_by_divsufsort(*text), damaged) << i;
    } else {
      ++refused;
    }
  }
  EXPECT_TRUE(refused > 50 || is_time_limited()) << refused;
}

TEST_ON_ALL_ENGINES(Inverse);

}  // namespace
}  // namespace warpwheel::test
