// One search of some reads at one effort: seeds, hits, candidates, regions, and mate rescue. The
// result is each read's valid, distinct alignments.
#pragma once

#include "align/checksums.hpp"
#include "align/mem_candidates.hpp"
#include "align/mem_regions.hpp"
#include "align/near_matches.hpp"
#include "align/rescue.hpp"
#include "align/workspace.hpp"

namespace warpwheel::detail {

// These functions give the list that a read sorts at each stage.

struct HitsOf : MergeStage {
  WW_INLINE Span<SeedHit> operator()(u32 read) const { return unsorted_of(read); }
};
struct CandidatesOf {
  Lists<Candidate> candidates;
  WW_INLINE Span<Candidate> operator()(u32 read) const { return candidates.of(read); }
};
struct ValidOf : PairStage {
  WW_INLINE Span<Region> operator()(u32 read) const { return valid_of(read); }
};

/// Bounds that hold for all reads of a batch.
struct BatchShape {
  u32 longest_read = 0;
  u32 longest_gap = 0;
  bool has_pairs = false;
};

template <class Backend>
class SearchPass {
 public:
  SearchPass(Workspace<Backend>& work, const FmIndex& index, const ReferenceView& reference,
             const AlignSettings& settings, const Reads& reads, const BatchShape& shape)
      : work_(work),
        index_(index),
        reference_(reference),
        settings_(settings),
        reads_(reads),
        shape_(shape),
        counts_(work.template take<u32>(reads.infos.size())),
        is_crowded_(work.template take<u8>(reads.infos.size())),
        repetitions_(work.template take<Repetition>(is_mem() ? reads.infos.size() : 0)) {}

  /// Adds to the checksums of seeds and hits, unless `sums` is null.
  PairStage run(u64 first_number, StageChecksums* sums) {
    const PairStage found = extend(find_regions(first_number, sums));
    const bool rescues = !is_mem() || (settings_.mem.rescues && settings_.pairs.most_fragment != 0);
    return shape_.has_pairs && rescues ? extend(add_rescues(found)) : found;
  }

  /// Returns, for each read, whether many candidates looked about as good as its best.
  Span<const u8> crowded_reads() const { return is_crowded_; }
  /// Only bwa mem's policy has these.
  Span<const Repetition> repetitions() const { return repetitions_; }

  /// Keeps the valid, distinct regions, all of which must have been validated. The call invalidates
  /// the result of any earlier call.
  PairStage deduplicate(const RegionStage& stage, bool has_long_lists) {
    const size_t count = reads_.infos.size();
    const PairStage distinct{stage, counts_};
    work_.each(count, CountValid{stage, counts_});
    const auto presort = [&](const auto& less) {
      return work_.presort(has_long_lists ? Longest::thousands : Longest::few, count,
                           stage.regions.items, ValidOf{distinct}, less);
    };
    work_.each(count, RankRegions{stage, counts_, presort(ScoresHigher{reads_})});
    work_.each(count, Deduplicate{stage, counts_, presort(BeginsEarlier{})});
    return distinct;
  }

 private:
  static constexpr int lanes = Backend::walks_per_thread;
  static constexpr u32 copiers = Backend::lanes_per_copy;

  bool is_deep() const { return settings_.effort.is_deep; }
  bool is_mem() const { return settings_.mem.is_on; }

  template <class T, class Count>
  Lists<T> make_lists(size_t owners, const Count& count) {
    return work_.template make_lists<T>(owners, count, !is_deep());
  }

