#include "io/sequences.hpp"

#include <atomic>

#include "io/sequence_parser.hpp"

namespace warpwheel::detail {

void StringList::remove_front(size_t count) {
  const std::uint64_t removed = offsets()[count];
  text.remove_front(removed);
  offset_bytes.remove_front(count * sizeof(std::uint64_t));
  for (std::uint64_t& offset : offsets()) offset -= removed;
}

void Sequences::remove_front(size_t records) {
  if (qualities.size() != 0) qualities.remove_front(letters.offsets()[records]);
  if (headers.size() != 0) headers.remove_front(records);
  letters.remove_front(records);
}

void Sequences::remove_blanks(ThreadPool& pool) {
  constexpr size_t piece = size_t{1} << 20;
  const std::span<char> text = letters.text.as<char>();
  std::atomic<bool> has_blanks = false;
  pool.run((text.size() + piece - 1) / piece, [&](size_t i, unsigned /*worker*/) {
    char least = '~';
    for (const char c : text.subspan(i * piece, std::min(piece, text.size() - i * piece)))
      least = std::min(least, c);
    if (least <= ' ') has_blanks = true;
  });
  if (!has_blanks) return;
  size_t kept = 0;
  size_t next = 0;
  for (std::uint64_t& offset : letters.offsets()) {
    for (; next < offset; ++next) {
      if (!is_blank(text[next])) text[kept++] = text[next];
    }
    offset = kept;
  }
  letters.text.shrink_to(kept);
}

}  // namespace warpwheel::detail
