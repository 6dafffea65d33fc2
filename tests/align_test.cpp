// The stages of alignment on each back end, traced by their checksums, and the records they give.
#include <tuple>

#include "align/insert_sizes.hpp"
#include "align/mem_policy.hpp"
#include "align/read_batch.hpp"
#include "formats/sam/record_builder.hpp"
#include "formats/sam/sam_line.hpp"
#include "io/input/byte_source.hpp"
#include "support/engines.hpp"
#include "warpwheel/index.hpp"

namespace warpwheel::test {
namespace {

std::string bases_of(const Text& codes) {
  std::string bases;
  for (const u8 code : codes) bases += "ACGT"[code % 4];
  return bases;
}

std::string turned(std::string bases) {
  std::ranges::reverse(bases);
  for (char& base : bases) base = base == 'N' ? 'N' : "TGCA"[std::string_view("ACGT").find(base)];
  return bases;
}

/// Two records: one of unique bases, and one of their copies, tandem repeats and N.
class Sample {
 public:
  Sample(Random& random, size_t pairs) : random_(random) {
    unique = bases_of(random_text(random, 20000, 256));
    for (int copy = 0; copy < 60; ++copy)
      repeats += changed(unique.substr(19500), 40) + std::string(copy % 3, 'N');
    repeats += bases_of(runs(random, 4000, 256, 400));
    for (size_t p = 0; p < pairs; ++p) {
      const std::string& source = p % 2 == 0 ? unique : repeats;
      starts.push_back(random() % 18000);
      const size_t length =
          p % 2 == 0 ? 100 : std::array{0, 1, 20, 36, 150, 150, 400, 1200}[random() % 8];
      letters_.push_back(changed(source.substr(starts.back(), length), 60));
      letters_.push_back(
          changed(turned(source.substr(starts.back() + 200, length)), p % 7 == 0 ? 12 : 60));
    }
  }

  /// Splits some second mates between two places, gives others a long gap, and makes a few foreign.
  void rearrange_some() {
    for (size_t p = 0; p < starts.size(); p += 3) {
      const size_t second_half = p % 4 == 0 ? random_() % 18000 : starts[p] + 250 + random_() % 80;
      letters_[2 * p + 1] =
          turned(unique.substr(starts[p] + 200, 80) + unique.substr(second_half, 90));
      if (p % 5 == 0) letters_[2 * p + 1] = bases_of(random_text(random_, 150, 256));
    }
  }

  /// Takes the first of `parts` equal parts of the pairs.
  std::shared_ptr<const ReadBatch> batch_for(const Policy& policy, bool paired,
                                             size_t parts = 1) const {
    const auto batch = std::make_shared<ReadBatch>();
    for (size_t r = 0; r < starts.size() / parts * 2; ++r)
      batch->reads.push_back({"", letters_[r], "", "", r,
                              !paired      ? Role::single
                              : r % 2 == 0 ? Role::first_mate
                                           : Role::second_mate,
                              0});
    ThreadPool pool(1);
    batch->encode(policy, pool);
    return batch;
  }

  std::string unique;
  std::string repeats;
  std::vector<size_t> starts;

 private:
  std::string changed(const std::string& bases, u32 one_in) {
    std::string result;
    for (const char base : bases) {
      const u32 draw = random_() % (8 * one_in);
      if (draw == 0) result += "ACGT"[random_() % 4];
      if (draw != 1) result += draw > 1 && draw < 8 ? "ACGTN"[random_() % 5] : base;
    }
    return result;
  }

