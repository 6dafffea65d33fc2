#include "wga/chaining.hpp"

#include <algorithm>

namespace warpwheel::detail::wga {
namespace {

i64 overlap_of(const Anchor& earlier, const Anchor& later) {
  const Point overlap = earlier.end() - later.begin;
  return max_of<i64>(0, max_of(overlap.reference, overlap.query));
}

}  // namespace

void Chainer::add(std::span<const Anchor> matches, std::span<const u32> members) {
  i64 letters = 0;
  for (size_t i = 0; i < members.size() && letters < min_cluster_; ++i)
    letters += matches[members[i]].length;
  if (letters < min_cluster_) return;
  score(matches, members);
  take_chain(matches, members, links_.back().best_so_far);
  order_.clear();
  for (u32 i = 0; i < members.size(); ++i) {
    if (!links_[i].is_taken) order_.push_back(i);
  }
  std::ranges::sort(order_, {}, [&](u32 i) { return std::pair(-links_[i].score, i); });
  for (const u32 last : order_) take_chain(matches, members, last);
}

void Chainer::score(std::span<const Anchor> matches, std::span<const u32> members) {
  constexpr u32 most_predecessors = 64;
  links_.resize(members.size());
  for (u32 j = 0; j < members.size(); ++j) {
    const Anchor& own = matches[members[j]];
    Link link{own.length, no_member, j, false};
    const auto consider = [&](u32 i) {
      const Anchor& other = matches[members[i]];
      const i64 added = own.length - overlap_of(other, own);
      const i64 total =
          links_[i].score + added - std::abs(own.begin.diagonal() - other.begin.diagonal());
      if (added > 0 && total > link.score) link = {total, i, j, false};
    };
    for (u32 i = j; i-- > j - min_of(j, most_predecessors) &&
                    links_[links_[i].best_so_far].score + own.length > link.score;)
      consider(i);
    if (j != 0) {
      const u32 best = links_[j - 1].best_so_far;
      consider(best);
      if (links_[best].score >= link.score) link.best_so_far = best;
    }
    links_[j] = link;
  }
}

void Chainer::take_chain(std::span<const Anchor> matches, std::span<const u32> members, u32 last) {
  chain_.clear();
  i64 letters = 0;
  for (u32 i = last; i != no_member && !links_[i].is_taken; i = links_[i].predecessor) {
    links_[i].is_taken = true;
    chain_.push_back(members[i]);
    letters += matches[members[i]].length;
  }
  if (chain_.empty() || letters < min_cluster_) return;
  sizes.push_back(chain_.size());
  for (size_t i = chain_.size(); i-- > 0;) {
    const Anchor& match = matches[chain_[i]];
    const i64 overlap = i + 1 == chain_.size() ? 0 : overlap_of(anchors.back(), match);
    anchors.push_back({match.pair, match.begin + Point{overlap, overlap}, match.length - overlap});
  }
}

}  // namespace warpwheel::detail::wga
