// Takes one batch of reads through all stages. No result depends on the batch that a read is in.
#pragma once

#include "align/deepening.hpp"
#include "align/mem_reporting.hpp"
#include "align/search_pass.hpp"

namespace warpwheel::detail {

struct ChoicesOf : ChoiceStage {
  WW_INLINE Span<Choice> operator()(u32 read) const { return choices_of(read); }
};

template <class Backend>
class AlignPipeline {
 public:
  AlignPipeline(Backend& backend, const FmIndex& index, const ReferenceView& reference,
                const AlignSettings& settings, bool can_divide)
      : backend_(backend),
        work_(backend, can_divide),
        index_(index),
        reference_(reference),
        settings_(settings) {}

  /// Returns the fraction of the storage that the batch needed. @throw BatchTooLarge
  double run(const ReadsRequest& request, AlignedReads& aligned) {
    sums_ = take<StageChecksums>(1);
    fill(backend_, sums_, StageChecksums{0, 0, 0, 0});
    take_reads(request);
    if (settings_.mem.is_on) {
      settings_.mem.insert_costs = work_.to_device(settings_.mem.insert_costs);
      if (!settings_.mem.alt_records.empty())
        settings_.mem.alt_records = work_.to_device(settings_.mem.alt_records);
    }
    SearchPass<Backend> pass(work_, index_, reference_, settings_, reads_, shape_);
    const PairStage found =
        pass.run(request.first_number, settings_.wants_checksums ? sums_.data() : nullptr);
    const PairStage all = settings_.deepens() ? deepen(pass, found) : found;
    report(settings_.mem.is_on ? choose_parts(all, pass.repetitions()) : choose_reports(all),
           request.first_number, aligned);
    return work_.share_used();
  }

 private:
  template <class T>
  Span<T> take(size_t count) {
    return work_.template take<T>(count);
  }

  void take_reads(const ReadsRequest& request) {
    const ReadInfo& last = request.reads[request.reads.size() - 1];
    const u32 origin = request.reads[0].first_base;
    const size_t bases = last.first_base + ceil_div<size_t>(last.length, 32) * 32 - origin;
    reads_ = {work_.to_device(request.reads), work_.to_device(request.bases.subspan(origin, bases)),
              take<ReadWord>(bases / 16), origin};
    for (size_t r = 0; r < request.reads.size(); ++r) {
      const ReadInfo& read = request.reads[r];
      shape_ = {max_of<u32>(shape_.longest_read, read.length),
                max_of<u32>(shape_.longest_gap, read.longest_gap),
                shape_.has_pairs || read.role != Role::single};
    }
  }

  PairStage deepen(SearchPass<Backend>& pass, const PairStage& found) {
    const size_t count = reads_.infos.size();
    const Lists<ReadInfo> doubtful = work_.template make_lists<ReadInfo>(
        count, CountDoubtful{{found}, pass.crowded_reads()}, true);
    if (doubtful.items.empty()) return found;
    work_.each(count, ListDoubtful{{found}, doubtful});
    AlignSettings deeper = settings_;
    deeper.effort = settings_.deep_effort;
    const Reads again{doubtful.items, reads_.bases, reads_.words, reads_.origin};
    const JoinStage both{
        found,
        SearchPass<Backend>(work_, index_, reference_, deeper, again, shape_).run(0, nullptr),
        doubtful};
    const Lists<Region> joined = work_.template make_lists<Region>(count, CountJoined{both}, false);
    work_.each(count, ListJoined{both, joined});
    return pass.deduplicate({reads_, reference_, settings_, joined}, true);
  }

  ReportStage choose_parts(const PairStage& pairs, Span<const Repetition> repetitions) {
    const size_t count = reads_.infos.size();
    const size_t regions = pairs.regions.items.size();
    const StandingStage standing{pairs, repetitions, take<Standing>(regions),
                                 take<Rivalry>(regions)};
    const Span<ReadResult> results = take<ReadResult>(count);
    work_.each(count, GroupRivals{standing});
    work_.each(count, DecideParts{standing, results});
    const Lists<AlignmentRecord> reports =
        work_.template make_lists<AlignmentRecord>(count, CountReports{results}, true);
    const ReportStage stage{pairs, results, reports, take<u32>(reports.items.size())};
    standings_ = take<Standing>(reports.items.size());
    work_.each(count, ListParts{stage, standing.standings, standings_});
    return stage;
  }

  ReportStage choose_reports(const PairStage& pairs) {
    const size_t count = reads_.infos.size();
    const bool is_thorough = settings_.effort.is_thorough;
    const Span<ReadResult> results = take<ReadResult>(count);
    work_.each(count, Decide{pairs, results});
    const Lists<AlignmentRecord> reports =
        work_.template make_lists<AlignmentRecord>(count, CountReports{results}, !is_thorough);
    const size_t total = reports.items.size();
    const ReportStage stage{pairs, results, reports, take<u32>(total)};
    const ChoiceStage choosing{stage, take<Choice>(total)};
    work_.each(count, ListChoices{choosing});
    work_.each(
        count,
        ListReports{choosing, work_.presort(is_thorough ? Longest::thousands : Longest::few, count,
                                            choosing.choices, ChoicesOf{choosing}, IsBetter{})});
    return stage;
  }

  void report(const ReportStage& stage, u64 first_number, AlignedReads& aligned) {
    const size_t total = stage.reports.items.size();
    const Span<u32> gapped = take<u32>(2 * total);
    const Span<TraceNeeds> counter = take<TraceNeeds>(1);
    fill(backend_, counter, TraceNeeds{0, 0, 0, 0});
    work_.each(total, FindGappedExtensions{{stage}, gapped, counter.data()});
    const TraceNeeds needs = backend_.read(counter.data());
    const Span<Indel> indels = take<Indel>(needs.indels);
    const BandWorkers workers =
        work_.make_workers(needs.extensions, needs.rows, needs.half_width, true);
    fill(backend_, indels, Indel{0, 0});
    work_.each(workers.count,
               TraceBack{{stage}, gapped.subspan(0, needs.extensions), workers, indels});
    if (settings_.wants_checksums)
      work_.each(reads_.infos.size(),
                 SumScoresAndReports{stage, indels, standings_, first_number, sums_.data()});

    fetch(stage.results, aligned.results);
    fetch(stage.reports.items, aligned.reports);
    if (settings_.mem.is_on) fetch(standings_, aligned.standings);
    fetch(indels, aligned.indels);
    aligned.checksums = backend_.read(sums_.data());
    backend_.finish_downloads();
  }

  template <class T>
  void fetch(Span<T> values, LargeVector<T>& target) {
    target.resize(values.size());
    backend_.download(target.data(), values.data(), values.bytes());
  }

  Backend& backend_;
  Workspace<Backend> work_;
  const FmIndex& index_;
  const ReferenceView& reference_;
  AlignSettings settings_;  // its tables are on the device
  Span<Standing> standings_;
  Span<StageChecksums> sums_;
  Reads reads_{};
  BatchShape shape_;
};

}  // namespace warpwheel::detail
