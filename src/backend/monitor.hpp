// How an algorithm tells its caller what it is doing.
#pragma once

#include <string_view>

namespace warpwheel::detail {

class Monitor {
 public:
  virtual ~Monitor() = default;
  /// The work so far is finished, and the stage of this name begins.
  virtual void stage(std::string_view name) = 0;
  /// About this fraction of the whole call is done. May throw, to stop the call.
  virtual void progress(double fraction) = 0;
};

/// For a part of a job whose own stages would mean little to the caller.
class Unreported final : public Monitor {
 public:
  void stage(std::string_view /*name*/) override {}
  void progress(double /*fraction*/) override {}
};

}  // namespace warpwheel::detail
