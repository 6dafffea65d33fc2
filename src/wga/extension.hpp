// The extension of a piece in one direction, leg by leg, until it joins a piece or gives up.
//
// Before each leg it looks for a target. It aims at one that a leg can reach. If there is none, or
// if it has just missed, it takes a free leg, which ends at the best score. The result depends only
// on the ExtensionRequest, and never on when or how the legs are run.
#pragma once

#include "wga/piece_index.hpp"

namespace warpwheel::detail::wga {

/// What the extensions in one record pair share.
struct Terrain {
  PairNumber pair;
  Point end;
  PieceIndex index;
  const Genomes& genomes;
  const NucmerOptions& options;
};

struct ExtensionRequest {
  Point from;
  bool is_backward;
  /// Without aiming, an extension joins only a piece on whose anchor a leg ends.
  bool aims;
  /// The end of an earlier alignment, which is a target too.
  std::optional<Point> earlier_end = std::nullopt;

  bool operator==(const ExtensionRequest&) const = default;
};

class PieceExtension {
 public:
  /// A Target has this piece if it is the request's earlier end.
  static constexpr u32 earlier_alignment = ~0U;

  PieceExtension(const Terrain& terrain, const ExtensionRequest& request);

  const ExtensionRequest& request() const { return request_; }
  bool is_done() const { return !course_; }
  /// The next leg of an extension that is not done.
  const Course& course() const { return *course_; }
  /// Takes the result of that leg.
  void advance(const LegEnd& end, std::span<const LegGap> gaps);

  u32 legs() const { return legs_; }
  Point end() const { return end_; }
  /// The target that lies ahead. Once the extension is done, the one that it has joined.
  const std::optional<Target>& target() const { return target_; }
  /// Once the extension is done, its gaps along the rising reference.
  std::span<const PlacedGap> gaps() const { return gaps_; }

 private:
  void plan();
  void find_target();
  bool may_aim() const;
  void finish(bool has_joined);

  const Terrain& terrain_;
  ExtensionRequest request_;
  Point end_;
  std::optional<Target> target_;
  std::optional<Course> course_;
  std::vector<PlacedGap> gaps_;
  u32 legs_ = 0;
  bool is_aiming_ = false;   // the next leg's goal is the target
  bool has_missed_ = false;  // aiming has failed, and no free leg has moved the end since
  bool is_stuck_ = false;    // no free leg gets beyond the end
};

}  // namespace warpwheel::detail::wga
