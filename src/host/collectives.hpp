// Collective operations of a team, on host memory. All MPI ranks must make the same calls.
#pragma once

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include "warpwheel/team.hpp"

namespace warpwheel::detail {

/// Where a rank's part starts when `count` items are divided equally, in whole granules. Rank
/// team.size gives the end.
inline std::uint64_t partition_begin(const Team& team, unsigned rank, std::uint64_t count,
                                     std::uint64_t granule = 1) {
  return std::min(count, (count + granule - 1) / granule * rank / team.size * granule);
}

template <class T>
T value_from(Team& team, unsigned owner, T value) {
  team.broadcast(std::as_writable_bytes(std::span(&value, 1)), owner);
  return value;
}

inline std::string string_from(Team& team, unsigned owner, std::string text) {
  text.resize(value_from(team, owner, text.size()));
  team.broadcast(std::as_writable_bytes(std::span(text)), owner);
  return text;
}

/// Returns every rank's value, indexed by rank. No rank returns until all have called.
template <class T>
std::vector<T> allgather(Team& team, const T& own) {
  std::vector<T> all(team.size, own);
  for (unsigned owner = 0; owner < team.size; ++owner) all[owner] = value_from(team, owner, own);
  return all;
}

inline void barrier(Team& team) { allgather(team, char{}); }

inline std::uint64_t allreduce_min(Team& team, std::uint64_t own) {
  return std::ranges::min(allgather(team, own));
}

/// Returns the sums of all ranks' values, index by index.
inline std::vector<std::uint64_t> allreduce_sum(Team& team, const std::vector<std::uint64_t>& own) {
  std::vector<std::uint64_t> sums(own.size());
  for (unsigned owner = 0; owner < team.size; ++owner) {
    std::vector<std::uint64_t> values = own;
    team.broadcast(std::as_writable_bytes(std::span(values)), owner);
    std::ranges::transform(sums, values, sums.begin(), std::plus());
  }
  return sums;
}

/// The sum of the counts of earlier ranks, for each rank and for the end.
inline std::vector<std::uint64_t> exclusive_scan_ranks(Team& team, std::uint64_t own_count) {
  std::vector<std::uint64_t> starts = allgather(team, own_count);
  starts.push_back(0);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::uint64_t{0});
  return starts;
}

/// Each rank's `items` start with `count` of its own. Afterwards `items` holds those of all ranks,
/// in rank order.
template <class T>
void concatenate(Team& team, std::span<T> items, size_t count) {
  const std::vector<std::uint64_t> starts = exclusive_scan_ranks(team, count);
  if (starts[team.rank] != 0)
    std::copy_backward(items.begin(), items.begin() + count, items.begin() + starts[team.rank + 1]);
  for (unsigned owner = 0; owner < team.size; ++owner)
    team.broadcast(
        std::as_writable_bytes(items.subspan(starts[owner], starts[owner + 1] - starts[owner])),
        owner);
}

}  // namespace warpwheel::detail
