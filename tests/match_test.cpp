// Maximal matches, against brute force.
#include <algorithm>
#include <tuple>

#include "match/match_listing.hpp"
#include "support/engines.hpp"

namespace warpwheel::test {
namespace {

using Records = std::vector<std::string>;

std::vector<NamedSequence> named(const Records& records) {
  std::vector<NamedSequence> list(records.size());
  for (size_t r = 0; r < records.size(); ++r) list[r] = {"name", records[r]};
  return list;
}

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(c));
  return text;
}

std::string reverse_complement(std::string text) {
  constexpr std::string_view from = "acgtrymkbvdhsw";
  constexpr std::string_view to = "tgcayrkmvbhdsw";
  std::ranges::reverse(text);
  for (char& c : text) c = from.find(c) == std::string_view::npos ? 'n' : to[from.find(c)];
  return text;
}

bool occurs_once(std::string_view text, std::string_view part) {
  return text.find(part) == text.rfind(part);
}

class BruteForce {
 public:
  BruteForce(const Records& reference, const MatchOptions& options) : options_(options) {
    for (const std::string& record : reference) {
      starts_.push_back(joined_.size());
      joined_ += with_wildcards(lower_case(record), '{') + '|';
    }
    joined_.back() = '}';
  }

  std::vector<Match> matches(const Records& queries) const {
    std::vector<Match> all;
    for (size_t q = 0; q < queries.size(); ++q) {
      if (options_.strands != Strands::reverse) add(q, lower_case(queries[q]), false, all);
      if (options_.strands != Strands::forward)
        add(q, reverse_complement(lower_case(queries[q])), true, all);
    }
    return all;
  }

 private:
  std::string with_wildcards(std::string text, char wildcard) const {
    for (char& c : text)
      c = options_.only_acgt && std::string_view("acgt").find(c) == std::string_view::npos
              ? wildcard
              : c;
    return text;
  }

  void add(size_t number, const std::string& letters, bool reverse, std::vector<Match>& all) const {
    const std::string query = with_wildcards(letters, '~') + '~';
    const std::string_view text = joined_;
    std::vector<std::array<size_t, 3>> found;
    for (size_t q = 0; q < letters.size(); ++q) {
      for (size_t r = 0; r < text.size(); ++r) {
        if (text[r] != query[q] || (q != 0 && r != 0 && text[r - 1] == query[q - 1])) continue;
        size_t length = 0;
        while (text[r + length] == query[q + length]) ++length;
        if (length >= options_.min_length &&
            (options_.mode == MatchMode::all || occurs_once(text, text.substr(r, length))) &&
            (options_.mode != MatchMode::unique || occurs_once(query, text.substr(r, length))))
          found.push_back({q, r, length});
      }
    }
    std::ranges::sort(found, {}, [&](const auto& f) {
      return std::pair(f[options_.mode == MatchMode::unique ? 1 : 0], text.substr(f[1]));
    });
    for (const auto& [q, r, length] : found) {
      const size_t record = std::ranges::upper_bound(starts_, r) - starts_.begin() - 1;
      all.push_back({number, reverse ? letters.size() - q - length : q, record, r - starts_[record],
                     length, reverse});
    }
  }

  MatchOptions options_;
  std::string joined_;  // with its wildcards, separators and end above all letters
  std::vector<size_t> starts_;
};

/// Made of pieces of `source`, on either strand, with some changes.
Records related_records(Random& random, const std::string& source, std::string_view alphabet,
                        size_t length) {
  Records records(1 + random() % 4);
  for (std::string& record : records) {
    for (const size_t size = random() % 5 == 0 ? 0
                                               : 1 + random() % (2 * length / records.size() + 1);
         record.size() < size;) {
      const std::string piece = source.substr(random() % source.size(), random() % size);
      record += (random() % 4 == 0 ? reverse_complement(lower_case(piece)) : piece) +
                alphabet[random() % alphabet.size()];
    }
  }
  return records;
}

struct MatchCase {
  MatchCase(Random& random, size_t reference_length, size_t query_length) {
    const std::string_view alphabet =
        std::array{"ACGT", "acgtACGTNnR-", "ac", "MKVLAGTWEFIPQ*x"}[random() % 4];
    std::string source;
    for (const u8 byte : any_text(random, 1 + reference_length))
      source += alphabet[byte % alphabet.size()];
    reference = related_records(random, source, alphabet, reference_length);
    queries = related_records(random, source, alphabet, query_length);
    options = {static_cast<MatchMode>(random() % 3),
               std::array{1U, 2U, 5U, 12U, 20U, 100U}[random() % 6],
               static_cast<Strands>(random() % 3), random() % 2 == 0};
  }

  std::vector<Match> right() const { return BruteForce(reference, options).matches(queries); }

  Records reference;
  Records queries;
  MatchOptions options;
};

