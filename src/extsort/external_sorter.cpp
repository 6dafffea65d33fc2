#include "extsort/external_sorter.hpp"

namespace warpwheel::detail {

void drop_slab_pages(std::span<Mapping> slabs, ThreadPool& pool) {
  // Threads can drop pages side by side, but would have to take turns at unmapping them.
  pool.run(slabs.size(),
           [&](size_t i, unsigned /*worker*/) { slabs[i].drop_pages(0, slabs[i].bytes().size()); });
}

ExternalSorter::ExternalSorter(u64 highest_key, size_t memory, std::string folder, ThreadPool& pool,
                               std::vector<Mapping>* spare_slabs)
    : highest_key_(highest_key),
      memory_(memory),
      folder_(std::move(folder)),
      pool_(pool),
      spare_slabs_(spare_slabs) {}

char* ExternalSorter::take_space(size_t bytes) {
  for (; fill_.slab < slabs_.size() && fill_.slab_bytes + bytes > slabs_[fill_.slab].bytes().size();
       ++fill_.slab)
    fill_.slab_bytes = 0;
  if (fill_.slab == slabs_.size() && spare_slabs_ != nullptr && !spare_slabs_->empty() &&
      spare_slabs_->back().bytes().size() >= bytes) {
    slabs_.push_back(std::move(spare_slabs_->back()));
    spare_slabs_->pop_back();
  } else if (fill_.slab == slabs_.size()) {
    const size_t usual = std::clamp<size_t>(fill_.cost / 4, 1 << 20, 256 << 20);
    slabs_.push_back(Mapping::anonymous(max_of(bytes, usual)));
  }
  return reinterpret_cast<char*>(slabs_[fill_.slab].bytes().data()) +
         std::exchange(fill_.slab_bytes, fill_.slab_bytes + bytes);
}

void ExternalSorter::add(std::span<const ItemList> lists) {
  struct Place {
    char* bytes;
    size_t first_item;
  };
  // The merge needs memory for each run. So a small budget keeps no items resident, which makes
  // its runs longer and fewer.
  const size_t most_resident = memory_ >= (size_t{32} << 20) ? memory_ / 4 * 3 : 0;
  while (!lists.empty()) {
    std::vector<Place> places;
    for (const ItemList& list : lists) {
      // Sorting makes a second copy of each SortItem.
      const size_t cost = list.bytes.bytes().size() + 2 * sizeof(SortItem) * list.ends.size();
      if (fill_.cost != resident_.cost && fill_.cost + cost > memory_) break;
      places.push_back({take_space(list.bytes.bytes().size()), fill_.items});
      items_.extend(list.ends.size() * sizeof(SortItem));
      fill_.items += list.ends.size();
      fill_.cost += cost;
      if (!runs_ && fill_.cost <= most_resident) resident_ = fill_;
      total_items_ += list.ends.size();
    }
    pool_.run(places.size(), [&](size_t i, unsigned /*worker*/) {
      std::ranges::copy(lists[i].bytes.bytes(), reinterpret_cast<u8*>(places[i].bytes));
      SortItem* next = items_.as<SortItem>().data() + places[i].first_item;
      size_t begin = 0;
      for (const ItemList::End& end : lists[i].ends) {
        *next++ = {end.key, places[i].bytes + begin, end.offset - begin};
        begin = end.offset;
      }
    });
    lists = lists.subspan(places.size());
    if (!lists.empty()) spill();
  }
}

std::span<SortItem> ExternalSorter::sorted_items(size_t first) {
  const std::span<SortItem> items = items_.as<SortItem>().subspan(first);
  sort_items(items, 0, highest_key_, pool_);
  return items;
}

void ExternalSorter::spill() {
  if (!runs_) runs_.emplace(folder_, memory_, pool_);
  runs_->add(sorted_items(resident_.items));
  items_.shrink_to(resident_.items * sizeof(SortItem));
  fill_ = resident_;
}

void ExternalSorter::free_slabs_from(size_t first) {
  if (first >= slabs_.size()) return;
  drop_slab_pages(std::span(slabs_).subspan(first), pool_);
  slabs_.resize(first);
}

void ExternalSorter::drain(const ConsumeItems& consume) {
  if (runs_) {
    spill();
    free_slabs_from(resident_.slab + 1);
    runs_->merge(sorted_items(0), consume);
    runs_.reset();
  } else {
    consume(sorted_items(0));
  }
  for (; spare_slabs_ != nullptr && !slabs_.empty(); slabs_.pop_back())
    spare_slabs_->push_back(std::move(slabs_.back()));
  free_slabs_from(0);
  items_ = {};
}

}  // namespace warpwheel::detail
