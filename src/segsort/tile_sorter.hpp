// Sorts a tile of items in shared memory, in rounds that compare one word for each item.
//
// The word says where a key first differs from its group's pivot, and holds the bits that follow.
// Where splitters have told how long a prefix the tile shares, the first round needs no pivot: its
// word is the short key after that prefix.
// Items whose words tie form a group of the next round, unless their order does not matter. Keys
// are not kept: the few that a later round needs are fetched again. A tile has fewer than 2^12
// items.
#pragma once

#include <bit>

#include "segsort/key.hpp"
#include "segsort/tie.hpp"
#include "segsort/word_ranks.hpp"

namespace warpwheel::detail {

/// A word that orders as `key` does among all keys: ten bits for the side of the pivot and the
/// length of their common prefix, then the key from its first differing bit on.
template <int Words>
WW_INLINE u64 relative_word(const Key<Words>& key, const Key<Words>& pivot) {
  u64 own = key[Words - 1];
  u64 other = pivot[Words - 1];
  u64 following = 0;
  u32 common = (Words - 1) * 64;
  WW_UNROLL
  for (int w = Words - 2; w >= 0; --w) {
    const bool differs = key[w] != pivot[w];
    following = differs ? key[w + 1] : following;
    own = differs ? key[w] : own;
    other = differs ? pivot[w] : other;
    common = differs ? w * 64 : common;
  }
  if (own == other) return u64{512} << (word_bits - 10);
  const u32 shift = leading_zeros(own ^ other);
  const u64 rest = own << shift | following >> 1 >> (63 - shift);
  return u64{(common + shift) ^ (rest >> 63 != 0 ? 1023U : 0U)} << (word_bits - 10) |
         rest << 1 >> (74 - word_bits);
}

/// An entry's place in its tile.
struct Placed {
  Entry entry;
  u32 row;
  u32 head;  // the first row of its tie
  u32 tie_size;
  bool matters;  // the tie's keys are equal, but its order matters to the sink
};

template <class Keys>
class TileSorter {
 public:
  using Item = typename Keys::Item;
  static constexpr int words = Keys::words;

  static constexpr size_t bytes(u32 capacity) {
    return WordRanks::bytes(capacity) + shared_size<Item>(capacity) + shared_size<u32>(capacity) +
           shared_size<ShortPair>(capacity) + shared_size<u32>(1) + shared_size<Key<words>>(1);
  }

  template <class Block>
  WW_KERNEL TileSorter(Block& block, const Keys& keys, u32 capacity)
      : keys_(keys),
        pivot_(block.template shared<Key<words>>(1)),
        ranks_(block, capacity),
        items_(block.template shared<Item>(capacity)),
        tags_(block.template shared<u32>(capacity)),
        members_(block.template shared<ShortPair>(capacity)),
        ties_(reinterpret_cast<Tie*>(ranks_.given)),
        listed_(block.template shared<u32>(1)) {}

