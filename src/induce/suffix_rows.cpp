// The recursion of induced sorting. A level sorts its LMS suffixes by their first bits, has the
// next level settle the ties, and induces the other suffixes. Each level is at most half as long as
// the one before, and works within that level's rows.
#include "induce/suffix_rows.hpp"

#include "induce/inducer.hpp"
#include "induce/induction.hpp"
#include "induce/lms_sorter.hpp"
#include "induce/reduction.hpp"
#include "induce/substring_namer.hpp"

namespace warpwheel::detail {
namespace {

/// A part of the whole call's progress.
struct ProgressRange {
  Monitor& monitor;
  double begin;
  double end;

  double at(double fraction) const { return begin + (end - begin) * fraction; }
  ProgressRange part(double from, double to) const { return {monitor, at(from), at(to)}; }
  void operator()(double fraction) const { monitor.progress(at(fraction)); }
};

template <class Index>
void order_lms_suffixes(const Level& level, Span<Index> rows, const Workers& workers,
                        const InduceSizes& sizes, const ProgressRange& progress, Arena arena) {
  if (level.lms_count == 0) return;
  const bool hashes = SubstringNamer<Index>::may_pay(level, sizes);
  const u64 names = hashes ? SubstringNamer<Index>(level, rows, workers, sizes, arena).run() : 0;
  const double named = names != 0 ? 0.2 : 0.6;
  if (names == 0 && !LmsSorter<Index>(level.text, level.lms, level.lms_count, rows, workers, sizes)
                         .run(true, arena, progress.part(0, named)))
    return;
  Reduction<Index> reduction(level, rows, workers, sizes);
  const Level next = names != 0 ? reduction.from_names(names, arena) : reduction.from_ties(arena);
  const Span<Index> next_rows = reduction.reduced_rows();
  order_lms_suffixes(next, next_rows, workers, sizes, progress.part(named, 0.85), arena);
  Induction<Index>(next, next_rows, nullptr, workers, sizes, arena).run(progress.part(0.85, 1));
  reduction.expand();
}

template <class Index>
Level first_level(const CodeSource& source, Span<u8> storage, Span<Index> rows,
                  const Workers& workers, const InduceSizes& sizes, Arena& arena) {
  const u64 n = source.length;
  const u64 alphabet = source.alphabet;
  Level level =
      source.read_bytes
          ? make_level<u8>(n, alphabet, source.read_bytes, storage, workers, sizes, arena)
          : make_level<u32>(n, alphabet, source.read_words, storage, workers, sizes, arena);
  level.bucket_ends = Bitmap::take_clear(n + alphabet, arena);
  Arena scratch = arena;
  const Span<Index> counts = alphabet <= n ? rows : scratch.take<Index>(alphabet);
  if (source.counts != nullptr) {
    std::copy_n(source.counts, alphabet, counts.data());
  } else {
    count_codes(
        n, alphabet, [text = level.text](u64 i) { return text[i]; }, counts, workers, sizes);
  }
  mark_bucket_ends(counts.data(), alphabet, level.bucket_ends);
  return level;
}

}  // namespace

template <class Index>
size_t induction_bytes(u64 length, u64 alphabet, unsigned threads, const InduceSizes& sizes) {
  // The first level keeps 5 bits for two symbols, and each later one 7.
  const size_t bitmaps = length * 3 / 4 + alphabet / 8;
  const size_t rounding = (std::bit_width(length) + 2) * 6 * Arena::alignment;
  // A reduced text has at most three names for four symbols.
  const size_t for_scans =
      max_of(Induction<Index>::bytes_needed(length, length * 3 / 8, threads, sizes),
             Induction<Index>::bytes_needed(length, alphabet, threads, sizes) + length);
  const size_t for_names = max_of(LmsSorter<Index>::bytes_needed(length / 2, threads, sizes),
                                  SubstringNamer<Index>::bytes_needed(length, threads, sizes));
  return BitText::bytes_needed(length, BitText::bits_for(alphabet)) + bitmaps + rounding +
         max_of(for_scans, for_names);
}

template <class Index>
InducedOrder sort_by_induction(const CodeSource& source, Span<Index> rows, bool wants_preceding,
                               const Workers& workers, const InduceSizes& sizes, Monitor& monitor,
                               Arena& arena) {
  const u64 n = source.length;
  const Span<u8> storage =
      arena.take<u8>(BitText::bytes_needed(n, BitText::bits_for(source.alphabet)));
  const Level level = first_level(source, storage, rows, workers, sizes, arena);
  const ProgressRange progress{monitor, 0, 0.95};
  monitor.stage("sort");
  order_lms_suffixes(level, rows, workers, sizes, progress.part(0.05, 0.65), arena);
  monitor.stage("induce");
  const Span<u8> preceding = arena.take<u8>(wants_preceding ? n : 0);
  Induction<Index> induction(level, rows, preceding.empty() ? nullptr : preceding.data(), workers,
                             sizes, arena);
  return {level.text, induction.run(progress.part(0.65, 1)), preceding};
}

template size_t induction_bytes<u32>(u64, u64, unsigned, const InduceSizes&);
template size_t induction_bytes<u64>(u64, u64, unsigned, const InduceSizes&);
template InducedOrder sort_by_induction(const CodeSource&, Span<u32>, bool, const Workers&,
                                        const InduceSizes&, Monitor&, Arena&);
template InducedOrder sort_by_induction(const CodeSource&, Span<u64>, bool, const Workers&,
                                        const InduceSizes&, Monitor&, Arena&);

}  // namespace warpwheel::detail
