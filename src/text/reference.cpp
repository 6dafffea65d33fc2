#include "text/reference.hpp"

#include <algorithm>

#include "text/packed_bases.hpp"

namespace warpwheel::detail {
namespace {

/// The first index from `at` whose letter fails `test`. Whole groups are tested without a branch.
template <class Test>
size_t skip_while(std::string_view letters, size_t at, Test test) {
  constexpr size_t group = 64;
  for (; at + group <= letters.size(); at += group) {
    u8 all = 1;
    for (size_t i = 0; i < group; ++i) all &= static_cast<u8>(test(letters[at + i]));
    if (all == 0) break;
  }
  while (at < letters.size() && test(letters[at])) ++at;
  return at;
}

std::vector<Hole> find_holes(const Reference& reference, ThreadPool& pool) {
  constexpr size_t piece = size_t{1} << 20;
  std::vector<std::vector<Hole>> found(ceil_div(reference.length(), piece));
  for_ranges(pool, reference.length(), piece, [&](size_t at, size_t end) {
    const std::string_view letters = reference.letters(0, end);
    std::vector<Hole>& own = found[at / piece];
    while ((at = skip_while(letters, at, [](char c) { return is_base(c); })) < end) {
      const char letter = letters[at];
      own.push_back({at, skip_while(letters, at, [=](char c) { return c == letter; }), letter});
      at = own.back().end;
    }
  });
  std::vector<Hole> holes;
  size_t record = 0;
  for (const std::vector<Hole>& part : found) {
    for (Hole rest : part) {
      for (; rest.begin < rest.end; rest.begin = holes.back().end) {
        while (reference.begin(record + 1) <= rest.begin) ++record;
        if (rest.begin == reference.begin(record) || holes.empty() ||
            holes.back().end != rest.begin || holes.back().letter != rest.letter)
          holes.push_back(rest);
        holes.back().end = std::min(rest.end, reference.begin(record + 1));
      }
    }
  }
  return holes;
}

}  // namespace

Reference::Reference(Sequences given, std::span<const size_t> file_ends, ThreadPool& pool)
    : sequences(std::move(given)), is_bare_header(records()) {
  for (size_t r = 0; r < records(); ++r)
    is_bare_header[r] = begin(r) == begin(r + 1) && !std::ranges::binary_search(file_ends, r + 1);
  sequences.remove_blanks(pool);
  holes = find_holes(*this, pool);
}

std::span<const Hole> Reference::holes_of(size_t record) const {
  const auto first_from = [&](u64 at) {
    return std::ranges::lower_bound(holes, at, {}, &Hole::begin);
  };
  return {first_from(begin(record)), first_from(begin(record + 1))};
}

}  // namespace warpwheel::detail
