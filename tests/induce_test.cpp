// Induced sorting against brute force and libdivsufsort, and the engine's choice of it.
#include <set>
#include <utility>

#include "induce/substring_table.hpp"
#include "support/engines.hpp"

namespace warpwheel::test {
namespace {

/// Notes whether a job induced, and checks that its progress never falls.
struct Watcher final : Monitor {
  bool has_induced = false;
  double done = 0;

  void stage(std::string_view name) override { has_induced |= name == "induce"; }
  void progress(double fraction) override { EXPECT_LE(std::exchange(done, fraction), fraction); }
};

/// Sorts in the least storage that induction asks for, and checks every output.
testing::AssertionResult induces_all(const Text& text, unsigned threads, const InduceSizes& sizes,
                                     bool cyclic = false) {
  const size_t n = text.size();
  const size_t alphabet = std::set(text.begin(), text.end()).size();
  const size_t bytes = bytes_to_induce(n, alphabet, threads, sizes) + Arena::alignment;
  Positions positions(n);
  Positions lcp(cyclic ? 0 : n);
  Positions samples(ceil_div<size_t>(n, 3));
  Transform transform{Text(n)};
  Watcher watcher;
  transform.primary = make_cpu_engine({bytes, threads, {}, Strategy::induction, sizes})
                          ->forward({.text = symbols_of(text),
                                     .cyclic = cyclic,
                                     .transform = {transform.bytes.data()},
                                     .suffix_array = rows_of(positions),
                                     .lcp = cyclic ? RowArray() : rows_of(lcp),
                                     .samples = {{samples.data()}, 3, 1},
                                     .writes_once = true},
                                    watcher);
  const Positions right = cyclic ? sort_rotations(text) : sort_by_divsufsort(text);
  const char* wrong =
      !watcher.has_induced                             ? "strategy"
      : positions != right                             ? "suffix array"
      : samples != sampled_rows(right, 3)              ? "samples"
      : !cyclic && lcp != common_prefixes(text, right) ? "LCP array"
      : transform != (cyclic ? transform_rotations(text) : transform_by_divsufsort(text))
          ? "transform"
          : nullptr;
  if (wrong == nullptr) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "wrong " << wrong << " of " << n << " symbols";
}

/// Every other position is an LMS position, and nearly all of those tie in pairs. That gives
/// a long reduced text with many names.
Text zigzag_text(Random& random, size_t length) {
  Text text(length);
  for (size_t i = 0; i < length; ++i) text[i] = random() % 128 + i % 2 * 128;
  const size_t half = length / 4 * 2;
  for (size_t i = 0; i < half; ++i) {
    if (i % 64 != 0) text[half + i] = text[i];
  }
  return text;
}

/// Lines from a few words, after runs of one symbol. Their LMS substrings recur at every length up
/// to `longest`, and some differ only in their first, last or a middle symbol.
Text indented_text(Random& random, size_t length, unsigned alphabet, size_t longest) {
  const Text symbols = random_text(random, 64, alphabet);
  std::vector<Text> lines(40);
  for (size_t i = 0; i < lines.size(); ++i) {
    Text& line = lines[i];
    if (i % 2 == 0) {
      line.assign(longest - random() % min_of<size_t>(longest, 12), symbols[0]);
      line.insert(line.end(), &symbols[i], &symbols[i + 1 + random() % 6]);
    } else {
      line = lines[i - 1];
      line[i % 4 == 1 ? line.size() - 1 : random() % line.size()] = symbols[random() % 64];
    }
  }
  Text text;
  while (text.size() < length)
    std::ranges::copy(lines[random() % lines.size()], std::back_inserter(text));
  text.resize(length);
  return text;
}

// All searches start at one slot, so that some keys with equal hash bits meet.
TEST(SubstringTables, TellLongSubstringsApartByAnySymbol) {
  constexpr size_t distinct = 120;
  Random random(5);
  for (const size_t symbols : {8, 15, 22, 511}) {
    for (const size_t changed : {size_t{0}, symbols / 2, symbols - 1}) {
      Text bytes(BitText::bytes_needed(2 * distinct * symbols, 8));
      const Text unit = random_text(random, symbols, 256);
      for (size_t i = 0; i < 2 * distinct; ++i) {
        u8* const copy = &bytes[BitText::front_bytes + i * symbols];
        std::ranges::copy(unit, copy);
        copy[changed] = i % distinct;
      }
      std::vector<u64> slots(distinct + 1);
      const SubstringTable table{
          {bytes.data(), 2 * distinct * symbols, 8}, {}, {slots.data(), slots.size()}};
      size_t added = 0;
      for (size_t i = 0; i < 2 * distinct; ++i) {
        const u64 key = table.long_entry(i * symbols, (i + 1) * symbols - 1).key;
        ASSERT_EQ(table.find_or_add({key, 0}, [&] { ++added; }), i % distinct) << symbols;
      }
      EXPECT_EQ(added, distinct);
    }
  }
}

class Induce : public BackendTest {};

TEST_P(Induce, EveryShortString) {
  for (const auto& texts : {all_texts({0, 1}, 9), all_texts({0, 'a', 255}, 5)}) {
    for (const Text& text : texts) {
      if (!in_time()) break;
      ASSERT_TRUE(induces_all(text, 1, tiny_induce_sizes())) << testing::PrintToString(text);
    }
  }
}

TEST_P(Induce, RandomTextsWithTinySizes) {
  Random random(1);
  for (int i = 0; i < 150 && in_time(); ++i) {
    InduceSizes sizes = tiny_induce_sizes();
    if (i % 4 == 0) sizes.least_hashed = ~0U;
    const unsigned threads = i % 3 != 0 ? 1 : i % 2 == 0 ? 3 : 5;
    ASSERT_TRUE(induces_all(any_text(random, 1 + random() % 7000), threads, sizes)) << i;
  }
}

TEST_P(Induce, LongSubstringsThatRecur) {
  Random random(4);
  for (const size_t longest : {12, 30, 64, 120, 515}) {
    for (const unsigned alphabet : {2, 5, 200}) {
      if (!in_time()) break;
      const Text text = indented_text(random, bearable(400 * longest), alphabet, longest);
      ASSERT_TRUE(induces_all(text, 1 + alphabet % 2, {.least_hashed = 8, .hashed_copies = 2}))
          << longest << ' ' << alphabet;
    }
  }
}

TEST_P(Induce, Rotations) {
  Random random(2);
  for (int i = 0; i < 40 && in_time(); ++i) {
    const Text root = any_text(random, 1 + random() % (i % 2 == 0 ? 20 : 1500));
    const Text text = repeated(root, root.size() * (1 + i % 4));
    ASSERT_TRUE(induces_all(text, 1, tiny_induce_sizes(), true)) << i;
  }
}

TEST_P(Induce, HardTextsWithTheDefaults) {
  const size_t length = bearable(200000);
  Random random(3);
  for (const Text& text : {Text(length, 0), repeated(text_of("ab"), length), fibonacci_word(length),
                           runs(random, length, 256, 5000), random_text(random, length, 4),
                           zigzag_text(random, length), repeated(source_file("LICENSE"), length)}) {
    ASSERT_TRUE(induces_all(text, 2, {}));
  }
}

TEST_P(Induce, IsChosenOnlyForFewThreadsAndWhereItFits) {
  const Text text = fibonacci_word(100000);
  const auto induces = [&](Strategy strategy, unsigned threads, size_t bytes) {
    Text transform(text.size());
    Watcher watcher;
    make_cpu_engine({bytes, threads, cpu_tuning(), strategy})
        ->forward({.text = symbols_of(text), .transform = {transform.data()}}, watcher);
    return watcher.has_induced;
  };
  const size_t usual = Sorter::storage_bytes(text.size());
  EXPECT_TRUE(induces(Strategy::automatic, most_inducing_threads, usual));
  EXPECT_FALSE(induces(Strategy::automatic, most_inducing_threads + 1, usual));
  EXPECT_TRUE(induces(Strategy::induction, most_inducing_threads + 1, usual));
  EXPECT_FALSE(induces(Strategy::slabs, 1, usual));
  EXPECT_FALSE(induces(Strategy::induction, 1, 7 * text.size()));
}

INSTANTIATE_TEST_SUITE_P(, Induce, testing::Values("cpu"), BackendTest::name);

}  // namespace
}  // namespace warpwheel::test
