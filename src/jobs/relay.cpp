#include "jobs/relay.hpp"

namespace warpwheel::detail {

Destination Relay::destination() {
  if (team_.leads() || !target_.is_wanted()) return target_;
  return {.visit = [this](size_t offset, std::span<const u8> bytes) noexcept {
    try {
      std::vector<u8> copy(bytes.begin(), bytes.end());
      const std::lock_guard lock(mutex_);
      pieces_.emplace(offset, std::move(copy));
    } catch (const std::bad_alloc&) {
      has_failed_ = true;
    }
  }};
}

void Relay::finish(ThreadPool& pool) {
  if (has_failed_) throw std::bad_alloc();
  for (unsigned sender = 1; sender < team_.size && target_.is_wanted(); ++sender)
    finish_part(sender, pool);
}

// A part is a range without holes. It travels in rounds of whole entries.
void Relay::finish_part(unsigned sender, ThreadPool& pool) {
  constexpr size_t round_bytes = size_t{64} << 20;
  constexpr size_t grain = size_t{1} << 20;
  struct Round {
    size_t offset;
    size_t size;
  };
  std::vector<u8> bytes;
  for (;;) {
    Round round{pieces_.empty() ? 0 : pieces_.begin()->first, 0};
    if (team_.rank == sender) {
      for (bytes.clear(); !pieces_.empty() && bytes.size() < round_bytes;
           pieces_.erase(pieces_.begin()))
        bytes.insert(bytes.end(), pieces_.begin()->second.begin(), pieces_.begin()->second.end());
      round.size = bytes.size();
    }
    round = value_from(team_, sender, round);
    if (round.size == 0) return;
    if (team_.leads()) bytes.resize(round.size);
    team_.pass(std::as_writable_bytes(std::span(bytes)), sender, 0);
    if (!team_.leads()) continue;
    if (target_.write) {
      target_.write(bytes);
      continue;
    }
    pool.run(ceil_div(round.size, grain), [&](size_t i, unsigned /*worker*/) {
      const auto piece =
          std::span<const u8>(bytes).subspan(i * grain, min_of(grain, round.size - i * grain));
      const size_t offset = round.offset + i * grain;
      target_.visit ? target_.visit(offset, piece)
                    : void(std::ranges::copy(piece, target_.memory + offset));
    });
  }
}

}  // namespace warpwheel::detail
