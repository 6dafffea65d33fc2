#include "support/oracles.hpp"

#include <divsufsort.h>

#include <algorithm>
#include <numeric>

namespace warpwheel::test {

Positions sort_by_brute_force(const Text& text) {
  Positions positions(text.size());
  std::iota(positions.begin(), positions.end(), 0);
  std::sort(positions.begin(), positions.end(), [&](std::uint32_t a, std::uint32_t b) {
    const auto [in_a, in_b] =
        std::mismatch(text.begin() + a, text.end(), text.begin() + b, text.end());
    return in_b != text.end() && (in_a == text.end() || *in_a < *in_b);
  });
  return positions;
}

Positions sort_by_divsufsort(const Text& text) {
  std::vector<saidx_t> positions(text.size());
  divsufsort(text.data(), positions.data(), static_cast<saidx_t>(text.size()));
  return {positions.begin(), positions.end()};
}

Transform transform_by_divsufsort(const Text& text) {
  Transform result{Text(text.size())};
  result.primary =
      divbwt(text.data(), result.bytes.data(), nullptr, static_cast<saidx_t>(text.size()));
  return result;
}

Positions sort_rotations(const Text& text) {
  const size_t n = text.size();
  std::vector<std::pair<std::uint64_t, std::uint32_t>> rows(n);
  std::vector<std::uint64_t> ranks(text.begin(), text.end());
  for (size_t depth = 1;; depth *= 2) {
    for (std::uint32_t i = 0; i < n; ++i) rows[i] = {ranks[i] << 32 | ranks[(i + depth) % n], i};
    std::sort(rows.begin(), rows.end());
    size_t rank = 0;
    for (size_t row = 0; row < n; ++row) {
      if (row > 0 && rows[row].first != rows[row - 1].first) ++rank;
      ranks[rows[row].second] = rank;
    }
    if (2 * depth >= n || rank + 1 == n) break;
  }
  Positions positions;
  for (const auto& row : rows) positions.push_back(row.second);
  return positions;
}

Transform transform_rotations(const Text& text) {
  Transform result;
  for (const std::uint32_t position : sort_rotations(text)) {
    if (position == 0) result.primary = result.bytes.size();
    result.bytes.push_back(text[(position + text.size() - 1) % text.size()]);
  }
  return result;
}

Positions common_prefixes(const Text& text, const Positions& suffix_array, bool cyclic) {
  const size_t n = text.size();
  const Positions rows = sampled_rows(suffix_array, 1);
  Positions lengths(n);
  for (size_t i = 0, length = 0; i<n; ++i, length -= length> 0 ? 1 : 0) {
    const size_t row = rows[i] - 1;
    if (row == 0) {
      length = 0;
      continue;
    }
    const size_t j = suffix_array[row - 1];
    // What one of two equal rotations shares says nothing of the next position's neighbour.
    if (cyclic && length != 0 && length + 1 == n &&
        (rows[i - 1] < 2 || j != suffix_array[rows[i - 1] - 2] + size_t{1}))
      length = 0;
    while (length < (cyclic ? n : n - std::max(i, j)) &&
           text[(i + length) % n] == text[(j + length) % n])
      ++length;
    lengths[row] = static_cast<std::uint32_t>(length);
  }
  return lengths;
}

Positions sampled_rows(const Positions& suffix_array, size_t step) {
  Positions rows((suffix_array.size() + step - 1) / step);
  for (std::uint32_t row = 0; row < suffix_array.size(); ++row) {
    if (suffix_array[row] % step == 0) rows[suffix_array[row] / step] = row + 1;
  }
  return rows;
}

}  // namespace warpwheel::test
