// Sends each item to the MPI rank that owns its key, and sorts the items there.
#pragma once

#include "extsort/external_sorter.hpp"
#include "warpwheel/team.hpp"

namespace warpwheel::detail {

/// Ranks may call add() a different number of times, but make no other collective call from their
/// first add() to their finish().
class Shuffle {
 public:
  using Owner = std::function<unsigned(u64 key)>;

  Shuffle(u64 highest_key, size_t memory, const std::string& folder, ThreadPool& pool,
          Team& team = Team::alone(), Owner owner = nullptr,
          std::vector<Mapping>* spare_slabs = nullptr)
      : sorter_(highest_key, memory, folder, pool, spare_slabs),
        team_(team),
        owner_(std::move(owner)) {}

  /// Takes the lists' items, and clears the lists.
  void add(std::span<ItemList> lists);
  /// Waits for the other ranks' items.
  void finish();

  size_t size() const { return sorter_.size(); }
  size_t mean_item_bytes() const { return bytes_ / max_of<size_t>(size(), 1); }
  /// Gives out this rank's items by rising key, and frees them. Call it once, after finish().
  void drain(const ConsumeItems& consume) { sorter_.drain(consume); }

 private:
  void keep(std::span<const ItemList> lists);
  bool exchange(std::span<const ItemList> lists, bool is_finished);

  ExternalSorter sorter_;
  Team& team_;
  Owner owner_;
  size_t bytes_ = 0;
};

}  // namespace warpwheel::detail