  Random& random_;
  std::vector<std::string> letters_;
};

struct Results {
  std::array<u64, 4> checksums{};
  std::vector<std::optional<Alignment>> best;
  std::string sam;
};

Results align_all(Engine& engine, const Index& index, const std::shared_ptr<const ReadBatch>& batch,
                  const Policy& policy) {
  AlignSettings settings = policy.settings;
  settings.wants_checksums = true;
  engine.aligner().load(contents_of(index), 100 << 10);
  Results results;
  const SamOptions format;
  const RecordBuilder builder(contents_of(index), policy, format);
  TextBuffer sam;
  for (size_t first = 0; first < batch->reads.size();) {
    const auto aligned = std::make_shared<AlignedReads>();
    const AlignedPart part{batch, first, aligned};
    first += engine.aligner().align_some(batch->request_from(first), settings, *aligned);
    builder.build(part, 0, part.slots(),
                  [&](const SamRecord& record, size_t /*read*/) { add_sam_line(record, sam); });
    const StageChecksums& sums = aligned->checksums;
    for (size_t s = 0; const u64 sum : {sums.seeds, sums.hits, sums.scores, sums.alignments})
      results.checksums[s++] += sum;
    for (const ReadResult& outcome : aligned->results)
      results.best.push_back(outcome.reports == 0
                                 ? std::nullopt
                                 : std::optional(aligned->reports[outcome.first_report].alignment));
  }
  results.sam = as_text(sam.bytes());
  return results;
}

/// Expects the first mate of each pair from the unique record at its origin.
void expect_in_place(const Results& results, const Sample& sample) {
  for (size_t p = 0; 2 * p < results.best.size(); p += 2) {
    const std::optional<Alignment>& best = results.best[2 * p];
    EXPECT_TRUE(best && !best->is_reverse &&
                best->begin() - best->read_begin() + 2 - sample.starts[p] <= 4)
        << p;
  }
}

class AlignEngine : public EngineTest {};

TEST_P(AlignEngine, EveryStageIsTheSameInAnyStorage) {
  Random random(1);
  const Sample sample(random, bearable(120) / 2 * 2);
  const Index index = Index::build(
      std::array{NamedSequence{"u", sample.unique}, NamedSequence{"r", sample.repeats}}, {},
      {Device::parse("cpu")});
  for (u32 round = 0; round < 8; ++round) {
    const AlignPolicy policy({.scores = {.local = round % 2 == 1},
                              .alignments = std::array{0U, 0U, 5U, max_alignments}[round / 2]});
    // All alignments of a read in a repeat take long.
    const auto batch = sample.batch_for(policy, round >= 2 && round != 7, round >= 6 ? 4 : 1);
    const Results right = align_all(*make_cpu_engine({64 << 20, 1}), index, batch, policy);
    start(0, {}, round % 3 == 0 ? 160 << 10 : 4 << 20);
    const Results ours = align_all(engine(), index, batch, policy);
    EXPECT_EQ(ours.checksums, right.checksums) << round;
    EXPECT_EQ(ours.sam, right.sam) << round;
    expect_in_place(ours, sample);
  }
}

TEST_P(AlignEngine, EveryStageOfMemIsTheSameInAnyStorage) {
  Random random(1);
  Sample sample(random, bearable(80) / 2 * 2);
  sample.rearrange_some();
  const std::string alt = sample.unique.substr(5000, 3000) + sample.repeats.substr(0, 2000);
  const Index index =
      Index::build(std::array{NamedSequence{"u", sample.unique}, NamedSequence{"r", sample.repeats},
                              NamedSequence{"alt", alt}},
                   {}, {Device::parse("cpu")});
  for (u32 round = 0; round < 4; ++round) {
    MemPolicy policy({.scores = {.clip3 = round == 3 ? 100U : 5U},
                      .reports_all = round == 2,
                      .five_prime_primary = round == 3,
                      .insert_sizes = InsertSizes{330, 70},
                      .alt_contigs = {"alt"}});
    ASSERT_EQ(policy.find_alt_contigs(contents_of(index)), 1U);
    const InsertRange range = policy.settings.pairs.inserts[fr];
    if (round == 3) policy.set_inserts({{range, range, range, range}});
    const auto batch = sample.batch_for(policy, round % 2 == 1);
    const Results right = align_all(*make_cpu_engine({64 << 20, 1}), index, batch, policy);
    start(0, {}, round < 2 ? 160 << 10 : 4 << 20);
    const Results ours = align_all(engine(), index, batch, policy);
    EXPECT_EQ(ours.checksums, right.checksums) << round;
    EXPECT_EQ(ours.sam, right.sam) << round;
    expect_in_place(ours, sample);
  }
}

TEST_ON_ALL_ENGINES(AlignEngine);

TEST(AlignPolicies, TheLongestGapFollowsFromTheLeastScore) {
  const auto longest_gap = [](const AlignOptions& options, u32 length) {
    return AlignPolicy(options).describe(length, 0, Role::single).longest_gap;
  };
  EXPECT_EQ(longest_gap({}, 300), (180 - 5) / 3);
  EXPECT_EQ(longest_gap({}, 1000), (600 - 5) / 3);
  EXPECT_EQ(longest_gap({}, 3200), (600 - 5) / 3);
  EXPECT_EQ(longest_gap({}, 64000), 64000 / 32);
  EXPECT_EQ(longest_gap({.scores = {.min_score = LengthFunction::parse("C,0")}}, 300), 0);
}

TEST(AlignPolicies, SharesAreJudgedInSinglePrecision) {
  const AlignPolicy policy({});
  EXPECT_EQ(policy.describe(150, 0, Role::single).min_score, -90);
  EXPECT_EQ(policy.mapping_quality(-18, no_score, -90, 150), 40U);  // an exact 0.8 fails
  EXPECT_EQ(policy.mapping_quality(-27, no_score, -90, 150), 40U);  // an exact 0.7 passes
  EXPECT_EQ(policy.mapping_quality(0, 0, -90, 150), 1U);
  EXPECT_EQ(policy.mapping_quality(-6, -20, -90, 150), 12U);
}

Alignment ungapped(u64 begin, u16 length, bool is_reverse) {
  return {begin, 0, 0, is_reverse, false, {{{0, 0, 0}, {length, length, 0}}}};
}

TEST(MemPolicies, MappingQualitiesAreThoseOfBwa) {
  const MemPolicy policy({});
  for (const auto& [length, expected] :
       {std::pair<u16, std::array<u32, 5>>{50, {0, 15, 35, 53, 60}},
        {100, {0, 10, 26, 38, 51}},
        {150, {0, 8, 22, 32, 43}}}) {
    for (i32 mismatches = 0; mismatches < 5; ++mismatches) {
      Standing standing{};
      standing.rival_score = length - 5 * mismatches;
      standing.near_rivals = mismatches < 2 ? 1 : 0;
      EXPECT_EQ(policy.mapping_quality(ungapped(0, length, false), standing, nullptr),
                expected[mismatches]);
    }
  }
}

TEST(MemPolicies, InsertSizesAreInferredForEachCommonOrientation) {
  InsertSample sample;
  const auto add = [&](u64 mate_begin, bool is_mate_reverse, i32 rival_score = 0) {
    Standing standing{};
    standing.rival_score = rival_score;
    sample.add(ungapped(20000, 100, false), standing, ungapped(mate_begin, 100, is_mate_reverse),
               {});
  };
  for (u32 i = 0; i <= 400; ++i) add(20101 + i, true);
  for (u32 i = 0; i < 30; ++i) add(16901, true);
  for (u32 i = 0; i < 19; ++i) add(20500, false);
  for (u32 i = 0; i < 50; ++i) add(19500, false, 81);
  const Array<InsertRange, orientations> ranges = sample.ranges();
  EXPECT_EQ(std::tuple(ranges[fr].least, ranges[fr].most, ranges[fr].mean / InsertRange::unit),
            std::tuple(1U, 1104U, 400U));
  EXPECT_EQ(std::tuple(ranges[rf].least, ranges[rf].most), std::tuple(3000U, 3000U));
  EXPECT_EQ(ranges[ff].most + ranges[rr].most, 0U);
}

}  // namespace
}  // namespace warpwheel::test
