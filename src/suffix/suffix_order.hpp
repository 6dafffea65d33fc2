// The whole key of a suffix: its contexts, then its tail. Whole keys are distinct, and each can be
// computed without the rank of any suffix but a minimizer.
#pragma once

#include <future>
#include <limits>

#include "segsort/segmented_sorter.hpp"
#include "suffix/history.hpp"
#include "suffix/minimizers.hpp"

namespace warpwheel::detail {

/// The first contexts of a slab's suffixes, copied while a spilled text streams by, so that sorting
/// makes no scattered reads over the bus. The slab's items are then indexes into these arrays.
struct FetchedContexts {
  static constexpr size_t row_bytes = 2 * sizeof(Quad) + sizeof(u64);
  Span<Quad> contexts;
  Span<u64> positions;

  WW_INLINE bool empty() const { return positions.empty(); }

  WW_INLINE void store(size_t i, u64 position, const Key<4>& context) const {
    positions[i] = position;
    const auto halves = bit_cast<Array<Quad, 2>>(context);
    contexts[2 * i] = halves[0];
    contexts[2 * i + 1] = halves[1];
  }

  /// The 64 bits of a context after its first `skipped`, which is below 192.
  WW_INLINE u64 word_after(size_t i, u32 skipped) const {
    const Quad* halves = &contexts[2 * i];
    const auto word = [&](u32 w) {
      return u64{halves[w / 2][w % 2 * 2 + 1]} << 32 | halves[w / 2][w % 2 * 2];
    };
    return bits_after(Key<2>{word(skipped / 64), word(skipped / 64 + 1)}, skipped % 64);
  }

  WW_INLINE Key<4> load(size_t i) const {
    const Array<Quad, 2> halves{load_quad(&contexts[2 * i]), load_quad(&contexts[2 * i + 1])};
    return bit_cast<Key<4>>(halves);
  }
};

/// The context that starts `offset` symbols into a suffix. Its payload is the suffix's history.
template <class Position>
struct ContextKeys {
  using Item = Position;
  static constexpr int words = 4;
  static constexpr u64 payload_mask = PackedText::history_mask;
  static constexpr u32 max_skipped = PackedText::context_bits - 64;
  PackedText text;
  u32 offset;
  HistoryRule rule;
  FetchedContexts fetched = {};
  // A context past the text's end stands for the end. These two let a GPU find it in 32 bits.
  u64 offset_bit = text.bit_of(min_of<u64>(offset, text.length));
  Position last = static_cast<Position>(min_of<u64>(text.length - min_of<u64>(offset, text.length),
                                                    std::numeric_limits<Position>::max()));

  WW_INLINE u64 first_bit(Position position) const {
    return u64{min_of(position, last)} * text.bits + offset_bit;
  }
  WW_INLINE Key<words> operator()(Position position) const {
    Key<words> key =
        fetched.empty() ? text.context_at_bit(first_bit(position)) : fetched.load(position);
    key[3] = (key[3] & ~payload_mask) | (offset == 0 ? history_of(key) : rule.at(text, position));
    return key;
  }
  WW_INLINE u64 short_key(Position position, u32 skipped) const {
    if (!fetched.empty()) return fetched.word_after(position, skipped);
    return text.scattered_word(first_bit(position) + skipped);
  }
  WW_INLINE void prefetch(u64 position) const { text.prefetch_context(position + offset); }
  WW_INLINE u32 payload(u64 position) const {
    return fetched.empty() ? rule.at(text, position) : history_of(fetched.load(position));
  }
  static WW_INLINE u32 payload(u64 /*position*/, u64 last_word) { return last_word & payload_mask; }

  WW_INLINE u32 history_of(const Key<words>& context) const {
    constexpr u32 bits = PackedText::history_bits;
    return rule.of(context[3] << (64 - bits) | context[0] >> bits);
  }
};

template <class Position>
struct TailKeys {
  using Item = Position;
  static constexpr int words = Minimizers<Position>::tail_words;
  static constexpr u64 payload_mask = 0;
  static constexpr u32 max_skipped = 0;
  PackedText text;
  Minimizers<Position> minimizers;
  HistoryRule rule;
  bool wants_payload;