  /// Sorts the `size` items that item_at(i) gives, whose keys share `common_bits`. After the last
  /// call of item_at, calls emit(Placed) for each. Entries may stay in any order if they have the
  /// same payload and none needs its own row.
  template <class Block, class ItemAt, class NeedsOwnRow, class Emit>
  WW_KERNEL void sort(Block& block, u32 size, ItemAt item_at, u32 common_bits,
                      NeedsOwnRow needs_own_row, Emit emit) const {
    const bool is_short = Keys::max_skipped != 0 && common_bits <= Keys::max_skipped;
    const auto load_any = [&] {
      if constexpr (Keys::max_skipped != 0) {
        if (is_short) return load_short(block, size, item_at, common_bits, needs_own_row);
      }
      return load(block, size, item_at, needs_own_row);
    };
    if (!load_any()) {
      return block.for_each(size, [&](u32 slot) {
        emit(Placed{entry(slot), slot, 0, size, false});
      });
    }
    if (size > WordRanks::most_counted) {
      ranks_.split(block, size, index_mask_for(size));
    } else {
      block.for_each(size, [&](u32 i) {
        ranks_.bucketed[i] = ranks_.given[i];
        ranks_.given[i] = 0;
        ranks_.ranges[i] = short_pair(0, size);
        ranks_.pad(i, size);
      });
    }
    u32 count = finish_round<true>(block, size, is_short, emit);
    while (count != 0) {
      const bool splits = count > large_flag;
      count %= large_flag;
      const u32 index_mask = index_mask_for(count);
      // Each word starts with its group's place in the list, so that one ranking serves all groups.
      const u32 group_bits = popcount(index_mask);
      u64* const words_at = splits ? ranks_.given : ranks_.bucketed;
      block.for_each(count, [&](u32 i) {
        const u32 first = ranks_.ranges[i].first;
        const u64 word = relative_word(key_of(members_[i].first), key_of(members_[first].first));
        words_at[i] =
            ((u64{first} << (word_bits - group_bits) | word >> group_bits) & ~u64{index_mask}) | i;
        if (!splits) ranks_.given[i] = 0;
        ranks_.pad(i, count);
      });
      if (splits) ranks_.split(block, count, index_mask);
      count = finish_round<false>(block, count, false, emit);
    }
  }

 private:
  static constexpr u64 settled = ~u64{0};
  // Added once for each group that is too large to rank by counting.
  static constexpr u32 large_flag = 1 << 16;
  static constexpr u32 key_bits = words * 64 - std::bit_width(Keys::payload_mask);

  /// The state of an entry that goes on to the next round. It is stored over the entry's word.
  struct Unsettled {
    ShortPair member;
    ShortPair rank_and_place;
  };

  static WW_INLINE u32 index_mask_for(u32 count) { return ~0U >> (31 - highest_bit(count)); }
  WW_INLINE Entry entry(u32 slot) const { return {items_[slot], tags_[slot] % own_row_tag}; }
  WW_INLINE Key<words> key_of(u32 slot) const { return bare_key(keys_, items_[slot]); }

  /// Makes the first round's words. Returns whether the order of any two entries matters.
  template <class Block, class ItemAt, class NeedsOwnRow>
  WW_KERNEL bool load(Block& block, u32 size, ItemAt item_at, NeedsOwnRow needs_own_row) const {
    block.template for_strips<5>(size, [&](const auto& strip) {
      const auto items = strip.map([&](u32 k) { return item_at(strip[k]); });
      strip.for_each([&](u32 k, u32 slot) { items_[slot] = items[k]; });
      if (strip.first == 0) *pivot_ = keys_(items[0]);
    });
    Key<words> pivot = *pivot_;
    const u32 payload = keys_.payload(items_[0], pivot[words - 1]);
    pivot[words - 1] &= ~Keys::payload_mask;
    const u32 index_mask = index_mask_for(size);
    return block.any(size, [&](u32 slot) {
      Key<words> key = keys_(items_[slot]);
      const Entry own{items_[slot], keys_.payload(items_[slot], key[words - 1])};
      key[words - 1] &= ~Keys::payload_mask;
      const u32 tag = own.payload + (needs_own_row(own) ? own_row_tag : 0);
      ranks_.given[slot] = (relative_word(key, pivot) & ~u64{index_mask}) | slot;
      tags_[slot] = tag;
      return tag != payload;
    });
  }

