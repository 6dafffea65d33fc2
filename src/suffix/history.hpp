// A suffix's history is the codes that stand before it, the nearest in the lowest bits. It is the
// payload of the suffix's keys, so it reaches the sorted row without a read of the text.
//
// The BWT needs one code. Induction (induction_plan.hpp) needs one more for each suffix in the
// chain that a row induces. A suffix can only be induced if its first two codes are above those of
// the next suffix, so chains are short. Codes that no chain can reach are cleared, which lets more
// ties stay unsorted.
#pragma once

#include "suffix/sampled_positions.hpp"
#include "text/packed_text.hpp"

namespace warpwheel::detail {

class HistoryRule {
 public:
  HistoryRule() = default;
  /// Only codes of up to a byte can be induced. A wider code's history is its low byte.
  HistoryRule(u32 code_bits, bool for_induction)
      : bits_(min_of(code_bits, 8U)),
        codes_(!for_induction ? 1
               : bits_ <= 6   ? 4
                              : 3),
        pair_mask_((1U << 2 * bits_) - 1) {
    for (u32 back = 0; back <= max_codes; ++back) {
      pair_shifts_[back] = 64 - PackedText::history_bits + min_of(back, codes_) * bits_ - 2 * bits_;
      masks_[back] = back < codes_ ? (1U << (back + 1) * bits_) - 1 : ~0U;
    }
  }

  /// `window` holds the history_bits of text before a suffix, and then the suffix's first bits.
  WW_INLINE u32 of(u64 window) const {
    const auto before = static_cast<u32>(window >> (64 - PackedText::history_bits));
    if (codes_ == 1) return before & masks_[0];
    const auto pair = [&](u32 back) {
      return static_cast<u32>(window >> pair_shifts_[back]) & pair_mask_;
    };
    u32 mask = masks_[0];
    bool reaches = true;
    WW_UNROLL
    for (u32 back = 1; back <= max_codes; ++back) {
      reaches &= pair(back) > pair(back - 1);
      mask = reaches ? masks_[back] : mask;
    }
    return mask == ~0U ? too_long : before & mask;
  }

  static WW_INLINE auto window_at(const PackedText& text, u64 position) {
    constexpr u32 bits = PackedText::history_bits;
    return text.scattered_word<bits + 16>(text.bit_of(position) - bits);
  }
  WW_INLINE u32 at(const PackedText& text, u64 position) const {
    return of(window_at(text, position).get());
  }

  WW_INLINE u32 nearest(u32 history) const { return history & masks_[0]; }
  /// The history of the suffix that is one symbol longer.
  WW_INLINE u32 rest(u32 history) const { return history >> bits_; }

  /// Whether a suffix's chain may outrun its history, or may hold suffix 0 or a sampled suffix.
  WW_INLINE bool needs_position(u64 position, u32 history, const SampledPositions& sampled) const {
    if (position >= sampled.end() + max_codes) return history == too_long;
    bool needed = history == too_long || position < codes_;
    WW_NO_UNROLL
    for (u32 back = 0; back < codes_; ++back) needed |= sampled.contains(position - back);
    return needed;
  }

 private:
  static constexpr u32 max_codes = 4;
  /// Stands for every history that its chain may outrun. A history that happens to be all ones is
  /// taken for one of those, which costs only time.
  static constexpr u32 too_long = PackedText::history_mask;

  u32 bits_ = 0;
  u32 codes_ = 0;
  u32 pair_mask_ = 0;
  Array<u32, max_codes + 1> pair_shifts_{};  // by the number of codes back
  Array<u32, max_codes + 1> masks_{};        // by the length of the chain
};

/// What induction keeps of a row: its suffix's history, or its position if the history will not do.
struct RowToken {
  /// Positions are below this, and a history is added to it.
  static constexpr u32 first_history = ~0U << PackedText::history_bits;
  u32 word;

  static WW_INLINE RowToken of_history(u32 history) { return {first_history | history}; }
  static WW_INLINE RowToken of(const HistoryRule& rule, u64 position, u32 history,
                               const SampledPositions& sampled) {
    if (!rule.needs_position(position, history, sampled)) return of_history(history);
    return {static_cast<u32>(position)};
  }

  WW_INLINE bool is_position() const { return word < first_history; }
  WW_INLINE u32 history() const { return word - first_history; }
};

}  // namespace warpwheel::detail
