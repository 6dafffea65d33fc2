// The C interface, and the libraries that stand in for libcubwt and libsais.
#include <gtest/gtest.h>

#include <algorithm>
#include <future>
#include <numeric>

#include "support/texts.hpp"
#include "warpwheel/compat/libcubwt.cuh"
#include "warpwheel/compat/libsais.h"
#include "warpwheel/compat/libsais16.h"
#include "warpwheel/compat/libsais64.h"
#include "warpwheel/warpwheel.h"

namespace warpwheel::test {
namespace {

/// By sorting the suffixes themselves. Rows count from 1.
struct PlainSort {
  explicit PlainSort(const Text& text) : positions(text.size()), rows(text.size()) {
    for (size_t i = 0; i < text.size(); ++i) positions[i] = static_cast<int32_t>(i);
    std::sort(positions.begin(), positions.end(), [&](int32_t a, int32_t b) {
      return std::lexicographical_compare(text.begin() + a, text.end(), text.begin() + b,
                                          text.end());
    });
    transform.push_back(text.back());
    for (int32_t row = 1; const int32_t position : positions) {
      rows[position] = row++;
      if (position != 0) transform.push_back(text[position - 1]);
    }
  }

  std::vector<int32_t> positions;
  std::vector<int32_t> rows;
  Text transform;
};

TEST(CInterface, SortsWideSymbolsAndNamesItsErrors) {
  warpwheel_context* context = nullptr;
  EXPECT_EQ(warpwheel_create("gpu", 0, 0, &context), WARPWHEEL_INVALID_ARGUMENT);
  EXPECT_STREQ(warpwheel_last_error(), "'gpu' is not a device: use auto, cpu, cuda or cuda:N");
  EXPECT_EQ(warpwheel_create("cuda:99", 0, 0, &context), WARPWHEEL_DEVICE_ERROR);
  ASSERT_EQ(warpwheel_create("cpu", 0, 4 << 20, &context), WARPWHEEL_OK);
  const std::vector<uint16_t> text{700, 1, 9000, 1, 9000, 1};
  std::vector<uint64_t> positions(6);
  std::vector<uint64_t> lcp(6);
  EXPECT_EQ(warpwheel_suffix_array(context, text.data(), 6, 16, positions.data(), lcp.data(), 64),
            WARPWHEEL_OK);
  EXPECT_EQ(positions, (std::vector<uint64_t>{5, 3, 1, 0, 4, 2}));
  EXPECT_EQ(lcp, (std::vector<uint64_t>{0, 1, 3, 0, 0, 2}));
  EXPECT_EQ(warpwheel_suffix_array(context, nullptr, 6, 16, positions.data(), nullptr, 64),
            WARPWHEEL_INVALID_ARGUMENT);
  EXPECT_EQ(warpwheel_reserve(context, 1 << 30), WARPWHEEL_OUT_OF_MEMORY);
  Text wrong{'a', 'b'};
  EXPECT_EQ(warpwheel_unbwt(context, wrong.data(), wrong.data(), 2, 1), WARPWHEEL_INVALID_DATA);
  EXPECT_EQ(wrong, (Text{'a', 'b'}));
  warpwheel_destroy(context);
}

TEST(Libcubwt, InvertsInAThirdOfTheStorage) {
  Random random(1);
  const Text text = random_text(random, 300'000, 4);
  const auto n = static_cast<int64_t>(text.size());
  const PlainSort right(text);
  void* storage = nullptr;
  ASSERT_EQ(libcubwt_allocate_device_storage(&storage, n), LIBCUBWT_NO_ERROR);
  Text bytes = text;
  EXPECT_EQ(libcubwt_bwt(storage, bytes.data(), bytes.data(), n), right.rows[0]);
  std::vector<uint32_t> rows((n - 1) / 4096 + 1);
  EXPECT_EQ(libcubwt_bwt_aux(storage, text.data(), bytes.data(), n, 4096, rows.data()), 0);
  EXPECT_EQ(bytes, right.transform);
  for (size_t i = 0; i < rows.size(); ++i)
    EXPECT_EQ(rows[i], static_cast<uint32_t>(right.rows[i * 4096]));
  EXPECT_EQ(libcubwt_bwt_aux(storage, text.data(), bytes.data(), n, 4095, rows.data()),
            LIBCUBWT_BAD_PARAMETER);
  EXPECT_EQ(libcubwt_bwt(storage, text.data(), bytes.data(), -1), LIBCUBWT_BAD_PARAMETER);
  EXPECT_EQ(libcubwt_free_device_storage(storage), LIBCUBWT_NO_ERROR);

  ASSERT_EQ(libcubwt_allocate_device_storage(&storage, n / 3), LIBCUBWT_NO_ERROR);
  EXPECT_EQ(libcubwt_bwt(storage, text.data(), bytes.data(), n), LIBCUBWT_BAD_PARAMETER);
  EXPECT_EQ(libcubwt_unbwt(storage, bytes.data(), bytes.data(), n, nullptr, right.rows[0]), 0);
  EXPECT_EQ(bytes, text);
  libcubwt_free_device_storage(storage);
}

void check_libsais(unsigned seed) {
  Random random(seed);
  for (int round = 0; round < 25; ++round) {
    const Text text = random_text(random, 1 + random() % (round % 5 == 0 ? 20000 : 40),
                                  1 + round % 4 * 9 + round % 5);
    const auto n = static_cast<int32_t>(text.size());
    const PlainSort right(text);
    std::vector<int32_t> work(n + 1);
    std::vector<int32_t> counts(256, -1);
    ASSERT_EQ(libsais_omp(text.data(), work.data(), n, 1, counts.data(), round % 3), 0);
    ASSERT_TRUE(std::equal(right.positions.begin(), right.positions.end(), work.begin()));
    Text bytes = text;
    ASSERT_EQ(libsais_bwt(bytes.data(), bytes.data(), work.data(), n, 0, counts.data()),
              right.rows[0]);
    ASSERT_EQ(bytes, right.transform);
    ASSERT_EQ(counts[text[0]], std::count(text.begin(), text.end(), text[0]));
    ASSERT_EQ(libsais_unbwt(bytes.data(), bytes.data(), work.data(), n, nullptr, right.rows[0]), 0);
    std::vector<int32_t> rows((n - 1) / 8 + 1);
    ASSERT_EQ(
        libsais_bwt_aux(bytes.data(), bytes.data(), work.data(), n, 0, nullptr, 8, rows.data()), 0);
    ASSERT_EQ(rows.back(), right.rows[(rows.size() - 1) * 8]);
    ASSERT_EQ(libsais_unbwt_aux(bytes.data(), bytes.data(), work.data(), n, counts.data(), 8,
                                rows.data()),
              0);
    ASSERT_EQ(bytes, text);
    ASSERT_EQ(libsais_unbwt(bytes.data(), bytes.data(), work.data(), n, nullptr, n + 1), -1);
    ASSERT_EQ(
        libsais_bwt_aux(bytes.data(), bytes.data(), work.data(), n, 0, nullptr, 6, rows.data()),
        -1);
  }
}

/// Sorts the suffixes of strings that end in zeros, by comparing them.
std::vector<int32_t> sort_as_set(const Text& text) {
  std::vector<int32_t> positions(text.size());
  std::iota(positions.begin(), positions.end(), 0);
  std::sort(positions.begin(), positions.end(), [&](int32_t a, int32_t b) {
    while (text[a] == text[b] && text[a] != 0) ++a, ++b;
    return std::pair(text[a], a) < std::pair(text[b], b);
  });
  return positions;
}

template <class Symbol>
std::vector<Symbol> widened(const Text& text, unsigned factor) {
  std::vector<Symbol> wide;
  for (const uint8_t byte : text) wide.push_back(static_cast<Symbol>(byte * factor));
  return wide;
}

TEST(Libsais, SortsSetsOfStrings) {
  Random random(1);
  for (int round = 0; round < 30; ++round) {
    Text text = any_text(random, 1 + random() % (round == 0 ? 20000 : 600));
    for (size_t i = 0; i < text.size(); i += 1 + random() % (2 + round * round)) text[i] = 0;
    text.back() = 0;
    const auto n = static_cast<int32_t>(text.size());
    const std::vector<int32_t> right = sort_as_set(text);
    std::vector<int32_t> narrow(n);
    std::vector<int64_t> wide(n);
    ASSERT_EQ(libsais_gsa_omp(text.data(), narrow.data(), n, 0, nullptr, round % 3), 0);
    ASSERT_EQ(narrow, right) << round;
    ASSERT_EQ(libsais64_gsa(text.data(), wide.data(), n, 0, nullptr), 0);
    ASSERT_TRUE(std::ranges::equal(wide, right)) << round;
    narrow.assign(n, -1);
    ASSERT_EQ(libsais16_gsa(widened<uint16_t>(text, 257).data(), narrow.data(), n, 0, nullptr), 0);
    ASSERT_EQ(narrow, right) << round;
    text.back() = 1;
    ASSERT_EQ(libsais_gsa(text.data(), narrow.data(), n, 0, nullptr), -1);
    ASSERT_EQ(libsais_gsa(text.data(), narrow.data(), 0, 0, nullptr), 0);
  }
}

TEST(Libsais, SortsSetsOfFewLongStrings) {
  Random random(2);
  Text text = random_text(random, 60000, 4);
  for (uint8_t& symbol : text) symbol = symbol % 4 + 1;
  text[4095] = text[30000] = text.back() = 0;
  std::vector<int32_t> positions(text.size());
  ASSERT_EQ(libsais_gsa(text.data(), positions.data(), 60000, 0, nullptr), 0);
  EXPECT_TRUE(positions == sort_as_set(text));
}

TEST(Libsais, TakesEverySymbolAndIndexWidth) {
  Random random(2);
  for (int round = 0; round < 10; ++round) {
    const Text text = any_text(random, 1 + random() % 600);
    const auto n = static_cast<int32_t>(text.size());
    const PlainSort right(text);
    std::vector<int32_t> narrow(n);
    std::vector<int32_t> counts(65536, -1);
    ASSERT_EQ(libsais16(widened<uint16_t>(text, 257).data(), narrow.data(), n, 0, counts.data()),
              0);
    ASSERT_EQ(narrow, right.positions);
    ASSERT_EQ(counts[text[0] * 257], std::ranges::count(text, text[0]));
    const unsigned factor = round % 2 == 0 ? 3 : 1 << 22;
    narrow.assign(n, -1);
    ASSERT_EQ(libsais_int_omp(widened<int32_t>(text, factor).data(), narrow.data(), n, 256 * factor,
                              0, 2),
              0);
    ASSERT_EQ(narrow, right.positions);

    std::vector<int64_t> wide(n);
    ASSERT_EQ(libsais64(text.data(), wide.data(), n, 0, nullptr), 0);
    ASSERT_TRUE(std::ranges::equal(wide, right.positions));
    Text bytes(n);
    ASSERT_EQ(libsais64_bwt(text.data(), bytes.data(), wide.data(), n, 0, nullptr), right.rows[0]);
    ASSERT_EQ(bytes, right.transform);
    ASSERT_EQ(libsais64_unbwt(bytes.data(), bytes.data(), wide.data(), n, nullptr, right.rows[0]),
              0);
    std::vector<int64_t> rows((n - 1) / 4 + 1);
    ASSERT_EQ(
        libsais64_bwt_aux(bytes.data(), bytes.data(), wide.data(), n, 0, nullptr, 4, rows.data()),
        0);
    ASSERT_EQ(rows.back(), right.rows[(rows.size() - 1) * 4]);
    ASSERT_EQ(
        libsais64_unbwt_aux(bytes.data(), bytes.data(), wide.data(), n, nullptr, 4, rows.data()),
        0);
    ASSERT_EQ(bytes, text);
    ASSERT_EQ(libsais64_omp(text.data(), wide.data(), n, 0, nullptr, -1), -1);
  }
}

TEST(Libsais, ServesManyThreadsAtOnce) {
  std::vector<std::future<void>> callers(6);
  for (unsigned seed = 0; seed < callers.size(); ++seed)
    callers[seed] = std::async(std::launch::async, check_libsais, seed);
  for (auto& caller : callers) caller.get();
}

}  // namespace
}  // namespace warpwheel::test
