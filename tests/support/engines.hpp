// Fixtures that run a test once on each back end, and skip the GPU where there is none.
#pragma once

#include <gtest/gtest.h>

#include <optional>

#include "engine/engine.hpp"
#include "support/oracles.hpp"

namespace warpwheel::test {

using namespace detail;

/// Its narrow positions have 16 bits, so that texts past 65536 symbols take the 64-bit paths.
std::unique_ptr<Engine> make_shuffled_engine(const EngineSetup& setup);

/// Sizes so small that a few thousand symbols need splits, slabs and several tiles of minimizers.
Tuning tiny_tuning();
InduceSizes tiny_induce_sizes();

template <class T>
Symbols symbols_of(const std::vector<T>& text) {
  return {reinterpret_cast<const u8*>(text.data()), text.size(), 8 * sizeof(T)};
}

inline RowArray rows_of(Positions& values) { return {{reinterpret_cast<u8*>(values.data())}}; }

/// Why there is no GPU to test; empty if there is one.
std::string missing_gpu();

/// False from $WARPWHEEL_TEST_SECONDS after a test's first call, if that is set. Loops over many
/// cases then end early, which makes them bearable under compute-sanitizer. The clock starts so
/// late because starting the GPU can take longer than the limit, and no case would run.
bool in_time();
bool is_time_limited();
/// An eighth of it where time is limited.
inline size_t bearable(size_t size) { return is_time_limited() ? size / 8 : size; }

/// The parameter is "cpu", "shuffled" or "cuda", or "induced" for the CPU with induced sorting.
class BackendTest : public testing::TestWithParam<std::string> {
 public:
  static std::string name(const testing::TestParamInfo<std::string>& info) { return info.param; }

 protected:
  void SetUp() override;
};

class EngineTest : public BackendTest {
 protected:
  /// With the storage of a Sorter for `max_length`, unless `storage_bytes` is given.
  void start(size_t max_length, const Tuning& tuning = {}, size_t storage_bytes = 0);

  static std::unique_ptr<Engine> make_engine(const EngineSetup& setup);
  Engine& engine() { return *engine_; }
  u64 forward(const ForwardRequest& request);
  Positions sort(const Text& text);
  Transform transform(const Text& text, bool cyclic = false);
  Positions sample(const Text& text, u32 step);
  std::optional<Text> invert(const Transform& transform, bool cyclic = false);
  bool accepts(const Text& text, const Positions& positions);

  /// The suffix array and the BWT are sorted differently, so this checks each.
  testing::AssertionResult sorts_like_divsufsort(const Text& text);

 private:
  std::unique_ptr<Engine> engine_;
};

#define TEST_ON_ALL_ENGINES(suite) \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values("cpu", "shuffled", "cuda"), BackendTest::name)
#define TEST_ON_ALL_SORTERS(suite)                                                         \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values("cpu", "induced", "shuffled", "cuda"), \
                           BackendTest::name)

}  // namespace warpwheel::test
