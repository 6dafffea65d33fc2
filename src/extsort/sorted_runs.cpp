#include "extsort/sorted_runs.hpp"

#include <zstd.h>

#include <list>

#include "backend/host_sort.hpp"
#include "host/checksum.hpp"
#include "host/large_vector.hpp"
#include "warpwheel/error.hpp"

namespace warpwheel::detail {
namespace {

/// In a block, this stands before each item's bytes.
struct [[gnu::packed]] ItemHead {
  u64 key;
  u32 size;
};

}  // namespace

struct SortedRuns::LoadedBlock {
  Block block{};
  std::vector<char> bytes;
  std::vector<SortItem> items;
  size_t taken = 0;
};

/// One thread's zstd state and buffers.
struct SortedRuns::Codec {
  Codec() {
    if (!compressor || !decompressor) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(compressor.get(), ZSTD_c_compressionLevel, -1);
  }

  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> compressor{ZSTD_createCCtx(), ZSTD_freeCCtx};
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> decompressor{ZSTD_createDCtx(),
                                                                    ZSTD_freeDCtx};
  TextBuffer plain;
  std::vector<u8> stored;
  unsigned plain_turns = 0;  // blocks until compression is tried again
};

void sort_items(std::span<SortItem> items, u64 lowest_key, u64 highest_key, ThreadPool& pool) {
  stable_sort_by_key(items, lowest_key, highest_key, pool,
                     [](const SortItem& item) { return item.key; });
}

SortedRuns::SortedRuns(const std::string& folder, size_t memory, ThreadPool& pool)
    : files_(min_of(pool.size(), 8U)),
      pool_(pool),
      block_bytes_(std::clamp<size_t>(memory / 2048, 16 << 10, 512 << 10)),
      window_bytes_(min_of<size_t>(memory / 8, 256 << 20)) {
  for (std::optional<TemporaryFile>& file : files_) file.emplace(folder);
  plain_bytes_left_ = static_cast<std::int64_t>(files_[0]->free_bytes() / 3);
}

void SortedRuns::store(std::span<const SortItem> items, Block& block, Codec& codec) {
  codec.plain.clear();
  visit_items(items, 0, items.size(), [&](size_t i) {
    const ItemHead head{items[i].key, static_cast<u32>(items[i].size)};
    codec.plain.add(std::string_view(reinterpret_cast<const char*>(&head), sizeof head),
                    items[i].bytes());
  });
  block.checksum = short_checksum(std::as_bytes(codec.plain.bytes()));
  TemporaryFile& file = *files_[block.file];
  // After a block that hardly shrank, this thread writes its next blocks without compressing them.
  const bool is_in_vain = codec.plain_turns != 0;
  if (const std::unique_lock turn(writing_plainly_, std::try_to_lock);
      (turn || is_in_vain) && (plain_bytes_left_ -= static_cast<std::int64_t>(block.bytes)) >= 0) {
    codec.plain_turns -= is_in_vain ? 1 : 0;
    block.offset = file.append(codec.plain.bytes());
    return;
  }
  block.is_compressed = true;
  codec.stored.resize(max_of(codec.stored.size(), ZSTD_compressBound(block.bytes)));
  block.stored_size = ZSTD_compress2(codec.compressor.get(), codec.stored.data(),
                                     codec.stored.size(), codec.plain.bytes().data(), block.bytes);
  if (ZSTD_isError(block.stored_size) != 0) throw std::bad_alloc();
  codec.plain_turns = 3 * block.stored_size > 2 * block.bytes ? 31 : 0;
  block.offset = file.append({codec.stored.data(), block.stored_size});
}

void SortedRuns::cut_into_blocks(std::span<const SortItem> items, size_t run) {
  for (size_t first = 0, end = 0; first < items.size(); first = end) {
    size_t bytes = 0;
    while (end < items.size() && bytes < block_bytes_)
      bytes += sizeof(ItemHead) + items[end++].size;
    blocks_.push_back({items[first].key, run, first, end - first, bytes});
  }
}

void SortedRuns::add(std::span<const SortItem> run) {
  const size_t first_block = blocks_.size();
  cut_into_blocks(run, runs_++);
  std::vector<Codec> codecs(pool_.size());
  pool_.run(blocks_.size() - first_block, [&](size_t b, unsigned worker) {
    Block& block = blocks_[first_block + b];
    block.file = static_cast<u8>(worker % files_.size());
    store(run.subspan(block.offset, block.stored_size), block, codecs[worker]);
  });
}

void SortedRuns::load(LoadedBlock& loaded, std::span<const SortItem> resident, Codec& codec) const {
  const Block& block = loaded.block;
  loaded.taken = 0;
  if (block.run == 0) {
    const auto items = resident.subspan(block.offset, block.stored_size);
    return loaded.items.assign(items.begin(), items.end());
  }
  // The spare eighth lets the next block of the usual size reuse this memory.
  if (loaded.bytes.size() < block.bytes) loaded.bytes = std::vector<char>(block.bytes / 8 * 9 + 8);
  const std::span bytes(reinterpret_cast<u8*>(loaded.bytes.data()), block.bytes);
  const TemporaryFile& file = *files_[block.file];
  if (block.is_compressed) {
    codec.stored.resize(max_of(codec.stored.size(), block.stored_size));
    file.read(block.offset, {codec.stored.data(), block.stored_size});
    ZSTD_decompressDCtx(codec.decompressor.get(), bytes.data(), bytes.size(), codec.stored.data(),
                        block.stored_size);
  } else {
    file.read(block.offset, bytes);
  }
  if (short_checksum(std::as_bytes(bytes)) != block.checksum)
    throw FileError(file.name() + ": it no longer holds what was written to it");
  loaded.items.clear();
  for (size_t at = 0; at < block.bytes;) {
    ItemHead head{};
    std::memcpy(&head, &loaded.bytes[at], sizeof head);
    loaded.items.push_back({head.key, loaded.bytes.data() + at + sizeof head, head.size});
    at += sizeof head + head.size;
  }
}

void SortedRuns::merge(std::span<const SortItem> resident, const ConsumeItems& consume) {
  cut_into_blocks(resident, 0);
  std::ranges::stable_sort(blocks_, {},
                           [](const Block& b) { return std::pair(b.first_key, b.run); });
  // Each window looks at the waiting block of every run, so it reads at least that many new ones.
  const size_t window_bytes = max_of(window_bytes_, runs_ * block_bytes_);
  std::vector<Codec> codecs(pool_.size());
  std::list<LoadedBlock> waiting;
  std::list<LoadedBlock> spare;
  LargeVector<SortItem> window;
  for (auto unread = blocks_.begin(); unread != blocks_.end();) {
    std::vector<LoadedBlock*> fresh;
    for (size_t bytes = 0; unread != blocks_.end() && bytes < window_bytes; ++unread) {
      if (spare.empty()) spare.emplace_back();
      waiting.splice(waiting.end(), spare, spare.begin());
      fresh.emplace_back(&waiting.back())->block = *unread;
      bytes += unread->bytes;
    }
    pool_.run(fresh.size(),
              [&](size_t i, unsigned worker) { load(*fresh[i], resident, codecs[worker]); });
    waiting.sort([](const auto& a, const auto& b) { return a.block.run < b.block.run; });

    window.clear();
    u64 lowest = UINT64_MAX;
    u64 highest = 0;
    for (auto next = waiting.begin(); next != waiting.end();) {
      const auto loaded = next++;
      const auto rest = std::span(loaded->items).subspan(loaded->taken);
      const auto end = std::ranges::partition_point(rest, [&](const SortItem& item) {
        return unread == blocks_.end() ||
               std::pair(item.key, loaded->block.run) <= std::pair(unread->first_key, unread->run);
      });
      if (end == rest.begin()) continue;
      const size_t count = end - rest.begin();
      window.resize(window.size() + count);
      std::copy(rest.begin(), end, window.end() - count);
      lowest = min_of(lowest, rest.front().key);
      highest = max_of(highest, end[-1].key);
      loaded->taken += count;
      if (end == rest.end()) spare.splice(spare.end(), waiting, loaded);
    }
    sort_items(window, lowest, highest, pool_);
    consume(window);
  }
  // Freeing a file's pages takes a while.
  pool_.run(files_.size(), [&](size_t i, unsigned /*worker*/) { files_[i].reset(); });
}

}  // namespace warpwheel::detail
