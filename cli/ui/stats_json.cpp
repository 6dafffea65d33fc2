#include "ui/stats_json.hpp"

#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>

namespace warpwheel::cli {

namespace {

/// getrusage would count the peak of the process that started this one.
std::uint64_t peak_resident_bytes() {
  std::ifstream status("/proc/self/status");
  std::uint64_t kilobytes = 0;
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  status >> kilobytes;
  return kilobytes * 1024;
}

}  // namespace

std::string stats_json(std::string_view command, const Stats& stats, double seconds,
                       const Team* team) {
  using Json = nlohmann::ordered_json;
  Json json{{"command", command},       {"version", version()},   {"device", stats.device.name()},
            {"threads", stats.threads}, {"length", stats.length}, {"seconds", seconds},
            {"stages", Json::array()}};
  for (const Stats::Stage& stage : stats.stages)
    json["stages"].push_back({{"name", stage.name}, {"seconds", stage.seconds}});
  for (const Stats::Checksum& sum : stats.checksums)
    json["checksums"][std::string(sum.stage)] = fmt::format("{:016x}", sum.value);
  if (const auto& summary = stats.deduplication) {
    json["documents"] = {{"before", summary->documents_before},
                         {"after", summary->documents_after}};
    json["bytes"] = {{"before", summary->bytes_before}, {"after", summary->bytes_after}};
    json["passages"] = Json::array();
    for (const Stats::Passage& passage : summary->passages)
      json["passages"].push_back({{"count", passage.count}, {"text", passage.text}});
  }
  if (team != nullptr) {
    json["team"] = {{"rank", team->rank},
                    {"size", team->size},
                    {"sent_bytes", team->traffic.sent_bytes},
                    {"received_bytes", team->traffic.received_bytes},
                    {"exchange_seconds", team->traffic.seconds}};
  }
  const bool on_gpu = stats.device.kind == Device::Kind::cuda;
  json["peak_memory"] = {{"host_bytes", peak_resident_bytes()},
                         {"device_bytes", on_gpu ? stats.storage_bytes : 0},
                         {"working_bytes", stats.storage_bytes},
                         {"spilled_bytes", stats.spilled_bytes}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace warpwheel::cli
