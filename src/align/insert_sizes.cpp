#include "align/insert_sizes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "align/pairing.hpp"
#include "warpwheel/error.hpp"

namespace warpwheel::detail {
namespace {

InsertRange rounded_range(double least, double most, double mean, double deviation) {
  const auto whole = [](double value) {
    return static_cast<u32>(std::max(std::round(value), 1.0));
  };
  return {whole(least), whole(most), whole(mean * InsertRange::unit),
          whole(deviation * InsertRange::unit)};
}

InsertRange infer_range(std::vector<u32> sizes) {
  std::ranges::sort(sizes);
  const double lower = sizes[(sizes.size() + 1) / 4];
  const double upper = sizes[(3 * sizes.size() + 1) / 4];
  const double spread = upper - lower;
  std::erase_if(sizes,
                [&](u32 size) { return size < lower - 2 * spread || size > upper + 2 * spread; });
  u64 sum = 0;
  u64 squares = 0;
  for (const u64 size : sizes) {
    sum += size;
    squares += size * size;
  }
  const auto count = static_cast<double>(sizes.size());
  const double mean = static_cast<double>(sum) / count;
  const double deviation =
      std::sqrt(static_cast<double>(sizes.size() * squares - sum * sum)) / count;
  return rounded_range(std::min(lower - 3 * spread, mean - 4 * deviation),
                       std::max(upper + 3 * spread, mean + 4 * deviation), mean, deviation);
}

}  // namespace

InsertRange range_of(const InsertSizes& given) {
  constexpr double largest = 1'000'000;
  const double deviation = given.deviation.value_or(given.mean / 10);
  const double least = given.least ? *given.least : given.mean - 4 * deviation;
  const double most = given.most ? *given.most : given.mean + 4 * deviation;
  if (!(given.mean > 0 && deviation >= 0 && std::max({given.mean, deviation, most}) <= largest))
    throw InvalidArgument("-I takes a mean above 0, and inserts of up to 1000000 bases");
  if (least > most) throw InvalidArgument("-I: the least insert is above the most");
  return rounded_range(least, most, given.mean, deviation);
}

void InsertSample::add(const Alignment& first, const Standing& of_first, const Alignment& second,
                       const Standing& of_second) {
  constexpr u64 farthest = 10'000;
  const auto is_clear = [](const Alignment& own, const Standing& standing) {
    return 5 * standing.rival_score <= 4 * own.score();
  };
  const Insert insert(first, second);
  if (first.record == second.record && insert.size != 0 && insert.size <= farthest &&
      is_clear(first, of_first) && is_clear(second, of_second))
    sizes_[insert.orientation].push_back(static_cast<u32>(insert.size));
}

Array<InsertRange, orientations> InsertSample::ranges() const {
  size_t commonest = 0;
  for (const std::vector<u32>& sizes : sizes_) commonest = std::max(commonest, sizes.size());
  Array<InsertRange, orientations> found{};
  for (u32 o = 0; o < orientations; ++o) {
    if (sizes_[o].size() >= 10 && 20 * sizes_[o].size() >= commonest)
      found[o] = infer_range(sizes_[o]);
  }
  return found;
}

std::string InsertSample::log() const {
  constexpr std::array names{"FF", "FR", "RF", "RR"};
  std::string text = fmt::format(
      "[M::mem_pestat] # candidate unique pairs for (FF, FR, RF, RR): ({}, {}, {}, {})\n",
      sizes_[ff].size(), sizes_[fr].size(), sizes_[rf].size(), sizes_[rr].size());
  const Array<InsertRange, orientations> found = ranges();
  for (u32 o = 0; o < orientations; ++o) {
    const InsertRange& range = found[o];
    if (range.most == 0) continue;
    constexpr double unit = InsertRange::unit;
    text += fmt::format(
        "[M::mem_pestat] analyzing insert size distribution for orientation {}...\n"
        "[M::mem_pestat] mean and std.dev: ({:.2f}, {:.2f})\n"
        "[M::mem_pestat] low and high boundaries for proper pairs: ({}, {})\n",
        names[o], range.mean / unit, range.deviation / unit, range.least, range.most);
  }
  return text;
}

}  // namespace warpwheel::detail
