#include "io/output/temporary_names.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <random>
#include <utility>

#include "warpwheel/files.hpp"

namespace warpwheel {
namespace {

using PathSlot = std::atomic<const char*>;

/// Blocks form a list from the newest. None is ever freed, so a signal handler can always walk it.
struct PathBlock {
  std::array<PathSlot, 256> slots{};
  PathBlock* older = nullptr;
};

std::atomic<PathBlock*> newest_block;

PathSlot& take_slot(const char* path) {
  for (PathBlock* block = newest_block; block != nullptr; block = block->older) {
    for (PathSlot& slot : block->slots) {
      if (const char* free = nullptr; slot == free && slot.compare_exchange_strong(free, path))
        return slot;
    }
  }
  auto* const block = new PathBlock{{path}, newest_block};
  while (!newest_block.compare_exchange_weak(block->older, block)) {
  }
  return block->slots[0];
}

}  // namespace

void remove_unfinished_outputs() noexcept {
  for (const PathBlock* block = newest_block; block != nullptr; block = block->older) {
    for (const PathSlot& slot : block->slots) {
      if (const char* const path = slot) unlink(path);
    }
  }
}

detail::TemporaryName::~TemporaryName() {
  if (!empty()) unlink(c_str());
  forget();
}

bool detail::TemporaryName::take(const std::string& folder,
                                 const std::function<bool(const char*)>& claim) {
  for (std::random_device random;;) {
    // The name is registered before the file is made, so that a signal handler never misses the
    // file.
    set(fmt::format("{}/.warpwheel-{:08x}", folder, random()));
    if (claim(c_str())) return true;
    forget();
    if (errno != EEXIST) return false;
  }
}

void detail::TemporaryName::set(std::string path) {
  forget();
  path_ = std::move(path);
  slot_ = &take_slot(c_str());
}

void detail::TemporaryName::forget() {
  if (slot_ != nullptr) *std::exchange(slot_, nullptr) = nullptr;
  path_.clear();
}

}  // namespace warpwheel
