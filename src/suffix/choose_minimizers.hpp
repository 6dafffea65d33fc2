// Chooses as many minimizers as there is memory to rank, but does not rank them.
#pragma once

#include <optional>

#include "backend/arena.hpp"
#include "suffix/budget.hpp"
#include "suffix/mark_minimizers.hpp"
#include "suffix/rank_minimizers.hpp"

namespace warpwheel::detail {

template <class Backend>
class MinimizerChooser {
 public:
  /// What it takes from `arena` stays there, and leaves `reserve` bytes free. It leaves the last
  /// `kept_clear` bytes alone until finish is called.
  MinimizerChooser(Backend& backend, const PackedText& text, bool wide_positions,
                   const Tuning& tuning, size_t reserve, size_t kept_clear, Arena& arena,
                   Team& team)
      : backend_(backend), text_(text), tuning_(tuning), reserve_(reserve) {
    // Each slab streams a spilled text over the bus, so slabs need the storage more than minimizers
    // do.
    if (text.is_spilled) reserve_ = max_of(reserve, arena.bytes_left());
    const size_t minimizer_bytes = wide_positions ? sizeof(Minimizer<u64>) : sizeof(Minimizer<u32>);
    const auto bytes_for = [&](size_t count) {
      return count * minimizer_bytes + bytes_to_rank<Backend>(count, tuning);
    };
    const size_t fewest = least_minimizers(text.length, Backend::is_gpu);
    // The directory serves only long ties, so it yields its place to the ranking.
    directory_ = take_or_spill<WindowWord>(backend, arena, ceil_div<size_t>(text.length, 32),
                                           max_of(reserve_, bytes_for(fewest)));
    const size_t fitting = largest_fitting(max_sorted_rows, [&](size_t count) {
      return Arena::alignment + max_of(count * minimizer_bytes + reserve_, bytes_for(count)) <=
             arena.bytes_left();
    });
    most_ = allreduce_min(team, min_of<size_t>(min_of<size_t>(tuning.max_minimizers, text.length),
                                               max_of(fewest, fitting)));
    // The scratch lies at the far end of what ranking will use, clear of the list.
    const size_t most_tiles = 2 * text.length / tuning.minimizer_tile + 2;
    const size_t scratch_bytes =
        ceil_div(2 * most_ + 8 * most_tiles + Backend::scan_bytes(most_tiles), Arena::alignment) *
            Arena::alignment +
        4 * Arena::alignment;
    far_bytes_ = scratch_bytes + kept_clear;
    scratch_ = far_bytes_ <= arena.bytes_left() ? arena.last(far_bytes_).subspan(0, scratch_bytes)
                                                : backend.spill(scratch_bytes);
    start(0, 0);
  }

  /// Marks the windows that the first `packed` symbols suffice for.
  void advance(u64 packed) {
    // A tile's hashes read a few words past its last window.
    const u64 reach = tiles_->rule.depth() + 256;
    mark_up_to((packed - min_of(packed, reach)) / tiles_->tile);
  }

  /// Returns the minimizers of the whole text. `arena` must be as the constructor left it.
  template <class Position>
  Minimizers<Position> finish(Arena& arena) {
    constexpr u32 max_attempts = 32;
    for (u32 attempt = 0, level = 0; attempt < max_attempts; start(level, ++attempt)) {
      const MinimizerRule& rule = tiles_->rule;
      Minimizers<Position> minimizers{{}, directory_, rule.contexts, rule.depth(), rule.k};
      if (rule.windows() == 0) return minimizers;
      mark_up_to(tiles_->first_slots.size());
      const u64 found = backend_.read_and_clear(tiles_->total, [&] {
        backend_.exclusive_scan(tiles_->counts, Arena(for_scan_));
      }) + 1;
      if (found <= most_) {
        minimizers.list = take_or_spill<Minimizer<Position>>(backend_, arena, found,
                                                             max_of(reserve_, far_bytes_));
        backend_.launch(ListMinimizers<Position>{*tiles_, minimizers.list});
        return minimizers;
      }
      level = min_of(MinimizerRule::max_level,
                     level + highest_bit(static_cast<u32>(found / most_)) + 1);
    }
    throw OutOfMemory("this text needs more working memory than was set aside");
  }

 private:
  void start(u32 level, u32 attempt) {
    const MinimizerRule rule(text_, tuning_.least_depth, level, attempt);
    const u32 tile = rule.w > 2048 ? tuning_.minimizer_tile / 2 : tuning_.minimizer_tile;
    const size_t count = ceil_div<u64>(rule.windows(), tile);
    Arena scratch(scratch_);
    tiles_ = MinimizerTiles{rule,
                            tile,
                            directory_,
                            scratch.take<u32>(count + 1),
                            scratch.take<u32>(count),
                            scratch.take<u16>(most_),
                            scratch.take<u64>(1).data()};
    for_scan_ = scratch.last(scratch.bytes_left());
    marked_ = 0;
    fill(backend_, Span<u64>(tiles_->total, 1), u64{0});
  }

  void mark_up_to(size_t end_tile) {
    backend_.launch(MarkMinimizers{*tiles_, std::exchange(marked_, end_tile), end_tile});
  }

  Backend& backend_;
  PackedText text_;
  Tuning tuning_;
  size_t reserve_;
  Span<WindowWord> directory_;
  size_t most_;
  size_t far_bytes_;
  Span<u8> scratch_;
  Span<u8> for_scan_;
  std::optional<MinimizerTiles> tiles_;
  size_t marked_ = 0;
};

}  // namespace warpwheel::detail
