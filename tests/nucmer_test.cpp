// Alignments of genomes: legs against a full matrix, clusters against brute force, and whole
// alignments against the letters that they claim.
#include <algorithm>
#include <numeric>
#include <set>

#include "match/match_listing.hpp"
#include "support/engines.hpp"
#include "support/genomes.hpp"
#include "wga/cluster_alignment.hpp"
#include "wga/components.hpp"
#include "wga/courses.hpp"

namespace warpwheel::test::genomes {
namespace {

bool are_equal(char a, char b) { return std::toupper(a) == std::toupper(b); }
int score_of(char a, char b) {
  return are_equal(a, b) && std::string_view("ACGTacgt").find(a) != std::string_view::npos ? 3 : -7;
}

/// The best score of every pair of prefixes.
std::vector<std::vector<int>> full_matrix(std::string_view reference, std::string_view query) {
  constexpr int none = -1000000;
  std::vector best(reference.size() + 1, std::vector(query.size() + 1, none));
  std::vector deleted(query.size() + 1, none);
  for (size_t i = 0; i <= reference.size(); ++i) {
    int inserted = none;
    for (size_t j = 0; j <= query.size(); ++j) {
      if (i != 0) deleted[j] = std::max(deleted[j] - 7, best[i - 1][j] - 10);
      if (j != 0) inserted = std::max(inserted - 7, best[i][j - 1] - 10);
      const int along = i != 0 && j != 0
                            ? best[i - 1][j - 1] + score_of(reference[i - 1], query[j - 1])
                            : (i + j == 0 ? 0 : none);
      best[i][j] = std::max({along, deleted[j], inserted});
    }
  }
  return best;
}

struct Tally {
  int score = 0;
  u64 columns = 0;
  u64 errors = 0;
  u64 equal_unknown = 0;
};

/// Walks over both sequences, which the gaps must use up exactly.
Tally tally_of(std::string_view reference, std::string_view query, std::vector<AlignmentGap> gaps) {
  Tally tally;
  gaps.push_back({reference.size(), query.size(), 0});
  size_t r = 0;
  size_t q = 0;
  for (const AlignmentGap& gap : gaps) {
    for (; r < gap.reference_offset; ++r, ++q, ++tally.columns) {
      const int score = score_of(reference.at(r), query.at(q));
      tally.score += score;
      if (score < 0) ++(are_equal(reference[r], query[q]) ? tally.equal_unknown : tally.errors);
    }
    EXPECT_TRUE(r == gap.reference_offset && q == gap.query_offset);
    const i64 length = std::abs(gap.length);
    (gap.length > 0 ? r : q) += length;
    tally.score -= length == 0 ? 0 : 3 + 7 * length;
    tally.columns += length;
    tally.errors += length;
  }
  return tally;
}

void expect_true_counts(const Alignments& all, const Records& reference, const Records& queries) {
  for (const GenomeAlignment& own : all) {
    ASSERT_LE(own.reference_end, reference[own.reference].size());
    ASSERT_LE(own.query_end, queries[own.query].size());
    const std::string query =
        queries[own.query].substr(own.query_begin, own.query_end - own.query_begin);
    const Tally tally = tally_of(std::string_view(reference[own.reference])
                                     .substr(0, own.reference_end)
                                     .substr(own.reference_begin),
                                 own.reverse ? turned(query) : query, own.gaps);
    EXPECT_EQ(std::tie(own.columns, own.errors, own.equal_unknown),
              std::tie(tally.columns, tally.errors, tally.equal_unknown));
  }
}

/// Records that share pieces on both strands, with tandem repeats and runs of N.
struct GenomeCase {
  explicit GenomeCase(Random& random) {
    std::string source;
    while (source.size() < 3000) {
      const std::string unit = random() % 4 == 0 ? "N" : bases(random, 1 + random() % 70);
      source += bases(random, random() % 900);
      for (size_t copies = random() % 12; copies != 0; --copies) source += unit;
    }
    for (Records* records : {&reference, &queries}) {
      records->resize(1 + random() % 3);
      for (std::string& record : *records) {
        for (size_t pieces = random() % 4; pieces != 0; --pieces) {
          const std::string piece =
              mutated(random, source.substr(random() % 2000, 2000), 10 << random() % 5);
          record += (random() % 3 == 0 ? turned(piece) : piece) + bases(random, random() % 60);
        }
      }
    }
    options = {.mode = static_cast<MatchMode>(random() % 3),
               .min_match = std::array{10U, 20U, 60U}[random() % 3],
               .max_gap = std::array{20U, 90U, 700U}[random() % 3],
               .break_length = std::array{3U, 40U, 200U, 300U}[random() % 4],
               .extend = random() % 8 != 0,
               .optimize = random() % 4 != 0,
               .simplify = random() % 4 != 0};
  }

