// The suffix sorter against brute force and libdivsufsort, on every back end.
#include "segsort/segmented_sorter.hpp"
#include "support/engines.hpp"

namespace warpwheel::test {
namespace {

class Sort : public EngineTest {
 protected:
  /// Small sizes need longer lists of groups than a Sorter's storage allows for.
  void start_tiny(const Tuning& tuning = tiny_tuning()) { start(0, tuning, size_t{3} << 20); }

  void sort_random_texts(u64 seed, int count, size_t longest) {
    Random random(seed);
    for (int i = 0; i < count && in_time(); ++i) {
      ASSERT_TRUE(sorts_like_divsufsort(any_text(random, 1 + random() % longest))) << "text " << i;
    }
  }
};

TEST_P(Sort, EveryShortString) {
  start(0, {}, size_t{256} << 10);
  for (const auto& texts :
       {all_texts({0, 1}, 10), all_texts({0, 'a', 255}, 6), all_texts(text_of("ACGT"), 4)}) {
    for (const Text& text : texts) {
      if (!in_time()) break;
      ASSERT_EQ(sort(text), sort_by_brute_force(text)) << testing::PrintToString(text);
      ASSERT_EQ(transform(text), transform_by_divsufsort(text)) << testing::PrintToString(text);
    }
  }
}

TEST_P(Sort, EveryLengthAroundTheKeys) {
  start(0, {}, size_t{256} << 10);
  Random random(1);
  for (size_t length = 1; length <= 520 && in_time(); ++length) {
    for (const Text& text : {Text(length, 0), any_text(random, length)}) {
      ASSERT_EQ(sort(text), sort_by_brute_force(text)) << testing::PrintToString(text);
      ASSERT_EQ(transform(text), transform_by_divsufsort(text)) << testing::PrintToString(text);
    }
  }
}

TEST_P(Sort, LengthsAroundEveryTileSize) {
  const Tuning tuning;
  std::vector<size_t> sizes{tuning.small_group,         1024,  tuning.minimizer_tile + 247,
                            tuning.chunk_rows,          16384, 32768,
                            tuning.minimizer_tile + 123};
  for (u32 c = 0; c < max_tile_classes; ++c) sizes.push_back(tile_rows(c));
  start(40000);
  Random random(2);
  for (const size_t size : sizes) {
    for (size_t length = size - 1; length <= size + 1; ++length) {
      ASSERT_TRUE(sorts_like_divsufsort(random_text(random, length, 4)));
      ASSERT_TRUE(sorts_like_divsufsort(repeated(text_of("aab"), length)));
      ASSERT_TRUE(sorts_like_divsufsort(any_text(random, length)));
    }
  }
}

// Smaller shared memory gives a T4 five tile classes and short chunks, and an RTX card six classes.
TEST_P(Sort, WithTheTuningsOfSmallerCards) {
  constexpr size_t length = 300000;
  const Tuning t4 = fit_to_shared_memory({}, size_t{64} << 10);
  const Tuning rtx = fit_to_shared_memory({}, size_t{99} << 10);
  ASSERT_EQ(std::pair(t4.tile_classes, t4.chunk_rows), std::pair(5U, 4096U));
  ASSERT_EQ(rtx.tile_classes, 6U);
  Random random(31);
  for (const Tuning& tuning : {t4, rtx}) {
    start(length, tuning);
    for (const size_t size : {size_t{tuning.largest_tile()}, size_t{tuning.largest_tile()} + 1,
                              size_t{tuning.chunk_rows} + 1, length}) {
      ASSERT_TRUE(sorts_like_divsufsort(random_text(random, size, 4))) << size;
      ASSERT_TRUE(sorts_like_divsufsort(random_text(random, size, 256))) << size;
      ASSERT_TRUE(sorts_like_divsufsort(repeated(text_of("aab"), size))) << size;
    }
    // Each period gives groups of another class.
    for (size_t period = 16; period <= 4096 && in_time(); period *= 2) {
      const Text text = repeated(random_text(random, period, 200), length);
      ASSERT_TRUE(sorts_like_divsufsort(with_breaks(random, text, 40))) << period;
    }
  }
}

TEST_P(Sort, EverySymbolWidth) {
  start_tiny();
  Random random(3);
  for (const unsigned alphabet : {1, 2, 3, 4, 5, 8, 9, 16, 17, 32, 33, 64, 65, 128, 129, 256}) {
    const Text unit = random_text(random, 1500, alphabet);
    ASSERT_TRUE(sorts_like_divsufsort(with_breaks(random, repeated(unit, 5000), 2))) << alphabet;
  }
}

TEST_P(Sort, PeriodsWithRareBreaks) {
  start_tiny();
  Random random(4);
  for (size_t period = 1; period <= 40 && in_time(); ++period) {
    for (const unsigned alphabet : {2, 200}) {
      const Text text = repeated(random_text(random, period, alphabet), 2500 + period);
      ASSERT_TRUE(sorts_like_divsufsort(text)) << period;
      ASSERT_TRUE(sorts_like_divsufsort(with_breaks(random, text, 5))) << period;
    }
  }
}

TEST_P(Sort, ZerosAtTheEnd) {
  start_tiny();
  Random random(5);
  for (const size_t zeros :
       {1, 2, 28, 29, 30, 57, 58, 59, 86, 87, 88, 115, 116, 117, 231, 232, 233, 3000}) {
    for (const unsigned alphabet : {1, 3, 255}) {
      Text unit = random_text(random, 300, alphabet);
      unit.resize(unit.size() + zeros, 0);
      ASSERT_TRUE(sorts_like_divsufsort(unit)) << zeros;
      ASSERT_TRUE(sorts_like_divsufsort(repeated(unit, 3 * unit.size()))) << zeros;
    }
  }
}

TEST_P(Sort, DenseAndSparseSmallTies) {
  constexpr size_t length = 40000;
  Tuning tuning;
  tuning.least_chunks = 1;  // so that a block takes several batches of them
  start_tiny(tuning);
  Random random(14);
  for (const size_t copies : {2, 7, 63, 64}) {
    for (const size_t repeating : {length, length / 50}) {
      const Text unit = random_text(random, repeating / copies, 200);
      Text text = with_breaks(random, repeated(unit, unit.size() * copies), repeating / 300);
      const Text rest = random_text(random, length - text.size(), 200);
      text.insert(text.end(), rest.begin(), rest.end());
      ASSERT_TRUE(sorts_like_divsufsort(text)) << copies << " in " << repeating;
    }
  }
}

TEST_P(Sort, LongTiesWhileTheRanksArePending) {
  const size_t length = bearable(64000);
  Random random(15);
  for (const u32 async_ranking : {0U, ~0U}) {
    for (const size_t bytes_per_symbol : {8, 40}) {
      Tuning tuning = tiny_tuning();
      tuning.async_ranking = async_ranking;
      tuning.least_depth = 120;  // so that the ranking needs little memory
      start(0, tuning, length * bytes_per_symbol + (size_t{512} << 10));
      for (const size_t copied : {size_t{0}, size_t{200}, length / 2}) {
        // Only the copied part has the highest bytes, so its ties lie in the last slab.
        Text text = random_text(random, length, copied == 200 ? 100 : 200);
        if (copied == 200) {
          for (size_t i = 0; i < length; ++i) text[i] = text[i] / 2 + (i < copied ? 128 : 0);
        }
        std::copy_n(text.begin(), copied, text.begin() + length / 2);
        ASSERT_TRUE(sorts_like_divsufsort(text)) << copied << " copied";
      }
    }
  }
}

TEST_P(Sort, RandomTextsWithTinySizes) {
  start_tiny();
  sort_random_texts(6, 150, 9000);
}

TEST_P(Sort, RandomTextsWithShortKeys) {
  Tuning tuning = tiny_tuning();
  tuning.min_symbol_bits = 8;
  start_tiny(tuning);
  sort_random_texts(7, 150, 5000);
}

TEST_P(Sort, RandomTextsWithFewMinimizers) {
  Tuning tuning = tiny_tuning();
  tuning.min_symbol_bits = 8;
  tuning.max_minimizers = 180;
  start_tiny(tuning);
  sort_random_texts(8, 100, 5000);
}

TEST_P(Sort, RandomTextsInManySlabs) {
  Tuning tuning = tiny_tuning();
  tuning.max_slab_rows = 1;
  start_tiny(tuning);
  sort_random_texts(9, 40, 12000);
}

TEST_P(Sort, RandomTextsWithTheDefaults) {
  start(150000);
  sort_random_texts(10, 16, 150000);
}

TEST_P(Sort, HardTextsInEightBytesASymbol) {
  const size_t length = bearable(600000);
  start(0, {}, length * 79 / 10 + (size_t{512} << 10));
  Random random(11);
  for (const Text& text :
       {Text(length, 'a'), repeated(text_of("ab"), length), fibonacci_word(length),
        thue_morse_word(length), runs(random, length, 256, 5000), random_text(random, length, 256),
        repeated(random_text(random, 1000, 256), length),
        with_breaks(random, repeated(random_text(random, 5, 256), length), 300)}) {
    ASSERT_TRUE(sorts_like_divsufsort(text));
    ASSERT_EQ(invert(transform_by_divsufsort(text)), text);
  }
}

TEST_P(Sort, RealGenomeAndProse) {
  start(300000);
  Random random(12);
  for (const char* name : {"tests/data/lambda.fa", "LICENSE"}) {
    const Text text = source_file(name);
    EXPECT_TRUE(sorts_like_divsufsort(text)) << name;
    EXPECT_TRUE(sorts_like_divsufsort(with_breaks(random, repeated(text, 300000), 100))) << name;
  }
}

TEST_P(Sort, SamplesAtAnyStep) {
  start_tiny();
  Random random(13);
  for (const u32 step : {1, 2, 3, 15, 16, 17, 64, 1000, 4999, 5000, 100000}) {
    for (int i = 0; i < 4; ++i) {
      const Text text = any_text(random, 5000);
      ASSERT_EQ(sample(text, step), sampled_rows(sort_by_divsufsort(text), step)) << step;
    }
  }
}

TEST_ON_ALL_ENGINES(Sort);

}  // namespace
}  // namespace warpwheel::test
