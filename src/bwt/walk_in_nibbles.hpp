// Inverts a transform of up to 16 different symbols in one walk of a wavelet matrix.
//
// Such a matrix has no use for its second level, whose memory holds the walked symbols in four bits
// each. The first level's memory then holds the text on its way to the host.
#pragma once

#include "backend/monitor.hpp"
#include "bwt/lf_wavelet.hpp"
#include "bwt/sublists.hpp"

namespace warpwheel::detail {

/// Its steps give codes instead of symbols.
struct NibbleSteps : WaveletSteps {
  static constexpr u32 symbol_bits = 4;
};

struct NibblePlan {
  Array<u8, byte_values> code_of_byte;
  NibbleBytes byte_of_code;
  u32 walk_bits;
};

/// Returns nothing if the transform has too many different symbols, or the walk would not fit.
inline std::optional<NibblePlan> plan_nibbles(const Array<u64, byte_values>& totals, u64 length,
                                              const Arena& arena) {
  constexpr u32 most_walk_bits = 12;
  NibblePlan plan{{}, {}, default_walk_bits(length)};
  for (u32 byte = 0, code = 0; byte < byte_values; ++byte) {
    if (totals[byte] == 0) continue;
    if (code == NibbleLevel::digits) return {};
    plan.code_of_byte[byte] = static_cast<u8>(code);
    plan.byte_of_code.set(code++, byte);
  }
  while (bytes_to_walk(length, plan.walk_bits, NibbleSteps::symbol_bits) > arena.bytes_left()) {
    if (++plan.walk_bits > most_walk_bits) return {};
  }
  return plan;
}

/// Works like walk_twice. `arena` may include the second level of `steps`.
template <class Backend>
bool walk_in_nibbles(Backend& backend, const WaveletSteps& steps, const NibblePlan& plan, size_t n,
                     u8* text, Monitor& monitor, const Arena& arena) {
  monitor.stage("walk");
  monitor.progress(0.2);
  const Span<u64> exits = steps.exits;
  const auto code_of_byte = plan.code_of_byte;
  backend.for_each(exits.size(), [=] WW_HD(size_t i) {
    exits[i] = (exits[i] & ~u64{0xFF}) | code_of_byte[exits[i] & 0xFF];
  });
  const auto walked = walk_text(backend, NibbleSteps{steps}, n, steps.closure.low, plan.walk_bits,
                                arena, plan.byte_of_code);
  if (!walked) return false;
  monitor.stage("join");
  monitor.progress(0.9);
  const Span<NibbleBlock> spent = steps.levels[0].blocks;
  walked->send(backend, {text, n}, {reinterpret_cast<u8*>(spent.data()), spent.bytes()});
  return true;
}

}  // namespace warpwheel::detail
