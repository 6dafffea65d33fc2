// Tandem arrays in the alignment of genomes: their places against those where they were planted,
// their thinned matches against the rule, and their alignments against the true ones.
#include <map>
#include <set>

#include "support/engines.hpp"
#include "support/genomes.hpp"
#include "wga/array_thinner.hpp"
#include "wga/tandem_arrays.hpp"

namespace warpwheel::test::genomes {
namespace {

using Arrays = std::vector<wga::TandemArray>;

TEST(TandemArrays, AreFoundWhereTheyWerePlanted) {
  Random random(1);
  ThreadPool pool(2);
  Records records(2);
  Arrays planted;
  // The first array lies across two parts of the scan.
  records[0] = bases(random, 1040000);
  for (const size_t period : {171, 1, 5, 23, 1000}) {
    for (const u32 change_period : {30U, 1000000U}) {
      std::string& record = records[period % 171 == 0 ? 0 : 1];
      const auto begin = static_cast<i64>(record.size());
      record += tandem(random, bases(random, period), 30000, change_period);
      planted.push_back({static_cast<size_t>(&record - records.data()), begin, begin + 30000});
      record += bases(random, 5000);
    }
  }
  const std::string dispersed = bases(random, 300);
  for (int i = 0; i < 100; ++i)
    records[1] += mutated(random, dispersed, 10) + bases(random, random() % 5000);
  records[1] += tandem(random, "GGAAT", 300, 30);
  const Arrays found = wga::find_tandem_arrays(named(records), pool);
  ASSERT_EQ(found.size(), planted.size());
  for (size_t i = 0; i < found.size(); ++i) {
    EXPECT_EQ(found[i].record, planted[i].record);
    EXPECT_NEAR(found[i].begin, planted[i].begin, 200) << i;
    EXPECT_NEAR(found[i].end, planted[i].end, 200) << i;
  }
}

/// Records whose arrays each hold two families of repeats, on either strand.
struct ArrayCase {
  explicit ArrayCase(Random& random) {
    const Records units{bases(random, 1 + random() % 6), bases(random, 7 + random() % 20)};
    for (auto [records, arrays] :
         {std::pair{&reference, &reference_arrays}, {&queries, &query_arrays}}) {
      for (size_t count = 1 + random() % 2; records->size() < count;) {
        std::string record = tandem(random, units[0], 60, 50) + bases(random, 40);
        const auto begin = static_cast<i64>(record.size());
        for (const std::string& unit : units) {
          const std::string array = tandem(random, unit, 700, 25 << random() % 7);
          record += random() % 4 == 0 ? turned(array) : array;
        }
        arrays->push_back({records->size(), begin, static_cast<i64>(record.size())});
        records->push_back(record + bases(random, 40));
      }
    }
  }

  Records reference;
  Records queries;
  Arrays reference_arrays;
  Arrays query_arrays;
};

/// A match, by strand and place in that strand, record and place in that record, and length.
using Placed = std::tuple<u64, u64, u64, u64, u64>;

/// Applies the rule of thinning by searching the letters. Each record has one array.
std::multiset<Placed> matches_that_stay(const std::multiset<Placed>& all, const ArrayCase& given) {
  constexpr u64 word_letters = 20;
  constexpr u64 border = 260;
  const auto holds = [](const wga::TandemArray& array, u64 place) {
    return array.begin <= static_cast<i64>(place) && static_cast<i64>(place) < array.end;
  };
  std::map<std::pair<u64, std::string>, u64> first_in_strand;
  std::map<std::string, size_t> copies;
  std::multiset<Placed> kept;
  for (const Placed& match : all) {
    const auto [strand, offset, record, place, length] = match;
    const std::string letters = given.reference[record].substr(place, length);
    const std::string word = letters.substr(0, word_letters);
    const auto first_in = [&](const wga::TandemArray& array) {
      return given.reference[array.record].find(word, array.begin);
    };
    wga::TandemArray array = given.query_arrays[strand / 2];
    if (strand % 2 == 1) array = array.reversed(given.queries[strand / 2].size());
    const bool is_late =
        holds(array, offset) &&
        offset > first_in_strand.try_emplace({strand, word}, offset).first->second + border &&
        holds(given.reference_arrays[record], place) &&
        place > first_in(given.reference_arrays[record]) + border;
    if (is_late && !copies.contains(letters)) {
      for (const std::string& text : given.reference) {
        for (size_t at = 0; (at = text.find(letters, at)) != text.npos; ++at) ++copies[letters];
      }
    }
    const size_t arrays = std::ranges::count_if(
        given.reference_arrays, [&](const auto& own) { return holds(own, first_in(own)); });
    if (!is_late || copies[letters] <= 16 + arrays) kept.insert(match);
  }
  return kept;
}

class TandemEngine : public EngineTest {
 protected:
  std::multiset<Placed> list(const ArrayCase& given, bool thins, u64 batch_symbols) {
    const auto reference = named(given.reference);
    const auto queries = named(given.queries);
    MatchText text(reference, {MatchMode::all, 20, Strands::both, true}, pool);
    std::multiset<Placed> found;
    for (u64 first = 0; first < 2 * queries.size();) {
      MatchBatch batch{text.plan(queries, first, batch_symbols), {}};
      first = batch.strands.end();
      Unreported monitor;
      if (const auto request = text.frame(queries, batch.strands, pool))
        engine().match(*request, batch.sorted, monitor);
      if (thins) {
        wga::thin_arrays(batch, {reference, queries, given.reference_arrays, given.query_arrays},
                         {MatchMode::all}, pool);
      }
      list_matches(batch, text.reference(), MatchMode::all, pool, [&](std::span<const Match> some) {
        for (const Match& m : some) {
          const u64 after = queries[m.query].letters.size() - m.query_offset - m.length;
          found.emplace(batch.strands.strand_of(m), m.reverse ? after : m.query_offset, m.reference,
                        m.reference_offset, m.length);
        }
      });
    }
    return found;
  }

