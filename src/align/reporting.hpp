// Chooses what to report for each read or pair, and traces back only those alignments.
#pragma once

#include "align/pairing.hpp"

namespace warpwheel::detail {

struct TwoBest {
  i32 first = no_score;
  i32 second = no_score;
  u32 count = 0;

  WW_INLINE void add(i32 score) {
    second = max_of(second, min_of(first, score));
    first = max_of(first, score);
    count += count == ~0U ? 0 : 1;
  }
};

/// Sets each read's result, except `first_report` and a concordant mate's `other_score`.
struct Decide : PairStage {
  Span<ReadResult> results;

  WW_INLINE void operator()(size_t item) const {
    const auto read = static_cast<u32>(item);
    const Role role = reads.infos[read].role;
    if (role == Role::single)
      results[read] = unpaired_result(read, settings.reports, Pairing::none);
    if (role != Role::first_mate) return;
    const Span<const Region> own = valid_of(read);
    TwoBest pairs;
    for (size_t i = 0; i < own.size(); ++i)
      for_partners(own[i], [&](u32 j) {
        pairs.add(own[i].alignment.score() + valid_of(read + 1)[j].alignment.score());
      });
    const bool is_discordant =
        settings.pairs.reports_discordant && counts[read] == 1 && counts[read + 1] == 1;
    for (u32 mate = read; mate < read + 2; ++mate) {
      results[mate] =
          pairs.count != 0 ? ReadResult{0, min_of(pairs.count, settings.reports), pairs.second,
                                        no_score, Pairing::concordant}
          : is_discordant
              ? unpaired_result(mate, 1, Pairing::discordant)
              : unpaired_result(mate, settings.pairs.reports_mixed ? settings.reports : 0,
                                Pairing::none);
    }
  }

  WW_INLINE ReadResult unpaired_result(u32 read, u32 most, Pairing pairing) const {
    TwoBest scores;
    for (u32 i = 0; i < counts[read]; ++i) scores.add(valid_of(read)[i].alignment.score());
    return {0, min_of(scores.count, most), scores.second, scores.second, pairing};
  }
};

struct CountReports {
  Span<const ReadResult> results;
  WW_INLINE u32 operator()(u32 read) const { return results[read].reports; }
};

/// An alignment or a pair, given by the indexes of its regions among each read's valid regions.
struct Choice {
  i32 score;
  u32 tie;
  Array<u32, 2> regions;
};

struct IsBetter {
  WW_INLINE bool operator()(const Choice& a, const Choice& b) const {
    if (a.score != b.score) return a.score > b.score;
    if (a.tie != b.tie) return a.tie < b.tie;
    return a.regions[0] != b.regions[0] ? a.regions[0] < b.regions[0] : a.regions[1] < b.regions[1];
  }
};

/// Keeps the best of many choices in a heap, as many as there are slots.
class BestChoices {
 public:
  WW_INLINE explicit BestChoices(Span<Choice> slots) : slots_(slots) {}

  WW_INLINE void add(const Choice& choice) {
    if (count_ < slots_.size()) {
      slots_[count_++] = choice;
      return;
    }
    if (count_++ == slots_.size()) build_heap(slots_, IsBetter{});
    if (IsBetter{}(choice, slots_[0])) sift_down(slots_, 0, choice, IsBetter{});
  }

 private:
  Span<Choice> slots_;
  size_t count_ = 0;
};

struct ReportStage : PairStage {
  Span<ReadResult> results;
  Lists<AlignmentRecord> reports;
  Span<u32> sources;  // the index of each report's region
};

struct ChoiceStage : ReportStage {
  Span<Choice> choices;  // one slot for each report

  WW_INLINE bool is_in_pair(u32 read) const { return results[read].pairing == Pairing::concordant; }
  /// The choices of a concordant pair belong to its first mate.
  WW_INLINE Span<Choice> choices_of(u32 read) const {
    return choices.subspan(reports.starts[read],
                           is_in_pair(read) && !is_first(read) ? 0 : results[read].reports);
  }

  template <class Visit>
  WW_INLINE void for_pairs(u32 read, Visit visit) const {
    const Span<const Region> own = valid_of(read);
    for (u32 i = 0; i < own.size(); ++i) {
      for_partners(own[i], [&](u32 j) {
        const Alignment& mate = valid_of(read + 1)[j].alignment;
        const auto tie = static_cast<u32>(
            mix(mix(own[i].alignment.begin() + reads.infos[read].salt) + mate.begin()));
        visit(Choice{own[i].alignment.score() + mate.score(), tie, {i, j}});
      });
    }
  }
};

struct ListChoices : ChoiceStage {
  WW_INLINE void operator()(size_t item) const {
    const auto read = static_cast<u32>(item);
    if (choices_of(read).empty()) return;
    const Span<const Region> own = valid_of(read);
    BestChoices best(choices_of(read));
    if (is_in_pair(read)) {
      for_pairs(read, [&](const Choice& pair) { best.add(pair); });
    } else {
      for (u32 i = 0; i < own.size(); ++i)
        best.add({own[i].alignment.score(), own[i].rank, {i, 0}});
    }
  }
};

struct ListReports : ChoiceStage {
  Presorted presorted;

