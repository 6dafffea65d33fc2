#include "wga/fusion.hpp"

#include <numeric>

namespace warpwheel::detail::wga {
namespace {

/// The number of a piece's gaps that lie before a point on one of its anchors.
size_t gaps_before(const Piece& piece, Point point) {
  const auto is_before = [&](const PlacedGap& gap) { return gap.begin < point; };
  return std::ranges::partition_point(piece.gaps, is_before) - piece.gaps.begin();
}

}  // namespace

Fusion::Fusion(std::span<const Piece> pieces, const Genomes& genomes, const NucmerOptions& options)
    : pieces_(pieces),
      terrain_{pieces[0].pair, genomes[pieces[0].pair].end(),
               PieceIndex(pieces, options.break_length), genomes, options},
      arrays_(pieces, genomes),
      extensions_(4 * pieces.size()),
      order_(pieces.size()),
      last_guess_(pieces.size()),
      users_(pieces.size(), no_draft) {
  std::iota(order_.begin(), order_.end(), 0);
}

std::vector<PieceExtension*> Fusion::pass() {
  do {
    sweep();
  } while (guessed_.empty() && plan_sweep());
  ++passes_;
  return std::exchange(guessed_, {});
}

void Fusion::sweep() {
  // Far beyond all guesses, a pass would only repeat an earlier one.
  constexpr size_t margin = 1024;
  // After this many passes, guesses depend on each other so much that only the nearest are useful.
  constexpr u32 far_passes = 32;
  if (settled_turns_ == order_.size()) return;
  rewind();
  const size_t end = passes_ < far_passes ? order_.size() : settled_turns_ + margin;
  const auto is_used = [&](u32 piece) { return users_[piece] != no_draft; };
  size_t horizon = last_guess_ + margin;
  for (u32 turn = settled_turns_; turn < order_.size(); ++turn) {
    if (!guessed_.empty() && turn >= min_of(horizon, end)) break;
    const u32 piece = order_[turn];
    const Point begin = pieces_[piece].begin;
    if (is_used(piece) || shadows_.cover({begin, arrays_.trail_end(piece, is_used)},
                                         thinned_around(terrain_.genomes, terrain_.pair, begin)))
      continue;
    const size_t guesses = guessed_.size();
    start_draft(piece);
    const Draft& draft = drafts_.back();
    if (guessed_.empty()) {
      settled_turns_ = turn + 1;
      settled_drafts_ = drafts_.size();
      arrays_.revise_hope(draft.end);
    } else if (guessed_.size() != guesses) {
      if (const auto hoped = arrays_.hoped_shadow({draft.begin, draft.end})) shadows_.add(*hoped);
      last_guess_ = turn;
      horizon = max_of(horizon, turn + margin);
    }
  }
  shadows_ = {};
  if (guessed_.empty()) settled_turns_ = order_.size();
}

bool Fusion::plan_sweep() {
  const bool was_first = first_draft_ == 0;
  if (was_first && terrain_.options.extend) {
    for (const u32 piece : order_) {
      if (users_[piece] == no_draft)
        spares_.push_back({piece, {pieces_[piece].begin, pieces_[piece].end}});
    }
  }
  order_.clear();
  first_draft_ = drafts_.size();
  settled_turns_ = 0;
  if (spares_.empty() || !finish_probes()) return false;
  std::vector<Box> aligned;
  for (const Draft& draft : drafts_) aligned.push_back({draft.begin, draft.end});
  const Holes in_reference(aligned, &Point::reference);
  const Holes in_query(std::move(aligned), &Point::query);
  choose_deepest(in_reference, &Point::reference);
  choose_deepest(in_query, &Point::query);
  std::ranges::sort(order_);
  last_guess_ = order_.size();
  if (!order_.empty()) return true;
  for (const bool is_backward : {false, true}) {
    choose_probes(in_reference, &Point::reference, is_backward);
    choose_probes(in_query, &Point::query, is_backward);
  }
  return !probes_.empty();
}

void Fusion::choose_deepest(const Holes& holes, i64 Point::*axis) {
  std::vector<std::pair<i64, u32>> deepest(holes.size(), {Holes::shallow, 0});
  for (const Spare& spare : spares_) {
    if (users_[spare.piece] != no_draft) continue;
    const i64 from = spare.span.begin.*axis;
    const i64 to = spare.span.end.*axis;
    for (size_t hole = holes.after(from); hole < holes.size() && holes[hole].begin < to; ++hole) {
      if (const i64 depth = holes[hole].depth_of(from, to); depth > deepest[hole].first)
        deepest[hole] = {depth, spare.piece};
    }
  }
  for (const auto& [depth, piece] : deepest) {
    if (depth > Holes::shallow) order_.push_back(piece);
  }
}

void Fusion::choose_probes(const Holes& holes, i64 Point::*axis, bool is_backward) {
  // These bound the work at each end of a hole that nothing can fill.
  constexpr i64 farthest = 4096;
  constexpr size_t most_probes = 32;
  std::vector<std::tuple<size_t, i64, u32>> near;  // a hole, the distance to it, and a spare
  for (u32 number = 0; number < spares_.size(); ++number) {
    const Piece& piece = pieces_[spares_[number].piece];
    const i64 from = (is_backward ? piece.begin : piece.end).*axis;
    const size_t hole = is_backward ? holes.before(from) : holes.after(from);
    const i64 distance = is_backward ? from - holes[hole].end : holes[hole].begin - from;
    const Point room = is_backward ? piece.begin : terrain_.end - piece.end;
    if (distance <= farthest && distance + Holes::shallow < min_of(room.reference, room.query))
      near.emplace_back(hole, distance, number);
  }
  std::ranges::sort(near);
  for (size_t i = 0; i < near.size(); ++i) {
    const auto [hole, distance, number] = near[i];
    if (i >= most_probes && std::get<0>(near[i - most_probes]) == hole) continue;
    Spare& spare = spares_[number];
    if (users_[spare.piece] == no_draft && !std::exchange(spare.is_probed[is_backward], true))
      probes_.emplace_back(number, is_backward);
  }
}

bool Fusion::finish_probes() {
  std::erase_if(probes_, [&](const std::pair<u32, bool>& probe) {
    const auto [number, is_backward] = probe;
    Spare& spare = spares_[number];
    Point& end = is_backward ? spare.span.begin : spare.span.end;
    const Reach reach = follow(spare.piece, {end, is_backward, false});
    if (!reach.is_guessed) end = reach.end;
    return !reach.is_guessed;
  });
  return probes_.empty();
}

void Fusion::rewind() {
  drafts_.resize(settled_drafts_);
  gap_lists_.resize(drafts_.empty() ? 0 : drafts_.back().end_list);
  for (u32& user : users_) user = user < settled_drafts_ ? user : no_draft;
  for (Draft& draft : drafts_) {
    if (draft.later >= settled_drafts_) draft.later = no_draft;
  }
  if (!terrain_.options.simplify) return;
  for (const Draft& draft : std::span(drafts_).subspan(first_draft_)) {
    if (Shadows::reaches({draft.begin, draft.end}, pieces_[order_[settled_turns_]].begin))
      shadows_.add({draft.begin, draft.end});
  }
}

void Fusion::add_gaps(GapList gaps) {
  if (!gaps.empty()) gap_lists_.push_back(gaps);
}

void Fusion::start_draft(u32 piece) {
  users_[piece] = drafts_.size();
  Draft draft{pieces_[piece].begin, pieces_[piece].end, piece};
  draft.first_list = gap_lists_.size();
  add_gaps(pieces_[piece].gaps);
  if (terrain_.options.extend) {
    extend_backward(draft, piece);
    extend_forward(draft);
  }
  draft.end_list = gap_lists_.size();
  if (terrain_.options.simplify) shadows_.add({draft.begin, draft.end});
  drafts_.push_back(draft);
}

void Fusion::extend_backward(Draft& draft, u32 piece) {
  while (true) {
    const u32 earlier = draft_ending_before(draft.begin);
    // The request is not known before that draft's end is.
    if (earlier != no_draft && drafts_[earlier].is_end_guessed) break;
    ExtensionRequest request{draft.begin, true, true};
    if (earlier != no_draft) request.earlier_end = drafts_[earlier].end;
    const Reach reach = reach_of(piece, request);
    add_gaps(reach.gaps);
    draft.begin = reach.end;
    if (reach.joined == PieceExtension::earlier_alignment) {
      draft.earlier = earlier;
      draft.begin = drafts_[earlier].begin;
      drafts_[earlier].later = drafts_.size();
    }
    if (!is_unused(reach)) break;
    piece = *reach.joined;
    users_[piece] = drafts_.size();
    add_gaps(pieces_[piece].gaps.first(gaps_before(pieces_[piece], reach.end)));
    draft.begin = pieces_[piece].begin;
  }
  std::ranges::reverse(std::span(gap_lists_).subspan(draft.first_list));
}

void Fusion::extend_forward(Draft& draft) {
  while (true) {
    const Reach reach = reach_of(draft.last_piece, {draft.end, false, true});
    add_gaps(reach.gaps);
    draft.end = reach.end;
    draft.is_end_guessed = reach.is_guessed;
    if (!is_unused(reach)) return;
    const Piece& joined = pieces_[draft.last_piece = *reach.joined];
    users_[draft.last_piece] = drafts_.size();
    add_gaps(joined.gaps.subspan(gaps_before(joined, reach.end)));
    draft.end = joined.end;
  }
}

u32 Fusion::draft_ending_before(Point point) const {
  u32 best = no_draft;
  // A far draft is seldom reached, and waiting for its end would cost a pass.
  i64 least_cost = 10000 + 4 * i64{terrain_.options.break_length};
  terrain_.index.for_near(point, [&](u32 piece) {
    const u32 number = users_[piece];
    if (number >= drafts_.size()) return;
    const Draft& draft = drafts_[number];
    if (draft.last_piece != piece || draft.later != no_draft || !draft.end.precedes(point)) return;
    if (const i64 cost = cost_between(draft.end, point); cost < least_cost) {
      best = number;
      least_cost = cost;
    }
  });
  return best;
}

bool Fusion::is_unused(const Reach& reach) const {
  return reach.joined && *reach.joined != PieceExtension::earlier_alignment &&
         users_[*reach.joined] == no_draft;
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
  constexpr i64 hoped_growth = 8;
  auto& slot =
      extensions_[4 * size_t{piece} + (request.is_backward ? 2 : 0) + (request.aims ? 1 : 0)];
  if (!slot || slot->request() != request)
    slot = std::make_unique<PieceExtension>(terrain_, request);
  const std::optional<Target>& target = slot->target();
  if (slot->is_done())
    return {slot->end(), target ? std::optional(target->piece) : std::nullopt, slot->gaps()};
  guessed_.push_back(slot.get());
  if (target && hopes_to_join(*slot)) return {target->point, target->piece, {}, true};
  return {request.from + (slot->end() - request.from) * hoped_growth, std::nullopt, {}, true};
}

bool Fusion::hopes_to_join(const PieceExtension& extension) const {
  constexpr u32 hopeful_passes = 4;
  constexpr i64 hopeful_cost = 20000;
  constexpr i64 hopeful_cost_in_arrays = 256;
  const i64 cost = cost_between(extension.end(), extension.target()->point);
  // Between arrays, a far target is likely to be some copies out of step.
  if (arrays_.is_between_arrays(extension.end())) return cost <= hopeful_cost_in_arrays;
  // Each hope that fails can cost a pass, so later passes hope only where legs have succeeded.
  return extension.legs() != 0 || (passes_ < hopeful_passes && cost <= hopeful_cost);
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
  std::vector<GapList> lists;
  size_t count = 0;
  for (const Draft* part = &draft; part != nullptr;
       part = part->earlier == no_draft ? nullptr : &drafts_[part->earlier]) {
    for (size_t i = part->end_list; i-- > part->first_list;)
      count += lists.emplace_back(gap_lists_[i]).size();
  }
  std::ranges::reverse(lists);
  std::vector<AlignmentGap>& gaps = alignment.gaps;
  gaps.reserve(count);
  Point after_gap{};
  for (const GapList& list : lists) {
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
    if (draft.later == no_draft &&
        max_of(size.reference, size.query) >= terrain_.options.min_alignment)
      all.push_back(alignment_of(draft));
  }
  return all;
}

}  // namespace warpwheel::detail::wga
