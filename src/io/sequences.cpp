#include "io/sequences.hpp"

#include <atomic>

namespace warpwheel::detail {

StringList StringList::split_off(size_t count) {
  StringList rest;
  const std::uint64_t kept = offsets()[count];
  rest.text.append(text.bytes().subspan(kept));
  rest.offset_bytes.append(offset_bytes.bytes().subspan((count + 1) * sizeof(std::uint64_t)));
  for (std::uint64_t& offset : rest.offsets().subspan(1)) offset -= kept;
  text.shrink_to(kept);
  offset_bytes.shrink_to((count + 1) * sizeof(std::uint64_t));
  return rest;
}

Sequences Sequences::split_off(size_t records) {
  Sequences rest;
  rest.letters = letters.split_off(records);
  if (headers.size() != 0) rest.headers = headers.split_off(records);
  if (qualities.size() == 0) return rest;
  rest.qualities.append(qualities.bytes().subspan(letters.text.size()));
  qualities.shrink_to(letters.text.size());
  return rest;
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
      if (text[next] > ' ' || white_space.find(text[next]) == std::string_view::npos)
        text[kept++] = text[next];
    }
    offset = kept;
  }
  letters.text.shrink_to(kept);
}

}  // namespace warpwheel::detail
