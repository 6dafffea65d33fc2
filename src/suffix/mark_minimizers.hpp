// The kernels that find the minimizers that minimizers.hpp defines. Cost: one hash for each
// position.
#pragma once

#include "suffix/minimizers.hpp"

namespace warpwheel::detail {

struct MinimizerRule {
  static constexpr u32 max_depth = 7936;
  static constexpr u32 max_level = 8;
  static constexpr u32 max_periods = 16;
  PackedText text;
  u32 scale;  // the factor by which k is multiplied
  u32 contexts;
  u32 k;
  u32 w;
  u64 multiplier;
  Array<u32, max_periods> shifts{};  // in bits, of the periods above k/4; set only if is_narrow()
  Array<u64, max_periods> overlaps{};

  /// Each level doubles D and k, which thins the minimizers; `least_depth` raises D alone. Each
  /// attempt hashes differently.
  MinimizerRule(const PackedText& packed, u32 least_depth, u32 level, u32 attempt)
      : text(packed),
        scale(max_of(1U, (text.bits + 4) / 8) << level),
        contexts(min_of(max_of(scale, ceil_div(least_depth, text.context_symbols()) << level),
                        max_depth / text.context_symbols())),
        k(level < 4 ? least_k(text.bits) * scale : text.context_symbols() * contexts / 2),
        w((text.context_symbols() * contexts - k - 1) | 1),  // odd, to spread the banks
        multiplier((0x9E3779B97F4A7C15 + attempt * 0xD1B54A32D192ED04) | 1) {
    for (u32 i = 0; i < max_periods && is_narrow(); ++i) {
      const u32 period = min_of(k / 4 + 1 + i, k / 2);
      shifts[i] = period * text.bits;
      overlaps[i] = ~u64{0} << (64 - (k - period) * text.bits);
    }
  }

  /// A text can have as few as k + 1 different k-mers without a short period, and then about one
  /// minimizer in k positions. So k grows where windows are much longer than 16 symbols.
  static u32 least_k(u32 bits) { return bits == 1 ? 64 : min_of(16U, 64 / bits); }

  /// Whether a k-mer is one word, and four successive k-mers lie within 96 bits.
  WW_INLINE bool is_narrow() const { return k * text.bits <= 64 && 3 * text.bits < 32; }
  WW_INLINE u32 depth() const { return w + k; }
  WW_INLINE u64 windows() const { return text.length < depth() ? 0 : text.length - depth() + 1; }

  /// Returns a period of the k-mer that is at most k/2, or 0. Every such period has a multiple in
  /// (k/4, k/2], so only those are tested.
  WW_INLINE u32 short_period(u64 position) const {
    const u64 first_word = text.word_at_bit(text.bit_of(position));
    for (u32 period = k / 2; period > k / 4; --period) {
      const u32 shift = period * text.bits;
      const u32 overlap = (k - period) * text.bits;
      const u64 ahead = text.word_at_bit(text.bit_of(position) + shift);
      if ((first_word ^ ahead) >> (64 - min_of(overlap, 64U)) == 0 &&
          same_bits(text.bit_of(position), shift, overlap)) {
        return period;
      }
    }
    return 0;
  }

  /// Whether a k-mer of one word has a short period. The test has no branches on the word.
  WW_INLINE bool is_periodic(u64 word) const {
    bool found = false;
    const auto test = [&](u32 i) { found |= ((word ^ word << shifts[i]) & overlaps[i]) == 0; };
    WW_UNROLL
    for (u32 i = 0; i < 4; ++i) test(i);
    if (k <= 16) return found;
    WW_UNROLL
    for (u32 i = 4; i < max_periods; ++i) test(i);
    return found;
  }

  WW_INLINE bool same_bits(u64 bit, u32 shift, u32 count) const {
    for (u32 done = 0; done < count; done += 64) {
      const u64 difference = text.word_at_bit(bit + done) ^ text.word_at_bit(bit + done + shift);
      if (difference >> (64 - min_of(64U, count - done)) != 0) return false;
    }
    return true;
  }

  /// Calls visit(j, hash, whether it has a short period) for the k-mer at position + j, j below 4.
  template <class Visit>
  WW_INLINE void for_four_kmers(u64 position, Visit visit) const {
    const u32 bits = k * text.bits;
    if (is_narrow()) {
      const u64 first = text.word_at_bit(text.bit_of(position));
      const u32 next = text.word_at_bit(text.bit_of(position) + 64) >> 32;
      WW_UNROLL
      for (u32 j = 0; j < 4; ++j) {
        const u64 word = u64{funnel_left(first >> 32, first, j * text.bits)} << 32 |
                         funnel_left(first, next, j * text.bits);
        visit(j, (word >> (64 - bits)) * multiplier >> 32, is_periodic(word));
      }
      return;
    }
    WW_NO_UNROLL
    for (u32 j = 0; j < 4; ++j) {
      const u64 bit = text.bit_of(position + j);
      u64 state = 0;
      WW_NO_UNROLL
      for (u32 done = 0; done < bits; done += 64) {
        const u64 word = text.word_at_bit(bit + done) >> (64 - min_of(64U, bits - done));
        state = (state ^ state >> 32 ^ word) * multiplier;
      }
      visit(j, state >> 32, short_period(position + j) != 0);
    }
  }

