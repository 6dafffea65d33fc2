// The GPU's and the CPU's ways of fetching keys, against the text's bits taken one by one.
#include "text/packed_text.hpp"

#include <gtest/gtest.h>

#include <span>

#include "support/texts.hpp"

namespace warpwheel::test {
namespace {

using detail::PackedText;

std::uint64_t bits_at(std::span<const std::uint32_t> words, std::uint64_t first, unsigned count) {
  std::uint64_t value = 0;
  for (std::uint64_t bit = first; bit < first + count; ++bit)
    value = value << 1 | (words[bit / 32] >> (31 - bit % 32) & 1);
  return value;
}

template <bool as_gpu>
void expect_right_keys(const PackedText& text, std::span<const std::uint32_t> words) {
  for (std::uint64_t position = 0; position <= text.length; ++position) {
    const std::uint64_t bit = text.bit_of(position);
    ASSERT_EQ(text.word_at_bit<as_gpu>(bit), bits_at(words, bit, 64));
    for (const unsigned skipped : {0U, 1U, 31U, 64U, 168U})
      ASSERT_EQ((text.scattered_word<64, as_gpu>(bit + skipped).get()),
                bits_at(words, bit + skipped, 64));
    ASSERT_EQ((text.scattered_word<40, as_gpu>(bit).get() >> 24), bits_at(words, bit, 40));
    const auto context = text.context_at_bit<as_gpu>(bit);
    for (unsigned i = 0; i < 3; ++i) ASSERT_EQ(context[i], bits_at(words, bit + 64 * i, 64));
    ASSERT_EQ(context[3], bits_at(words, bit + 192, 40) << 24 | bits_at(words, bit - 24, 24));
  }
}

TEST(PackedTexts, BothWaysFetchTheSameKeys) {
  constexpr size_t length = 300;
  Random random(1);
  for (unsigned bits = 1; bits <= 32; ++bits) {
    std::vector<std::uint32_t> words(PackedText::words_needed(length, bits));
    for (std::uint32_t& word : words) word = static_cast<std::uint32_t>(random());
    PackedText text{};
    text.words = {words.data(), words.size()};
    text.length = length;
    text.bits = bits;
    SCOPED_TRACE(bits);
    expect_right_keys<true>(text, words);
    expect_right_keys<false>(text, words);
  }
}

}  // namespace
}  // namespace warpwheel::test
