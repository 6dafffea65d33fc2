#include "match/match_text.hpp"

#include <fmt/format.h>

#include <atomic>

#include "text/byte_lanes.hpp"
#include "text/packed_bases.hpp"
#include "warpwheel/error.hpp"

namespace warpwheel::detail {
namespace {

bool is_all_bases(std::string_view text) {
  u8 all = 1;
  for (const u8 byte : text) all &= static_cast<u8>(is_base(byte));
  return all != 0;
}

/// Translates A, C, G and T without a table. Returns false if the text holds anything else, or is
/// too short.
bool translate_bases(std::string_view text, bool backwards, const Array<u8, 256>& codes,
                     u8* target) {
  if (text.size() < byte_lanes) return false;
  const std::array of_base{lanes_of(codes['a']), lanes_of(codes['c']), lanes_of(codes['g']),
                           lanes_of(codes['t'])};
  ByteLanes all_known = lanes_of(0xFF);
  for_lanes(text.size(), [&](size_t first) {
    const ByteLanes own = backwards
                              ? reversed_lanes(load_lanes(&text[text.size() - byte_lanes - first]))
                              : load_lanes(&text[first]);
    all_known &= lanes_with_bases(own);
    store_lanes(target + first,
                (lanes_with(own, 'a') & of_base[0]) | (lanes_with(own, 'c') & of_base[1]) |
                    (lanes_with(own, 'g') & of_base[2]) | (lanes_with(own, 't') & of_base[3]));
  });
  return are_all_set(all_known);
}

/// Translates letters to codes, and returns how many of the codes are below `letters`.
u64 translate(std::string_view source, bool backwards, const Array<u8, 256>& codes, u8 letters,
              u8* target) {
  constexpr size_t block = 4096;
  u64 total = 0;
  const bool bases_are_letters =
      std::max({codes['a'], codes['c'], codes['g'], codes['t']}) < letters;
  for (size_t done = 0; done < source.size(); done += block) {
    const size_t size = min_of(block, source.size() - done);
    const std::string_view text =
        source.substr(backwards ? source.size() - done - size : done, size);
    const std::span<u8> own(target + done, size);
    if (bases_are_letters && translate_bases(text, backwards, codes, own.data())) {
      total += size;
      continue;
    }
    const auto code_of = [table = codes.values](u8 letter) { return table[letter]; };
    backwards ? std::transform(text.rbegin(), text.rend(), own.begin(), code_of)
              : std::transform(text.begin(), text.end(), own.begin(), code_of);
    u16 count = 0;
    for (const u8 code : own) count += code < letters ? 1 : 0;
    total += count;
  }
  return total;
}

/// A count of letters that threads share. Most parts hold only letters, so the count starts full
/// and other symbols are subtracted.
class LetterCount {
 public:
  explicit LetterCount(const JoinedRecords& records)
      : left_(records.end() - records.start(0) - records.size()) {}
  void note(u64 size, u64 letters) {
    if (letters != size) left_ -= size - letters;
  }
  u64 value() const { return left_; }

 private:
  std::atomic<u64> left_;
};

}  // namespace

MatchText::MatchText(std::span<const NamedSequence> reference, const MatchOptions& matching,
                     ThreadPool& pool)
    : matching_(matching) {
  if (matching.min_length == 0) throw InvalidArgument("a match has at least one letter");
  for (const NamedSequence& record : reference) reference_.add(record.letters.size());
  const Array<u8, 256> occurs = find_bytes(
      reference_, pool, [&](size_t r) { return reference[r].letters; },
      [](std::string_view text, const auto& has) {
        return std::ranges::all_of(base_letters,
                                   [&](u8 base) { return has(base) || has(lower_case(base)); }) &&
               is_all_bases(text);
      });
  Array<u8, 256> is_letter{};
  bool has_wildcard = false;
  for (u32 byte = 0; byte < 256; ++byte) {
    if (occurs[byte] == 0) continue;
    const bool is_wild = matching.only_acgt && !is_base(byte);
    has_wildcard |= is_wild;
    is_letter[lower_case(byte)] = is_wild ? 0 : 1;
  }
  Array<u8, 256> ranks{};
  for (u32 byte = 0; byte < 256; ++byte)
    ranks[byte] = std::exchange(letters_, letters_ + is_letter[byte]);
  const u8 wildcard = letters_;
  const u8 separator = letters_ + (has_wildcard ? 1 : 0);
  stop_ = separator + 1;
  const auto code_of = [&](u8 letter, u8 otherwise) {
    return is_letter[letter] != 0 ? ranks[letter] : otherwise;
  };
  Array<u8, 256> codes{};
  for (u32 byte = 0; byte < 256; ++byte) {
    codes[byte] = code_of(lower_case(byte), wildcard);
    forward_codes_[byte] = code_of(lower_case(byte), stop_);
    reverse_codes_[byte] = code_of(complement_letter(lower_case(byte)), stop_);
  }
  u8* const text = text_.extend(reference_.end()).data();
  LetterCount count(reference_);
  reference_.for_parts(pool, [&](size_t r, u64 offset, u64 size) {
    u8* const target = text + reference_.start(r) + offset;
    count.note(
        size, translate(reference[r].letters.substr(offset, size), false, codes, letters_, target));
  });
  for (const u64 start : reference_.starts()) text[start - 1] = separator;
  text[reference_.end() - 1] = stop_;
  reference_letters_ = count.value();
}

QueryStrands MatchText::plan(std::span<const NamedSequence> queries, u64 first, u64 most) const {
  // A strand's number and a position in the reference share a word.
  const u64 most_strands = ~u64{0} / reference_.end();
  QueryStrands strands{matching_.strands, first, JoinedRecords(reference_.end())};
  strands.joined.reserve(min_of<u64>(2 * (queries.size() - strands.query_of(first)), most / 32));
  while (strands.query_of(strands.end()) < queries.size() && strands.joined.size() < most_strands) {
    const u64 length = queries[strands.query_of(strands.end())].letters.size();
    if (strands.end() != first && strands.joined.end() + length >= reference_.end() + most) break;
    strands.joined.add(length);
  }
  if (strands.joined.end() > max_text_length) {
    throw InvalidArgument(
        fmt::format("the reference and one query may have {} letters together", max_text_length));
  }
  return strands;
}

std::optional<MatchRequest> MatchText::frame(std::span<const NamedSequence> queries,
                                             const QueryStrands& strands, ThreadPool& pool) {
  if (reference_letters_ == 0) return std::nullopt;
  const JoinedRecords& joined = strands.joined;
  text_.shrink_to(reference_.end());
  text_.extend(joined.end() - reference_.end());
  u8* const text = text_.bytes().data();
  LetterCount count(joined);
  joined.for_parts(pool, [&](size_t s, u64 offset, u64 size) {
    const std::string_view letters = queries[strands.query_of(strands.first + s)].letters;
    const bool is_reverse = strands.is_reverse(strands.first + s);
    u8* const target = text + joined.start(s) + offset;
    count.note(
        size,
        translate(letters.substr(is_reverse ? letters.size() - offset - size : offset, size),
                  is_reverse, is_reverse ? reverse_codes_ : forward_codes_, letters_, target));
    if (offset + size == letters.size()) __atomic_store_n(target + size, stop_, __ATOMIC_RELAXED);
  });
  if (count.value() == 0) return std::nullopt;
  return MatchRequest{{text, text_.size()},
                      reference_.end() - 1,
                      letters_,
                      reference_letters_ + count.value(),
                      matching_.min_length,
                      matching_.mode != MatchMode::all};
}

}  // namespace warpwheel::detail