  RegionStage find_regions(u64 first_number, StageChecksums* sums) {
    const size_t count = reads_.infos.size();
    const Effort& effort = settings_.effort;
    const SeedStage seeds{index_, reads_, effort,
                          make_lists<Seed>(count, CountSeeds{reads_, effort})};
    work_.each(2 * count, PackStrands{reads_});
    work_.each(2 * count * copiers, PlaceSeeds{seeds, copiers});
    work_.each(ceil_div<size_t>(seeds.seeds.items.size(), lanes), SearchSeeds<lanes>{seeds});
    const BranchStage branches{seeds, make_lists<SaInterval>(2 * count, CountBranches{seeds})};
    work_.each(2 * count, SearchExactly{branches});
    work_.each(branches.branches.items.size(), FollowBranches{branches});
    work_.each(2 * count, KeepNearMatches{branches, settings_.scoring});

    const HitStage hits{seeds, make_lists<SeedHit>(seeds.seeds.items.size(), CountHits{seeds})};
    work_.each(seeds.seeds.items.size(), NameHits{hits});
    work_.each(ceil_div<size_t>(hits.hits.items.size(), lanes),
               LocateHits<lanes>{hits, reference_});
    if (sums != nullptr) work_.each(count, SumSeedsAndHits{hits, first_number, sums});
    const Longest longest = is_deep() ? Longest::thousands : Longest::hundreds;
    const MergeStage merging{hits, counts_};
    work_.each(count, MergeNeighbours{merging});
    const Presorted by_diagonal =
        work_.presort(longest, count, hits.hits.items, HitsOf{merging}, IsOnEarlierDiagonal{});

    const Lists<Candidate> candidates =
        make_lists<Candidate>(count, MergeHits{merging, by_diagonal});
    work_.each(count * copiers, ListCandidates{hits, candidates, copiers});
    if (is_mem()) return start_prospects(seeds, candidates, longest);
    work_.each(candidates.items.size(), Prefilter{reads_, reference_, candidates.items});
    const Presorted by_filter_score = work_.presort(
        longest, count, candidates.items, CandidatesOf{candidates}, HasHigherFilterScore{reads_});
    const ChooseCandidates choose{reads_,     reference_,      settings_.scoring, effort,
                                  candidates, by_filter_score, is_crowded_};
    const RegionStage regions{reads_, reference_, settings_, make_lists<Region>(count, choose)};
    work_.each(count * copiers, StartRegions{regions, candidates, copiers});
    return regions;
  }

  RegionStage start_prospects(const SeedStage& seeds, const Lists<Candidate>& candidates,
                              Longest longest) {
    const size_t count = reads_.infos.size();
    work_.each(count,
               FindRepetition{seeds, candidates.starts, settings_.mem.repeat_copies, repetitions_});
    const SketchStage sketching{reads_, reference_, settings_, candidates,
                                work_.template take<Sketch>(candidates.items.size())};
    work_.each(candidates.items.size(), SketchCandidates{sketching});
    const Lists<Candidate> kept = make_lists<Candidate>(count, ScreenCandidates{sketching});
    work_.each(count, ListKept{sketching, kept});

    const Lists<Prospect> prospects{kept.starts, work_.template take<Prospect>(kept.items.size())};
    const ProspectStage stage{reads_, reference_, settings_, prospects};
    work_.each(kept.items.size(), MeasureCandidates{stage, kept.items});
    const Presorted by_estimate = work_.presort(longest, count, prospects.items,
                                                ProspectsOf{prospects}, HasHigherEstimate{reads_});
    const Lists<Region> regions =
        make_lists<Region>(count, ChooseProspects{stage, by_estimate, is_crowded_});
    work_.each(kept.items.size(), StartProspects{stage, regions});
    return {reads_, reference_, settings_, regions};
  }

  PairStage extend(const RegionStage& stage) {
    const size_t count = stage.regions.items.size();
    const WorkList opened = work_.make_work_list(count);
    is_mem() ? work_.each(count, ClipUngapped{{stage}, opened})
             : work_.each(count, ExtendUngapped{stage, opened});
    const Span<const u32> open = work_.close(opened);
    const WorkList found_poor = work_.make_work_list(open.size());
    if (is_mem()) {
      work_.each(open.size(), ClipNarrowly{{stage}, open});
      work_.each(open.size(), FindFarDiagonals{{stage}, open, found_poor});
    } else {
      work_.each(open.size(), ExtendNarrowly{stage, open, found_poor});
    }
    const Span<const u32> poor = work_.close(found_poor);
    const BandWorkers workers =
        work_.make_workers(poor.size(), shape_.longest_read, shape_.longest_gap, false);
    is_mem() ? work_.each(workers.count, ClipWidely{{stage}, poor, workers})
             : work_.each(workers.count, ExtendWidely{stage, poor, workers});
    work_.each(count, ValidateRegions{stage});
    return deduplicate(stage, is_deep());
  }

  RegionStage add_rescues(const PairStage& stage) {
    const size_t count = reads_.infos.size();
    const RegionStage next{reads_, reference_, settings_,
                           make_lists<Region>(count, CountWithRescues{{stage}})};
    const WorkList list = work_.make_work_list(next.regions.items.size());
    work_.each(count, ListWithRescues{{stage}, next.regions, list});
    const Span<const u32> rescues = work_.close(list);
    work_.each(rescues.size(), RescueMates{next, rescues});
    return next;
  }

  Workspace<Backend>& work_;
  const FmIndex& index_;
  const ReferenceView& reference_;
  AlignSettings settings_;
  Reads reads_;
  BatchShape shape_;
  Span<u32> counts_;
  Span<u8> is_crowded_;
  Span<Repetition> repetitions_;
};

}  // namespace warpwheel::detail
