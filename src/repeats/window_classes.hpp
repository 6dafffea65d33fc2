// Divides the windows of some stored strings into classes of equal windows.
//
// A rolling hash proposes a class, and the bytes confirm it. A window whose neighbour has matched
// needs only one byte compared, so the cost is about constant for each byte.
#pragma once

#include <string>

#include "repeats/id_table.hpp"

namespace warpwheel::detail {

class WindowClasses {
 public:
  /// The usual memory for each stored byte, with a count for each class.
  static constexpr size_t bytes_per_byte = 12;

  explicit WindowClasses(u32 window_length);

  void clear();
  size_t stored_bytes() const { return text_.size(); }
  /// Stores a string, and returns its offset.
  u32 store(std::string_view bytes);
  std::string_view stored(u32 offset, u32 size) const { return {&text_[offset], size}; }

  /// Must come after the last store(), and before classify().
  void start_classifying(size_t windows);
  /// Gives a class to each window of a stored string. Classes are numbered as they first occur.
  void classify(u32 offset, u32 size);
  u32 classes() const { return static_cast<u32>(offset_of_class_.size()); }
  u32 class_at(u32 offset) const { return class_at_[offset]; }
  /// Returns the class of each window of any string, or IdTable::none where there is none.
  const std::vector<u32>& look_up(std::string_view bytes);

 private:
  template <bool Adds>
  void find_classes(std::string_view bytes, u32* found);

  u32 length_;
  u64 leaving_factor_ = 1;
  std::string text_;
  IdTable table_;
  std::vector<u32> class_at_;  // by offset; none where no window starts
  std::vector<u32> offset_of_class_;
  std::vector<u32> looked_up_;
};

}  // namespace warpwheel::detail
