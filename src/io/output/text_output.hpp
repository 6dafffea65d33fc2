// Lines of text that are made on all threads and written in order.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstring>
#include <functional>
#include <string_view>
#include <vector>

#include "io/output/output_file.hpp"

namespace warpwheel::detail {

class TextBuffer {
 public:
  /// Returns space for `count` more characters. advance_to() then says how much was used.
  char* reserve(size_t count) {
    if (size_ + count > characters_.size()) grow(count);
    return characters_.data() + size_;
  }
  void advance_to(const char* end) { size_ = end - characters_.data(); }

  /// Appends characters, strings and whole numbers.
  template <class... Parts>
  void add(const Parts&... parts) {
    advance_to(write(reserve((most_characters(parts) + ...)), parts...));
  }
  /// Like add(), in space that has been reserved. Returns the end.
  template <class... Parts>
  static char* write(char* next, const Parts&... parts) {
    ((next = put(next, parts)), ...);
    return next;
  }

  void clear() { size_ = 0; }
  /// Returns the first `count` characters. Those that are new have any value.
  std::span<char> resize(size_t count) {
    reserve(count - std::min(count, size_));
    return {characters_.data(), size_ = count};
  }
  void assign(std::string_view text) {
    clear();
    add(text);
  }
  std::span<const std::uint8_t> bytes() const {
    return {reinterpret_cast<const std::uint8_t*>(characters_.data()), size_};
  }

 private:
  static constexpr size_t longest_number = 20;

  [[gnu::noinline]] void grow(size_t count) { characters_.resize(2 * (size_ + count)); }

  template <class Part>
  static size_t most_characters(const Part& part) {
    if constexpr (std::is_integral_v<Part>) {
      return longest_number;
    } else {
      return std::string_view(part).size();
    }
  }

  template <class Part>
  static char* put(char* next, const Part& part) {
    if constexpr (std::is_same_v<Part, char>) {
      *next = part;
      return next + 1;
    } else if constexpr (std::is_integral_v<Part>) {
      if (static_cast<std::uint64_t>(part) >= 10)
        return std::to_chars(next, next + longest_number, part).ptr;
      return put(next, static_cast<char>('0' + part));
    } else {
      return std::ranges::copy(std::string_view(part), next).out;
    }
  }

  std::vector<char> characters_;
  size_t size_ = 0;
};

class TextOutput {
 public:
  using Format = std::function<void(size_t begin, size_t end, TextBuffer& text)>;

  /// A Write returns the extent into which the bytes must still be copied, if there is one.
  using Write = std::function<OutputFile::ReservedExtent(std::span<const std::uint8_t>)>;

  TextOutput(Write write, ThreadPool& pool)
      : write_(std::move(write)), pool_(pool), slots_(2 * pool.size()) {}
  TextOutput(OutputFile& file, ThreadPool& pool)
      : TextOutput([&file](auto bytes) { return file.write_or_set_aside(bytes); }, pool) {}

  /// Calls `format` to make the text of `count` items, `grain` at a time. One thread's text is
  /// written while the others make theirs.
  void write(size_t count, const Format& format, size_t grain = 16384);
  /// Works like write(), and calls format(item, worker, text) for one item at a time.
  void write_pieces(size_t count, const std::function<void(size_t, unsigned, TextBuffer&)>& format);

 private:
  struct alignas(64) Slot {
    TextBuffer text;
    bool is_ready = false;
    OutputFile::ReservedExtent extent;

    void fill_extent() { std::exchange(extent, {}).fill(text.bytes()); }
  };

  Write write_;
  ThreadPool& pool_;
  std::vector<Slot> slots_;
};

}  // namespace warpwheel::detail
