// The banded dynamic programming, against a plain full matrix.
#include "align/extension.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "support/texts.hpp"

namespace warpwheel::test {
namespace {

using namespace detail;

constexpr u32 n_code = 4;

/// One side of a read beside a record, both as codes in the order in which the side takes them.
struct SideCase {
  explicit SideCase(Random& random) : is_right(random() % 2 == 0) {
    const auto below = [&](u32 limit) { return static_cast<i32>(random() % limit); };
    const bool is_local = below(2) == 0;
    scoring = {is_local ? 1 + below(3) : 0,
               below(3),
               3 + below(5),
               below(3),
               4 + below(6),
               1 + below(3),
               4 + below(6),
               1 + below(3),
               static_cast<u32>(1 + below(5)),
               is_local};
    const u32 alphabet = 2 + below(3);
    const bool has_ns = below(3) == 0;
    for (i32 i = below(90); i > 0; --i)
      columns.push_back(has_ns && below(15) == 0 ? n_code : below(alphabet));
    for (size_t at = 0, length = below(70); rows.size() < length; ++at) {
      if (below(25) == 0) at += below(20);
      if (below(25) == 0) at -= min_of<size_t>(at, below(20));
      rows.push_back(at >= columns.size() || below(12) == 0 ? below(has_ns ? 5 : 4) : columns[at]);
    }
    other_rows = below(10);
    for (const u32 code : rows)
      bases.push_back(
          {code == n_code ? ReadBase::unknown : static_cast<u8>(below(41) << 2 | code)});
    lay_out();
  }

  /// The record lies between two others, and its far end is the side's.
  void lay_out() {
    Text text(columns.begin(), columns.end());
    text.insert(text.begin(), {0, 1, n_code, 2, 3});
    text.insert(text.end(), {n_code, 0, 1});
    read = bases;
    read.insert(read.begin(), other_rows, ReadBase{0});
    if (!is_right) {
      std::ranges::reverse(text);
      std::ranges::reverse(read);
    }
    text.push_back(n_code);
    words.resize(text.size() / 32 + 2);
    for (u64 i = 0; i < text.size(); ++i) {
      words[i / 32] |= u64{text[i] % 4U} << (i % 32 * 2);
      if (text[i] != n_code) continue;
      if (gaps.empty() || gaps.back().end != i) gaps.push_back({i, i});
      ++gaps.back().end;
    }
    starts = {0, 3, 6 + columns.size(), text.size()};
  }

  Direction direction() const {
    const ReferenceView reference{
        {words.data(), words.size()}, {gaps.data(), gaps.size()}, {starts.data(), starts.size()}};
    const Alignment pinned{is_right ? 5 : 3 + columns.size(),
                           1,
                           static_cast<u16>(is_right ? other_rows : rows.size()),
                           false,
                           false,
                           {}};
    return {scoring,
            {read.data(), nullptr, static_cast<u32>(read.size()), false},
            reference,
            pinned,
            is_right};
  }

  i32 pair_score(size_t i, size_t j) const {
    if (rows[i] == n_code || columns[j] == n_code) return -scoring.n_penalty;
    if (rows[i] == columns[j]) return scoring.match;
    return -scoring.least_mismatch - (scoring.most_mismatch - scoring.least_mismatch) *
                                         static_cast<i32>(bases[i].quality()) / 40;
  }

  /// The best score and the rows that it takes, with paths kept within `half_width` of the
  /// diagonal.
  std::pair<i32, size_t> by_full_matrix(size_t half_width) const {
    using Matrix = std::vector<std::vector<i32>>;
    Matrix best(rows.size() + 1, std::vector<i32>(columns.size() + 1, no_score));
    Matrix inserting = best;
    Matrix deleting = best;
    best[0][0] = 0;
    std::pair<i32, size_t> end{scoring.is_local || rows.empty() ? 0 : no_score, 0};
    const auto is_inside = [&](size_t row) {
      return other_rows + row >= scoring.gap_barrier && row + scoring.gap_barrier < rows.size();
    };
    for (size_t i = 1; i <= rows.size(); ++i) {
      for (size_t j = max_of<size_t>(1, i - min_of(i, half_width));
           j <= min_of(columns.size(), i + half_width); ++j) {
        if (is_inside(i - 1))
          inserting[i][j] = std::max(best[i - 1][j] - scoring.insertion_first,
                                     inserting[i - 1][j] - scoring.insertion_next);
        if (is_inside(is_right ? i - 1 : i))
          deleting[i][j] = std::max(best[i][j - 1] - scoring.deletion_first,
                                    deleting[i][j - 1] - scoring.deletion_next);
        best[i][j] = std::max(
            {best[i - 1][j - 1] + pair_score(i - 1, j - 1), inserting[i][j], deleting[i][j]});
        const bool is_better = best[i][j] > end.first || (best[i][j] == end.first && is_right);
        if ((scoring.is_local || i == rows.size()) && is_better && best[i][j] > no_score / 2)
          end = {best[i][j], i};
      }
    }
    return end;
  }

