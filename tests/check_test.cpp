// The suffix array checker, on every back end.
#include "support/engines.hpp"

namespace warpwheel::test {
namespace {

class Check : public EngineTest {};

TEST_P(Check, AcceptsOneArrayOfAllThatAShortStringCouldHave) {
  start(0, {}, size_t{64} << 10);
  for (const Text& text : all_texts({0, 200}, 4)) {
    if (!in_time()) break;
    const Positions right = sort_by_brute_force(text);
    Text values;
    for (size_t value = 0; value < std::min<size_t>(text.size() + 1, 4); ++value) {
      values.push_back(static_cast<u8>(value));
    }
    for (const Text& digits : all_texts(values, text.size())) {
      if (digits.size() != text.size()) continue;
      const Positions positions(digits.begin(), digits.end());
      ASSERT_EQ(accepts(text, positions), positions == right) << testing::PrintToString(digits);
    }
  }
}

TEST_P(Check, FindsOneFaultInALongArray) {
  start(0, {}, size_t{300} << 10);  // several pieces
  Random random(1);
  for (int i = 0; i < 40 && in_time(); ++i) {
    const Text text = any_text(random, 2 + random() % 40000);
    const Positions right = sort_by_divsufsort(text);
    ASSERT_TRUE(accepts(text, right)) << i;
    const size_t row = random() % (text.size() - 1);
    Positions wrong = right;
    std::swap(wrong[row], wrong[row + 1]);
    ASSERT_FALSE(accepts(text, wrong)) << i;
    wrong[row] = right[row];
    ASSERT_FALSE(accepts(text, wrong)) << i;
    wrong = right;
    wrong[row] = i % 2 == 0 ? ~0U : static_cast<u32>(text.size());
    ASSERT_FALSE(accepts(text, wrong)) << i;
  }
}

TEST_ON_ALL_ENGINES(Check);

}  // namespace
}  // namespace warpwheel::test