  WW_INLINE void operator()(size_t item) const {
    const auto read = static_cast<u32>(item);
    results[read].first_report = reports.starts[read];
    const Span<Choice> chosen = choices_of(read);
    if (chosen.empty()) return;
    presorted.sort(chosen, IsBetter{});
    const bool is_pair = is_in_pair(read);
    for (u32 m = 0; m < (is_pair ? 2 : 1); ++m) {
      for (u32 k = 0; k < chosen.size(); ++k)
        sources[reports.starts[read + m] + k] = regions.starts[read + m] + chosen[k].regions[m];
    }
    if (is_pair) set_other_scores(read, chosen[0]);
  }

  /// Sets the scores for XS. Under --no-mixed only concordant pairs count: all of them if several
  /// are reported, and otherwise the second best. The two XS then add up to the best pair's score
  /// only if two pairs tie, which is how Bismark reads them.
  WW_INLINE void set_other_scores(u32 read, const Choice& best) const {
    const auto offer = [&](u32 m, u32 i) {
      i32& other = results[read + m].other_score;
      if (i != best.regions[m]) other = max_of(other, valid_of(read + m)[i].alignment.score());
    };
    if (settings.pairs.reports_mixed) {
      for (u32 m = 0; m < 2; ++m) {
        for (u32 i = 0; i < counts[read + m]; ++i) offer(m, i);
      }
      return;
    }
    Choice second = best;
    second.score = no_score;
    for_pairs(read, [&](const Choice& pair) {
      const bool is_other =
          pair.regions[0] != best.regions[0] || pair.regions[1] != best.regions[1];
      if (is_other && IsBetter{}(pair, second)) second = pair;
      for (u32 m = 0; m < 2 && settings.reports > 1; ++m) offer(m, pair.regions[m]);
    });
    offer(0, second.regions[0]);
    offer(1, second.regions[1]);
  }
};

struct TraceNeeds {
  u32 extensions;
  u32 indels;
  u32 rows;  // `rows` and `half_width` are the greatest of any extension
  u32 half_width;
};

struct TraceStage : ReportStage {
  /// Returns an upper bound on what the gaps of an extension cost.
  WW_INLINE i64 loss_of(const Extension& end) const {
    const Scoring& scoring = settings.scoring;
    return i64{scoring.match} * end.rows - end.score + max_of(scoring.clip[0], scoring.clip[1]);
  }
  WW_INLINE u32 most_indels(const Extension& end) const {
    return static_cast<u32>(
        min_of<i64>(2 * end.rows, loss_of(end) / settings.scoring.cheapest_gap(1)));
  }
  WW_INLINE u32 half_width_of(const Region& region, u32 direction) const {
    const auto loss = static_cast<i32>(loss_of(region.alignment.extensions[direction]));
    return min_of<u32>(region.half_width[direction], settings.scoring.longest_gap(loss));
  }
};

/// Lists the extensions whose score needs gaps, each as 2 * report + direction.
struct FindGappedExtensions : TraceStage {
  Span<u32> gapped_extensions;
  TraceNeeds* needs;

  WW_INLINE void operator()(size_t item) const {
    const Region& region = regions.items[sources[item]];
    AlignmentRecord report{region.alignment, {}, {}};
    for (u32 d = 0; d < 2; ++d) {
      const Extension& end = region.alignment.extensions[d];
      if (region.half_width[d] == 0 ||
          (end.diagonal_offset == 0 && ungapped_score(region, d) == end.score))
        continue;
      gapped_extensions[atomic_add(needs->extensions, 1)] = static_cast<u32>(2 * item + d);
      report.first_indel[d] = atomic_add(needs->indels, most_indels(end));
      atomic_max(needs->rows, end.rows);
      atomic_max(needs->half_width, half_width_of(region, d));
    }
    reports.items[item] = report;
  }

  WW_INLINE i32 ungapped_score(const Region& region, u32 d) const {
    Direction direction = direction_of(region.alignment, region.read, d);
    i32 total = 0;
    for (u32 i = 0; i < region.alignment.extensions[d].rows; ++i)
      total += direction.score(direction.base(i), direction.reference_code(i));
    return total;
  }
};

struct TraceBack : TraceStage {
  Span<const u32> gapped_extensions;
  BandWorkers workers;
  Span<Indel> indels;

  WW_INLINE void operator()(size_t worker) const {
    for (size_t item = worker; item < gapped_extensions.size(); item += workers.count) {
      const Region& region = regions.items[sources[gapped_extensions[item] / 2]];
      AlignmentRecord& report = reports.items[gapped_extensions[item] / 2];
      const u32 d = gapped_extensions[item] % 2;
      const Extension& end = region.alignment.extensions[d];
      report.indels[d] = trace_back(direction_of(region.alignment, region.read, d), end,
                                    half_width_of(region, d), workers.memory_of(worker),
                                    indels.subspan(report.first_indel[d], most_indels(end)));
    }
  }
};

}  // namespace warpwheel::detail
