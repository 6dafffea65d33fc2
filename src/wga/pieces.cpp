#include "wga/pieces.hpp"

#include "backend/host_sort.hpp"

namespace warpwheel::detail::wga {
namespace {

constexpr size_t anchors_per_task = 4096;

/// What lies between an anchor and the one before it.
enum class Joint : u8 { broken, plain, searched };

class PieceMaker {
 public:
  PieceMaker(const Clusters& clusters, const Genomes& genomes, u32 break_length, ThreadPool& pool)
      : clusters_(clusters),
        anchors_(clusters.anchors()),
        genomes_(genomes),
        break_length_(break_length),
        pool_(pool),
        joints_(anchors_.size()),
        before_(ceil_div(anchors_.size(), anchors_per_task) + 1) {}

  Pieces run(CourseRunner& runner) {
    list_courses();
    paths_ = runner.run(courses_);
    Pieces pieces;
    cut_pieces(pieces);
    sort_pieces(pieces.list);
    return pieces;
  }

 private:
  /// What the anchors before a task's first one have.
  struct Counts {
    size_t courses = 0;
    size_t pieces = 0;
    size_t gaps = 0;
  };

  template <class Visit>
  void for_anchors(const Visit& visit) {
    for_ranges(pool_, anchors_.size(), anchors_per_task,
               [&](size_t begin, size_t end) { visit(begin / anchors_per_task, begin, end); });
  }

  void accumulate(size_t Counts::*field) {
    for (size_t task = 1; task < before_.size(); ++task)
      before_[task].*field += before_[task - 1].*field;
  }

  Joint joint_before(size_t anchor) const {
    constexpr i64 longest = 1 << 15;
    constexpr u32 crosses_two_mismatches = 32;
    if (clusters_.starts_at(anchor)) return Joint::broken;
    const Point from = anchors_[anchor - 1].end();
    const Point size = anchors_[anchor].begin - from;
    if (size.antidiagonal() > longest) return Joint::broken;
    if (size.antidiagonal() == 0) return Joint::plain;
    if (size.diagonal() != 0 || break_length_ < crosses_two_mismatches) return Joint::searched;
    // Two gaps cost more than two mismatches do.
    i64 mismatches = 0;
    if (size.query > 2) {
      genomes_[anchors_[anchor].pair].for_unmatched(from, size.query,
                                                    [&](i64, bool) { ++mismatches; });
    }
    return mismatches <= 2 ? Joint::plain : Joint::searched;
  }

  void list_courses() {
    for_anchors([&](size_t task, size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) joints_[i] = joint_before(i);
      before_[task + 1].courses =
          std::count(joints_.data() + begin, joints_.data() + end, Joint::searched);
    });
    accumulate(&Counts::courses);
    courses_.resize(before_.back().courses);
    for_anchors([&](size_t task, size_t begin, size_t end) {
      for (size_t i = begin, next = before_[task].courses; i < end; ++i) {
        if (joints_[i] == Joint::searched)
          courses_[next++] =
              course_between(anchors_[i].pair, anchors_[i - 1].end(), anchors_[i].begin);
      }
    });
  }

  /// Calls on_piece(anchor) where a piece starts, and on_path(course) for each path within one.
  template <class OnPiece, class OnPath>
  void walk(size_t task, size_t begin, size_t end, const OnPiece& on_piece, const OnPath& on_path) {
    for (size_t i = begin, course = before_[task].courses; i < end; ++i) {
      if (joints_[i] == Joint::broken) on_piece(i);
      if (joints_[i] != Joint::searched) continue;
      paths_.ends[course].outcome == LegEnd::arrived ? on_path(course) : on_piece(i);
      ++course;
    }
  }

  void cut_pieces(Pieces& pieces) {
    for_anchors([&](size_t task, size_t begin, size_t end) {
      Counts own;
      walk(
          task, begin, end, [&](size_t /*anchor*/) { ++own.pieces; },
          [&](size_t course) { own.gaps += paths_.ends[course].gap_count; });
      before_[task + 1].pieces = own.pieces;
      before_[task + 1].gaps = own.gaps;
    });
    accumulate(&Counts::pieces);
    accumulate(&Counts::gaps);
    struct Start {
      size_t anchor;
      size_t gap;
    };
    LargeVector<Start> starts(before_.back().pieces + 1);
    starts.back() = {anchors_.size(), before_.back().gaps};
    pieces.gaps.resize(before_.back().gaps);
    for_anchors([&](size_t task, size_t begin, size_t end) {
      Counts next = before_[task];
      walk(
          task, begin, end,
          [&](size_t anchor) {
            starts[next.pieces++] = {anchor, next.gaps};
          },
          [&](size_t course) {
            for (const LegGap& gap : paths_.gaps_of(course))
              pieces.gaps[next.gaps++] = courses_[course].place(gap);
          });
    });
    pieces.list.resize(before_.back().pieces);
    for_ranges(pool_, pieces.list.size(), anchors_per_task, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) {
        const auto own = anchors_.first(starts[i + 1].anchor).subspan(starts[i].anchor);
        pieces.list[i] = {own[0].pair, own[0].begin, own.back().end(), own,
                          std::span(pieces.gaps).first(starts[i + 1].gap).subspan(starts[i].gap)};
      }
    });
  }

  void sort_pieces(std::span<Piece> pieces) {
    // The key only deals the pieces out, so it can drop the low bits of a place.
    std::vector<u64> starts{0};
    for (const NamedSequence& record : genomes_.reference)
      starts.push_back(starts.back() + record.letters.size());
    const u64 span = (starts.back() >> 10) + 1;
    const auto key = [&](const Piece& piece) {
      return piece.pair.strand * span + ((starts[piece.pair.record] + piece.begin.reference) >> 10);
    };
    sort_by_buckets(pieces, 0, 2 * genomes_.queries.size() * span, pool_, key,
                    [](Piece* first, Piece* last) {
                      std::sort(first, last, [](const Piece& a, const Piece& b) {
                        return std::tie(a.pair, a.begin) < std::tie(b.pair, b.begin);
                      });
                    });
  }

  const Clusters& clusters_;
  std::span<const Anchor> anchors_;
  const Genomes& genomes_;
  u32 break_length_;
  ThreadPool& pool_;
  LargeVector<Joint> joints_;
  std::vector<Counts> before_;
  LargeVector<Course> courses_;
  Paths paths_;
};

}  // namespace

Pieces align_within_clusters(const Clusters& clusters, const Genomes& genomes, u32 break_length,
                             CourseRunner& runner, ThreadPool& pool) {
  return PieceMaker(clusters, genomes, break_length, pool).run(runner);
}

}  // namespace warpwheel::detail::wga
