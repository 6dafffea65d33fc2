// The search for repeats, against a table of every window.
#include <gtest/gtest.h>

#include <unordered_map>

#include "repeats/memory_documents.hpp"
#include "repeats/repeat_finder.hpp"
#include "support/engines.hpp"
#include "warpwheel/warpwheel.hpp"

namespace warpwheel::test {
namespace {

struct TextList {
  std::string bytes;
  std::vector<u64> offsets{0};

  void add(const std::string& text) { offsets.push_back((bytes += text).size()); }
  DocumentList list() const { return {bytes, offsets}; }

  template <class Visit>
  void for_windows(u32 length, Visit visit) const {
    for (size_t d = 0; d + 1 < offsets.size(); ++d) {
      for (u64 at = offsets[d]; at + length <= offsets[d + 1]; ++at)
        visit(at, std::string_view(bytes).substr(at, length));
    }
  }
};

struct Marking {
  std::vector<bool> is_marked;
  std::vector<std::pair<u64, u64>> passages;

  bool operator==(const Marking&) const = default;
  void list(const std::vector<CountedWindow>& windows, u64 origin) {
    for (const CountedWindow& own : windows)
      passages.emplace_back(own.count, own.position - origin);
  }
};

Marking mark_by_table(const TextList& references, const TextList& corpus, const RepeatRule& rule) {
  std::unordered_map<std::string_view, CountedWindow> windows;
  std::unordered_map<std::string_view, bool> is_reference;
  references.for_windows(rule.window_length, [&](u64, auto text) { is_reference[text] = true; });
  corpus.for_windows(rule.window_length, [&](u64 at, auto text) {
    ++windows.try_emplace(text, CountedWindow{0, at}).first->second.count;
  });
  Marking marking{std::vector<bool>(corpus.bytes.size()), {}};
  Tally tally;
  corpus.for_windows(rule.window_length, [&](u64 at, auto text) {
    const CountedWindow own = windows[text];
    const bool repeats = rule.reference_files != 0 ? is_reference.contains(text) : own.count > 1;
    marking.is_marked[at] =
        repeats && (rule.marks != RepeatRule::later_copies || at != own.position);
    if (repeats && at == own.position) tally.offer(own);
  });
  marking.list(tally.passages(rule.window_length, 32), 0);
  return marking;
}

Marking mark_by_finder(const TextList& references, const TextList& corpus, const RepeatRule& rule,
                       size_t memory) {
  RepeatResources resources(3, memory, testing::TempDir(), Team::alone());
  std::vector<MemoryDocuments::File> files;
  if (rule.reference_files != 0) files.push_back({references.bytes, references.offsets});
  files.push_back({corpus.bytes, corpus.offsets});
  MemoryDocuments documents(files, rule.window_length, resources);
  Unreported monitor;
  RepeatFinder finder(documents, rule, resources, monitor);
  const u64 origin = finder.positions().starts[rule.reference_files];
  Marking marking{std::vector<bool>(corpus.bytes.size()), {}};
  finder.drain_marks([&](const Superwindow& marks) {
    for (u32 i = 0; i < marks.windows; ++i)
      marking.is_marked.at(marks.position - origin + i) = true;
  });
  marking.list(finder.passages(), origin);
  return marking;
}

/// Random text, copies with changes, periodic text, and one passage in ever new surroundings.
TextList repetitive_corpus(Random& random, size_t size, u32 length, const std::string& earlier) {
  const unsigned alphabet = std::array{2, 4, 200}[random() % 3];
  const auto fresh = [&](size_t count) {
    const Text text = random_text(random, count, alphabet);
    return std::string(text.begin(), text.end());
  };
  const std::string boilerplate =
      earlier.size() < length ? fresh(length - 1) : earlier.substr(0, length - 1);
  TextList corpus;
  while (corpus.bytes.size() < size) {
    std::string text = corpus.bytes.empty() ? boilerplate : "";
    for (size_t parts = random() % 8; parts != 0; --parts) {
      const size_t count = 1 + random() % (3 * length);
      const std::string& source = random() % 2 == 0 ? earlier : corpus.bytes;
      const std::string unit = fresh(1 + random() % (random() % 2 == 0 ? 3 : length));
      switch (random() % 5) {
        case 0:
          text += source.substr(random() % (source.size() + 1), count);
          break;
        case 1:
          for (size_t i = 0; i < count; ++i) text += unit[i % unit.size()];
          break;
        case 2:
          text += fresh(count);
          break;
        default:
          text += fresh(2) + boilerplate;
      }
    }
    corpus.add(text);
  }
  return corpus;
}

TEST(Repeats, MarksAgreeWithATableOfAllWindowsInAnyMemory) {
  Random random(23);
  for (const u32 length : {100, 1, 2, 3, 7, 8, 9, 33, 700}) {
    for (const auto marks :
         {RepeatRule::later_copies, RepeatRule::all_copies, RepeatRule::in_references}) {
      if (!in_time()) return;
      const RepeatRule rule{length, marks, marks == RepeatRule::in_references ? 1U : 0U};
      const size_t size = length < 30 ? 12000 : 50000;
      const TextList references = repetitive_corpus(random, size, length, "");
      const TextList corpus = repetitive_corpus(random, size, length, references.bytes);
      const Marking expected = mark_by_table(references, corpus, rule);
      ASSERT_FALSE(expected.passages.empty());
      // The least makes every shuffle spill, and both kinds of table overflow.
      for (const size_t memory : {32 << 10, 1 << 20, 64 << 20}) {
        ASSERT_TRUE(mark_by_finder(references, corpus, rule, memory) == expected)
            << length << " bytes, rule " << marks << ", memory " << memory;
      }
    }
  }
}

TEST(Repeats, KeysThatOverflowTheirTableAreFoundAtTheNextLevel) {
  Random random(1);
  const Text text = random_text(random, 20000, 16);
  TextList corpus;
  corpus.add({text.begin(), text.end()});
  const RepeatRule rule{5, RepeatRule::all_copies};
  EXPECT_TRUE(mark_by_finder({}, corpus, rule, 16 << 10) == mark_by_table({}, corpus, rule));
}

TEST(Repeats, RangesStayWithinDocumentsAndWholeCharacters) {
  TextList corpus;
  for (const char* text :
       {"abcdef", "abcdef", "", "defabc", "\xC3\xA9xyz\xC3\xA9", "\xC2\xA9xyz\xC3\xA8"})
    corpus.add(text);
  std::vector<std::array<u64, 3>> found;
  for (const auto [document, begin, end] : repeated_ranges(corpus.list(), {3}))
    found.push_back({document, begin, end});
  EXPECT_EQ(found, (std::vector<std::array<u64, 3>>{{1, 0, 6}, {3, 0, 6}, {5, 2, 5}}));
  EXPECT_THROW(repeated_ranges(corpus.list(), {0}), InvalidArgument);
  EXPECT_THROW(repeated_ranges(corpus.list(), {3, Keep::first}, corpus.list()), InvalidArgument);
  EXPECT_THROW(repeated_ranges({corpus.bytes, {}}), InvalidArgument);
}

}  // namespace
}  // namespace warpwheel::test
