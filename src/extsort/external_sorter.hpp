// Sorts any number of items by key within a budget of memory. Equal keys keep their order.
//
// The first items stay in memory, and are called resident. They take up to three quarters of the
// budget. Whenever later items fill the rest, those are sorted and spilled to a file as one run.
#pragma once

#include "extsort/sorted_runs.hpp"
#include "host/buffer.hpp"

namespace warpwheel::detail {

/// Gives the slabs' pages back to the system, on all threads. The slabs stay mapped.
void drop_slab_pages(std::span<Mapping> slabs, ThreadPool& pool);

/// All functions @throw FileError, OutOfMemory.
class ExternalSorter {
 public:
  /// A temporary file is made in `folder` once the items exceed `memory`.
  /// Sorters that follow one another may pass their memory on through `spare_slabs`, which saves
  /// its page faults.
  ExternalSorter(u64 highest_key, size_t memory, std::string folder, ThreadPool& pool,
                 std::vector<Mapping>* spare_slabs = nullptr);

  void add(std::span<const ItemList> lists);
  size_t size() const { return total_items_; }
  /// Gives out all items in order, and frees them. Call it once.
  void drain(const ConsumeItems& consume);

 private:
  /// How much of the memory is taken.
  struct Fill {
    size_t slab = 0;
    size_t slab_bytes = 0;
    size_t items = 0;
    size_t cost = 0;
  };

  char* take_space(size_t bytes);
  std::span<SortItem> sorted_items(size_t first);
  void spill();
  void free_slabs_from(size_t first);

  u64 highest_key_;
  size_t memory_;
  std::string folder_;
  ThreadPool& pool_;
  std::vector<Mapping>* spare_slabs_;
  std::vector<Mapping> slabs_;  // hold the items' bytes, and are reused after a spill
  Buffer items_;
  Fill fill_;
  Fill resident_;  // the part that is never spilled
  size_t total_items_ = 0;
  std::optional<SortedRuns> runs_;
};

}  // namespace warpwheel::detail