  Records reference;
  Records queries;
  NucmerOptions options;
};

class NucmerEngine : public EngineTest {
 protected:
  /// Runs a leg over the whole of each pair of records, on either strand and in either direction.
  template <class Check>
  void check_legs(Random& random, const Records& reference, const Records& queries, u32 flags,
                  u32 break_length, const Check& check) {
    Records stored_reference = reference;
    Records stored_queries = queries;
    std::vector<wga::Course> courses;
    for (u32 i = 0; i < reference.size(); ++i) {
      const wga::LegShape shape{static_cast<u32>(reference[i].size()),
                                static_cast<u32>(queries[i].size()), flags};
      wga::Course& course = courses.emplace_back(wga::Course{{2 * i, i}, {}, shape, false});
      if (random() % 2 == 0) {
        course.from = {shape.reference, shape.query};
        course.is_backward = true;
        std::ranges::reverse(stored_reference[i]);
        std::ranges::reverse(stored_queries[i]);
      }
      if (random() % 2 == 0) {
        ++course.pair.strand;
        stored_queries[i] = turned(stored_queries[i]);
      }
    }
    const auto named_reference = named(stored_reference);
    const auto named_queries = named(stored_queries);
    const wga::Paths paths = wga::CourseRunner({named_reference, named_queries}, break_length,
                                               engine().leg_aligner(), pool)
                                 .run(courses);
    for (size_t i = 0; i < courses.size(); ++i) {
      const wga::LegEnd& end = paths.ends[i];
      std::vector<AlignmentGap> gaps;
      for (const wga::LegGap& gap : paths.gaps_of(i))
        gaps.push_back({gap.reference, gap.query, gap.length});
      check(end, full_matrix(reference[i], queries[i]),
            tally_of(reference[i].substr(0, end.reference), queries[i].substr(0, end.query), gaps)
                .score);
    }
  }

  Alignments align(const GenomeCase& given, Engine& legs, unsigned threads, size_t window) {
    const auto reference = named(given.reference);
    const auto queries = named(given.queries);
    const NucmerOptions& options = given.options;
    ThreadPool own_pool(threads);
    wga::Clusterer clusterer({reference, queries}, options, own_pool, window);
    MatchText text(reference, {options.mode, options.min_match, options.strands, true}, own_pool);
    MatchBatch batch{text.plan(queries, 0, 1 << 20), {}};
    Unreported monitor;
    if (const auto request = text.frame(queries, batch.strands, own_pool))
      on_cpu->match(*request, batch.sorted, monitor);
    list_matches(
        batch, text.reference(), options.mode, own_pool,
        [&](std::span<const Match> matches) { clusterer.add(matches); }, window);
    return wga::align_clusters(clusterer.finish(), {reference, queries}, options,
                               legs.leg_aligner(), own_pool, monitor);
  }