  ThreadPool pool{2};
};

TEST_P(TandemEngine, ThinningFollowsItsRuleInAnyWindowAndBatch) {
  Random random(2);
  Tuning tuning;
  size_t dropped = 0;
  for (int round = 0; round < 8 && in_time(); ++round) {
    tuning.match_window = std::array{1000, 40}[round % 2];
    start(20000, tuning);
    const ArrayCase given(random);
    const std::multiset<Placed> all = list(given, false, 20000);
    const std::multiset<Placed> right = matches_that_stay(all, given);
    ASSERT_TRUE(list(given, true, round % 4 < 2 ? 1 : 20000) == right) << round;
    dropped += all.size() - right.size();
  }
  EXPECT_TRUE(dropped > 5000 || is_time_limited()) << dropped;
}

TEST_ON_ALL_ENGINES(TandemEngine);

class TandemAligners : public BackendTest {
 protected:
  static Alignments align(const Records& reference, const Records& queries) {
    return GenomeAligner(named(reference), {MatchMode::all}, {Device::parse(GetParam()), 2})
        .align(named(queries));
  }

  Random random{3};
};

// These arrays have some 10^8 matches.
TEST_P(TandemAligners, DivergedArraysCostWhatTheirLettersDo) {
  const size_t length = bearable(100000);
  const std::string left = bases(random, 500);
  const std::string right = bases(random, 500);
  const std::string unit = "GGAATCC";
  const Alignments all = align({left + tandem(random, unit, length, 30) + right},
                               {turned(left + tandem(random, unit, length * 9 / 10, 30) + right)});
  ASSERT_FALSE(all.empty());
  EXPECT_LT(all.size(), 100U);
  u64 covered = 0;
  for (const GenomeAlignment& own : all) {
    EXPECT_LE(own.reference_begin, covered);
    covered = std::max(covered, own.reference_end);
  }
  EXPECT_EQ(covered, length + 1000);
  EXPECT_GT(all[0].query_end - all[0].query_begin, length * 8 / 10);
  EXPECT_LT(all[0].errors, all[0].columns / 14);
}

TEST_P(TandemAligners, APartOfAnArrayFindsItsOwnPlace) {
  constexpr size_t length = 6000;
  const std::string array = tandem(random, bases(random, 171), 30000, 100);
  Records parts;
  std::set<std::pair<u64, u64>> places;
  while (parts.size() < 12) {
    const size_t place = random() % (array.size() - length);
    std::string part = array.substr(place, length);
    for (size_t i = 0; i < length / 100; ++i) part[20 + random() % (length - 40)] = 'N';
    places.emplace(parts.size(), place);
    parts.push_back(parts.size() % 2 == 0 ? part : turned(part));
  }
  for (const GenomeAlignment& own : align({array}, parts)) {
    if (own.columns == length && own.errors <= length / 100)
      places.erase({own.query, own.reference_begin});
  }
  EXPECT_EQ(places.size(), 0U);
}

TEST_P(TandemAligners, AnInversionWithGapsFindsItsOwnPlace) {
  for (int round = 0; round < 10; ++round) {
    const std::string array = tandem(random, bases(random, 171), 15000, 25);
    const Alignments all = align({array}, {turned(mutated(random, array.substr(5000, 5000), 100))});
    EXPECT_TRUE(std::ranges::any_of(all, [](const GenomeAlignment& own) {
      return own.columns > 4900 && own.errors < own.columns / 33;
    })) << round;
  }
}

TEST_P(TandemAligners, AGapInAnArrayMakesNoPathTwice) {
  for (const size_t period : {5, 171}) {
    const std::string array = tandem(random, bases(random, period), 20000, 30);
    std::string query = tandem(random, array, array.size(), 50);
    query.replace(10000, 300, 300, 'N');
    const Alignments all = align({array}, {query});
    const auto is_true = [](const GenomeAlignment& own) {
      return own.reference_begin == own.query_begin && own.reference_end == own.query_end;
    };
    EXPECT_EQ(std::ranges::count_if(all, is_true), 2) << period;
  }
}

INSTANTIATE_TEST_SUITE_P(, TandemAligners, testing::Values("cpu", "cuda"), BackendTest::name);

}  // namespace
}  // namespace warpwheel::test::genomes
