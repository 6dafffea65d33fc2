#include "align/mem_policy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <unordered_set>

#include "align/insert_sizes.hpp"
#include "io/fastx/sequences.hpp"
#include "warpwheel/error.hpp"

namespace warpwheel::detail {
namespace {

void require_within(std::string_view flag, std::initializer_list<u32> values, u32 least, u32 most) {
  if (std::min(values) < least || std::max(values) > most)
    throw InvalidArgument(fmt::format("{} must be from {} to {}", flag, least, most));
}

/// Within these limits, five times the score of the longest read fits 32 bits.
void require_valid(const MemOptions& options) {
  const MemScores& s = options.scores;
  require_within("-A", {s.match}, 1, 1000);
  require_within("-B", {s.mismatch}, 0, 4000);
  require_within("-O", {s.deletion_open, s.insertion_open}, 0, 1'000'000);
  require_within("-E", {s.deletion_extend, s.insertion_extend}, 1, 4000);
  require_within("-L", {s.clip5, s.clip3}, 0, 10'000'000);
  require_within("-U", {s.unpaired}, 0, 10'000'000);
  require_within("-d", {s.z_drop}, 0, 10'000'000);
  require_within("-T", {s.min_score}, 0, 100'000'000);
  require_within("-k", {options.seed_length}, 1, 1000);
  require_within("-w", {options.longest_gap}, 0, 30'000);
}

Scoring scoring_of(const MemScores& s) {
  const auto cost = [](u32 value) { return static_cast<i32>(value); };
  return {.match = cost(s.match),
          .least_mismatch = cost(s.mismatch),
          .most_mismatch = cost(s.mismatch),
          .n_penalty = 1,
          .deletion_first = cost(s.deletion_open + s.deletion_extend),
          .deletion_next = cost(s.deletion_extend),
          .insertion_first = cost(s.insertion_open + s.insertion_extend),
          .insertion_next = cost(s.insertion_extend),
          .gap_barrier = 1,
          .is_local = true,
          .ends_early = true,
          .clip = {cost(s.clip5), cost(s.clip3)},
          .z_drop = cost(s.z_drop == 0 ? 100'000'000 : s.z_drop)};
}

/// Matches with one mismatch are not sought, since FindRepetition tells how many there may be.
Effort effort_of(bool is_deep) {
  return {.hits = 100,
          .seed_hits = is_deep ? 88U : 6U,
          .extensions = is_deep ? 64U : 12U,
          .rescues = is_deep ? 50U : 12U,
          .lost_hits = is_deep ? 88U : 4U,
          .near_matches = 0,
          .seeks_exact = true,
          .is_thorough = false,
          .is_deep = is_deep};
}

double rivals_penalty(u32 count) {
  return count == 0 ? 0 : std::round(4.343 * std::log(count + 1));
}

}  // namespace

MemPolicy::MemPolicy(const MemOptions& options) : options_(options) {
  require_valid(options);
  for (u32 step = 0; step <= MemRules::steps_per_deviation * MemRules::tabled_deviations; ++step) {
    const double deviations = static_cast<double>(step) / MemRules::steps_per_deviation;
    insert_costs_.push_back(static_cast<i32>(
        -0.721 * MemRules::cost_unit * std::log(2 * std::erfc(deviations / std::numbers::sqrt2))));
  }
  settings.scoring = scoring_of(options.scores);
  settings.pairs.has_inserts = true;
  settings.effort = effort_of(options.reports_all);
  settings.deep_effort = effort_of(true);
  settings.reports = 1;
  settings.mem = {.is_on = true,
                  .rescues = options.rescues,
                  .pairs = options.pairs,
                  .reports_all = options.reports_all,
                  .five_prime_primary = options.five_prime_primary,
                  .least_reported = static_cast<i32>(options.scores.min_score),
                  .unpaired_penalty = static_cast<i32>(options.scores.unpaired),
                  .seed_length = options.seed_length,
                  .repeat_copies = options.repeat_copies,
                  .listed_hits = options.listed_hits,
                  .listed_alt_hits = options.listed_alt_hits,
                  .insert_costs = {insert_costs_.data(), insert_costs_.size()},
                  .alt_records = {}};
  if (options.insert_sizes) set_inserts({{{}, range_of(*options.insert_sizes), {}, {}}});
}

ReadInfo MemPolicy::describe(u32 length, u32 /*ns*/, Role role) const {
  const Scoring& scoring = settings.scoring;
  const u32 least_length = options_.seed_length;
  // With the defaults, every exact match that is long enough to be reported holds a seed.
  constexpr u32 most_step = 10;
  return {0,
          0,
          scoring.match * static_cast<i32>(least_length),
          static_cast<u16>(length),
          static_cast<u16>(length),
          static_cast<u16>(min_of(length, max_of(least_length, 6U))),
          static_cast<u16>(std::clamp(length / 12, 1U, most_step)),
          static_cast<u16>(min_of(options_.longest_gap,
                                  scoring.longest_gap(scoring.match * static_cast<i32>(length)))),
          role,
          static_cast<u8>(length < least_length ? 0 : 3)};
}

size_t MemPolicy::find_alt_contigs(const IndexContents& index, std::span<const std::string> names) {
  std::unordered_set<std::string_view> wanted(names.begin(), names.end());
  wanted.insert(options_.alt_contigs.begin(), options_.alt_contigs.end());
  alt_records_.clear();
  for (u64 r = 0; r < index.records() && !wanted.empty(); ++r)
    alt_records_.push_back(wanted.contains(name_in(index.name(r))) ? 1 : 0);
  const size_t count = std::ranges::count(alt_records_, 1);
  settings.mem.alt_records = {alt_records_.data(), count == 0 ? 0 : alt_records_.size()};
  return count;
}

void MemPolicy::set_inserts(const Array<InsertRange, orientations>& inserts) {
  settings.pairs.inserts = inserts;
  settings.pairs.most_fragment = std::ranges::max(inserts.values, {}, &InsertRange::most).most;
}

double MemPolicy::single_quality(const Alignment& alignment, const Standing& own) const {
  const double match = options_.scores.match;
  const double score = alignment.score();
  const double rival = own.rival_score != 0 ? own.rival_score : options_.seed_length * match;
  if (rival >= score) return 0;
  const auto length = static_cast<double>(max_of<u64>(alignment.read_end() - alignment.read_begin(),
                                                      alignment.end() - alignment.begin()));
  const double identity =
      1 - (length * match - score) / (length * (match + options_.scores.mismatch));
  const double weight = identity * identity * (length < 50 ? 1 : 3 / std::log(length));
  const double quality = std::round(6.02 * weight * weight * (score - rival) / match) -
                         rivals_penalty(own.near_rivals);
  return std::round(std::clamp(quality, 0.0, 60.0) * (1 - own.repeat_share / 64.0));
}

u32 MemPolicy::mapping_quality(const Alignment& alignment, const Standing& own,
                               const Standing* mate) const {
  const double single = single_quality(alignment, own);
  if (mate == nullptr || single == 60) return static_cast<u32>(single);
  const double lead =
      std::round(6.02 * own.pair_lead / options_.scores.match) - rivals_penalty(own.near_pairs);
  const double paired = std::round(std::clamp(lead, 0.0, 60.0) *
                                   (1 - (own.repeat_share + mate->repeat_share) / 128.0));
  return static_cast<u32>(std::max(single, std::min(paired, single + 40)));
}

std::unique_ptr<Policy> make_policy(const AlignOptions& options) {
  if (options.mem) return std::make_unique<MemPolicy>(*options.mem);
  return std::make_unique<AlignPolicy>(options);
}

}  // namespace warpwheel::detail
