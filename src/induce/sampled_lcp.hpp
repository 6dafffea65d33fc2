// The LCP of each row of a whole suffix array, from that of every 32nd position.
//
// A suffix's LCP with the row above is at most one less than that of the suffix before it. So the
// samples are found in one pass in text order, and each bounds the LCPs after it from below.
#pragma once

#include <algorithm>

#include "backend/arena.hpp"
#include "induce/bit_text.hpp"
#include "induce/sizes.hpp"
#include "induce/workers.hpp"

namespace warpwheel::detail {

template <class Index>
class SampledLcp {
 public:
  /// The samples stay in `arena`.
  SampledLcp(const BitText& text, Span<const Index> rows, const Workers& workers,
             const InduceSizes& sizes, Arena& arena)
      : text_(text), rows_(rows), samples_(arena.take<Index>(ceil_div(text.length, step))) {
    const Span<Index> samples = samples_;
    workers.for_ranges(rows.size(), sizes.piece, [=](u64 begin, u64 end) {
      for (u64 row = begin; row < end; ++row) {
        if (rows[row] % step == 0)
          samples[rows[row] / step] = row == 0 ? static_cast<Index>(rows.size()) : rows[row - 1];
      }
    });
    // Each part starts its bound from 0, so parts are few.
    const size_t grain = max_of<size_t>(sizes.piece, samples.size() / workers.count / 4);
    workers.for_ranges(samples.size(), grain, [&](u64 begin, u64 end) {
      for (u64 i = begin, known = 0; i < end; ++i, known -= min_of(known, step)) {
        if (i + ahead < end) text.prefetch_bits(text.bit_of(samples[i + ahead]));
        samples[i] = static_cast<Index>(known = compare(i * step, samples[i], known));
      }
    });
  }

  WW_INLINE u64 operator()(u64 row) const {
    const u64 coming = rows_[min_of<u64>(row + ahead, rows_.size() - 1)];
    text_.prefetch_bits(text_.bit_of(coming));
    prefetch(&samples_[coming / step]);
    if (row == 0) return 0;
    const u64 near = rows_[min_of<u64>(row + ahead / 2, rows_.size() - 1)];
    const u64 above = rows_[min_of<u64>(row + ahead / 2, rows_.size() - 1) - 1];
    text_.prefetch_bits(text_.bit_of(near + bound(near)));
    text_.prefetch_bits(text_.bit_of(above + bound(near)));
    return compare(rows_[row], rows_[row - 1], bound(rows_[row]));
  }

 private:
  static constexpr u64 step = 32;
  static constexpr u64 ahead = 32;

  WW_INLINE u64 bound(u64 position) const {
    const u64 sample = samples_[position / step];
    return sample - min_of(sample, position % step);
  }

  /// Returns the LCP of two suffixes that agree on `known` symbols.
  WW_INLINE u64 compare(u64 a, u64 b, u64 known) const {
    constexpr u32 stride = BitText::window_bits - 1;
    const u64 most = text_.length - max_of(a, b);
    for (u64 bit = known * text_.bits; bit < most * text_.bits; bit += stride) {
      const u64 difference =
          text_.window(text_.bit_of(a) + bit) ^ text_.window(text_.bit_of(b) + bit);
      if (difference >> (64 - stride) != 0)
        return min_of(most, (bit + leading_zeros(difference)) / text_.bits);
    }
    return most;
  }

  BitText text_;
  Span<const Index> rows_;
  Span<Index> samples_;
};

}  // namespace warpwheel::detail
