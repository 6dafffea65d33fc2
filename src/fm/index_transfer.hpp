// Takes an FM-index to where a back end can read it.
#pragma once

#include "backend/transfer.hpp"
#include "fm/fm_index.hpp"

namespace warpwheel::detail {

/// The arrays that are read most often get the storage first.
template <class Backend>
FmIndex index_within_reach(Backend& backend, FmIndex index, size_t reserve, Arena& arena) {
  index.code_of_byte = within_reach(backend, index.code_of_byte, 0, arena);
  index.stretch_places = within_reach(backend, index.stretch_places, reserve, arena);
  index.blocks = within_reach(backend, index.blocks, reserve, arena);
  index.marks = within_reach(backend, index.marks, reserve, arena);
  index.prefixes = within_reach(backend, index.prefixes, reserve, arena);
  index.samples = within_reach(backend, index.samples, reserve, arena);
  return index;
}

}  // namespace warpwheel::detail
