// The public interface for texts in memory.
#include <future>

#include "support/engines.hpp"
#include "warpwheel/warpwheel.hpp"

namespace warpwheel::test {
namespace {

class Library : public BackendTest {
 protected:
  static Options options(unsigned threads = 0) { return {Device::parse(GetParam()), threads}; }
};

Transform bwt(Sorter& sorter, const Text& text, const BwtExtras& extras = {}) {
  Transform result{Text(text.size())};
  result.primary = sorter.bwt(text, result.bytes, extras);
  return result;
}

TEST_P(Library, Banana) {
  Sorter sorter(6, options());
  EXPECT_EQ(bwt(sorter, text_of("banana")), (Transform{text_of("annbaa"), 4}));
  Positions positions(6);
  sorter.suffix_array(text_of("banana"), positions);
  EXPECT_EQ(positions, (Positions{5, 3, 1, 0, 4, 2}));
  EXPECT_EQ(sorter.stats().length, 6U);
  EXPECT_EQ(sorter.stats().device, Device::parse(GetParam()));
  EXPECT_FALSE(sorter.stats().stages.empty());
}

TEST_P(Library, EmptyText) {
  Sorter sorter(0, options());
  EXPECT_EQ(sorter.bwt({}, {}), 0U);
  EXPECT_NO_THROW(sorter.suffix_array({}, {}));
  EXPECT_NO_THROW(sorter.unbwt({}, {}, 0));
  EXPECT_THROW(sorter.unbwt({}, {}, 1), InvalidData);
  EXPECT_EQ(find_suffix_array_fault({}, {}, options()), std::nullopt);
}

TEST_P(Library, OneCallGivesTheTransformTheArrayAndSamples) {
  Random random(1);
  const Text text = any_text(random, 30001);
  const Positions right = sort_by_divsufsort(text);
  Sorter sorter(text.size(), options());
  for (const size_t step : {size_t{1}, size_t{7}, size_t{256}, size_t{1} << 40}) {
    const Positions rows = sampled_rows(right, step);
    std::vector<u64> positions(text.size());
    std::vector<u64> samples(rows.size());
    EXPECT_EQ(bwt(sorter, text, {positions, samples, step}), transform_by_divsufsort(text));
    EXPECT_EQ(positions, std::vector<u64>(right.begin(), right.end()));
    EXPECT_EQ(samples, std::vector<u64>(rows.begin(), rows.end())) << step;
    EXPECT_EQ(find_suffix_array_fault(text, positions, options()), std::nullopt);
  }
}

TEST_P(Library, TransformsInPlaceAndIsReused) {
  Sorter sorter(50000, options());
  Random random(2);
  for (int i = 0; i < 10 && in_time(); ++i) {
    const Text text = any_text(random, 1 + random() % 50000);
    Transform result{text};
    result.primary = sorter.bwt(result.bytes, result.bytes);
    ASSERT_EQ(result, transform_by_divsufsort(text));
    sorter.unbwt(result.bytes, result.bytes, result.primary);
    ASSERT_EQ(result.bytes, text);
  }
}

TEST_P(Library, SortsInSlabsAtAnyThreadCount) {
  Random random(3);
  const Text text = with_breaks(random, repeated(random_text(random, 1000000, 4), 3000000), 1000);
  const Transform right = transform_by_divsufsort(text);
  for (const unsigned threads : {1, 5}) {
    Options tight = options(threads);
    tight.memory = 6 * text.size();  // too little for induced sorting
    Sorter sorter(text.size(), tight);
    ASSERT_TRUE(bwt(sorter, text) == right) << threads;
    Text restored(text.size());
    sorter.unbwt(right.bytes, restored, right.primary);
    ASSERT_TRUE(restored == text) << threads;
  }
}

TEST_P(Library, ACallStoppedAtAnyPointLeavesItsInput) {
  struct Stop {};
  int reports_left = 0;
  Options stopping = options();
  stopping.on_progress = [&](const Progress& /*progress*/) {
    if (reports_left-- == 0) throw Stop{};
  };
  Random random(4);
  const Text text = any_text(random, 20000);
  const Transform right = transform_by_divsufsort(text);
  Sorter sorter(text.size(), stopping);
  Text buffer = text;
  const auto retry = [&](const Text& input, const auto& call) {
    for (int attempt = 0;; ++attempt) {
      reports_left = attempt;
      try {
        call();
        return attempt;
      } catch (const Stop&) {
        EXPECT_EQ(buffer, input) << attempt;
      }
    }
  };
  EXPECT_GT(retry(text, [&] { sorter.bwt(buffer, buffer); }), 3);
  EXPECT_EQ(buffer, right.bytes);
  EXPECT_GT(retry(right.bytes, [&] { sorter.unbwt(buffer, buffer, right.primary); }), 2);
  EXPECT_EQ(buffer, text);
}

TEST_P(Library, ARefusedInverseLeavesItsInput) {
  Sorter sorter(6, options());
  Text buffer = text_of("annbaa");
  for (const u64 primary : {u64{0}, u64{1}, u64{7}, (u64{1} << 32) + 4}) {
    EXPECT_THROW(sorter.unbwt(buffer, buffer, primary), InvalidData) << primary;
    EXPECT_EQ(buffer, text_of("annbaa"));
  }
}

TEST_P(Library, RefusesWrongArguments) {
  EXPECT_THROW(Sorter(max_text_length + 1, options()), InvalidArgument);
  Sorter sorter(8, options());
  Text text(8);
  Text longer(9);
  Positions positions(7);
  EXPECT_THROW(sorter.bwt(longer, longer), InvalidArgument);
  EXPECT_THROW(sorter.bwt(text, longer), InvalidArgument);
  EXPECT_THROW(sorter.unbwt(text, longer, 8), InvalidArgument);
  EXPECT_THROW(sorter.suffix_array(text, positions), InvalidArgument);
  EXPECT_THROW(sorter.bwt(text, text, {.samples = positions, .sample_step = 0}), InvalidArgument);
  EXPECT_THROW(sorter.bwt(text, text, {.samples = positions, .sample_step = 2}), InvalidArgument);
  positions.resize(8);
  EXPECT_THROW(sorter.suffix_array({reinterpret_cast<u8*>(positions.data()), 8}, positions),
               InvalidArgument);
}

TEST_P(Library, TwoSortersWorkFromTwoThreads) {
  const auto count_right = [](u64 seed) {
    Sorter sorter(60000, options(2));
    Random random(seed);
    int right = 0;
    for (int i = 0; i < 20; ++i) {
      const Text text = any_text(random, 1 + random() % 60000);
      right += bwt(sorter, text) == transform_by_divsufsort(text) ? 1 : 0;
    }
    return right;
  };
  auto other = std::async(std::launch::async, count_right, 5);
  EXPECT_EQ(count_right(6), 20);
  EXPECT_EQ(other.get(), 20);
}

INSTANTIATE_TEST_SUITE_P(, Library, testing::Values("cpu", "cuda"), BackendTest::name);

TEST(Storage, IsUnderEightBytesASymbolFrom100Megabytes) {
  for (const u64 length : {u64{100'000'000}, u64{1} << 30, max_text_length}) {
    EXPECT_LE(Sorter::storage_bytes(length), 8 * length);
  }
}

TEST(DeviceNames, AreReadStrictly) {
  EXPECT_EQ(Device::parse("cuda:3"), (Device{Device::Kind::cuda, 3}));
  for (const char* name : {"auto", "cpu", "cuda:0"}) EXPECT_EQ(Device::parse(name).name(), name);
  for (const char* name : {"", "gpu", "cuda:", "cuda:-1", "cuda:1x", "cuda:99999999999"}) {
    EXPECT_THROW(Device::parse(name), InvalidArgument) << name;
  }
}

TEST(DeviceNames, ComeFromTheEnvironmentByDefault) {
  setenv("WARPWHEEL_DEVICE", "cuda:99", 1);
  EXPECT_THROW(Sorter(10), DeviceError);
  EXPECT_EQ(Sorter(10, {Device::parse("cpu")}).device().name(), "cpu");
  unsetenv("WARPWHEEL_DEVICE");
}

}  // namespace
}  // namespace warpwheel::test