class MatchEngine : public EngineTest {
 protected:
  std::vector<Match> find(const MatchCase& given, u64 batch_symbols, size_t at_once) {
    const std::vector<NamedSequence> queries = named(given.queries);
    MatchText text(named(given.reference), given.options, pool);
    std::vector<Match> all;
    for (u64 first = 0, query = 0; query < queries.size();) {
      MatchBatch batch{text.plan(queries, first, batch_symbols), {}};
      Unreported monitor;
      if (const auto request = text.frame(queries, batch.strands, pool))
        engine().match(*request, batch.sorted, monitor);
      list_matches(
          batch, text.reference(), given.options.mode, pool,
          [&](std::span<const Match> more) {
            EXPECT_TRUE(!more.empty() && more.size() <= at_once);
            all.insert(all.end(), more.begin(), more.end());
          },
          at_once);
      query = batch.strands.query_of(first = batch.strands.end());
    }
    return all;
  }

  ThreadPool pool{2};
};

TEST_P(MatchEngine, AgreesWithBruteForceInSmallWindowsAndBatches) {
  Random random(1);
  Tuning tuning = tiny_tuning();
  size_t total = 0;
  for (int round = 0; round < 150 && in_time(); ++round) {
    if (round % 30 == 0) {
      tuning.match_window = std::array{300, 7, 64, 33, 1000}[round / 30];
      start(20000, tuning);
    }
    const MatchCase given(random, std::array{3, 60, 600}[round % 3], round % 5 == 0 ? 1200 : 200);
    const std::vector<Match> right = given.right();
    ASSERT_TRUE(find(given, round % 2 == 0 ? 1 : 5000, std::array{3, 50, 10000}[random() % 3]) ==
                right)
        << round;
    total += right.size();
  }
  EXPECT_TRUE(total > 50000 || is_time_limited()) << total;
}

TEST_P(MatchEngine, LongTextsGiveTheSameInLittleMemory) {
  Random random(2);
  for (int round = 0; round < 6 && in_time(); ++round) {
    MatchCase given(random, 40000, 40000);
    given.options.mode = static_cast<MatchMode>(round % 3);
    given.options.min_length = 2000;
    start(400000);
    const std::vector<Match> roomy = find(given, 1 << 20, 1 << 16);
    start(0, tiny_tuning(), 900 << 10);
    ASSERT_TRUE(find(given, 50000, 1000) == roomy) << round;
    // Short queries keep brute force quick, and the reference still needs wide positions.
    std::string& padding = given.reference.emplace_back(70000, 'G');
    for (char& letter : padding) letter = "ACGT"[random() % 4];
    given.queries = {padding.substr(69000, 50) + padding.substr(7, 30), padding.substr(69970)};
    given.options.min_length = 12;
    ASSERT_TRUE(find(given, 50000, 1000) == given.right()) << round;
  }
}

TEST_ON_ALL_SORTERS(MatchEngine);

class Matchers : public BackendTest {
 protected:
  static std::vector<Match> find(const Records& reference, const Records& queries,
                                 const MatchOptions& options) {
    std::vector<Match> all;
    Matcher(named(reference), options, {Device::parse(GetParam()), 2})
        .find(named(queries), [&](std::span<const Match> more) {
          all.insert(all.end(), more.begin(), more.end());
        });
    return all;
  }
};

TEST_P(Matchers, AgreeWithBruteForce) {
  Random random(3);
  for (int round = 0; round < 20 && in_time(); ++round) {
    const MatchCase given(random, 500, 500);
    ASSERT_TRUE(find(given.reference, given.queries, given.options) == given.right()) << round;
  }
  EXPECT_TRUE(find({}, {"ACGT"}, {}).empty());
  EXPECT_TRUE(find({"ACGT"}, {}, {}).empty());
  EXPECT_THROW(find({"ACGT"}, {"ACGT"}, {.min_length = 0}), InvalidArgument);
}

// Comparing letter by letter would take 10^11 steps.
TEST_P(Matchers, LongRunsCostWhatTheirMatchesDo) {
  constexpr u64 length = 300000;
  const Records run{std::string(length, 'N')};
  const std::vector<Match> all = find(run, run, {MatchMode::all});
  ASSERT_EQ(all.size(), 2 * (length - 20) + 1);
  EXPECT_TRUE(std::ranges::all_of(all, [](const Match& match) {
    return match.length == length - match.query_offset - match.reference_offset;
  }));
  EXPECT_TRUE(find(run, run, {MatchMode::unique}) ==
              std::vector(1, Match{0, 0, 0, 0, length, false}));
  EXPECT_TRUE(find(run, run, {.mode = MatchMode::all, .only_acgt = true}).empty());
}

INSTANTIATE_TEST_SUITE_P(, Matchers, testing::Values("cpu", "cuda"), BackendTest::name);

}  // namespace
}  // namespace warpwheel::test