  ThreadPool pool{2};
  std::unique_ptr<Engine> on_cpu = make_cpu_engine({8 << 20, 1});
};

TEST_P(NucmerEngine, LegsScoreAsAFullMatrixDoes) {
  Random random(1);
  Records reference;
  Records queries;
  for (int i = 0; i < 200; ++i) {
    reference.push_back(mutated(random, bases(random, random() % 110), 50));
    queries.push_back(i % 10 == 0 ? bases(random, random() % 80)
                                  : mutated(random, reference.back(), 3 + i % 20));
    if (reference.back().empty()) queries.back() += 'A';
  }
  // The little storage splits the batch, and spills the moves. No path here falls by 3000.
  for (const size_t storage : {20 << 10, 4 << 20}) {
    start(0, {}, storage);
    check_legs(random, reference, queries, wga::LegShape::has_goal, 1000,
               [](const wga::LegEnd& end, const auto& matrix, int score) {
                 EXPECT_EQ(end.outcome, wga::LegEnd::arrived);
                 EXPECT_EQ(&matrix[end.reference][end.query], &matrix.back().back());
                 EXPECT_EQ(score, matrix.back().back());
               });
    check_legs(random, reference, queries, 0, 1000,
               [](const wga::LegEnd& /*end*/, const auto& matrix, int score) {
                 int best = 0;
                 for (const auto& row : matrix) best = std::max(best, std::ranges::max(row));
                 EXPECT_EQ(score, best);
               });
  }
}

TEST_P(NucmerEngine, ANarrowBandFollowsTheBestPathOfRelatedLetters) {
  Random random(2);
  Records reference;
  Records queries;
  for (int i = 0; i < 12; ++i) {
    reference.push_back(i % 4 == 0 ? std::string(400, 'A') : bases(random, 400));
    queries.push_back(mutated(random, reference.back(), 20));
  }
  start(0, {}, 2 << 20);
  check_legs(random, reference, queries, 0, 100,
             [](const wga::LegEnd& end, const auto& matrix, int score) {
               EXPECT_GT(end.reference + end.query, 700U);
               EXPECT_EQ(score, matrix[end.reference][end.query]);
             });
}

TEST_P(NucmerEngine, AlignmentsAreTrueAndDependOnNoResource) {
  Random random(3);
  start(0, {}, 300 << 10);
  size_t gaps = 0;
  for (int round = 0; round < 30 && in_time(); ++round) {
    SCOPED_TRACE(round);
    const GenomeCase given(random);
    const Alignments all = align(given, engine(), 2, 1 + random() % 40);
    expect_true_counts(all, given.reference, given.queries);
    ASSERT_TRUE(all == align(given, *on_cpu, 1, 1 << 14));
    for (const GenomeAlignment& own : all) gaps += own.gaps.size();
  }
  EXPECT_TRUE(gaps > 1000 || is_time_limited()) << gaps;
}

TEST_ON_ALL_ENGINES(NucmerEngine);

TEST(NucmerComponents, AgreeWithBruteForce) {
  Random random(4);
  ThreadPool pool(3);
  for (int round = 0; round < 20; ++round) {
    const NucmerOptions options{.max_gap = static_cast<u32>(random() % 200),
                                .diagonal_difference = static_cast<u32>(random() % 9)};
    std::vector<wga::Anchor> matches;
    for (i64 query = 0; matches.size() < 400; query += random() % 9) {
      matches.push_back({{static_cast<u32>(matches.size() / 300), static_cast<u32>(random() % 2)},
                         {query + static_cast<i64>(random() % 300), query + 150},
                         static_cast<i64>(1 + random() % (random() % 30 == 0 ? 1000 : 40))});
    }
    std::vector<u32> right(matches.size());
    std::iota(right.begin(), right.end(), 0);
    for (size_t j = 0; j < matches.size(); ++j) {
      for (size_t i = 0; i < j; ++i) {
        const i64 gap = matches[j].begin.query - matches[i].begin.query - matches[i].length;
        const i64 shift = std::abs(matches[j].begin.diagonal() - matches[i].begin.diagonal());
        if (matches[i].pair == matches[j].pair && gap <= options.max_gap &&
            (shift <= options.diagonal_difference || 100 * shift <= 12 * gap))
          std::ranges::replace(right, u32{std::max(right[i], right[j])},
                               u32{std::min(right[i], right[j])});
      }
    }
    std::vector<u32> roots(matches.size());
    wga::find_components(matches, std::vector<u8>(matches.size()), options, pool, roots);
    ASSERT_EQ(roots, right) << round;
  }
}

class NucmerAligners : public BackendTest {
 protected:
  static Alignments align(const std::string& reference, const std::string& query,
                          const NucmerOptions& options = {}) {
    const std::array<NamedSequence, 2> records{{{"r", reference}, {"q", query}}};
    Alignments all = GenomeAligner({records.data(), 1}, options, {Device::parse(GetParam()), 2})
                         .align({&records[1], 1});
    expect_true_counts(all, {reference}, {query});
    return all;
  }

