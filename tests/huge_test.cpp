// Lengths around 2^31 and 2^32. They need a GPU with 80 GB, and run if WARPWHEEL_HUGE_TESTS is set.
#include <cstdlib>

#include "backend/cuda/runtime.hpp"
#include "support/engines.hpp"
#include "warpwheel/warpwheel.hpp"

namespace warpwheel::test {
namespace {

template <class T>
struct OnDevice {
  DeviceMemory memory;
  std::span<T> span;
  explicit OnDevice(size_t count)
      : memory(allocate_on_device(count * sizeof(T))), span(static_cast<T*>(memory.get()), count) {}

  T at(size_t i) const {
    T value{};
    check(cudaMemcpy(&value, &span[i], sizeof value, cudaMemcpyDefault));
    return value;
  }
};

class Huge : public BackendTest {
 protected:
  void SetUp() override {
    if (std::getenv("WARPWHEEL_HUGE_TESTS") == nullptr)
      GTEST_SKIP() << "WARPWHEEL_HUGE_TESTS is not set";
    BackendTest::SetUp();
  }

  static constexpr size_t longest = (size_t{1} << 32) + 100000;
  const Options options{Device::parse("cuda"), 0, u64{30} << 30};
};

TEST_P(Huge, LengthsAroundThePowersOfTwo) {
  Random random(1);
  const Text unit = random_text(random, 50'000'017, 4);
  const OnDevice<u8> text(longest);
  for (size_t at = 0; at < longest; at += unit.size()) {
    check(cudaMemcpy(&text.span[at], unit.data(), std::min(unit.size(), longest - at),
                     cudaMemcpyDefault));
  }
  for (int i = 0; i < 2000; ++i)
    check(cudaMemset(&text.span[random() % (longest - 500)], 'N', random() % 500));
  const OnDevice<u8> result(longest);
  const OnDevice<u64> wide(longest);
  Sorter sorter(longest, options);
  for (const size_t power : {size_t{1} << 31, size_t{1} << 32}) {
    for (const size_t n : {power - 1, power, power + 1, power + 100000}) {
      const std::span narrow(static_cast<u32*>(wide.memory.get()), n);
      const bool is_wide = n > size_t{1} << 32;
      const u64 primary = sorter.bwt(text.span.first(n), result.span.first(n),
                                     {is_wide ? IndexSpan(wide.span.first(n)) : IndexSpan(narrow)});
      if (is_wide) {
        EXPECT_THROW(sorter.suffix_array(text.span.first(n), narrow), InvalidArgument);
      }
      // The array proves that the text sorted right, and then that the round trip gave it back.
      const auto positions = is_wide ? ConstIndexSpan(wide.span.first(n)) : ConstIndexSpan(narrow);
      ASSERT_EQ(find_suffix_array_fault(text.span.first(n), positions, options), std::nullopt) << n;
      sorter.unbwt(result.span.first(n), result.span.first(n), primary);
      ASSERT_EQ(find_suffix_array_fault(result.span.first(n), positions, options), std::nullopt)
          << n;
    }
  }
}

TEST_P(Huge, OneRunLongerThanTwoToThe32) {
  const OnDevice<u8> text(longest);
  check(cudaMemset(text.span.data(), 'a', longest));
  check(cudaMemset(&text.span.back(), 'b', 1));
  const OnDevice<u64> lcp(longest);
  // The suffixes are in text order, and each shares all but its last symbol with the one before.
  Sorter sorter({longest, Form::plain, true}, {options.device, 0, u64{4} << 30});
  const OnDevice<u64> positions(longest);
  sorter.suffix_array(text.span, positions.span, {.lcp = lcp.span});
  EXPECT_EQ(find_suffix_array_fault(text.span, positions.span, options), std::nullopt);
  for (const size_t row : {size_t{1}, size_t{1} << 31, size_t{1} << 32, longest - 1}) {
    EXPECT_EQ(lcp.at(row), longest - 1 - row);
  }
}

INSTANTIATE_TEST_SUITE_P(, Huge, testing::Values("cuda"), BackendTest::name);

}  // namespace
}  // namespace warpwheel::test
