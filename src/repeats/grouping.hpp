// Hands the groups of a shuffle's items to objects that each work on one thread.
//
// A Grouper has these members:
//   group_of(key)   the group of an item; it does not fall as the key rises
//   add(item)       takes the next item of the open group
//   close()         ends the group
//   found           the items that it has made for the next stage
//   deferred        the items that did not fit its table, for a further level
#pragma once

#include <memory>
#include <numeric>

#include "extsort/shuffle.hpp"
#include "repeats/resources.hpp"

namespace warpwheel::detail {

template <class Grouper>
class Grouping {
 public:
  /// A group may be larger than memory. So there is a Grouper for each thread, one for the group
  /// that the last round left open, and one for the group that this round leaves open.
  Grouping(RepeatResources& resources, const Grouper& model, Shuffle& found, Shuffle& deferred)
      : resources_(resources),
        groupers_(resources.pool.size() + 2, model),
        found_(found),
        deferred_(deferred) {}

  void drain(Shuffle& input) {
    const size_t most = resources_.round_bytes() / (input.mean_item_bytes() + sizeof(SortItem)) + 1;
    // What is deferred may be many times larger than its source, so rounds adapt to that.
    size_t round = most / 16 + 1;
    input.drain([&](std::span<const SortItem> items) {
      for (size_t count = 0; !items.empty(); items = items.subspan(count)) {
        count = min_of(round, items.size());
        take_round(items.first(count));
        const size_t made = flush() / count + 1;
        round = std::clamp<size_t>(resources_.round_bytes() / made, 1, min_of(most, 4 * round));
      }
    });
    if (open_group_) continuing().close();
    flush();
  }

  std::span<Grouper> groupers() { return groupers_; }

 private:
  Grouper& continuing() { return groupers_[groupers_.size() - 2]; }

  void take_round(std::span<const SortItem> items) {
    const auto end_of_group = [&](size_t i) -> size_t {
      const auto is_within = [&](const SortItem& item) {
        return Grouper::group_of(item.key) <= Grouper::group_of(items[i].key);
      };
      return std::ranges::partition_point(items, is_within) - items.begin();
    };
    if (open_group_ && open_group_ != Grouper::group_of(items[0].key)) continuing().close();
    const size_t step = items.size() / resources_.pool.size() / 16;
    std::vector<size_t> cuts{0};
    while (cuts.back() < items.size())
      cuts.push_back(end_of_group(min_of(cuts.back() + step, items.size() - 1)));
    const size_t last = cuts.size() - 2;
    // A large group starts first, so that the others are done meanwhile.
    std::vector<size_t> parts(last + 1);
    std::iota(parts.begin(), parts.end(), 0);
    std::ranges::sort(parts, std::greater(), [&](size_t i) { return cuts[i + 1] - cuts[i]; });
    resources_.pool.run(parts.size(), [&](size_t turn, unsigned worker) {
      const size_t part = parts[turn];
      Grouper& own = part == 0 ? continuing() : part == last ? groupers_.back() : groupers_[worker];
      visit_items(items, cuts[part], cuts[part + 1], [&](size_t i) {
        own.add(items[i]);
        if (i + 1 < items.size() &&
            Grouper::group_of(items[i + 1].key) != Grouper::group_of(items[i].key))
          own.close();
      });
    });
    if (last != 0) std::swap(continuing(), groupers_.back());
    open_group_ = Grouper::group_of(items.back().key);
  }

  /// Returns the bytes that the Groupers had made.
  size_t flush() {
    const size_t bytes = pass_on(&Grouper::found, found_);
    return bytes + pass_on(&Grouper::deferred, deferred_);
  }

  size_t pass_on(ItemList Grouper::*list, Shuffle& target) {
    size_t bytes = 0;
    std::vector<ItemList> lists;
    for (Grouper& grouper : groupers_) lists.push_back(std::move(grouper.*list));
    for (const ItemList& own : lists) bytes += own.bytes.bytes().size();
    target.add(lists);
    for (size_t i = 0; i < lists.size(); ++i) groupers_[i].*list = std::move(lists[i]);
    return bytes;
  }

  RepeatResources& resources_;
  std::vector<Grouper> groupers_;
  Shuffle& found_;
  Shuffle& deferred_;
  std::optional<u64> open_group_;
};

/// Works through `input` with the Groupers that make(level) gives, and then through what they
/// defer, until nothing is left. Calls retire(grouper) for each at the end of its level.
template <class Make, class Retire>
void group_in_levels(RepeatResources& resources, std::unique_ptr<Shuffle> input, u64 highest_key,
                     Shuffle& found, Make make, Retire retire) {
  for (u32 level = 0; input->size() != 0; ++level) {
    auto deferred = std::make_unique<Shuffle>(highest_key, resources.overflow_bytes(),
                                              resources.folder, resources.pool);
    Grouping grouping(resources, make(level), found, *deferred);
    grouping.drain(*input);
    for (auto& grouper : grouping.groupers()) retire(grouper);
    input = std::move(deferred);
  }
  found.finish();
}

}  // namespace warpwheel::detail
