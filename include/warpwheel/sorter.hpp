// Suffix arrays and the Burrows-Wheeler transform of texts in memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>

#include "warpwheel/device.hpp"

namespace warpwheel {

/// An array of 32- or 64-bit unsigned integers: a span or a vector of either converts to it.
template <class Narrow, class Wide>
class BasicIndexSpan {
 public:
  BasicIndexSpan() = default;

  template <class Range>
  requires std::is_convertible_v<Range, std::span<Narrow>> BasicIndexSpan(Range&& range)
      : narrow_(std::forward<Range>(range)) {}

  template <class Range>
  requires std::is_convertible_v<Range, std::span<Wide>> BasicIndexSpan(Range&& range)
      : wide_(std::forward<Range>(range)) {}

  std::size_t size() const { return narrow_.size() + wide_.size(); }
  bool empty() const { return size() == 0; }

  /// At most one of the two is not empty.
  std::span<Narrow> narrow() const { return narrow_; }
  std::span<Wide> wide() const { return wide_; }

  std::span<const std::byte> bytes() const {
    return wide_.empty() ? std::as_bytes(narrow_) : std::as_bytes(wide_);
  }

 private:
  std::span<Narrow> narrow_;
  std::span<Wide> wide_;
};

using IndexSpan = BasicIndexSpan<std::uint32_t, std::uint64_t>;
using ConstIndexSpan = BasicIndexSpan<const std::uint32_t, const std::uint64_t>;

/// What Sorter::bwt can give besides the transform. An empty array is not wanted.
struct BwtExtras {
  /// n entries.
  IndexSpan suffix_array = {};
  /// ceil(n / sample_step) entries. Entry j is the row of suffix j * sample_step, counted from 1
  /// like the primary index: the auxiliary indexes of libsais and libcubwt.
  IndexSpan samples = {};
  std::uint64_t sample_step = 1;
};

/// Owns the working storage for texts up to a length, and reuses it for every call.
///
/// Each buffer may be in pageable, pinned or GPU memory. A call waits for work on the default
/// stream, and its results are complete when it returns. If it throws, its input is intact.
/// One thread at a time may use a Sorter; separate Sorters are independent.
class Sorter {
 public:
  /// @throw InvalidArgument, OutOfMemory, DeviceError
  explicit Sorter(std::uint64_t max_length, Options options = {});
  Sorter(Sorter&& other) noexcept;
  Sorter& operator=(Sorter&& other) noexcept;
  ~Sorter();

  /// The storage that a Sorter for this length takes on its device.
  static std::uint64_t storage_bytes(std::uint64_t max_length);

  /// Writes the n positions in the order of their suffixes. A prefix sorts before the longer one.
  void suffix_array(std::span<const std::uint8_t> text, IndexSpan positions);

  /// Writes the n bytes of the transform, and returns the primary index: "banana" gives "annbaa"
  /// and 4, and the empty text 0. `transform` may be `text`; the extras overlap nothing.
  std::uint64_t bwt(std::span<const std::uint8_t> text, std::span<std::uint8_t> transform,
                    const BwtExtras& extras = {});

  /// The inverse of bwt. `text` may be `transform`.
  /// @throw InvalidData if the primary index is out of range, or no text has this transform
  void unbwt(std::span<const std::uint8_t> transform, std::span<std::uint8_t> text,
             std::uint64_t primary);

  std::uint64_t max_length() const;
  /// The device in use: never `automatic`.
  Device device() const;
  /// Of the last call.
  const Stats& stats() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Proves a suffix array right, in linear time and without sorting. Returns what is wrong with it,
/// or nothing if it is right.
std::optional<std::string> find_suffix_array_fault(std::span<const std::uint8_t> text,
                                                   ConstIndexSpan positions,
                                                   const Options& options = {},
                                                   Stats* stats = nullptr);

}  // namespace warpwheel
