// The items that an ExternalSorter sorts: strings of bytes, each with an integer key.
#pragma once

#include "backend/portable.hpp"
#include "io/output/text_output.hpp"

namespace warpwheel::detail {

struct SortItem {
  u64 key;
  const char* data;
  size_t size;

  std::string_view bytes() const { return {data, size}; }
  /// Reads the index-th of the plain structs that the item starts with.
  template <class Value>
  Value value(size_t index = 0) const {
    Value found;
    std::memcpy(&found, data + index * sizeof found, sizeof found);
    return found;
  }
};

/// Items that one thread collects. An item's bytes are added to `bytes`, and then it is closed.
struct alignas(64) ItemList {
  struct End {
    u64 key;
    size_t offset;
  };

  /// Adds the bytes of a plain struct.
  template <class Value>
  void add_value(const Value& value) {
    bytes.add(std::string_view(reinterpret_cast<const char*>(&value), sizeof value));
  }
  void close_item(u64 key) { ends.push_back({key, bytes.bytes().size()}); }
  void clear() {
    bytes.clear();
    ends.clear();
  }

  TextBuffer bytes;
  std::vector<End> ends;
};

/// Calls visit(i) for each i from `begin` up to `end`, while later items' bytes are being fetched.
template <class Visit>
void visit_items(std::span<const SortItem> items, size_t begin, size_t end, const Visit& visit) {
  constexpr size_t ahead = 8;
  constexpr size_t line_bytes = 64;
  for (size_t i = begin; i < end; ++i) {
    const SortItem& later = items[min_of(i + ahead, end - 1)];
    for (size_t at = 0; at < min_of(later.size, 8 * line_bytes); at += line_bytes)
      prefetch(later.data + at);
    visit(i);
  }
}

}  // namespace warpwheel::detail
