// Batches of independent blocks, on every back end.
#include "support/engines.hpp"

namespace warpwheel::test {
namespace {

struct Batched {
  Text bytes;
  std::vector<u64> lengths;
  std::vector<u64> primaries;
};

class BlockBatches : public EngineTest {
 protected:
  static BlocksRequest request(const Batched& from, Text& to, bool cyclic) {
    return {from.bytes.data(),
            to.data(),
            &from.bytes == &to,
            {from.lengths.data(), from.lengths.size()},
            cyclic};
  }

  std::pair<size_t, size_t> invert_in_place(Batched& blocks, bool cyclic) {
    Unreported monitor;
    return engine().inverse_blocks(request(blocks, blocks.bytes, cyclic),
                                   {blocks.primaries.data(), blocks.primaries.size()}, monitor);
  }

  static Batched expected(const std::vector<Text>& blocks, bool cyclic) {
    Batched result;
    for (const Text& block : blocks) {
      const Transform one = block.empty() ? Transform{}
                            : cyclic      ? transform_rotations(block)
                                          : transform_by_divsufsort(block);
      result.bytes.insert(result.bytes.end(), one.bytes.begin(), one.bytes.end());
      result.lengths.push_back(block.size());
      result.primaries.push_back(one.primary);
    }
    return result;
  }

  void expect_round_trip(const std::vector<Text>& blocks) {
    for (const bool cyclic : {false, true}) {
      Batched right = expected(blocks, cyclic);
      Batched texts{{}, right.lengths, std::vector<u64>(blocks.size())};
      for (const Text& block : blocks)
        texts.bytes.insert(texts.bytes.end(), block.begin(), block.end());
      Text transforms(texts.bytes.size());
      Unreported monitor;
      engine().forward_blocks(request(texts, transforms, cyclic),
                              {texts.primaries.data(), blocks.size()}, monitor);
      ASSERT_EQ(texts.primaries, right.primaries) << cyclic;
      ASSERT_TRUE(transforms == right.bytes) << cyclic;
      const auto [first, end] = invert_in_place(right, cyclic);
      ASSERT_EQ(first, end) << cyclic;
      ASSERT_TRUE(right.bytes == texts.bytes) << cyclic;
    }
  }
};

TEST_P(BlockBatches, EveryShortString) {
  start(100000);
  expect_round_trip(all_texts({0, 1}, 11));
  expect_round_trip(all_texts({0, 'a', 255}, 6));
}

TEST_P(BlockBatches, MixedLengthsWithEmptyAndOversizedBlocks) {
  start(0, tiny_tuning(), size_t{4} << 20);
  Random random(1);
  for (int round = 0; round < 6 && in_time(); ++round) {
    std::vector<Text> blocks;
    for (int i = 0; i < 40; ++i) {
      const size_t length = 1 + random() % (i % 13 == 5 ? 30000 : i % 2 == 0 ? 3000 : 100);
      blocks.push_back(random() % 10 == 0 ? Text() : any_text(random, length));
    }
    expect_round_trip(blocks);
  }
}

TEST_P(BlockBatches, EqualAndPeriodicBlocksOfAllByteValues) {
  start(300000);
  Random random(2);
  const Text root = random_text(random, 3000, 256);
  expect_round_trip({root, root, repeated(root, 9000), Text(5000, 0), Text(5000, 255), Text(1, 0),
                     repeated(root, 20000), root});
}

TEST_P(BlockBatches, ADamagedBlockIsRefusedAndTheInputKept) {
  start(0, tiny_tuning(), size_t{4} << 20);
  for (const bool cyclic : {false, true}) {
    Batched blocks = expected(std::vector<Text>(bearable(5000), text_of("abab")), cyclic);
    const size_t damaged = bearable(4000);
    blocks.primaries[damaged] = 1;
    const Text before = blocks.bytes;
    const auto [first, end] = invert_in_place(blocks, cyclic);
    EXPECT_LE(first, damaged);
    EXPECT_GT(end, damaged);
    EXPECT_TRUE(blocks.bytes == before);
  }
}

TEST_ON_ALL_SORTERS(BlockBatches);

}  // namespace
}  // namespace warpwheel::test
