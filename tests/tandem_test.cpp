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
          const std::string array = tandem(random, unit, 1200, 25 << random() % 5);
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

/// A rule under which small arrays are thinned.
wga::ThinningRule small_rule(u64 matches_per_letter) {
  wga::ThinningRule rule({MatchMode::all});
  rule.outer_copies = 8;
  rule.outer_letters = 40;
  rule.matches_per_letter = matches_per_letter;
  return rule;
}

bool is_inner(const std::set<u64>& copies, u64 place, const wga::ThinningRule& rule) {
  if (!copies.contains(place)) return false;
  const u64 before = std::distance(copies.begin(), copies.find(place));
  return std::min(before, copies.size() - 1 - before) >= rule.outer_copies &&
         std::min(place - *copies.begin(), *copies.rbegin() - place) > rule.outer_letters;
}

/// Applies the rule of thinning by searching the letters. Each record has one array.
class ThinningOracle {
 public:
  ThinningOracle(const std::multiset<Placed>& all, const ArrayCase& given)
      : all_(all), given_(given) {
    for (const auto& [strand, offset, record, place, length] : all) {
      wga::TandemArray array = given.query_arrays[strand / 2];
      if (strand % 2 == 1) array = array.reversed(given.queries[strand / 2].size());
      if (holds(array, offset)) in_strand_[{strand, word_at(record, place)}].insert(offset);
    }
    for (const wga::TandemArray& array : given.reference_arrays) {
      for (i64 place = array.begin; place < array.end; ++place)
        in_records_[word_at(array.record, place)][array.record].insert(place);
    }
  }

  std::multiset<Placed> matches_that_stay(const wga::ThinningRule& rule) {
    std::multiset<Placed> kept;
    std::map<std::pair<u64, u64>, std::vector<Placed>> inner;
    for (const Placed& match : all_) {
      const auto [strand, offset, record, place, length] = match;
      const std::string_view word = word_at(record, place);
      if (is_inner(in_strand_[{strand, word}], offset, rule) &&
          holds(given_.reference_arrays[record], place) &&
          is_inner(in_records_[word][record], place, rule)) {
        inner[{strand, record}].push_back(match);
      } else {
        kept.insert(match);
      }
    }
    for (const auto& [pair, matches] : inner) {
      const wga::TandemArray& query = given_.query_arrays[pair.first / 2];
      const wga::TandemArray& reference = given_.reference_arrays[pair.second];
      const bool is_crowded =
          rule.is_crowded(matches.size(), query.end - query.begin, reference.end - reference.begin);
      for (const Placed& match : matches) {
        if (!is_crowded || is_rare(match)) kept.insert(match);
      }
    }
    return kept;
  }

 private:
  static bool holds(const wga::TandemArray& array, u64 place) {
    return array.begin <= static_cast<i64>(place) && static_cast<i64>(place) < array.end;
  }

  std::string_view word_at(u64 record, u64 place, u64 length = 20) const {
    return std::string_view(given_.reference[record]).substr(place, length);
  }

  bool is_rare(const Placed& match) {
    const auto [strand, offset, record, place, length] = match;
    const std::string_view letters = word_at(record, place, length);
    if (!copies_.contains(letters)) {
      for (const std::string& text : given_.reference) {
        for (size_t at = 0; (at = text.find(letters, at)) != text.npos; ++at) ++copies_[letters];
      }
    }
    return copies_[letters] <= 16 + in_records_[word_at(record, place)].size();
  }

  const std::multiset<Placed>& all_;
  const ArrayCase& given_;
  std::map<std::pair<u64, std::string_view>, std::set<u64>> in_strand_;
  std::map<std::string_view, std::map<u64, std::set<u64>>> in_records_;
  std::map<std::string_view, size_t> copies_;
};

