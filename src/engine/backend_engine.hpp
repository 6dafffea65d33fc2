// The Engine over any back end. Including this compiles all of the algorithms.
#pragma once

#include "bwt/forward_blocks.hpp"
#include "bwt/forward_set.hpp"
#include "bwt/induced_jobs.hpp"
#include "bwt/inverse_blocks.hpp"
#include "engine/engine.hpp"
#include "io/deflate/batch_deflater.hpp"
#include "match/match_filter.hpp"
#include "suffix/checker.hpp"

namespace warpwheel::detail {

/// The searcher, aligners and deflater are each compiled in a file of their own for each back end.
/// A shared_ptr lets their types stay incomplete here.
template <class Backend>
std::shared_ptr<Searcher> make_searcher(Backend& backend);
template <class Backend>
std::shared_ptr<ReadAligner> make_aligner(Backend& backend);
template <class Backend>
std::shared_ptr<BatchDeflater> make_deflater(Backend& backend);
template <class Backend>
std::shared_ptr<wga::LegAligner> make_leg_aligner(Backend& backend);

/// Texts too long for positions of type `Narrow` get 64-bit ones.
template <class Backend, class Narrow = u32>
class BackendEngine final : public Engine {
 public:
  template <class... Arguments>
  explicit BackendEngine(const EngineSetup& setup, Arguments... arguments)
      : backend_(setup.storage_bytes, setup.threads, arguments...),
        tuning_(fit_to_shared_memory(setup.tuning, backend_.shared_limit())) {
    if constexpr (!Backend::is_gpu) {
      const auto spread = [this](size_t count, const Workers::Task& task) {
        backend_.for_each(count, std::cref(task), true);
      };
      const auto threads = static_cast<unsigned>(backend_.resident_threads());
      inducer_ = {setup.strategy, {threads, spread}, setup.induce_sizes};
    }
  }

  u64 forward(const ForwardRequest& request, Monitor& monitor) override {
    Call call(backend_, monitor, request.text.length >= least_timed_length);
    if (const auto primary = induce_forward(inducer_, request, call, backend_.arena()))
      return *primary;
    return run_forward<Narrow>(backend_, request, tuning_, call, backend_.arena());
  }

  bool inverse(const InverseRequest& request, Monitor& monitor) override {
    Call call(backend_, monitor, request.transform.size() >= least_timed_length);
    return run_inverse(backend_, request, tuning_, call, backend_.arena());
  }

  void forward_blocks(const BlocksRequest& request, Span<u64> primaries,
                      Monitor& monitor) override {
    std::vector<Batch> batches;  // transfers may use it until the call has ended
    Call call(backend_, monitor);
    if (induce_blocks(inducer_, request, primaries, call, backend_.arena())) return;
    run_forward_blocks<Narrow>(backend_, request, primaries, batches, tuning_, call);
  }

  std::pair<size_t, size_t> inverse_blocks(const BlocksRequest& request, Span<const u64> primaries,
                                           Monitor& monitor) override {
    std::vector<Batch> batches;  // transfers may use it until the call has ended
    Call call(backend_, monitor);
    return run_inverse_blocks(backend_, request, primaries, batches, tuning_, call);
  }

  void forward_set(const SetRequest& request, Monitor& monitor) override {
    Call call(backend_, monitor);
    run_forward_set<Narrow>(backend_, request, tuning_, inducer_, call);
  }

  void match(const MatchRequest& request, SortedMatches& sorted, Monitor& monitor) override {
    Call call(backend_, monitor);
    run_match<Narrow>(backend_, request, tuning_, inducer_, sorted, call);
  }

  Searcher& searcher() override {
    if (!searcher_) searcher_ = make_searcher(backend_);
    return *searcher_;
  }

  ReadAligner& aligner() override {
    if (!aligner_) aligner_ = make_aligner(backend_);
    return *aligner_;
  }

  BatchDeflater* deflater() override {
    if constexpr (Backend::is_gpu) {
      if (!deflater_ && backend_.arena().bytes_left() >= least_deflate_bytes)
        deflater_ = make_deflater(backend_);
    }
    return deflater_.get();
  }

  wga::LegAligner& leg_aligner() override {
    if (!leg_aligner_) leg_aligner_ = make_leg_aligner(backend_);
    return *leg_aligner_;
  }

  size_t spilled_bytes() override { return backend_.spills().bytes_held(); }

  CheckFindings check(Span<const u8> text, ConstIndexSpan positions, Monitor& monitor) override {
    Call call(backend_, monitor);
    call.stage("check");
    return positions.wide().empty() ? check_as(text, positions.narrow().data(), call)
                                    : check_as(text, positions.wide().data(), call);
  }

 private:
  /// On shorter texts, waiting between the stages would itself be a good part of their time.
  static constexpr u64 least_timed_length = 16 << 20;

  /// Holds the back end for a call, and lets queued work finish so that it counts in its own stage.
  class Call final : public Monitor {
   public:
    Call(Backend& backend, Monitor& monitor, bool waits = true)
        : backend_(backend), scope_(backend), monitor_(monitor), waits_(waits) {}
    void stage(std::string_view name) override {
      if (waits_) backend_.finish();
      monitor_.stage(name);
    }
    void progress(double fraction) override { monitor_.progress(fraction); }

   private:
    Backend& backend_;
    typename Backend::Scope scope_;
    Monitor& monitor_;
    bool waits_;
  };

  template <class Index>
  CheckFindings check_as(Span<const u8> text, const Index* positions, Monitor& monitor) {
    return Checker<Backend, Index>(backend_, text, {positions, text.size()}).run(monitor);
  }

  Backend backend_;
  Tuning tuning_;
  Inducer inducer_;
  std::shared_ptr<Searcher> searcher_;
  std::shared_ptr<ReadAligner> aligner_;
  std::shared_ptr<BatchDeflater> deflater_;
  std::shared_ptr<wga::LegAligner> leg_aligner_;
};

}  // namespace warpwheel::detail
