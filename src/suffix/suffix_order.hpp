// The whole key of a suffix: its contexts, then its tail. Whole keys are distinct, and each can be
// computed without the rank of any suffix but a minimizer.
#pragma once

#include <limits>

#include "segsort/segmented_sorter.hpp"
#include "suffix/history.hpp"
#include "suffix/minimizers.hpp"

namespace warpwheel::detail {

/// The first contexts of a slab's suffixes, copied while a spilled text streams by, so that sorting
/// makes no scattered reads over the bus. The slab's items are then indexes into these arrays.
class FetchedContexts {
 public:
  static constexpr size_t row_bytes = 2 * sizeof(Quad) + sizeof(u64);
  Span<u64> positions;

  FetchedContexts() = default;
  FetchedContexts(size_t rows, Arena& arena)
      : positions(arena.take<u64>(rows)), quads_(arena.take<Quad>(2 * rows + 2)) {}

  WW_INLINE bool empty() const { return positions.empty(); }

  WW_INLINE void store(size_t i, u64 position, const Key<4>& context) const {
    const auto half = [&](u32 k) { return static_cast<u32>(context[k / 2] >> (32 - k % 2 * 32)); };
    Array<Quad, 2> record;
    WW_UNROLL
    for (u32 k = 0; k < 8; ++k)
      record[k / 4][k % 4] = funnel_left(half((k + 7) % 8), half(k), 32 - PackedText::history_bits);
    positions[i] = position;
    quads_[2 * i + 1] = record[0];
    quads_[2 * i + 2] = record[1];
  }

  /// The contexts as a text that has one at each position, after its history.
  PackedText as_text() const {
    PackedText text{};
    text.words = {reinterpret_cast<const u32*>(quads_.data()), 4 * quads_.size()};
    text.length = positions.size();
    text.bits = PackedText::history_bits + PackedText::context_bits;
    text.first_bit += PackedText::history_bits;
    return text;
  }

 private:
  Span<Quad> quads_;  // two for each context, and one of padding at each end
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
  // A context past the text's end stands for the end. These two let a GPU find it in 32 bits.
  u64 offset_bit = text.bit_of(min_of<u64>(offset, text.length));
  Position last = static_cast<Position>(min_of<u64>(text.length - min_of<u64>(offset, text.length),
                                                    std::numeric_limits<Position>::max()));

  WW_INLINE u64 first_bit(Position position) const {
    return u64{min_of(position, last)} * text.bits + offset_bit;
  }
  WW_INLINE Key<words> operator()(Position position) const {
    Key<words> key = text.context_at_bit(first_bit(position));
    key[3] = (key[3] & ~payload_mask) | (offset == 0 ? history_of(key) : rule.at(text, position));
    return key;
  }
  WW_INLINE auto short_key(Position position, u32 skipped) const {
    return text.scattered_word(first_bit(position) + skipped);
  }
  WW_INLINE void prefetch(u64 position) const { text.prefetch_context(position + offset); }
  WW_INLINE auto payload_source(u64 position) const { return rule.window_at(text, position); }
  WW_INLINE u32 payload_from(u64 source) const { return rule.of(source); }
  WW_INLINE u32 payload(u64 position) const { return rule.at(text, position); }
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
  WW_INLINE ReadyWord short_key(u64 position, u32 /*skipped*/) const {
    return {(*this)(position)[0]};
  }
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

  WW_INLINE bool needs_items() const { return exact || exact_after != ~0U; }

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

  /// Without `by_tails`, no ranks are needed, and suffixes with the same contexts are equal.
  WW_INLINE bool is_below(u64 a, u64 b, bool by_tails = true) const {
    for (u32 c = 0; c < minimizers.contexts; ++c) {
      const Key<4> key_a = context(a, c);
      const Key<4> key_b = context(b, c);
      if (!key_equal(key_a, key_b)) return key_less(key_a, key_b);
    }
    return by_tails && key_less(minimizers.tail(text, a), minimizers.tail(text, b));
  }

  /// Finishes the groups of positions that `sorter` has started on.
  template <class Backend>
  void sort(SegmentedSorter<Backend, Position>& sorter, const RowSink& sink) const {
    sort_by_contexts(sorter, sink);
    sort_by_tails(sorter, sink);
  }

  template <class Backend>
  void sort_by_contexts(SegmentedSorter<Backend, Position>& sorter, const RowSink& sink,
                        const FetchedContexts& fetched = {}) const {
    const HistoryRule rule(text.bits, !sink.tokens.empty());
    RowSink first_sink = sink;
    if (!fetched.empty()) first_sink.positions = fetched.positions.data();
    sorter.refine(ContextKeys<Position>{fetched.empty() ? text : fetched.as_text(), 0, rule},
                  first_sink);
    if (!fetched.empty()) {
      const Span<Position> items = sorter.items();
      sorter.backend().for_each(items.size(), [=] WW_HD(size_t i) {
        items[i] = static_cast<Position>(fetched.positions[items[i]]);
      });
    }
    for (u32 c = 1; c < minimizers.contexts; ++c) {
      sorter.refine(ContextKeys<Position>{text, c * text.context_symbols(), rule}, sink);
    }
  }

  template <class Backend>
  void sort_by_tails(SegmentedSorter<Backend, Position>& sorter, const RowSink& sink) const {
    const HistoryRule rule(text.bits, !sink.tokens.empty());
    const bool wants_payload = !sink.preceding.empty() || !sink.tokens.empty();
    sorter.conclude(TailKeys<Position>{text, minimizers, rule, wants_payload}, sink);
  }
};

}  // namespace warpwheel::detail
