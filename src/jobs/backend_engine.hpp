// The Engine over any back end. Including this compiles all of the algorithms.
#pragma once

#include "bwt/forward.hpp"
#include "bwt/inverse.hpp"
#include "jobs/engine.hpp"

namespace warpwheel::detail {

template <class Backend>
class BackendEngine final : public Engine {
 public:
  template <class... Arguments>
  explicit BackendEngine(const EngineSetup& setup, Arguments... arguments)
      : backend_(setup.storage_bytes, setup.threads, arguments...),
        tuning_(fit_to_shared_memory(setup.tuning, backend_.shared_limit())) {}

  u64 forward(const ForwardRequest& request, Monitor& monitor) override {
    Call call(backend_, monitor);
    return ForwardJob<Backend>(backend_, request).run(tuning_, call);
  }

  bool inverse(Span<const u8> transform, u32 primary, u8* text, Monitor& monitor) override {
    Call call(backend_, monitor);
    return invert_bwt(backend_, transform, primary, text, tuning_, call);
  }

  CheckFindings check(Span<const u8> text, ConstIndexSpan positions, Monitor& monitor) override {
    Call call(backend_, monitor);
    call.stage("check");
    return positions.wide().empty() ? check_as(text, positions.narrow().data())
                                    : check_as(text, positions.wide().data());
  }

 private:
  /// Holds the back end for a call, and lets queued work finish so that it counts in its own stage.
  class Call final : public Monitor {
   public:
    Call(Backend& backend, Monitor& monitor)
        : backend_(backend), scope_(backend), monitor_(monitor) {}
    void stage(std::string_view name) override {
      backend_.finish();
      monitor_.stage(name);
    }
    void progress(double fraction) override { monitor_.progress(fraction); }

   private:
    Backend& backend_;
    typename Backend::Scope scope_;
    Monitor& monitor_;
  };

  template <class Index>
  CheckFindings check_as(Span<const u8> text, const Index* positions) {
    Arena arena = backend_.arena();
    const Span<const u8> own_text = bring_in(backend_, text, arena);
    const auto own_positions = bring_in(backend_, Span<const Index>(positions, text.size()), arena);
    return check_suffix_array(backend_, own_text, own_positions, arena);
  }

  Backend backend_;
  Tuning tuning_;
};

}  // namespace warpwheel::detail
