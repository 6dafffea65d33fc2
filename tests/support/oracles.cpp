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

Positions sampled_rows(const Positions& suffix_array, size_t step) {
  Positions rows((suffix_array.size() + step - 1) / step);
  for (std::uint32_t row = 0; row < suffix_array.size(); ++row) {
    if (suffix_array[row] % step == 0) rows[suffix_array[row] / step] = row + 1;
  }
  return rows;
}

}  // namespace warpwheel::test