  WW_INLINE Key<words> operator()(u64 position) const { return minimizers.tail(text, position); }
  WW_INLINE u64 short_key(u64 position, u32 /*skipped*/) const { return (*this)(position)[0]; }
  WW_INLINE void prefetch(u64 position) const {
    detail::prefetch(&minimizers.directory[position / 32]);
    if (wants_payload) text.prefetch_context(position);
  }
  WW_INLINE u32 payload(u64 position, u64 /*last_word*/ = 0) const {
    return wants_payload ? rule.at(text, position) : 0;
  }
};

/// The sink that takes a caller's outputs from the sorted rows. Unless `exact` is set, suffixes
/// that tie and follow the same symbol stay in any order, since the BWT cannot tell them apart.
/// Sampled suffixes always get their true rows. If `tokens` is set, the rows go there instead, for
/// induction.
struct RowSink {
  bool exact;
  Span<const u8> byte_of_code = {};
  Span<u8> preceding = {};  // for each row of the slab; may be empty
  SampledPositions sampled = {};
  Span<u64> sample_rows = {};
  u64 first_row = 0;               // the slab's first row
  u32 exact_after = ~0U;           // a payload whose suffixes also get their true rows
  const u64* positions = nullptr;  // each item's position; null if the items are positions
  Span<RowToken> tokens = {};
  HistoryRule rule = {};  // for the tokens

  WW_INLINE u64 position(Entry entry) const {
    return positions == nullptr ? entry.item : positions[entry.item];
  }

  WW_INLINE bool needs_own_row(Entry entry) const {
    if (exact) return true;
    if (!tokens.empty()) return rule.needs_position(entry.item, entry.payload, sampled);
    return entry.payload == exact_after || sampled.contains(position(entry));
  }

  template <class Fetch>
  WW_INLINE u32 recall(u32 row, Fetch fetch) const {
    return tokens.empty() || tokens[row].is_position() ? fetch() : tokens[row].history();
  }

  WW_INLINE void operator()(u32 row, Entry entry, u32 /*head*/, bool /*tied*/) const {
    if (!tokens.empty()) {
      tokens[row] = RowToken::of(rule, entry.item, entry.payload, sampled);
      return;
    }
    if (!preceding.empty()) preceding[row] = byte_of_code[entry.payload];
    const u64 at = position(entry);
    if (sampled.contains(at)) sample_rows[sampled.index_of(at)] = first_row + row;
  }
};

template <class Position>
struct SuffixOrder {
  PackedText text;
  Minimizers<Position> minimizers;

  WW_INLINE Key<4> context(u64 position, u32 number) const {
    Key<4> key = text.context_at_bit(
        text.bit_of(min_of(position + number * text.context_symbols(), text.length)));
    key[3] &= ~PackedText::history_mask;
    return key;
  }

  WW_INLINE bool is_below(u64 a, u64 b) const {
    for (u32 c = 0; c < minimizers.contexts; ++c) {
      const Key<4> key_a = context(a, c);
      const Key<4> key_b = context(b, c);
      if (!key_equal(key_a, key_b)) return key_less(key_a, key_b);
    }
    return key_less(minimizers.tail(text, a), minimizers.tail(text, b));
  }

  /// Finishes the groups of positions that `sorter` has started on. If the minimizers are still
  /// being ranked, `ranking` ends with that.
  template <class Backend>
  void sort(SegmentedSorter<Backend, Position>& sorter, const RowSink& sink,
            const FetchedContexts& fetched = {}, std::future<void> ranking = {}) const {
    const HistoryRule rule(text.bits, !sink.tokens.empty());
    RowSink first_sink = sink;
    if (!fetched.empty()) first_sink.positions = fetched.positions.data();
    sorter.refine(ContextKeys<Position>{text, 0, rule, fetched}, first_sink);
    if (!fetched.empty()) {
      const Span<Position> items = sorter.items();
      sorter.backend().for_each(items.size(), [=] WW_HD(size_t i) {
        items[i] = static_cast<Position>(fetched.positions[items[i]]);
      });
    }
    for (u32 c = 1; c < minimizers.contexts; ++c) {
      sorter.refine(ContextKeys<Position>{text, c * text.context_symbols(), rule}, sink);
    }
    if (ranking.valid()) ranking.get();
    const bool wants_payload = !sink.preceding.empty() || !sink.tokens.empty();
    sorter.refine(TailKeys<Position>{text, minimizers, rule, wants_payload}, sink);
  }
};

}  // namespace warpwheel::detail
