// Cuts a text into superwindows, so that equal windows can be brought together by a short key.
//
// A window has w k-mers, and chooses the one of least hash, the leftmost on ties. Its key is a
// longer hash of that k-mer. Neighbouring windows with equal k-mers form a superwindow. In any
// text, a superwindow has about w / 2 windows or more.
//
// Invariant: a window's key depends on the window's bytes alone. Cost: O(log w + log k) for each
// byte.
#pragma once

#include <string_view>
#include <vector>

#include "backend/portable.hpp"

namespace warpwheel::detail {

struct Superwindow {
  static constexpr u32 key_bits = 47;
  u64 position;  // of its first window
  u64 windows : 16;
  u64 is_periodic : 1;  // set if two of its own windows may be equal
  u64 key : key_bits;
};

class SuperwindowCutter {
 public:
  /// Each level makes w four times smaller, so that fewer different windows share a key.
  SuperwindowCutter(u32 window_length, u32 level);

  /// Whether a key is a hash of the whole window.
  bool is_finest() const { return w_ == 1; }
  u32 most_windows() const { return block_windows_; }

  /// Appends superwindows that cover every window of `text`, which starts at `position`.
  void cut(std::string_view text, u64 position, std::vector<Superwindow>& found);

 private:
  const u32* choose(const u8* text, u32 windows);
  void cut_block(const u8* text, u32 windows, u64 position, std::vector<Superwindow>& found);

  u32 length_;
  u32 w_;
  u32 k_;
  u32 block_windows_;
  u32 offset_mask_;  // a k-mer's hash has the k-mer's offset in these bits
  std::vector<u32> hashes_;
  std::vector<u32> spare_;
  std::vector<u8> changes_;
};

}  // namespace warpwheel::detail
