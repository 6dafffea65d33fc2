#include "wga/fusion.hpp"

namespace warpwheel::detail::wga {
namespace {

/// The number of a piece's gaps that lie before a point on one of its anchors.
size_t gaps_before(const Piece& piece, Point point) {
  const auto is_before = [&](const PlacedGap& gap) { return gap.begin < point; };
  return std::ranges::partition_point(piece.gaps, is_before) - piece.gaps.begin();
}

void add_gaps(std::vector<std::span<const PlacedGap>>& lists, std::span<const PlacedGap> gaps) {
  if (!gaps.empty()) lists.push_back(gaps);
}

}  // namespace

Fusion::Fusion(std::span<const Piece> pieces, const Genomes& genomes, const NucmerOptions& options)
    : pieces_(pieces),
      terrain_{pieces[0].pair, genomes[pieces[0].pair].end(),
               PieceIndex(pieces, options.break_length), options},
      extensions_(4 * pieces.size()) {}

std::vector<PieceExtension*> Fusion::pass() {
  uses_.assign(pieces_.size(), {});
  drafts_.clear();
  for (u32 piece = 0; piece < pieces_.size(); ++piece) {
    if (!uses_[piece].is_used && !shadows_.cover(pieces_[piece].begin, pieces_[piece].end))
      start_draft(piece);
  }
  shadows_ = {};
  ++passes_;
  return std::exchange(guessed_, {});
}

void Fusion::start_draft(u32 piece) {
  uses_[piece].is_used = true;
  Draft draft{pieces_[piece].begin, pieces_[piece].end};
  add_gaps(draft.gaps, pieces_[piece].gaps);
  draft.last_piece = piece;
  if (terrain_.options.extend) {
    if (const u32 number = extend_backward(draft, piece); number != no_draft) {
      Draft& earlier = drafts_[number];
      earlier.gaps.insert(earlier.gaps.end(), draft.gaps.begin(), draft.gaps.end());
      draft.gaps = std::move(earlier.gaps);
      draft.begin = earlier.begin;
      earlier.is_absorbed = true;
      uses_[earlier.last_piece].ended_draft = no_draft;
    }
    extend_forward(draft);
  }
  if (terrain_.options.simplify) shadows_.add(draft.begin, draft.end);
  uses_[draft.last_piece].ended_draft = drafts_.size();
  drafts_.push_back(std::move(draft));
}

u32 Fusion::extend_backward(Draft& draft, u32 piece) {
  u32 continued = no_draft;
  while (true) {
    const u32 earlier = draft_ending_before(draft.begin);
    // The request is not known before that draft's end is.
    if (earlier != no_draft && drafts_[earlier].is_end_guessed) break;
    ExtensionRequest request{draft.begin, true, true};
    if (earlier != no_draft) request.earlier_end = drafts_[earlier].end;
    const Reach reach = reach_of(piece, request);
    add_gaps(draft.gaps, reach.gaps);
    draft.begin = reach.end;
    if (reach.joined == PieceExtension::earlier_alignment) continued = earlier;
    if (!is_unused(reach)) break;
    piece = *reach.joined;
    uses_[piece].is_used = true;
    add_gaps(draft.gaps, pieces_[piece].gaps.first(gaps_before(pieces_[piece], reach.end)));
    draft.begin = pieces_[piece].begin;
  }
  std::ranges::reverse(draft.gaps);
  return continued;
}

void Fusion::extend_forward(Draft& draft) {
  while (true) {
    const Reach reach = reach_of(draft.last_piece, {draft.end, false, true});
    add_gaps(draft.gaps, reach.gaps);
    draft.end = reach.end;
    draft.is_end_guessed = reach.is_guessed;
    if (!is_unused(reach)) return;
    const Piece& joined = pieces_[draft.last_piece = *reach.joined];
    uses_[draft.last_piece].is_used = true;
    add_gaps(draft.gaps, joined.gaps.subspan(gaps_before(joined, reach.end)));
    draft.end = joined.end;
  }
}

u32 Fusion::draft_ending_before(Point point) const {
  u32 best = no_draft;
  // A far draft is seldom reached, and waiting for its end would cost a pass.
  i64 least_cost = 10000 + 4 * i64{terrain_.options.break_length};
  terrain_.index.for_near(point, [&](u32 piece) {
    const u32 number = uses_[piece].ended_draft;
    if (number == no_draft || !drafts_[number].end.precedes(point)) return;
    if (const i64 cost = cost_between(drafts_[number].end, point); cost < least_cost) {
      best = number;
      least_cost = cost;
    }
  });
  return best;
}

bool Fusion::is_unused(const Reach& reach) const {
  return reach.joined && *reach.joined != PieceExtension::earlier_alignment &&
         !uses_[*reach.joined].is_used;
}

Fusion::Reach Fusion::reach_of(u32 piece, ExtensionRequest request) {
  const Reach aimed = follow(piece, request);
  if (aimed.is_guessed || !aimed.joined || aimed.joined == PieceExtension::earlier_alignment ||
      is_unused(aimed))
    return aimed;
  // Another alignment has that piece, so a path to it is no reason to leave the best score.
  request.aims = false;
  return follow(piece, request);
}

Fusion::Reach Fusion::follow(u32 piece, const ExtensionRequest& request) {
  constexpr u32 hopeful_passes = 4;
  constexpr i64 hopeful_cost = 20000;
  constexpr i64 hoped_growth = 8;
  auto& slot =
      extensions_[4 * size_t{piece} + (request.is_backward ? 2 : 0) + (request.aims ? 1 : 0)];
  if (!slot || slot->request() != request)
    slot = std::make_unique<PieceExtension>(terrain_, request);
  const std::optional<Target>& target = slot->target();
  if (slot->is_done())
    return {slot->end(), target ? std::optional(target->piece) : std::nullopt, slot->gaps()};
  guessed_.push_back(slot.get());
  // Each hope that fails can cost a pass, so later passes hope only where legs have succeeded.
  if (target && (slot->legs() != 0 || (passes_ < hopeful_passes &&
                                       cost_between(request.from, target->point) <= hopeful_cost)))
    return {target->point, target->piece, {}, true};
  return {request.from + (slot->end() - request.from) * hoped_growth, std::nullopt, {}, true};
}

GenomeAlignment Fusion::alignment_of(const Draft& draft) const {
  const PairNumber pair = terrain_.pair;
  const i64 query_begin =
      pair.is_reverse() ? terrain_.end.query - draft.end.query : draft.begin.query;
  GenomeAlignment alignment{pair.query(),
                            static_cast<u64>(query_begin),
                            static_cast<u64>(query_begin + draft.end.query - draft.begin.query),
                            pair.record,
                            static_cast<u64>(draft.begin.reference),
                            static_cast<u64>(draft.end.reference),
                            pair.is_reverse()};
  size_t count = 0;
  for (const GapList& list : draft.gaps) count += list.size();
  std::vector<AlignmentGap>& gaps = alignment.gaps;
  gaps.reserve(count);
  Point after_gap{};
  for (const GapList& list : draft.gaps) {
    for (const PlacedGap& gap : list) {
      const Point offset = gap.begin - draft.begin;
      if (!gaps.empty() && gap.begin == after_gap && (gap.length > 0) == (gaps.back().length > 0)) {
        gaps.back().length += gap.length;
      } else {
        gaps.push_back(
            {static_cast<u64>(offset.reference), static_cast<u64>(offset.query), gap.length});
      }
      after_gap = gap.begin + extent_of_gap(gap.length);
    }
  }
  return alignment;
}

std::vector<GenomeAlignment> Fusion::alignments() const {
  std::vector<GenomeAlignment> all;
  for (const Draft& draft : drafts_) {
    const Point size = draft.end - draft.begin;
    if (!draft.is_absorbed && max_of(size.reference, size.query) >= terrain_.options.min_alignment)
      all.push_back(alignment_of(draft));
  }
  return all;
}

}  // namespace warpwheel::detail::wga