class TandemEngine : public EngineTest {
 protected:
  std::multiset<Placed> list(const ArrayCase& given, const wga::ThinningRule* rule,
                             u64 batch_symbols) {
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
      if (rule != nullptr) {
        wga::thin_arrays(batch, {reference, queries, given.reference_arrays, given.query_arrays},
                         *rule, pool);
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
  std::array<size_t, 2> dropped{};
  for (int round = 0; round < 8 && in_time(); ++round) {
    tuning.match_window = std::array{1000, 40}[round % 2];
    start(20000, tuning);
    const ArrayCase given(random);
    const std::multiset<Placed> all = list(given, nullptr, 20000);
    ThinningOracle oracle(all, given);
    for (const u64 matches_per_letter : {0, 1}) {
      const wga::ThinningRule rule = small_rule(matches_per_letter);
      const std::multiset<Placed> right = oracle.matches_that_stay(rule);
      ASSERT_TRUE(list(given, &rule, round % 4 < 2 ? 1 : 20000) == right) << round;
      dropped[matches_per_letter] += all.size() - right.size();
    }
  }
  EXPECT_TRUE((dropped[1] > 5000 && dropped[0] > dropped[1]) || is_time_limited())
      << dropped[0] << ' ' << dropped[1];
}

TEST_ON_ALL_ENGINES(TandemEngine);

class TandemAligners : public BackendTest {
 protected:
  static Alignments align(const Records& reference, const Records& queries,
                          bool simplifies = true) {
    NucmerOptions options{MatchMode::all};
    options.simplify = simplifies;
    return GenomeAligner(named(reference), options, {Device::parse(GetParam()), 2})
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

/// The letters of the one record of each sequence that are aligned.
std::pair<i64, i64> aligned_letters(const Alignments& all) {
  std::vector<bool> reference;
  std::vector<bool> query;
  const auto mark = [](std::vector<bool>& flags, u64 begin, u64 end) {
    flags.resize(std::max<size_t>(flags.size(), end));
    for (u64 at = begin; at < end; ++at) flags[at] = true;
  };
  for (const GenomeAlignment& own : all) {
    mark(reference, own.reference_begin, own.reference_end);
    mark(query, own.query_begin, own.query_end);
  }
  return {std::ranges::count(reference, true), std::ranges::count(query, true)};
}

// The arrays begin with short matches, so most diagonals are found from their ends, the short
// first.
TEST_P(TandemAligners, ShiftedCopiesCostAFewTimesTheArray) {
  constexpr i64 length = 40000;
  const auto make = [&] {
    std::string array = tandem(random, "GGAAT", length, 40);
    for (size_t i = 0; i < 600; i += 25) array[i] = 'C';
    return bases(random, 500) + array + bases(random, 500);
  };
  for (int round = 0; round < 3; ++round) {
    const std::string reference = make();
    const Alignments all = align({reference}, {make()});
    i64 columns = 0;
    for (const GenomeAlignment& own : all) columns += own.columns;
    EXPECT_LT(columns, 5 * length) << round;
    const auto [in_reference, in_query] = aligned_letters(all);
    EXPECT_GT(std::min(in_reference, in_query), length - 100) << round;
  }
}

// Few pairs of copies give a cluster, and no extension goes far. Without simplifying, all matches
// stay.
TEST_P(TandemAligners, AConservedArrayLosesNothingAgainstAFarDivergedOne) {
  constexpr size_t unit_letters = 171;
  const std::string unit = bases(random, unit_letters);
  const std::string conserved =
      tandem(random, tandem(random, unit, 12 * unit_letters, 8), 40000, 200);
  std::string diverged;
  for (int copy = 0; copy < 150; ++copy)
    diverged += tandem(random, unit, unit_letters, 8) + bases(random, copy % 5 == 4 ? 250 : 0);
  for (const auto& [reference, query] : {std::pair{conserved, diverged}, {diverged, conserved}}) {
    const auto own = aligned_letters(align({reference}, {query}));
    const auto whole = aligned_letters(align({reference}, {query}, false));
    EXPECT_GT(whole.first, 10000);
    EXPECT_GE(own.first, whole.first * 99 / 100);
    EXPECT_GE(own.second, whole.second * 99 / 100);
  }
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