  Random random{5};
};

TEST_P(NucmerAligners, GiveUpWhereNucmerDoes) {
  const std::string left = bases(random, 300);
  const std::string right = bases(random, 300);
  for (const auto& [break_length, longest] : {std::pair{200U, 84U}, {100U, 41U}}) {
    for (const u32 run : {longest, longest + 1}) {
      std::string text = left;
      text.append(run, 'N').append(right);
      EXPECT_EQ(align(text, text, {.break_length = break_length}).size(), 1 + run - longest);
    }
  }
  const std::string whole = left + std::string(60, 'N') + right;
  const Alignments bridged = align(whole, turned(left + right));
  ASSERT_EQ(bridged.size(), 1U);
  EXPECT_EQ(bridged[0].cigar(), "300M60D300M");
  EXPECT_EQ(align(left + 'A' + std::string(59, 'N') + 'A' + right, left + 'A' + right).size(), 1U);
  EXPECT_EQ(align(whole, left + right, {.extend = false}).size(), 2U);
  for (const auto& [mismatches, needed] : {std::pair{1U, 3U}, {3U, 7U}}) {
    for (const u32 matches : {needed - 1, needed}) {
      const std::string tail = std::string(mismatches, 'N') + right.substr(0, matches);
      EXPECT_EQ(align(left + tail, left + tail).at(0).query_end,
                left.size() + (matches == needed ? tail.size() : 0));
    }
  }
  EXPECT_THROW(align(left, left, {.break_length = 0}), InvalidArgument);
  EXPECT_TRUE(align("", left).empty() && align(left, "").empty());
}

TEST_P(NucmerAligners, ExtendFarFromTheOnlyMatch) {
  const std::string reference = bases(random, 30000);
  std::string query = reference;
  for (size_t i = 7; i < query.size(); i += i == 15007 ? 100 : 15) query[i] = 'N';
  const Alignments all = align(reference, query);
  ASSERT_EQ(all.size(), 1U);
  EXPECT_EQ(all[0].cigar(), "30000M");
}

// The two copies' only cluster lies within both ranges of the alignment of the shared letters.
TEST_P(NucmerAligners, AShadowedClusterStaysOnlyIfItAlignsNewLetters) {
  const std::string copy = bases(random, 1000);
  std::string diverged = copy;
  for (size_t i = 100; i < 990; i += 12) diverged[i] = copy[i] == 'A' ? 'C' : 'A';
  const std::string shared = 'T' + copy + bases(random, 498) + 'G' + diverged.substr(0, 300);
  const std::string other = shared + std::string(800, 'N');
  for (const bool goes_on : {true, false}) {
    const std::string own = shared + (goes_on ? diverged.substr(300) : "") + std::string(100, 'N');
    const auto right = goes_on ? std::multiset<u64>{1000, 1800} : std::multiset<u64>{1800};
    for (const auto& [reference, query] :
         {std::pair{own, other}, {other, own}, {turned(own), other}, {turned(other), own}}) {
      std::multiset<u64> lengths;
      for (const GenomeAlignment& found : align(reference, query, {MatchMode::all}))
        lengths.insert(found.columns);
      EXPECT_EQ(lengths, right);
    }
  }
}

// The longest matches there lie on wrong diagonals, and a path through them scores far less.
TEST_P(NucmerAligners, KeepToTheBestPathThroughAShortRepeat) {
  const std::string left = bases(random, 100);
  const std::string right = bases(random, 100);
  const auto make = [&] { return left + tandem(random, "GGAAT", 2500, 40) + right; };
  int near_best = 0;
  for (int round = 0; round < 8; ++round) {
    const std::string reference = make();
    const std::string query = make();
    const Alignments all = align(reference, query, {MatchMode::all, Strands::forward});
    if (all.size() == 1 && tally_of(reference, query, all[0].gaps).score >=
                               0.95 * full_matrix(reference, query).back().back())
      ++near_best;
  }
  EXPECT_GE(near_best, 6);
}

// Comparing each match with its neighbours along the query would take 10^10 steps.
TEST_P(NucmerAligners, LongRunsCostWhatTheirMatchesDo) {
  const std::string left = bases(random, 200) + 'C';
  const std::string right = 'C' + bases(random, 200);
  const Alignments all =
      align(left + std::string(100000, 'A') + right, left + std::string(90000, 'A') + right,
            {MatchMode::all, Strands::forward});
  ASSERT_EQ(all.size(), 2U);
  EXPECT_EQ(all[0].reference_begin, 0U);
  EXPECT_EQ(all[1].query_end, 90402U);
}

INSTANTIATE_TEST_SUITE_P(, NucmerAligners, testing::Values("cpu", "cuda"), BackendTest::name);

}  // namespace
}  // namespace warpwheel::test::genomes
