#include "wga/record_pair.hpp"

#include "match/match_text.hpp"
#include "text/byte_lanes.hpp"
#include "text/packed_bases.hpp"

namespace warpwheel::detail::wga {
namespace {

/// Complements A, C, G and T, and turns no other byte into one of those.
ByteLanes complemented(ByteLanes letters) {
  return letters ^ ((std::bit_cast<ByteLanes>((letters & 2) == 0) & (0x15 ^ 4)) ^ 4);
}

}  // namespace

void RecordPair::lay_out(Point from, bool is_backward, const LegShape& shape, u8* middle) const {
  const Point size{shape.reference, shape.query};
  const Point low = is_backward ? from - size : from;
  char* const target = reinterpret_cast<char*>(middle);
  map_lanes(reference_.substr(low.reference, size.reference), is_backward, target,
            [](ByteLanes letters) { return (letters | 0x20) & lanes_with_bases(letters); });
  map_lanes(
      query_.substr(is_reverse_ ? end().query - low.query - size.query : low.query, size.query),
      is_backward == is_reverse_, target - size.query,
      [&](ByteLanes letters) { return (is_reverse_ ? complemented(letters) : letters) | 0x20; });
}

i64 RecordPair::matches_after(Point from, i64 most) const {
  constexpr auto lanes = static_cast<i64>(byte_lanes);
  const i64 room = min_of(end().reference - from.reference, end().query - from.query);
  const char* const reference = reference_.data() + from.reference;
  const char* const query = query_.data() + (is_reverse_ ? end().query - from.query : from.query);
  i64 count = 0;
  for (; count < most && count + lanes <= room; count += lanes) {
    const ByteLanes own = load_lanes(reference + count);
    const ByteLanes other = is_reverse_
                                ? complemented(reversed_lanes(load_lanes(query - count - lanes)))
                                : load_lanes(query + count);
    const auto unmatched = std::bit_cast<std::array<u64, 2>>(
        ~(lanes_with_bases(own) & std::bit_cast<ByteLanes>((own | 0x20) == (other | 0x20))));
    if ((unmatched[0] | unmatched[1]) == 0) continue;
    const u32 bit =
        unmatched[0] != 0 ? trailing_zeros(unmatched[0]) : 64 + trailing_zeros(unmatched[1]);
    return min_of<i64>(most, count + bit / 8);
  }
  while (count < most && is_base(reference[count]) && are_equal(from + Point{count, count}))
    ++count;
  return min_of(count, most);
}

bool RecordPair::are_equal(Point at) const {
  const u8 letter = lower_case(static_cast<u8>(reference_[at.reference]));
  const u8 other =
      lower_case(static_cast<u8>(query_[is_reverse_ ? end().query - 1 - at.query : at.query]));
  return letter == (is_reverse_ ? complement_letter(other) : other);
}

}  // namespace warpwheel::detail::wga
