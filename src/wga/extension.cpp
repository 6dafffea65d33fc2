#include "wga/extension.hpp"

#include <utility>

#include "wga/tandem_arrays.hpp"

namespace warpwheel::detail::wga {

PieceExtension::PieceExtension(const Terrain& terrain, const ExtensionRequest& request)
    : terrain_(terrain), request_(request), end_(request.from) {
  plan();
}

void PieceExtension::advance(const LegEnd& end, std::span<const LegGap> gaps) {
  ++legs_;
  for (const LegGap& gap : gaps) gaps_.push_back(course_->place(gap));
  end_ = course_->after(end.reference, end.query);
  const bool has_aimed = std::exchange(is_aiming_, false);
  const bool has_moved = end.reference != 0;
  if (end.outcome == LegEnd::arrived) return finish(has_aimed);
  is_stuck_ = end.outcome == LegEnd::stopped || (!has_moved && (is_stuck_ || !has_aimed));
  has_missed_ = has_aimed || (has_missed_ && !has_moved);
  plan();
}

void PieceExtension::find_target() {
  target_ = terrain_.index.target_from(end_, request_.is_backward);
  const std::optional<Point>& earlier = request_.earlier_end;
  if (earlier && earlier->precedes(end_) &&
      (!target_ || cost_between(*earlier, end_) <= cost_between(target_->point, end_)))
    target_ = {earlier_alignment, *earlier};
  if (target_ && target_->point != end_ && !may_aim()) target_.reset();
}

bool PieceExtension::may_aim() const {
  if (!request_.aims) return false;
  // Thinned arrays have pieces on all diagonals, and a free leg finds the best path itself.
  return is_stuck_ || target_->point.diagonal() == end_.diagonal() ||
         !thinned_around(terrain_.genomes, terrain_.pair, end_);
}

void PieceExtension::plan() {
  const i64 break_length = terrain_.options.break_length;
  // A leg that meets its edge has had its best score within break_length, so it has moved.
  const i64 side = max_of<i64>(512, 2 * break_length);
  find_target();
  if (target_ && target_->point == end_) return finish(true);
  if (target_ && !has_missed_) {
    const Point size = (target_->point - end_) * (request_.is_backward ? -1 : 1);
    if (is_stuck_ ? size.antidiagonal() <= break_length : size.precedes({side, side})) {
      course_ = course_between(terrain_.pair, end_, target_->point);
      is_aiming_ = true;
      return;
    }
  }
  const Point room = request_.is_backward ? end_ : terrain_.end - end_;
  const bool optimizes = terrain_.options.optimize;
  const bool is_at_edge = room.reference == 0 || room.query == 0;
  // Without optimizing, the ends of both records are a goal, and the end of one is the next best.
  const bool seeks_corner = !optimizes && room != Point{} && room.precedes({side, side});
  if (is_stuck_ || (is_at_edge && !seeks_corner)) return finish(false);
  const u32 flags = (room.reference > side ? LegShape::reference_goes_on : 0U) |
                    (room.query > side ? LegShape::query_goes_on : 0U) |
                    (optimizes || is_at_edge ? 0U : LegShape::keeps_record_end) |
                    (seeks_corner ? LegShape::has_goal : 0U);
  course_ = {terrain_.pair,
             end_,
             {static_cast<u32>(min_of(side, room.reference)),
              static_cast<u32>(min_of(side, room.query)), flags},
             request_.is_backward};
}

void PieceExtension::finish(bool has_joined) {
  course_.reset();
  if (!has_joined) target_.reset();
  if (request_.is_backward) std::ranges::reverse(gaps_);
}

}  // namespace warpwheel::detail::wga
