// Decides which suffixes are induced rather than sorted.
//
// The suffixes that start with code c are in the order of the suffixes that follow that c. So if
// the following suffix lies in an earlier row, a suffix's row costs one step of a counting sort, as
// in Itoh and Tanaka's two-stage sort. About half of all suffixes are of that kind.
//
// Rows are induced in a few steps, so that each step is parallel. Each code c has a limit, and the
// suffix cx is induced if the head of x is below that limit. The induced suffixes thus come first
// among those that start with c. The limit is the first code of a group of neighbouring codes, or
// cc if c is frequent; each different limit ends a step.
//
// Cost: one scan of the text.
#pragma once

#include <vector>

#include "backend/arena.hpp"
#include "segsort/sample_index.hpp"
#include "text/packed_text.hpp"
#include "text/symbol_counts.hpp"

namespace warpwheel::detail {

using CodeTable = Array<u32, byte_values>;

/// The parts of a code's rows, in order. Only a code c with the limit cc has a second part: the
/// suffixes ccx, which are induced from the first part.
enum RowPart : u32 { first_induced, second_induced, sorted_part, row_parts };

/// Sets a bit for each induced suffix, and counts the rows in each part of each code.
struct MarkInduced {
  static constexpr u32 max_threads = 256;
  static constexpr bool has_max_threads = true;
  static constexpr u32 groups = 1024;  // groups of 32 positions in each thread block
  PackedText text;
  CodeTable limits;
  Span<u32> marks;
  Span<u32> sizes;  // by code, then by part

  Grid grid() const {
    return {ceil_div<size_t>(marks.size(), groups), max_threads,
            shared_size<u32>(byte_values) + shared_size<u32>(sizes.size())};
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    const auto parts = static_cast<u32>(sizes.size());
    u32* own_limits = block.template shared<u32>(byte_values);
    u32* counts = block.template shared<u32>(parts);
    const size_t first = block.index() * groups;
    block.for_each(parts, [&](u32 i) {
      counts[i] = 0;
      if (i <= text.max_code) own_limits[i] = limits[i];
    });
    block.for_each(static_cast<u32>(min_of<size_t>(groups, marks.size() - first)), [&](u32 g) {
      const u64 position = 32 * (first + g);
      const auto present = static_cast<u32>(low_bits(text.length - position));
      u32 induced = 0;
      text.for_heads_of_group(position, [&](u32 bit, u32 head) {
        const u32 code = head >> (32 - text.bits);
        const u32 next = head << text.bits;
        const u32 is_induced = next < own_limits[code] ? 1 : 0;
        const u32 is_single = next >> (32 - text.bits) != code ? 1 : 0;
        const u32 part = sorted_part - (is_induced << is_single);
        induced |= bit & (0 - is_induced);
        if ((present & bit) != 0) Block::add(counts[code * row_parts + part], 1);
      });
      marks[first + g] = induced;
    });
    block.for_each(parts, [&](u32 i) {
      if (counts[i] != 0) atomic_add(sizes[i], counts[i]);
    });
  }
};

/// Chooses limits that give about `steps` steps of equal size, from the codes in a sample.
inline CodeTable choose_limits(const CodeTable& counts, u32 samples, u32 bits, u32 steps) {
  CodeTable limits{};
  for (u32 code = 0, group = 0, in_group = 0; code < 1U << bits; in_group += counts[code++]) {
    if (counts[code] != 0 && (in_group + counts[code]) * steps > samples) {
      group = code;
      in_group = 0;
    }
    const bool is_frequent = group == code && counts[code] * min_of(steps, 8U) >= samples;
    limits[code] = group << (32 - bits) | (is_frequent ? code << (32 - 2 * bits) : 0);
  }
  return limits;
}

struct InductionPlan {
  /// Rows that are all induced or all sorted. Each code has one run of each kind, in that order.
  struct Run {
    u32 first_row;
    u32 first_of_kind;  // the number of earlier rows of its kind
    u32 first_tile;
  };
  /// The rows of a step are complete once those of the earlier steps have induced theirs.
  struct Step {
    u32 end_row;
    u32 first_code;  // the step induces no suffix that starts with a lower code
  };

  Span<const u32> marks;  // a bit for each induced suffix
  std::vector<Run> runs;  // followed by an empty run of each kind
  std::vector<Step> steps;
  u32 first_code;  // the code of the text's first symbol

  u32 induced_rows() const { return runs[runs.size() - 2].first_of_kind; }
  u32 sorted_rows() const { return runs.back().first_of_kind; }

  /// The row of the k-th sorted suffix, or the text's length if there are only k.
  u32 row_of_sorted(u32 k) const {
    size_t run = runs.size() - 1;
    while (runs[run].first_of_kind > k) run -= 2;
    const Run found = runs[run];
    return found.first_row + (k - found.first_of_kind);
  }
};

/// Plans the induction of a text whose codes have up to 8 bits. The marks stay in `arena`.
template <class Backend>
InductionPlan plan_induction(Backend& backend, const PackedText& text, u32 steps, u32 tile_rows,
                             Arena& arena) {
  struct Sample {
    CodeTable counts;
    u32 first_code;
  };
  using Sizes = Array<u32, byte_values * row_parts>;
  const u32 codes = text.max_code + 1;
  const Span<u32> marks = arena.take<u32>(ceil_div<size_t>(text.length, 32));
  const Span<u32> counts = Arena(arena).take<u32>(byte_values * row_parts);
  const auto samples = static_cast<u32>(min_of<u64>(text.length, 4096));
  fill(backend, counts, 0U);
  backend.for_each(samples, [=] WW_HD(size_t k) {
    atomic_add(counts[text.code(sample_index(static_cast<u32>(k), samples, text.length, 0))], 1);
    if (k == 0) counts[byte_values] = text.code(0);
  });
  const Sample sample = backend.read_and_clear(reinterpret_cast<Sample*>(counts.data()));
  const CodeTable limits = choose_limits(sample.counts, samples, text.bits, steps);
  backend.launch(MarkInduced{text, limits, marks, counts.subspan(0, codes * row_parts)});
  const Sizes sizes = backend.read(reinterpret_cast<const Sizes*>(counts.data()));

  InductionPlan plan{marks, {}, {}, sample.first_code};
  u32 row = 0;
  u32 tile = 0;
  Array<u32, 2> of_kind{};
  for (u32 code = 0; code <= codes; ++code) {
    const auto size = [&](RowPart part) {
      return code < codes ? sizes[code * row_parts + part] : 0;
    };
    if (code == codes || (code != 0 && limits[code] >> (32 - text.bits) == code))
      plan.steps.push_back({row, code});
    if (size(second_induced) != 0) plan.steps.push_back({row + size(first_induced), code});
    const Array<u32, 2> rows{size(first_induced) + size(second_induced), size(sorted_part)};
    for (u32 kind = 0; kind < 2; ++kind) {
      plan.runs.push_back({row, of_kind[kind], tile});
      row += rows[kind];
      of_kind[kind] += rows[kind];
      tile += ceil_div(rows[kind], tile_rows);
    }
  }
  return plan;
}

}  // namespace warpwheel::detail
