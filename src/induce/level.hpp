// Prepares one level of the recursion: packs its text, and finds its LMS positions.
//
// A suffix is S-type if it is less than the next suffix, and otherwise L-type. The last suffix is
// L-type. An LMS position starts an S-type suffix and follows an L-type one.
#pragma once

#include <array>

#include "induce/batched.hpp"
#include "induce/bit_text.hpp"
#include "induce/bitmap.hpp"
#include "induce/sizes.hpp"
#include "induce/workers.hpp"

namespace warpwheel::detail {

struct Level {
  BitText text;
  u64 alphabet;
  /// The buckets' sizes in unary: bit e + c is set if the bucket of code c ends before row e.
  Bitmap bucket_ends;
  Bitmap lms;
  u64 lms_count;

  template <class Index>
  void list_bucket_ends(Index* ends) const {
    u64 code = 0;
    bucket_ends.for_set_bits(0, bucket_ends.words.size(), [&](u64 bit) {
      ends[code] = static_cast<Index>(bit - code);
      ++code;
    });
  }
};

/// Sets a Level's `bucket_ends`, which must be clear, from the count of each code.
template <class Index>
void mark_bucket_ends(const Index* counts, u64 alphabet, Bitmap bucket_ends) {
  for (u64 code = 0, end = 0; code < alphabet; ++code)
    bucket_ends.set_if((end += counts[code]) + code, true);
}

/// Counts code_at(i) for each i below `length`, into the first `alphabet` entries of `tables`. The
/// rest of `tables` is scratch for further threads.
template <class Index, class CodeAt>
void count_codes(u64 length, u64 alphabet, CodeAt code_at, Span<Index> tables,
                 const Workers& workers, const InduceSizes& sizes) {
  constexpr u64 ahead = 48;
  const u64 stride = alphabet + 16;  // threads share no cache line
  const u64 most_parts = min_of<u64>(tables.size() / stride, length / (sizes.piece + 8 * stride));
  const u64 grain = ceil_div(length, std::clamp<u64>(most_parts, 1, workers.count));
  workers.for_ranges(length, grain, [=](u64 begin, u64 end) {
    Index* const counts = &tables[begin / grain * stride];
    std::fill_n(counts, alphabet, 0);
    load_then_store(
        end - begin,
        [=](size_t i) {
          if (alphabet > 4096) prefetch(counts + code_at(min_of(begin + i + ahead, end - 1)));
          return code_at(begin + i);
        },
        [=](size_t /*i*/, u64 code) { ++counts[code]; });
  });
  for (u64 part = 1; part * grain < length; ++part) {
    for (u64 code = 0; code < alphabet; ++code) tables[code] += tables[part * stride + code];
  }
}

/// Packs `count` codes, a multiple of 8, and writes no byte beyond theirs.
template <class Code>
void pack_codes(const Code* codes, size_t count, u32 bits, u8* target) {
  constexpr u32 step = sizeof(Code) == 1 ? 4 : 1;
  std::array<u8, 64 * sizeof(Code) + 8> staged;
  for (size_t first = 0; first < count; first += 64) {
    const size_t size = min_of<size_t>(64, count - first);
    u64 pending = 0;
    for (size_t i = 0, bit = 0; i < size; i += step, bit += step * bits) {
      u64 joined = 0;
      for (u32 j = 0; j < step; ++j) joined = joined << bits | codes[first + i + j];
      pending = pending << (step * bits) | joined;
      const u64 word = __builtin_bswap64(pending << (64 - step * bits - bit % 8));
      std::memcpy(&staged[bit / 8], &word, sizeof word);
    }
    std::memcpy(target + first / 8 * bits, staged.data(), size / 8 * bits);
  }
}

/// Returns a word whose bit i is test(i).
template <class Test>
WW_INLINE u64 gather_bits(Test test) {
  std::array<u8, 64> results;
  for (u32 i = 0; i < 64; ++i) results[i] = test(i);
  u64 word = 0;
  for (u32 i = 0; i < 64; i += 8) {
    u64 eight = 0;
    std::memcpy(&eight, &results[i], sizeof eight);
    word |= eight * 0x0102040810204080 >> 56 << i;
  }
  return word;
}

/// Turns the marks of the symbols that are less than the next into those of the LMS positions, and
/// counts them.
inline u64 mark_lms(Bitmap less, Bitmap equal) {
  u64 count = 0;
  u64 later = 0;  // the S-type positions of the next word
  for (size_t w = less.words.size(); w-- > 0;) {
    u64 runs = equal.words[w];
    u64 s_type = less.words[w] | (runs & later << 63);
    for (u32 shift = 1; shift < 64; shift *= 2) {
      s_type |= runs & s_type >> shift;
      runs &= runs >> shift;
    }
    if (w + 1 < less.words.size())
      count += popcount(less.words[w + 1] = later & ~(later << 1 | s_type >> 63));
    later = s_type;
  }
  return count + popcount(less.words[0] = later & ~(later << 1 | 1));
}

/// Makes a level, all but its buckets. read(first, count, codes) gives the codes of a range. The
/// text goes to `storage`, and the bitmap stays in `arena`.
template <class Code, class Read>
Level make_level(u64 length, u64 alphabet, const Read& read, Span<u8> storage,
                 const Workers& workers, const InduceSizes& sizes, Arena& arena) {
  const u32 bits = BitText::bits_for(alphabet);
  const size_t end = BitText::bytes_needed(length, bits);
  check_bounds(end <= storage.size());
  std::fill_n(storage.data(), BitText::front_bytes, 0xFF);
  std::fill_n(&storage[end - BitText::back_bytes], BitText::back_bytes, 0);
  const Bitmap less = Bitmap::take(length, arena);
  Arena scratch = arena;
  const Bitmap equal = Bitmap::take(length, scratch);
  less.words[length / 64] = equal.words[length / 64] = 0;
  workers.for_ranges(length, sizes.piece, [&](u64 begin, u64 stop) {
    constexpr size_t tile = 2048;
    std::array<Code, tile + 1> codes;
    for (u64 first = begin; first < stop; first += tile) {
      const size_t size = min_of<u64>(tile, stop - first);
      const size_t known = min_of<u64>(size + 1, length - first);
      read(first, known, codes.data());
      // No zero is less than the next, so the zeros after the end leave the last suffix L-type.
      std::fill(codes.data() + known, codes.data() + ceil_div<size_t>(size, 64) * 64 + 1, 0);
      pack_codes(codes.data(), ceil_div<size_t>(size, 8) * 8, bits,
                 &storage[BitText::front_bytes + first / 8 * bits]);
      for (size_t i = 0; i < size; i += 64) {
        const Code* const own = &codes[i];
        less.words[(first + i) / 64] = gather_bits([=](u32 j) { return own[j] < own[j + 1]; });
        equal.words[(first + i) / 64] = gather_bits([=](u32 j) { return own[j] == own[j + 1]; });
      }
    }
  });
  return {{storage.data(), length, bits}, alphabet, {}, less, mark_lms(less, equal)};
}

}  // namespace warpwheel::detail
