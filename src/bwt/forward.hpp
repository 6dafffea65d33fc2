// The forward jobs: sorts a text, and hands the caller its BWT, suffix array and samples as the
// slabs finish.
#pragma once

#include "bwt/forward_request.hpp"
#include "sort/suffix_sorter.hpp"
#include "text/pack.hpp"

namespace warpwheel::detail {

struct StoreInOrder {
  IndexArray target;
  size_t first;
  u32 added;
  WW_INLINE void operator()(size_t i, u32 value) const { target.store(first + i, value + added); }
};

struct StoreSampledRows {
  IndexArray target;
  Multiples sampled;
  size_t first_row;
  WW_INLINE void operator()(size_t i, u32 position) const {
    if (sampled.contains(position)) {
      target.store(sampled.index_of(position), static_cast<u32>(first_row + i + 1));
    }
  }
};

/// Calls store(i, values[i]) on whichever side can reach its target.
template <class Backend, class Store>
void deliver(Backend& backend, Span<const u32> values, Store store) {
  if (backend.can_address(store.target.address())) {
    backend.for_each(values.size(), [=] WW_HD(size_t i) { store(i, values[i]); });
  } else {
    backend.visit(values, [=](size_t first, Span<const u32> piece) {
      for (size_t i = 0; i < piece.size(); ++i) store(first + i, piece[i]);
    });
  }
}

template <class Backend>
class ForwardJob {
 public:
  ForwardJob(Backend& backend, const ForwardRequest& request)
      : backend_(backend), request_(request) {}

  /// Returns the primary index, if the transform is wanted.
  u64 run(const Tuning& tuning, Monitor& monitor) {
    Arena arena = backend_.arena();
    monitor.stage("pack");
    const PackedText text = pack_text(backend_, request_.text, tuning.min_symbol_bits, arena);
    const SuffixOrder order = prepare_order(backend_, text, tuning, monitor, arena);
    const u32 n = text.length;
    const bool wants_positions = request_.suffix_array.address() != nullptr || samples_are_dense();
    const u32 step = samples_are_sparse() ? request_.sample_step : n;
    if (request_.transform != nullptr) {
      preceding_ = arena.take<u8>(n);
      sample_rows_ = arena.take<u32>(ceil_div(n, step));
      fill(backend_, sample_rows_.subspan(0, 1), zero_row_);
    }
    u32* const narrow = request_.suffix_array.narrow;
    const bool in_place = narrow != nullptr && backend_.can_address(narrow);
    const bool travels = (!in_place && travels_to(request_.suffix_array)) ||
                         (samples_are_dense() && travels_to(request_.samples));
    SlabSorter<Backend> sorter(backend_, order, tuning,
                               in_place ? Span<u32>(narrow, n) : Span<u32>(),
                               travels ? sizeof(u32) : 0, arena);
    const RowSink sink{wants_positions, text.byte_of_code, preceding_,
                       Multiples(step), sample_rows_,      0};
    sorter.run(sink, monitor, [&](const Slab& slab) {
      if (!request_.overwrites_text) send_transform(slab.first_row, slab.positions.size());
      if (wants_positions) send_positions(slab, sorter.spare(), in_place);
    });
    monitor.stage("download");
    if (samples_are_sparse()) deliver(backend_, sample_rows_, StoreInOrder{request_.samples, 0, 1});
    if (request_.overwrites_text) {
      backend_.finish_downloads();  // the text goes last, when nothing else can fail
      send_transform(0, n);
    }
    backend_.finish();
    backend_.finish_downloads();
    return u64{zero_row_} + 1;
  }

 private:
  /// Below this step the samples' rows would crowd the storage, so they are read off the slabs.
  static constexpr u32 least_sparse_step = 16;

  bool samples_are_sparse() const {
    return request_.samples.address() != nullptr && request_.sample_step >= least_sparse_step;
  }
  bool samples_are_dense() const {
    return request_.samples.address() != nullptr && !samples_are_sparse();
  }
  bool travels_to(IndexArray target) const {
    return target.address() != nullptr && !backend_.can_address(target.address());
  }

  /// The transform starts with the symbol of suffix 0's row, so the rows above that move down one.
  void send_transform(size_t first, size_t rows) {
    if (preceding_.empty()) return;
    if (zero_row_ == ~0U) zero_row_ = backend_.read(sample_rows_.data());
    const auto send = [&](size_t from, size_t to, size_t target) {
      if (from < to) backend_.download(request_.transform + target, &preceding_[from], to - from);
    };
    const size_t end = first + rows;
    const size_t zero_row = zero_row_;
    const size_t below = max_of(first, zero_row + 1);
    send(first, min_of(end, zero_row), first + 1);
    send(below, end, below);
    send(max_of(first, zero_row), min_of(end, zero_row + 1), 0);
  }

  void send_positions(const Slab& slab, Span<u8> spare, bool in_place) {
    Span<const u32> positions = slab.positions;
    if (!spare.empty()) {  // a copy travels, so that the next slab can start
      backend_.finish_downloads();
      backend_.upload(spare.data(), positions.data(), positions.bytes());
      positions = {reinterpret_cast<const u32*>(spare.data()), positions.size()};
    }
    const IndexArray target = request_.suffix_array;
    if (target.wide != nullptr) {
      deliver(backend_, positions, StoreInOrder{target, slab.first_row, 0});
    } else if (target.narrow != nullptr && !in_place) {
      backend_.download(target.narrow + slab.first_row, positions.data(), positions.bytes());
    }
    if (samples_are_dense()) {
      deliver(backend_, positions,
              StoreSampledRows{request_.samples, Multiples(request_.sample_step), slab.first_row});
    }
  }

  Backend& backend_;
  ForwardRequest request_;
  Span<u8> preceding_;
  Span<u32> sample_rows_;
  u32 zero_row_ = ~0U;  // until its slab is sorted
};

}  // namespace warpwheel::detail