  /// Works like load, with short keys for words.
  template <class Block, class ItemAt, class NeedsOwnRow>
  WW_KERNEL bool load_short(Block& block, u32 size, ItemAt item_at, u32 skipped,
                            NeedsOwnRow needs_own_row) const {
    const u32 index_mask = index_mask_for(size);
    block.template for_strips<2>(size, [&](const auto& strip) {
      const auto items = strip.map([&](u32 k) { return item_at(strip[k]); });
      const auto sources = strip.map([&](u32 k) { return keys_.payload_source(items[k]); });
      const auto pending = strip.map([&](u32 k) { return keys_.short_key(items[k], skipped); });
      strip.for_each([&](u32 k, u32 slot) {
        const Entry own{items[k], keys_.payload_from(sources[k].get())};
        items_[slot] = items[k];
        ranks_.given[slot] = (word_of(pending[k]) & ~u64{index_mask}) | slot;
        tags_[slot] = own.payload + (needs_own_row(own) ? own_row_tag : 0);
      });
    });
    const u32 payload = tags_[0] % own_row_tag;
    return tags_[size - 1] != payload ||
           block.any(size, [&](u32 slot) { return tags_[slot] != payload; });
  }

  /// Ranks the bucketed words, emits the rows that are settled, and lists the others by group.
  /// Returns the number listed, plus large_flag for each large group.
  template <bool IsFirst, class Block, class Emit>
  WW_KERNEL u32 finish_round(Block& block, u32 count, bool is_short, Emit emit) const {
    const u32 index_mask = index_mask_for(count);
    const u32 group_bits = IsFirst ? 0 : popcount(index_mask);
    const u32 bits_in_word = word_bits - 9 - group_bits - popcount(index_mask);
    const auto member = [&](u32 i) { return IsFirst ? short_pair(i, 0) : members_[i]; };
    // Each word's range is replaced by its rank, and its place among the words with that rank.
    block.for_each(count, [&](u32 at) {
      const u64 word = ranks_.bucketed[at];
      const u32 i = word & index_mask;
      const u32 rank = ranks_.count_below(ranks_.ranges[i], word ^ i);
      ranks_.ranges[i] = short_pair(rank, ties_[rank].join<Block>(tags_[member(i).first]));
      if (at == 0) *listed_ = 0;
    });
    // Each word is replaced by its Unsettled state, or by `settled`.
    const bool continues = block.any(count, [&](u32 at) {
      u64& word = ranks_.bucketed[at];
      const u32 i = word & index_mask;
      const auto [slot, shift] = member(i);
      const auto [rank, place] = ranks_.ranges[i];
      const Tie tie{ties_[rank].counts, 0};
      const u32 size = tie.size();
      const bool matters = tie.matters();
      const auto side_and_length = static_cast<u32>(word << group_bits >> (word_bits - 10)) % 1024;
      const bool is_whole =
          !is_short && min_of(side_and_length, 1023 - side_and_length) + bits_in_word >= key_bits;
      if (!matters || is_whole) {
        const u32 head = (rank + shift) & 0xFFFF;
        emit(Placed{entry(slot), head + place, head, size, matters});
        word = settled;
        return false;
      }
      if (place == 0) {
        const u32 first =
            Block::add(*listed_, size + (size > WordRanks::most_counted ? large_flag : 0)) %
            large_flag;
        ties_[rank].last_tag = first;  // where the next round lists the group
      }
      word = bit_cast<u64>(Unsettled{short_pair(slot, shift), short_pair(rank, place)});
      return true;
    });
    if (!continues) return 0;
    block.for_each(count, [&](u32 at) {
      const u64 word = ranks_.bucketed[at];
      if (word == settled) return;
      const auto own = bit_cast<Unsettled>(word);
      const auto [rank, place] = own.rank_and_place;
      const u32 first = ties_[rank].last_tag;
      const u32 i = first + place;
      members_[i] = short_pair(own.member.first, own.member.second + rank - first);
      ranks_.ranges[i] = short_pair(first, first + ties_[rank].size());
    });
    return *listed_;
  }

  const Keys& keys_;
  Key<words>* pivot_;
  WordRanks ranks_;
  Item* items_;  // by slot
  u32* tags_;    // by slot: the payload, and own_row_tag
  // A round's slots, each with the offset from its rank to its row, modulo 2^16.
  ShortPair* members_;
  Tie* ties_;  // by rank; they take the place of the given words
  u32* listed_;
};

}  // namespace warpwheel::detail
