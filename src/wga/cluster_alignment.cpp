#include "wga/cluster_alignment.hpp"

#include <numeric>

#include "backend/host_loops.hpp"
#include "wga/fusion.hpp"
#include "wga/stretches.hpp"

namespace warpwheel::detail::wga {
namespace {

struct PairJob {
  std::span<const Piece> pieces;
  std::unique_ptr<Fusion> fusion = nullptr;
  std::vector<PieceExtension*> guessed = {};
  std::vector<GenomeAlignment> alignments = {};
  i64 first_in_query = 0;

  PairNumber pair() const { return pieces[0].pair; }
};

std::vector<PairJob> jobs_of(std::span<const Piece> pieces) {
  std::vector<PairJob> jobs;
  for (size_t begin = 0, end = 0; begin < pieces.size(); begin = end) {
    i64 first = pieces[begin].begin.query;
    for (; end < pieces.size() && pieces[end].pair == pieces[begin].pair; ++end)
      first = min_of(first, pieces[end].begin.query);
    jobs.push_back({.pieces = pieces.subspan(begin, end - begin), .first_in_query = first});
  }
  return jobs;
}

/// Lets each extension take about three times as many legs again as it has had. One that a later
/// pass does not need has then wasted little. A few extensions may take more, which saves passes.
void run_extensions(std::span<PieceExtension* const> extensions, CourseRunner& runner,
                    ThreadPool& pool) {
  constexpr u64 spare_legs = 32768;
  struct Turn {
    PieceExtension* extension;
    u64 most_legs;
  };
  std::vector<Turn> turns;
  turns.reserve(extensions.size());
  for (PieceExtension* extension : extensions)
    turns.push_back({extension, 4 * u64{extension->legs()} + 6 + spare_legs / extensions.size()});
  LargeVector<Course> courses(turns.size());
  while (!turns.empty()) {
    courses.resize(turns.size());
    for_ranges(pool, turns.size(), 4096, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) courses[i] = turns[i].extension->course();
    });
    const Paths paths = runner.run(courses);
    for_ranges(pool, turns.size(), 256, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) {
        PieceExtension& extension = *turns[i].extension;
        extension.advance(paths.ends[i], paths.gaps_of(i));
        if (extension.is_done() || extension.legs() >= turns[i].most_legs) turns[i] = {};
      }
    });
    std::erase_if(turns, [](const Turn& turn) { return turn.extension == nullptr; });
  }
}

void fuse(std::span<PairJob> jobs, const Genomes& genomes, const NucmerOptions& options,
          CourseRunner& runner, ThreadPool& pool, Monitor& monitor) {
  std::vector<PairJob*> open;
  for (PairJob& job : jobs) open.push_back(&job);
  while (!open.empty()) {
    monitor.stage("fuse");
    const size_t grain = open.size() / 4096 + 1;
    pool.run(ceil_div(open.size(), grain), [&](size_t task, unsigned /*worker*/) {
      for (size_t i = task * grain; i < min_of(open.size(), (task + 1) * grain); ++i) {
        PairJob& job = *open[i];
        if (!job.fusion) job.fusion = std::make_unique<Fusion>(job.pieces, genomes, options);
        job.guessed = job.fusion->pass();
        if (job.guessed.empty()) job.alignments = std::exchange(job.fusion, {})->alignments();
      }
    });
    std::erase_if(open, [](const PairJob* job) { return job->guessed.empty(); });
    monitor.stage("extend");
    std::vector<PieceExtension*> guessed;
    for (const PairJob* job : open)
      guessed.insert(guessed.end(), job->guessed.begin(), job->guessed.end());
    run_extensions(guessed, runner, pool);
  }
}

std::vector<GenomeAlignment> in_delta_order(std::span<PairJob> jobs, ThreadPool& pool) {
  std::ranges::sort(jobs, {}, [](const PairJob& job) {
    return std::tuple(job.pair().query(), job.pair().record, job.pair().strand);
  });
  std::vector<PairJob*> blocks;  // the first strand of each query with each record
  for (PairJob& job : jobs) {
    if (blocks.empty() || blocks.back()->pair().query() != job.pair().query() ||
        blocks.back()->pair().record != job.pair().record) {
      blocks.push_back(&job);
    } else {
      std::ranges::move(job.alignments, std::back_inserter(blocks.back()->alignments));
    }
  }
  std::ranges::sort(blocks, {}, [](const PairJob* job) {
    return std::tuple(job->pair().strand, job->first_in_query, job->pair().record);
  });
  const auto place_of = [](const GenomeAlignment& a) {
    return std::tuple(a.reference_begin, a.reverse, a.query_begin, a.reference_end, a.query_end);
  };
  pool.run(blocks.size(), [&](size_t block, unsigned /*worker*/) {
    std::vector<GenomeAlignment>& own = blocks[block]->alignments;
    std::ranges::stable_sort(own, {}, place_of);
    const auto are_twins = [&](const auto& a, const auto& b) { return place_of(a) == place_of(b); };
    own.erase(std::unique(own.begin(), own.end(), are_twins), own.end());
  });
  std::vector<GenomeAlignment> all;
  for (PairJob* block : blocks) std::ranges::move(block->alignments, std::back_inserter(all));
  return all;
}

void count_columns(std::span<GenomeAlignment> alignments, const Genomes& genomes,
                   ThreadPool& pool) {
  const Stretches stretches(alignments, genomes);
  for_ranges(pool, stretches.size(), Stretches::per_task, [&](size_t begin, size_t end) {
    u64 columns = 0;
    u64 errors = 0;
    u64 equal_unknown = 0;
    stretches.for_each(begin, end, [&](const Stretch& stretch, const GenomeAlignment& /*own*/) {
      columns += stretch.length + std::abs(stretch.gap);
      errors += std::abs(stretch.gap);
      stretches.for_unmatched(
          stretch, [&](i64 /*offset*/, bool is_equal) { ++(is_equal ? equal_unknown : errors); });
      if (++begin != end && stretch.gap != 0) return;
      GenomeAlignment& alignment = alignments[stretch.alignment];
      atomic_add(alignment.columns, std::exchange(columns, 0));
      atomic_add(alignment.errors, std::exchange(errors, 0));
      atomic_add(alignment.equal_unknown, std::exchange(equal_unknown, 0));
    });
  });
}

}  // namespace

std::vector<GenomeAlignment> align_clusters(const Clusters& clusters, const Genomes& genomes,
                                            const NucmerOptions& options, LegAligner& aligner,
                                            ThreadPool& pool, Monitor& monitor) {
  monitor.stage("bridge");
  CourseRunner runner(genomes, options.break_length, aligner, pool);
  const Pieces pieces =
      align_within_clusters(clusters, genomes, options.break_length, runner, pool);
  std::vector<PairJob> jobs = jobs_of(pieces.list);
  fuse(jobs, genomes, options, runner, pool, monitor);
  monitor.stage("count");
  std::vector<GenomeAlignment> alignments = in_delta_order(jobs, pool);
  count_columns(alignments, genomes, pool);
  return alignments;
}

}  // namespace warpwheel::detail::wga
