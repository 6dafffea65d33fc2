#include "support/engines.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "backend/cuda/gpus.hpp"

namespace warpwheel::test {
namespace {

template <class Values>
size_t first_difference(const Values& a, const Values& b) {
  return std::mismatch(a.begin(), a.end(), b.begin()).first - a.begin();
}

const char* const test_seconds = std::getenv("WARPWHEEL_TEST_SECONDS");
std::optional<std::chrono::steady_clock::time_point> first_case;

Span<const u8> span_of(const Text& text) { return {text.data(), text.size()}; }

}  // namespace

Tuning tiny_tuning() {
  Tuning tuning;
  tuning.tile_classes = 1;
  tuning.small_group = 4;
  tuning.bucket_rows = 16;
  tuning.chunk_rows = 100;
  tuning.least_chunks = 2;
  tuning.minimizer_tile = 64;
  tuning.min_slab_rows = 2000;
  tuning.least_step_rows = 200;
  tuning.induction_tile = 256;
  tuning.upload_piece = 1000;
  tuning.batch_rows = 20000;
  tuning.segment_bits = 13;
  tuning.walk_bits = 5;
  tuning.least_paired = 2000;
  tuning.match_window = 300;
  return tuning;
}

InduceSizes tiny_induce_sizes() {
  return {.piece = 256,
          .chunk_rows = 16,
          .cached_rows = 64,
          .shared_rows = 64,
          .small_alphabet = 24,
          .least_hashed = 8,
          .hashed_copies = 2,
          .narrow_limit = 4000};
}

std::string missing_gpu() {
  static const std::string problem = survey_gpus().problem;
  return problem;
}

bool is_time_limited() { return test_seconds != nullptr; }

bool in_time() {
  if (!is_time_limited()) return true;
  const auto now = std::chrono::steady_clock::now();
  if (!first_case) first_case = now;
  return now - *first_case <= std::chrono::duration<double>(std::strtod(test_seconds, nullptr));
}

void BackendTest::SetUp() {
  if (GetParam() == "cuda" && !missing_gpu().empty()) GTEST_SKIP() << missing_gpu();
  first_case.reset();
}

void EngineTest::start(size_t max_length, const Tuning& tuning, size_t storage_bytes) {
  engine_ = make_engine(
      {storage_bytes != 0 ? storage_bytes : Sorter::storage_bytes(max_length), 2, tuning});
}

std::unique_ptr<Engine> EngineTest::make_engine(const EngineSetup& setup) {
  if (GetParam() == "induced") {
    // Tiny sizes go with a tiny tuning.
    const bool is_tiny = setup.tuning.small_group != Tuning().small_group;
    return make_cpu_engine({setup.storage_bytes, setup.threads, setup.tuning, Strategy::induction,
                            is_tiny ? tiny_induce_sizes() : InduceSizes()});
  }
  return GetParam() == "cuda"  ? make_cuda_engine(setup, 0)
         : GetParam() == "cpu" ? make_cpu_engine(setup)
                               : make_shuffled_engine(setup);
}

u64 EngineTest::forward(const ForwardRequest& request) {
  Unreported monitor;
  return engine_->forward(request, monitor);
}

Positions EngineTest::sort(const Text& text) {
  Positions positions(text.size(), ~0U);
  forward({.text = symbols_of(text), .suffix_array = rows_of(positions)});
  return positions;
}

Transform EngineTest::transform(const Text& text, bool cyclic) {
  Transform result{Text(text.size(), 0xA5)};
  result.primary = forward({symbols_of(text), cyclic, {result.bytes.data()}});
  return result;
}

Positions EngineTest::sample(const Text& text, u32 step) {
  Text bytes(text.size());
  Positions rows(ceil_div<size_t>(text.size(), step));
  forward(
      {.text = symbols_of(text), .transform = {bytes.data()}, .samples = {{rows.data()}, step, 1}});
  return rows;
}

std::optional<Text> EngineTest::invert(const Transform& transform, bool cyclic) {
  Text text(transform.bytes.size(), 0xA5);
  Unreported monitor;
  const InverseRequest request{span_of(transform.bytes), transform.primary, text.data(), false,
                               cyclic};
  return engine_->inverse(request, monitor) ? std::optional(text) : std::nullopt;
}

bool EngineTest::accepts(const Text& text, const Positions& positions) {
  Unreported monitor;
  return engine_->check(span_of(text), positions, monitor).fault == CheckFindings::none;
}

testing::AssertionResult EngineTest::sorts_like_divsufsort(const Text& text) {
  const auto failure = [&] { return testing::AssertionFailure() << text.size() << " bytes: "; };
  const size_t row = first_difference(sort(text), sort_by_divsufsort(text));
  if (row != text.size()) return failure() << "the suffix array differs at row " << row;
  const Transform ours = transform(text);
  const Transform theirs = transform_by_divsufsort(text);
  if (ours == theirs) return testing::AssertionSuccess();
  return failure() << "primary " << ours.primary << " for " << theirs.primary
                   << "; the BWT agrees up to " << first_difference(ours.bytes, theirs.bytes);
}

}  // namespace warpwheel::test
