// Implements GenomeAligner, and the GenomeEngine that it shares with the `nucmer` job.
#include <fmt/format.h>

#include <cmath>

#include "engine/genome_engine.hpp"
#include "formats/genome_lines.hpp"
#include "host/quoting.hpp"
#include "host/resources.hpp"
#include "wga/array_thinner.hpp"
#include "wga/cluster_alignment.hpp"
#include "wga/tandem_arrays.hpp"

namespace warpwheel {

using namespace detail;

namespace {

void require_countable(std::span<const NamedSequence> records) {
  if (records.size() >> 31 != 0)
    throw InvalidArgument("the reference, and a batch of queries, must have under 2^31 records");
}

}  // namespace

void detail::require_valid(const NucmerOptions& aligning) {
  if (aligning.min_match == 0) throw InvalidArgument("a match has at least one letter");
  if (aligning.break_length == 0 || aligning.break_length > NucmerOptions::max_break_length) {
    throw InvalidArgument(
        fmt::format("the break length must be from 1 to {}", NucmerOptions::max_break_length));
  }
  if (!std::isfinite(aligning.diagonal_factor) || aligning.diagonal_factor < 0)
    throw InvalidArgument("the diagonal factor must be a number from 0 up");
}

GenomeEngine::GenomeEngine(std::span<const NamedSequence> reference, const NucmerOptions& aligning,
                           u64 batch_symbols, const Options& options, ThreadPool& pool,
                           StageClock& clock)
    : reference_(reference),
      aligning_(aligning),
      pool_(pool),
      clock_(clock),
      finder_(reference, {aligning.mode, aligning.min_match, aligning.strands, true}, batch_symbols,
              options, pool, clock) {
  require_valid(aligning);
  require_countable(reference);
  if (wga::may_thin_arrays(aligning)) reference_arrays_ = wga::find_tandem_arrays(reference, pool);
}

std::vector<GenomeAlignment> GenomeEngine::align(std::span<const NamedSequence> queries) {
  require_countable(queries);
  std::vector<wga::TandemArray> query_arrays;
  if (!reference_arrays_.empty()) query_arrays = wga::find_tandem_arrays(queries, pool_);
  wga::Genomes genomes{reference_, queries, reference_arrays_, query_arrays};
  std::vector<wga::ArrayPair> thinned;
  wga::Clusterer clusterer(genomes, aligning_, pool_);
  for (u64 first = 0, query = 0; query < queries.size();) {
    MatchBatch batch =
        naming(fmt::format("with the query {} of {} letters", printable(queries[query].name),
                           queries[query].letters.size()),
               [&] { return finder_.sort(queries, first); });
    clock_.stage("list");
    std::ranges::copy(wga::thin_arrays(batch, genomes, wga::ThinningRule(aligning_), pool_),
                      std::back_inserter(thinned));
    finder_.list(batch, pool_, [&](std::span<const Match> matches) {
      clock_.stage("cluster");
      clusterer.add(matches);
      clock_.stage("list");
    });
    first = batch.strands.end();
    query = batch.strands.query_of(first);
  }
  clock_.stage("cluster");
  const wga::Clusters clusters = clusterer.finish();
  if (clusters.anchors().empty()) return {};
  genomes.thinned = thinned;
  return wga::align_clusters(clusters, genomes, aligning_, finder_.engine().leg_aligner(), pool_,
                             clock_);
}

std::string GenomeAlignment::cigar() const { return wga::cigar_of(*this); }

struct GenomeAligner::State {
  State(std::span<const NamedSequence> given_reference, const NucmerOptions& aligning,
        Options given)
      : reference(given_reference.begin(), given_reference.end()),
        options(std::move(given)),
        pool(thread_count(options.threads)),
        clock(stats, options),
        engine(reference, aligning, match_batch_symbols(joined_length(reference), options), options,
               pool, clock) {
    require_device(options);
    engine.describe(stats);
  }

  std::vector<NamedSequence> reference;
  Options options;
  ThreadPool pool;
  Stats stats;
  StageClock clock;
  GenomeEngine engine;
};

GenomeAligner::GenomeAligner(std::span<const NamedSequence> reference,
                             const NucmerOptions& aligning, const Options& options)
    : state_(std::make_unique<State>(reference, aligning, options)) {}
GenomeAligner::GenomeAligner(GenomeAligner&& other) noexcept = default;
GenomeAligner& GenomeAligner::operator=(GenomeAligner&& other) noexcept = default;
GenomeAligner::~GenomeAligner() = default;

const Stats& GenomeAligner::stats() const { return state_->stats; }

std::vector<GenomeAlignment> GenomeAligner::align(std::span<const NamedSequence> queries) {
  const ThreadPool::Scope shared_threads(state_->pool);
  std::vector<GenomeAlignment> alignments = state_->engine.align(queries);
  state_->clock.stop();
  state_->engine.describe(state_->stats);
  for (const NamedSequence& query : queries) state_->stats.length += query.letters.size();
  return alignments;
}

}  // namespace warpwheel