  /// The minimizer at `position`, which is at least 1, before it has a rank.
  template <class Position>
  WW_INLINE Minimizer<Position> describe(u64 position) const {
    const u32 period = short_period(position - 1);
    const u64 last = position + k - 1;
    const bool upward =
        period != 0 && last < text.length && text.code(last) > text.code(last - period);
    return {static_cast<Position>(position), upward ? Minimizer<Position>::breaks_upward : 0};
  }
};

/// The state that MarkMinimizers and ListMinimizers share.
struct MinimizerTiles {
  MinimizerRule rule;
  u32 tile;
  Span<WindowWord> directory;
  Span<u32> counts;       // for each tile and one more; scanned between the kernels
  Span<u32> first_slots;  // where each tile's entries begin in `offsets`
  Span<u16> offsets;      // each minimizer's distance from its tile's first window, while they fit
  u64* total;

  WW_INLINE u32 windows_in(size_t index) const {
    return static_cast<u32>(min_of<u64>(tile, rule.windows() - index * tile));
  }
};

/// Takes each window's minimum from the suffix and prefix minima of sections of w k-mers.
struct MarkMinimizers {
  static constexpr u32 max_threads = 256;
  static constexpr bool has_max_threads = true;
  static constexpr u32 place_mask = 8191;  // a candidate is its hash, then its inverted offset
  static constexpr u32 no_candidate = ~0U;
  MinimizerTiles tiles;
  size_t first_tile;
  size_t end_tile;

  Grid grid() const {
    return {end_tile - first_tile, max_threads,
            2 * shared_size<u32>(tiles.tile + tiles.rule.w) +
                2 * shared_size<u32>(tiles.tile / 32) + shared_size<u64>(1)};
  }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    const MinimizerRule& rule = tiles.rule;
    const u32 w = rule.w;
    u32* from_here = block.template shared<u32>(tiles.tile + w);
    u32* up_to_here = block.template shared<u32>(tiles.tile + w);
    u32* last_windows = block.template shared<u32>(tiles.tile / 32);
    u32* before = block.template shared<u32>(tiles.tile / 32);
    const size_t index = first_tile + block.index();
    const u64 first = index * tiles.tile;
    const u32 windows = tiles.windows_in(index);
    const u32 kmers = windows + w;
    block.for_each(ceil_div(kmers, 4U), [&](u32 quad) {
      Quad candidates{};  // shifted in, since indexing would leave the registers
      rule.for_four_kmers(first + 4 * quad + 1, [&](u32 j, u32 hash, bool is_periodic) {
        const u32 candidate = is_periodic ? no_candidate : (hash | place_mask) - (4 * quad + j + 1);
        candidates = {candidates[1], candidates[2], candidates[3], candidate};
      });
      reinterpret_cast<Quad*>(from_here)[quad] = reinterpret_cast<Quad*>(up_to_here)[quad] =
          candidates;
    });
    const u32 sections = ceil_div(kmers, w);
    block.for_each(2 * sections, [&](u32 job) {
      const bool forward = job < sections;
      const u32 begin = (forward ? job : job - sections) * w;
      const u32 size = min_of(w, kmers - begin);
      u32* at = forward ? up_to_here + begin : from_here + begin + size - 1;
      const int step = forward ? 1 : -1;
      u32 least = no_candidate;
      for (u32 i = 0; i < size; ++i, at += step) *at = least = min_of(least, *at);
    });
    const auto choice = [&](u32 i) { return min_of(from_here[i], up_to_here[i + w - 1]); };
    const u32 last_of_text = first + windows == rule.windows() ? windows - 1 : windows;
    block.ballot(windows, last_windows, [&](u32 i) {
      const u32 own = choice(i);
      const bool changes = own != choice(i + 1);
      return own != no_candidate && (changes || i == last_of_text);
    });
    const u32 words = ceil_div(windows, 32U);
    block.for_each(words, [&](u32 i) { before[i] = popcount(last_windows[i]); });
    const u32 total = block.exclusive_scan(before, words);
    u64* first_slot = block.template shared<u64>(1);
    block.for_lanes(1, [&](u32) {
      *first_slot = atomic_add(*tiles.total, u64{total});
      tiles.first_slots[index] = static_cast<u32>(*first_slot);
      tiles.counts[index] = total;
      if (index == 0) tiles.counts[tiles.counts.size() - 1] = 0;
    });
    if (*first_slot + total > tiles.offsets.size()) return;
    block.for_each(words, [&](u32 i) {
      tiles.directory[first / 32 + i] = {last_windows[i], before[i]};
      u64 slot = *first_slot + before[i];
      for (u32 bits = last_windows[i]; bits != 0; bits &= bits - 1) {
        tiles.offsets[slot++] = static_cast<u16>(~choice(i * 32 + lowest_bit(bits)) & place_mask);
      }
    });
  }
};

template <class Position>
struct ListMinimizers {
  static constexpr u32 max_threads = 128;
  MinimizerTiles tiles;
  Span<Minimizer<Position>> list;

  Grid grid() const { return {tiles.counts.size() - 1, max_threads, 0}; }

  template <class Block>
  WW_KERNEL void operator()(Block& block) const {
    const MinimizerRule& rule = tiles.rule;
    const u64 first = block.index() * tiles.tile;
    const u32 before = tiles.counts[block.index()];
    block.for_each(ceil_div(tiles.windows_in(block.index()), 32U), [&](u32 i) {
      tiles.directory[first / 32 + i].minimizers_before += before;
      // The last minimizer serves a run that reaches the text's end.
      if (first + i == 0)
        list[list.size() - 1] = rule.template describe<Position>(rule.text.length - rule.k + 1);
    });
    block.for_each(tiles.counts[block.index() + 1] - before, [&](u32 i) {
      list[before + i] = rule.template describe<Position>(
          first + tiles.offsets[tiles.first_slots[block.index()] + i]);
    });
  }
};

}  // namespace warpwheel::detail
