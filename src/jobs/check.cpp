#include <fmt/format.h>

#include "jobs/placement.hpp"
#include "jobs/stage_clock.hpp"

namespace warpwheel {

using namespace detail;

namespace {

std::optional<std::string> describe(const CheckFindings& findings) {
  if (findings.row_out_of_range != 0) {
    return fmt::format("row {} holds a position past the text's end", ~findings.row_out_of_range);
  }
  if (findings.zeros != 1) {
    return fmt::format("position 0 occurs {} times, not once", findings.zeros);
  }
  if (findings.row_out_of_order != 0) {
    return fmt::format("row {} does not hold the suffix that the other rows put there",
                       ~findings.row_out_of_order);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> find_suffix_array_fault(std::span<const u8> text,
                                                   ConstIndexSpan positions, const Options& options,
                                                   Stats* stats) {
  const size_t n = text.size();
  if (positions.size() != n) {
    return fmt::format("there are {} positions for {} bytes of text", positions.size(), n);
  }
  Stats unwanted;
  Stats& record = stats != nullptr ? *stats : unwanted;
  record = {};
  record.length = n;
  StageClock clock(record, options);
  clock.stage("start");
  constexpr unsigned relative_speed = 16;
  const size_t copies = n + positions.bytes().size();
  Placement placement({n, bytes_to_check(n), bytes_to_check(n) + copies, relative_speed}, options);
  Engine& engine = placement.engine_for({text.data(), positions.bytes().data()});
  placement.describe(record);
  auto fault = n == 0 ? std::nullopt : describe(engine.check({text.data(), n}, positions, clock));
  clock.stop();
  return fault;
}

}  // namespace warpwheel
