#include "wga/tandem_arrays.hpp"

#include <algorithm>
#include <bit>

#include "backend/host_loops.hpp"
#include "text/packed_bases.hpp"

namespace warpwheel::detail::wga {
namespace {

constexpr i64 word_letters = 16;
/// Dispersed repeats, such as Alu, do not come so often in so short steps.
constexpr i64 least_copies = 12;
constexpr i64 longest_step = 4096;
constexpr i64 longest_gap = 1024;
/// An array has this many tandem words, or has them over this many letters.
constexpr i64 least_words = 256;
constexpr i64 least_extent = 4096;

/// Counts the recent copies of each word. Words that share a slot only lose their counts.
class RecentWords {
 public:
  explicit RecentWords(u64 letters)
      : slot_bits_(min_of<u32>(std::bit_width(letters), 15)), slots_(size_t{1} << slot_bits_) {}

  /// Takes the word that starts at `place`. If it is tandem, returns the place of its first copy.
  std::optional<u32> add(u32 word, u32 place) {
    Slot& slot = slots_[word * 0x9E3779B1U >> (32 - slot_bits_)];
    const u32 step = place - slot.last;
    if (slot.word != word || step > longest_step || slot.copies == 0) {
      slot = {word, place, place, 1};
    } else if (step >= word_letters) {
      slot = {word, slot.first, place, slot.copies + 1};
    }
    return slot.copies >= least_copies ? std::optional(slot.first) : std::nullopt;
  }

 private:
  struct Slot {
    u32 word;
    u32 first;
    u32 last;
    u32 copies;  // that do not overlap
  };

  u32 slot_bits_;
  std::vector<Slot> slots_;
};

struct TandemWords {
  size_t record;
  i64 first_copy;  // of any of the words
  i64 begin;
  i64 end;
  i64 count = 1;
};

void append_joined(std::vector<TandemWords>& list, const TandemWords& next) {
  if (!list.empty() && list.back().record == next.record &&
      next.begin <= list.back().end + longest_gap) {
    list.back().first_copy = min_of(list.back().first_copy, next.first_copy);
    list.back().end = next.end;
    list.back().count += next.count;
  } else {
    list.push_back(next);
  }
}

/// Returns the tandem words that end within a part of a record.
std::vector<TandemWords> scan_part(std::string_view letters, const TandemArray& part) {
  const i64 start = max_of<i64>(0, part.begin - least_copies * longest_step);
  std::vector<TandemWords> found;
  RecentWords recent(letters.size());
  u32 word = 0;
  i64 bases = 0;
  for (i64 at = start; at < part.end; ++at) {
    const auto letter = static_cast<u8>(letters[at]);
    word = word << 2 | base_codes(letter);
    bases = is_base(letter) ? bases + 1 : 0;
    if (bases < word_letters) continue;
    const i64 begin = at + 1 - word_letters;
    if (const auto first = recent.add(word, begin - start); first && at >= part.begin)
      append_joined(found, {part.record, start + *first, begin, at + 1});
  }
  return found;
}

const TandemArray* array_with(std::span<const TandemArray> arrays, size_t record, i64 offset) {
  const auto found = std::ranges::partition_point(arrays, [&](const TandemArray& array) {
    return std::pair(array.record, array.end) < std::pair(record, offset);
  });
  return found != arrays.end() && found->record == record && found->begin <= offset ? &*found
                                                                                    : nullptr;
}

}  // namespace

std::vector<TandemArray> find_tandem_arrays(std::span<const NamedSequence> records,
                                            ThreadPool& pool) {
  constexpr i64 part_letters = 1 << 20;
  std::vector<TandemArray> parts;
  for (size_t record = 0; record < records.size(); ++record) {
    const auto length = static_cast<i64>(records[record].letters.size());
    for (i64 begin = 0; begin < length && length >= least_words; begin += part_letters)
      parts.push_back({record, begin, min_of(length, begin + part_letters)});
  }
  std::vector<std::vector<TandemWords>> found(parts.size());
  pool.run(parts.size(), [&](size_t i, unsigned /*worker*/) {
    found[i] = scan_part(records[parts[i].record].letters, parts[i]);
  });
  std::vector<TandemWords> joined;
  for (const std::vector<TandemWords>& some : found) {
    for (const TandemWords& words : some) append_joined(joined, words);
  }
  std::vector<TandemArray> arrays;
  for (const TandemWords& words : joined) {
    if (words.count < least_words && words.end - words.begin < least_extent) continue;
    const bool follows = !arrays.empty() && arrays.back().record == words.record;
    arrays.push_back(
        {words.record, max_of(words.first_copy, follows ? arrays.back().end : 0), words.end});
  }
  return arrays;
}

std::optional<Box> arrays_around(const Genomes& genomes, PairNumber pair, Point point) {
  const TandemArray* const own = array_with(genomes.reference_arrays, pair.record, point.reference);
  if (own == nullptr) return std::nullopt;
  const i64 length = genomes[pair].end().query;
  const TandemArray* const other = array_with(
      genomes.query_arrays, pair.query(), pair.is_reverse() ? length - point.query : point.query);
  if (other == nullptr) return std::nullopt;
  const TandemArray turned = pair.is_reverse() ? other->reversed(length) : *other;
  return Box{{own->begin, turned.begin}, {own->end, turned.end}};
}

std::optional<Box> thinned_around(const Genomes& genomes, PairNumber pair, Point point) {
  const std::optional<Box> arrays = arrays_around(genomes, pair, point);
  if (arrays && std::ranges::binary_search(genomes.thinned, ArrayPair{pair, arrays->begin}))
    return arrays;
  return std::nullopt;
}

}  // namespace warpwheel::detail::wga
