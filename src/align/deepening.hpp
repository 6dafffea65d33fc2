// Chooses the reads that are searched again with more effort, and joins the two searches' results.
//
// Among many near-identical copies, the first search sees only a sample. It cannot have missed a
// much better locus if the read fits with at most one mismatch, since all such matches are sought.
// Nor can it have missed a better pair if the pair holds the best alignment of each mate.
//
// bwa mem's policy has sparse seeds, so it also searches again, with dense ones, for a read that
// has found little.
#pragma once

#include "align/pairing.hpp"

namespace warpwheel::detail {

struct DoubtStage : PairStage {
  WW_INLINE bool lacks_seeds(u32 read) const {
    const ReadInfo& info = reads.infos[read];
    return settings.mem.is_on && info.strands != 0 && info.length <= longest_short_read &&
           best_score(read) < settings.scoring.match * info.length / 2 &&
           (info.role == Role::single || best_pair_score(read) < 0);
  }
};

/// Returns 1 for a read that is to be searched again. Two mates get the same answer.
struct CountDoubtful : DoubtStage {
  Span<const u8> is_crowded;

  WW_INLINE u32 operator()(u32 read) const {
    const auto hides_better = [&](u32 own) {
      return is_crowded[own] != 0 && !is_nearly_perfect(own);
    };
    const bool is_single = reads.infos[read].role == Role::single;
    if (lacks_seeds(read) || (!is_single && lacks_seeds(mate_of(read)))) return 1;
    if (settings.mem.reports_all) return 0;
    if (is_single) return hides_better(read) ? 1 : 0;
    const u32 mate = mate_of(read);
    if (is_crowded[read] == 0 && is_crowded[mate] == 0) return 0;
    // A mate with no crowd of candidates has already led the other mate to its locus.
    const bool is_unguided = is_crowded[read] != 0 && is_crowded[mate] != 0;
    if (is_unguided && (hides_better(read) || hides_better(mate))) return 1;
    return counts[read] > 1 && counts[mate] > 1 && !pairs_at_best(read) ? 1 : 0;
  }

 private:
  WW_INLINE bool is_nearly_perfect(u32 read) const {
    return best_score(read) >= settings.scoring.with_one_mismatch(reads.infos[read].length);
  }

  WW_INLINE bool pairs_at_best(u32 read) const {
    const u32 mate = mate_of(read);
    const i32 best = best_score(read) + best_score(mate);
    bool is_found = false;
    for (u32 i = 0; i < counts[read] && !is_found; ++i) {
      const Region& own = valid_of(read)[i];
      for_partners(own, [&](u32 j) {
        is_found = is_found || own.alignment.score() + valid_of(mate)[j].alignment.score() == best;
      });
    }
    return is_found;
  }
};

/// Among copies, the second search spaces seeds twice as widely, since neighbours would find the
/// same ones. Dense seeds are shortened, so that every match of the full length holds one.
struct ListDoubtful : DoubtStage {
  Lists<ReadInfo> doubtful;

  WW_INLINE void operator()(size_t read) const {
    if (doubtful.of(read).empty()) return;
    ReadInfo info = reads.infos[read];
    if (lacks_seeds(static_cast<u32>(read))) {
      info.seed_step = min_of(ceil_div<u16>(info.seed_step, 4), ceil_div<u16>(info.seed_length, 7));
      info.seed_length -= info.seed_step - 1;
    } else {
      info.seed_step *= 2;
    }
    doubtful.of(read)[0] = info;
  }
};

struct JoinStage {
  PairStage first;
  PairStage deep;
  Lists<ReadInfo> doubtful;

  WW_INLINE Span<const Region> deep_of(u32 read) const {
    return doubtful.of(read).empty() ? Span<Region>() : deep.valid_of(doubtful.starts[read]);
  }
};

struct CountJoined : JoinStage {
  WW_INLINE u32 operator()(u32 read) const {
    return first.counts[read] + static_cast<u32>(deep_of(read).size());
  }
};

struct ListJoined : JoinStage {
  Lists<Region> joined;

  WW_INLINE void operator()(size_t item) const {
    const auto read = static_cast<u32>(item);
    const Span<Region> own = joined.of(read);
    const u32 count = first.counts[read];
    for (u32 i = 0; i < own.size(); ++i) {
      own[i] = i < count ? first.valid_of(read)[i] : deep_of(read)[i - count];
      own[i].read = read;
    }
  }
};

}  // namespace warpwheel::detail
