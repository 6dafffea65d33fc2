#include "wga/components.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>
#include <utility>

#include "backend/host_loops.hpp"

namespace warpwheel::detail::wga {
namespace {

/// Disjoint sets that threads share. A parent is never above its child, so a root is its set's
/// least member.
class DisjointSets {
 public:
  explicit DisjointSets(std::span<u32> parents) : parents_(parents) {}

  u32 root_of(u32 member) const {
    while (true) {
      u32 parent = parent_of(member).load(std::memory_order_relaxed);
      const u32 above = parent_of(parent).load(std::memory_order_relaxed);
      if (above == parent) return parent;
      parent_of(member).compare_exchange_weak(parent, above, std::memory_order_relaxed);
      member = above;
    }
  }

  void unite(u32 a, u32 b) const {
    while ((a = root_of(a)) != (b = root_of(b))) {
      u32 higher = max_of(a, b);
      if (parent_of(higher).compare_exchange_weak(higher, min_of(a, b), std::memory_order_relaxed))
        return;
    }
  }

  void point_at_root(u32 member) const {
    parent_of(member).store(root_of(member), std::memory_order_relaxed);
  }

 private:
  std::atomic_ref<u32> parent_of(u32 member) const { return std::atomic_ref(parents_[member]); }

  std::span<u32> parents_;
};

class Sweep {
 public:
  Sweep(std::span<const Anchor> matches, const NucmerOptions& options, size_t size)
      : matches_(matches),
        options_(options),
        widest_(tolerance(options.max_gap)),
        shift_(std::bit_width(static_cast<u64>(2 * widest_))),
        heads_(std::bit_ceil(size), end_of_list) {
    entries_.reserve(size);
  }

  void add(u32 match) {
    u32& head = head_of(matches_[match], matches_[match].begin.diagonal());
    entries_.push_back({match, std::exchange(head, static_cast<u32>(entries_.size()))});
  }

  /// Unites a match with its neighbours among those that were added.
  void link(u32 match, const DisjointSets& sets) {
    const Anchor& own = matches_[match];
    u32* const below = &head_of(own, own.begin.diagonal() - widest_);
    u32* const above = &head_of(own, own.begin.diagonal() + widest_);
    link_in(below, match, sets);
    if (above != below) link_in(above, match, sets);
  }

 private:
  static constexpr u32 end_of_list = ~0U;

  struct Entry {
    u32 match;
    u32 next;
  };

  /// By how much the diagonals of neighbours may differ.
  i64 tolerance(i64 gap) const {
    const double scaled = std::clamp(options_.diagonal_factor * static_cast<double>(gap), 0., 1e15);
    return max_of<i64>(options_.diagonal_difference, static_cast<i64>(scaled));
  }

  u32& head_of(const Anchor& match, i64 diagonal) {
    const u32 band = static_cast<u32>(diagonal >> shift_) + scramble(match.pair.record);
    return heads_[scramble(band) * u64{heads_.size()} >> 32];
  }

  void link_in(u32* link, u32 match, const DisjointSets& sets) {
    const Anchor& own = matches_[match];
    while (*link != end_of_list) {
      Entry& entry = entries_[*link];
      const Anchor& other = matches_[entry.match];
      if (!reaches(other, own, options_)) {
        *link = entry.next;
        continue;
      }
      if (other.pair == own.pair && std::abs(own.begin.diagonal() - other.begin.diagonal()) <=
                                        tolerance(own.begin.query - other.end().query))
        sets.unite(entry.match, match);
      link = &entry.next;
    }
  }

  std::span<const Anchor> matches_;
  const NucmerOptions& options_;
  i64 widest_;
  u32 shift_;  // a list holds a band of 2^shift_ diagonals, so two hold all of a match's neighbours
  std::vector<u32> heads_;
  std::vector<Entry> entries_;
};

}  // namespace

void find_components(std::span<const Anchor> matches, std::span<const u8> is_alone,
                     const NucmerOptions& options, ThreadPool& pool, std::span<u32> roots) {
  // A match may reach into every later part, so the number of parts is bounded.
  const size_t grain = max_of<size_t>(64, ceil_div<size_t>(matches.size(), 64));
  const DisjointSets sets(roots);
  std::vector<std::vector<u32>> reaching(ceil_div(matches.size(), grain));
  for_ranges(pool, matches.size(), grain, [&](size_t begin, size_t end) {
    std::iota(roots.data() + begin, roots.data() + end, static_cast<u32>(begin));
    for (size_t i = begin; i < end && end < matches.size(); ++i) {
      if (is_alone[i] == 0 && reaches(matches[i], matches[end], options))
        reaching[begin / grain].push_back(i);
    }
  });
  for_ranges(pool, matches.size(), grain, [&](size_t begin, size_t end) {
    std::vector<u32> earlier;
    for (size_t part = 0; part < begin / grain; ++part) {
      for (const u32 i : reaching[part]) {
        if (reaches(matches[i], matches[begin], options)) earlier.push_back(i);
      }
    }
    Sweep sweep(matches, options, earlier.size() + end - begin);
    for (const u32 i : earlier) sweep.add(i);
    for (size_t i = begin; i < end; ++i) {
      if (is_alone[i] != 0) continue;
      sweep.link(i, sets);
      sweep.add(i);
    }
  });
  for_ranges(pool, matches.size(), grain, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) sets.point_at_root(i);
  });
}

}  // namespace warpwheel::detail::wga
