// Induced sorting against brute force and libdivsufsort, and the engine's choice of it.
#include <set>
#include <utility>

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
