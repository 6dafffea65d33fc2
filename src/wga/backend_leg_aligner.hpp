// Implements LegAligner for any back end. It keeps nothing in the storage between its calls.
#pragma once

#include <memory>

#include "backend/transfer.hpp"
#include "wga/leg_kernel.hpp"

namespace warpwheel::detail {
namespace wga {

template <class Backend>
class BackendLegAligner final : public LegAligner {
 public:
  explicit BackendLegAligner(Backend& backend) : backend_(backend) {}

  /// A batch takes at most half of the storage, and leaves the rest for the blocks' moves.
  size_t most_weight() const override {
    return min_of<size_t>(backend_.arena().bytes_left() / 2 / (1 + sizeof(LegGap)), 64 << 20);
  }

  void align(const LegBatch& batch, Span<LegEnd> ends, std::vector<LegGap>& gaps) override {
    using Kernel = AlignLegs<Backend::is_gpu ? 1 : 32>;
    using Counters = typename Kernel::Counters;
    const typename Backend::Scope scope(backend_);
    Arena arena = backend_.arena();
    Kernel kernel{batch, {}, {}, arena.take<Counters>(1).data()};
    kernel.batch.legs = to_device(backend_, batch.legs, 0, arena);
    kernel.batch.letters = to_device(backend_, batch.letters, 0, arena);
    kernel.ends = take_or_spill<LegEnd>(backend_, arena, ends.size(), 0);
    kernel.gaps = take_or_spill<LegGap>(backend_, arena, batch.letters.size(), 0);
    const size_t per_block =
        kernel.moves_per_block() + batch.longest * sizeof(LegGap) + 2 * Arena::alignment;
    kernel.blocks = max_of<size_t>(1, min_of(min_of(ends.size(), arena.bytes_left() / per_block),
                                             backend_.resident_blocks(kernel.grid())));
    arena = arena_or_spill(backend_, arena, per_block);
    kernel.moves = arena.take<u8>(kernel.blocks * kernel.moves_per_block());
    kernel.backward = arena.take<LegGap>(kernel.blocks * batch.longest);
    static constexpr Counters zeros{0, 0};
    backend_.upload(kernel.counters, &zeros, sizeof zeros);
    backend_.launch(kernel);
    const size_t count = backend_.read(kernel.counters).gaps;
    const size_t before = gaps.size();
    gaps.resize(before + count);
    backend_.download(ends.data(), kernel.ends.data(), ends.bytes());
    backend_.download(gaps.data() + before, kernel.gaps.data(), count * sizeof(LegGap));
    backend_.finish_downloads();
    for (size_t i = 0; i < ends.size() && before != 0; ++i) ends[i].first_gap += before;
  }

 private:
  Backend& backend_;
};

}  // namespace wga

template <class Backend>
std::shared_ptr<wga::LegAligner> make_leg_aligner(Backend& backend) {
  return std::make_shared<wga::BackendLegAligner<Backend>>(backend);
}

}  // namespace warpwheel::detail
