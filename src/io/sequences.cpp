#include "io/sequences.hpp"

#include <atomic>

namespace warpwheel::detail {

void StringList::split_off(size_t count, StringList& rest) {
  rest.clear();
  const std::uint64_t kept = offsets()[count];
  rest.text.append(text.bytes().subspan(kept));
  rest.offset_bytes.append(offset_bytes.bytes().subspan((count + 1) * sizeof(std::uint64_t)));
  for (std::uint64_t& offset : rest.offsets().subspan(1)) offset -= kept;
  text.shrink_to(kept);
  offset_bytes.shrink_to((count + 1) * sizeof(std::uint64_t));
}

void Sequences::take_front(size_t records, Sequences& taken) {
  std::swap(*this, taken);
  taken.letters.split_off(records, letters);
  taken.headers.split_off(std::min(records, taken.headers.size()), headers);
  qualities.shrink_to(0);
  if (taken.qualities.size() == 0) return;
  qualities.append(taken.qualities.bytes().subspan(taken.letters.text.size()));
  taken.qualities.shrink_to(taken.letters.text.size());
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
