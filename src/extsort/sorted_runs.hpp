// Sorted runs of items in temporary files, and their merge.
//
// A run is stored in blocks, and each block's first key stays in memory. The merge reads
// blocks in the order of those keys. An item that precedes the first unread block's key is final,
// so at most one block of each run waits in memory. Each block is written once and read once.
//
// Compressing a block takes longer than writing it to a fast disk. So one thread at a time writes
// plain blocks, and the others compress theirs meanwhile. The slower the disk, the fewer are plain.
// Blocks that hardly shrink are all plain. The kernel serializes the writes to one file, so the
// blocks go to several.
#pragma once

#include <deque>
#include <mutex>

#include "extsort/item_list.hpp"
#include "io/output/temporary_file.hpp"

namespace warpwheel::detail {

/// Receives the next items in order. They last for the call.
using ConsumeItems = std::function<void(std::span<const SortItem>)>;

/// Sorts by key. Items with equal keys keep their order.
void sort_items(std::span<SortItem> items, u64 lowest_key, u64 highest_key, ThreadPool& pool);

class SortedRuns {
 public:
  /// `memory` sizes the blocks and the merge. All functions @throw FileError.
  SortedRuns(const std::string& folder, size_t memory, ThreadPool& pool);

  void add(std::span<const SortItem> run);
  /// `resident` is a sorted run in memory, which counts as the first. Among equal keys, the items
  /// of an earlier run come first. Call it once.
  void merge(std::span<const SortItem> resident, const ConsumeItems& consume);

 private:
  struct Block {
    u64 first_key;
    size_t run;
    size_t offset;       // in the file, or for the resident run in its items
    size_t stored_size;  // in bytes, or for the resident run in items
    size_t bytes;
    u64 checksum = 0;
    bool is_compressed = false;
    u8 file = 0;
  };
  struct LoadedBlock;
  struct Codec;

  /// Adds the blocks of a run, each as a range of `items`. store() then gives it a place in the
  /// file.
  void cut_into_blocks(std::span<const SortItem> items, size_t run);
  void store(std::span<const SortItem> items, Block& block, Codec& codec);
  void load(LoadedBlock& loaded, std::span<const SortItem> resident, Codec& codec) const;

  std::deque<std::optional<TemporaryFile>> files_;
  ThreadPool& pool_;
  std::mutex writing_plainly_;
  std::atomic<std::int64_t> plain_bytes_left_ = 0;
  size_t block_bytes_;
  size_t window_bytes_;  // what the merge reads at a time
  size_t runs_ = 1;      // run 0 is the resident one
  std::vector<Block> blocks_;
};

}  // namespace warpwheel::detail
