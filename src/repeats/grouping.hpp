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
    const size_t round =
        resources_.round_bytes() / (input.mean_item_bytes() + sizeof(SortItem)) + 1;
    input.drain([&](std::span<const SortItem> items) {
      for (size_t done = 0; done < items.size(); done += round)
        take_round(items.subspan(done, min_of(round, items.size() - done)));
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
    resources_.pool.run(last + 1, [&](size_t part, unsigned worker) {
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
    flush();
  }

  void flush() {
    pass_on(&Grouper::found, found_);
    pass_on(&Grouper::deferred, deferred_);
  }

  void pass_on(ItemList Grouper::*list, Shuffle& target) {
    std::vector<ItemList> lists;
    for (Grouper& grouper : groupers_) lists.push_back(std::move(grouper.*list));
    target.add(lists);
    for (size_t i = 0; i < lists.size(); ++i) groupers_[i].*list = std::move(lists[i]);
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
