// Follows each zero with its string's number in digits, so that a plain sort orders equal suffixes
// by number. The digits take the text's own values, which keeps its alphabet. Their rows are
// dropped as the suffix array streams by.
#include "jobs/sorter/separated_strings.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "backend/cuda/gpus.hpp"
#include "backend/host_loops.hpp"
#include "engine/arguments.hpp"
#include "host/large_vector.hpp"
#include "host/resources.hpp"
#include "host/tuned.hpp"

namespace warpwheel::detail {
namespace {

/// Marks the digits among 64 positions of the numbered text.
struct DigitWord {
  u64 bits;
  u64 before;  // the digits in earlier words
};

template <class Symbol>
struct NumberedText {
  LargeVector<Symbol> symbols;
  LargeVector<DigitWord> digits;

  explicit NumberedText(std::span<const Symbol> text) {
    u64 strings = 0;
    Symbol most = 1;
    for (const Symbol symbol : text) {
      strings += symbol == 0;
      most = std::max(most, symbol);
    }
    const u64 base = u64{most} + 1;
    size_t places = 0;
    for (u64 rest = strings - 1; rest != 0; rest /= base) ++places;
    symbols.resize(text.size() + strings * places);
    digits.resize(symbols.size() / 64 + 1);
    std::ranges::fill(digits, DigitWord{});

    std::vector<Symbol> number(places);
    Symbol* next = symbols.data();
    for (auto first = text.begin(); first != text.end();) {
      const auto end = std::find(first, text.end(), 0) + 1;
      next = std::copy(std::exchange(first, end), end, next);
      for (const Symbol digit : number) {
        const size_t at = next - symbols.data();
        digits[at / 64].bits |= u64{1} << at % 64;
        *next++ = digit;
      }
      for (size_t place = places; place-- > 0;) {
        if (std::exchange(number[place], number[place] + 1) != most) break;
        number[place] = 0;
      }
    }
    for (size_t w = 1; w < digits.size(); ++w)
      digits[w].before = digits[w - 1].before + popcount(digits[w - 1].bits);
  }
};

/// Takes rows of the numbered text in order, and writes those of the caller's text.
class RowFilter {
 public:
  RowFilter(std::span<const DigitWord> digits, IndexArray target, unsigned threads)
      : digits_(digits.data()), target_(target), pool_(threads), kept_(window) {
    const u64 total = digits.back().before + popcount(digits.back().bits);
    if (total * 4 * stretch_words > digits.size()) return;
    for (size_t w = 0; w < digits.size(); w += stretch_words)
      before_stretch_.push_back(digits[w].before);
    before_stretch_.push_back(total);
  }

  template <class Position>
  void add(std::span<const u8> bytes) {
    const auto* rows = reinterpret_cast<const Position*>(bytes.data());
    for (size_t left = bytes.size() / sizeof(Position); left != 0;) {
      const size_t size = std::min(left, window);
      std::vector<size_t> starts(ceil_div(size, piece) + 1);
      for_ranges(pool_, size, piece, [&](size_t begin, size_t end) {
        run_tuned([&] { starts[begin / piece] = keep(rows + begin, end - begin, &kept_[begin]); });
      });
      std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), written_);
      for_ranges(pool_, size, piece, [&, target = target_](size_t begin, size_t /*end*/) {
        const size_t first = starts[begin / piece];
        const size_t count = starts[begin / piece + 1] - first;
        const u64* const kept = &kept_[begin];
        for (size_t i = 0; i < count; ++i) target.store(first + i, kept[i]);
      });
      written_ = starts.back();
      rows += size;
      left -= size;
    }
  }

 private:
  static constexpr size_t piece = 1 << 14;
  static constexpr size_t window = 64 * piece;
  static constexpr size_t stretch_words = 64;

  /// Lists the caller's positions of the rows that are not digits, and returns their number.
  template <class Position>
  size_t keep(const Position* rows, size_t size, u64* kept) const {
    constexpr u64 dropped = ~u64{0};
    const DigitWord* const digits = digits_;
    const u64* const before = before_stretch_.empty() ? nullptr : before_stretch_.data();
    for (size_t i = 0; i < size; ++i) {
      if (before == nullptr) {
        prefetch(digits + rows[std::min(i + 32, size - 1)] / 64);
      } else if (const u64* own = before + rows[i] / (64 * stretch_words); own[0] == own[1]) {
        kept[i] = rows[i] - own[0];
        continue;
      }
      const DigitWord word = digits[rows[i] / 64];
      const u64 upto = word.bits << (63 - rows[i] % 64);
      kept[i] = (rows[i] - word.before - popcount(upto)) | (0 - (upto >> 63));
    }
    size_t count = 0;
    for (size_t i = 0; i < size; ++i) count += (kept[count] = kept[i]) != dropped;
    return count;
  }

  const DigitWord* digits_;
  /// Where digits are few, this table stays in the cache and serves the stretches without any.
  std::vector<u64> before_stretch_;
  IndexArray target_;
  ThreadPool pool_;
  LargeVector<u64> kept_;
  size_t written_ = 0;
};

template <class Symbol>
void sort_as(RawBytes bytes, IndexArray target, SorterPool& sorters, const Options& options) {
  const std::span text(reinterpret_cast<const Symbol*>(bytes.data()),
                       bytes.size() / sizeof(Symbol));
  if (text.back() != 0) throw InvalidArgument("the last string does not end in a zero");
  const NumberedText<Symbol> numbered(text);
  const SymbolSpan symbols(numbered.symbols);
  const bool is_narrow = symbols.size() <= std::numeric_limits<u32>::max();
  const auto threads = std::min<size_t>(thread_count(options.threads), (text.size() >> 16) + 1);
  RowFilter filter(numbered.digits, target, static_cast<unsigned>(threads));
  const Writer write = [&](std::span<const u8> rows) {
    is_narrow ? filter.add<u32>(rows) : filter.add<u64>(rows);
  };
  sorters.use({symbols.bytes().size()}, options, [&](Sorter& sorter) {
    sorter.stream_suffix_array(symbols, {.positions = write, .width = is_narrow ? 32U : 64U});
  });
}

}  // namespace

void sort_separated_strings(SymbolSpan text, IndexSpan positions, SorterPool& sorters,
                            const Options& options) {
  const size_t n = text.size();
  require_size("the suffix array", positions.size(), n);
  require_apart({positions.bytes()}, {text.bytes()});
  if (n == 0) return;
  const IndexArray target = as_array("the suffix array", positions, n, n - 1);
  if (gpu_holding(text.bytes().data()) || gpu_holding(target.data))
    throw InvalidArgument("strings that end in zeros must be in host memory, as must their array");
  const auto sort = text.bits() == 8    ? sort_as<u8>
                    : text.bits() == 16 ? sort_as<u16>
                                        : sort_as<u32>;
  sort(text.bytes(), target, sorters, options);
}

}  // namespace warpwheel::detail
