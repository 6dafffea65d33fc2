#include "wga/repeat_filter.hpp"

#include "backend/host_sort.hpp"
#include "host/large_vector.hpp"

namespace warpwheel::detail::wga {
namespace {

/// Matches that start at one place of one sequence.
class SharedStart {
 public:
  explicit SharedStart(std::span<u8> is_shifted) : is_shifted_(is_shifted) {}

  /// `begin` is the match's place in the other sequence.
  void add(size_t match, i64 begin, i64 length) { members_.push_back({begin, length, match}); }

  void mark_and_clear() {
    std::ranges::sort(members_, {}, &Member::begin);
    for (Member own : members_) {
      for (; !longer_.empty() && longer_.back().length < own.length; longer_.pop_back()) {
        const Member& shorter = longer_.back();
        if (2 * (own.begin - shorter.begin) <= shorter.length) is_shifted_[shorter.match] = 1;
      }
      if (!longer_.empty()) {
        const Member& last = longer_.back();
        const bool is_tied = last.length == own.length;
        own.covered = is_tied ? last.covered : max_of(last.covered, last.begin + last.length);
        own.follows_equal = is_tied && 2 * (own.begin - last.begin) <= own.length;
        if (own.follows_equal && last.follows_equal) is_shifted_[last.match] = 1;
      }
      if (2 * (own.covered - own.begin) >= own.length) is_shifted_[own.match] = 1;
      longer_.push_back(own);
    }
    members_.clear();
    longer_.clear();
  }

 private:
  struct Member {
    i64 begin;
    i64 length;
    size_t match;
    i64 covered = 0;  // the furthest end of the longer ones below it in longer_
    bool follows_equal = false;
  };

  std::span<u8> is_shifted_;
  std::vector<Member> members_;
  std::vector<Member> longer_;  // those that no later member is longer than
};

/// Marks within each run of two or more indexes for which continues(i) holds past the first.
template <class Continues, class Add>
void mark_runs(size_t count, ThreadPool& pool, std::span<u8> is_shifted, const Continues& continues,
               const Add& add) {
  for_ranges(pool, count, 16384, [&](size_t first, size_t end) {
    SharedStart group(is_shifted);
    while (first != 0 && first < end && continues(first)) ++first;
    for (size_t next = first; first < end; first = next) {
      for (++next; next < count && continues(next);) ++next;
      if (next == first + 1) continue;
      for (size_t i = first; i < next; ++i) add(i, group);
      group.mark_and_clear();
    }
  });
}

}  // namespace

void mark_shifted_matches(std::span<const Anchor> matches, const JoinedRecords& reference,
                          ThreadPool& pool, std::span<u8> is_shifted) {
  const auto position_of = [&](const Anchor& match) {
    return reference.start(match.pair.record) + match.begin.reference;
  };
  mark_runs(
      matches.size(), pool, is_shifted,
      [&](size_t i) {
        return matches[i].begin.query == matches[i - 1].begin.query &&
               matches[i].pair.strand == matches[i - 1].pair.strand;
      },
      [&](size_t i, SharedStart& group) {
        group.add(i, static_cast<i64>(position_of(matches[i])), matches[i].length);
      });
  struct Place {
    u64 position;
    u32 strand;
    u32 match;
  };
  LargeVector<Place> places(matches.size());
  for_ranges(pool, matches.size(), 16384, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i)
      places[i] = {position_of(matches[i]), matches[i].pair.strand, static_cast<u32>(i)};
  });
  stable_sort_by_key(std::span(places), 0, reference.end(), pool,
                     [](const Place& place) { return place.position; });
  mark_runs(
      places.size(), pool, is_shifted,
      [&](size_t i) {
        return places[i].position == places[i - 1].position &&
               places[i].strand == places[i - 1].strand;
      },
      [&](size_t i, SharedStart& group) {
        const Anchor& match = matches[places[i].match];
        group.add(places[i].match, match.begin.query, match.length);
      });
}

}  // namespace warpwheel::detail::wga
