#include "extsort/shuffle.hpp"

#include "host/collectives.hpp"
#include "io/input/byte_source.hpp"

namespace warpwheel::detail {

void Shuffle::keep(std::span<const ItemList> lists) {
  for (const ItemList& list : lists) bytes_ += list.bytes.bytes().size();
  sorter_.add(lists);
}

void Shuffle::add(std::span<ItemList> lists) {
  team_.is_alone() ? keep(lists) : void(exchange(lists, false));
  for (ItemList& list : lists) list.clear();
}

void Shuffle::finish() {
  while (!team_.is_alone() && !exchange({}, true)) {
  }
}

/// Takes part in one round of messages. Returns whether all ranks have finished.
bool Shuffle::exchange(std::span<const ItemList> lists, bool is_finished) {
  struct Size {
    size_t items;
    size_t bytes;
  };
  std::vector<ItemList> parts(team_.size);
  for (const ItemList& list : lists) {
    size_t begin = 0;
    for (const auto [key, end] : list.ends) {
      ItemList& part = parts[owner_(key)];
      part.bytes.add(as_text(list.bytes.bytes().subspan(begin, end - begin)));
      part.close_item(key);
      begin = end;
    }
  }
  keep({&parts[team_.rank], 1});
  std::vector<Size> sizes(team_.size);
  ItemList received;
  for (unsigned sender = 0; sender < team_.size; ++sender) {
    for (unsigned rank = 0; rank < team_.size; ++rank)
      sizes[rank] = {parts[rank].ends.size(), parts[rank].bytes.bytes().size()};
    team_.broadcast(std::as_writable_bytes(std::span(sizes)), sender);
    for (unsigned receiver = 0; receiver < team_.size; ++receiver) {
      if (receiver == sender || sizes[receiver].items == 0) continue;
      const Size size = team_.rank == sender || team_.rank == receiver ? sizes[receiver] : Size{};
      ItemList& list = team_.rank == sender ? parts[receiver] : received;
      list.ends.resize(size.items);
      team_.pass(std::as_writable_bytes(std::span(list.ends)), sender, receiver);
      team_.pass(std::as_writable_bytes(list.bytes.resize(size.bytes)), sender, receiver);
      if (team_.rank == receiver) keep({&received, 1});
    }
  }
  return allreduce_min(team_, is_finished ? 1 : 0) == 1;
}

}  // namespace warpwheel::detail