  /// Of the path with these gaps.
  i32 rescore(const Extension& end, std::vector<Indel> indels) const {
    if (!is_right) std::ranges::reverse(indels);
    i32 total = 0;
    size_t i = 0;
    size_t j = 0;
    for (const Indel& indel : indels) {
      const size_t taken = is_right ? indel.offset - other_rows
                                    : rows.size() - indel.offset - max_of(0, -indel.length);
      while (i < taken) total += pair_score(i++, j++);
      total -= indel.length > 0
                   ? scoring.deletion_first + scoring.deletion_next * (indel.length - 1)
                   : scoring.insertion_first + scoring.insertion_next * (-indel.length - 1);
      (indel.length > 0 ? j : i) += std::abs(indel.length);
    }
    while (i < end.rows) total += pair_score(i++, j++);
    return j == i + end.diagonal_offset ? total : no_score;
  }

  bool is_right;
  Scoring scoring{};
  Text rows;
  Text columns;
  u32 other_rows = 0;
  std::vector<ReadBase> bases;
  std::vector<ReadBase> read;
  std::vector<u64> words;
  std::vector<Gap> gaps;
  std::vector<u64> starts;
};

class Extensions : public testing::Test {
 protected:
  BandMemory memory() {
    return {{{scores_.data(), scores_.size()}, 0, 1},
            {{codes_.data(), codes_.size()}, 1, 2},
            {{moves_.data(), moves_.size()}, 0, 1}};
  }

  static std::pair<i32, size_t> found(const Extension& end) { return {end.score, end.rows}; }

 private:
  std::vector<i32> scores_ = std::vector<i32>(1000);
  Text codes_ = Text(1000);
  Text moves_ = Text(20000);
};

TEST_F(Extensions, EveryBandScoresAsTheFullMatrixDoes) {
  Random random(1);
  for (int round = 0; round < 3000; ++round) {
    const SideCase given(random);
    const Direction direction = given.direction();
    const Extension narrow = NarrowBand::extend(direction, no_score);
    const Extension twin =
        extend_widely(direction, no_score, NarrowBand::half_width, direction.rows(), memory());
    ASSERT_EQ(found(narrow), given.by_full_matrix(NarrowBand::half_width)) << round;
    ASSERT_TRUE(found(narrow) == found(twin) && narrow.diagonal_offset == twin.diagonal_offset)
        << round;
    ASSERT_EQ(found(extend_widely(direction, no_score, 90, direction.rows(), memory())),
              given.by_full_matrix(90))
        << round;
    ASSERT_EQ(found(extend_ungapped(direction, no_score)), given.by_full_matrix(0)) << round;
    // Giving up early loses nothing that is needed, and finds nothing that is not there.
    ASSERT_EQ(found(NarrowBand::extend(direction, narrow.score)), found(narrow)) << round;
    ASSERT_LE(NarrowBand::extend(direction, narrow.score + 1).score, narrow.score) << round;
  }
}

TEST_F(Extensions, TheTracedPathHasTheScore) {
  Random random(2);
  size_t total = 0;
  for (int round = 0; round < 3000; ++round) {
    const SideCase given(random);
    const u32 half_width = 1 + random() % 40;
    const Extension end =
        extend_widely(given.direction(), no_score, half_width, given.direction().rows(), memory());
    if (end.score == no_score) continue;
    std::vector<Indel> indels(200);
    indels.resize(
        trace_back(given.direction(), end, half_width, memory(), {indels.data(), indels.size()}));
    ASSERT_EQ(given.rescore(end, indels), end.score) << round;
    total += indels.size();
  }
  EXPECT_GT(total, 1000U);
}

}  // namespace
}  // namespace warpwheel::test
