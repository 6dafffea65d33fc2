// Fuses the pieces of one record pair into alignments.
//
// The rule is serial. Pieces are taken along the reference. One that no alignment has used or
// shadows starts an alignment, which is extended both ways, and takes in the pieces that it joins.
//
// The extensions are parallel nonetheless. A pass follows the rule, guesses the end of each
// extension that is not yet done, and lists it. The listed extensions of all pairs are then run
// together. A pass that guesses nothing has the rule's result. Hopeful guesses keep the pieces that
// a long alignment will shadow from being extended, which in a satellite would take quadratic time.
#pragma once

#include <memory>

#include "wga/extension.hpp"
#include "wga/shadows.hpp"

namespace warpwheel::detail::wga {

class Fusion {
 public:
  /// The pieces are those of one pair, in order.
  Fusion(std::span<const Piece> pieces, const Genomes& genomes, const NucmerOptions& options);

  /// Makes a pass, and returns the extensions that it had to guess.
  std::vector<PieceExtension*> pass();
  /// The alignments of the last pass, if that guessed nothing. Their columns are not yet counted.
  std::vector<GenomeAlignment> alignments() const;

 private:
  using GapList = std::span<const PlacedGap>;
  static constexpr u32 no_draft = ~0U;

  struct Draft {
    Point begin;
    Point end;
    std::vector<GapList> gaps = {};
    u32 last_piece = 0;
    bool is_end_guessed = false;
    bool is_absorbed = false;  // a later draft has become its continuation
  };

  struct Use {
    bool is_used = false;
    u32 ended_draft = no_draft;  // the draft whose last piece this is
  };

  /// Where an extension ends, or is guessed to end.
  struct Reach {
    Point end;
    std::optional<u32> joined;
    GapList gaps = {};
    bool is_guessed = false;
  };

  void start_draft(u32 piece);
  /// Returns the earlier draft that this one continues, if there is one.
  u32 extend_backward(Draft& draft, u32 piece);
  void extend_forward(Draft& draft);
  u32 draft_ending_before(Point point) const;
  Reach reach_of(u32 piece, ExtensionRequest request);
  Reach follow(u32 piece, const ExtensionRequest& request);
  bool is_unused(const Reach& reach) const;
  GenomeAlignment alignment_of(const Draft& draft) const;

  std::span<const Piece> pieces_;
  Terrain terrain_;
  /// Each piece has four: by direction, and by whether it aims.
  std::vector<std::unique_ptr<PieceExtension>> extensions_;
  u32 passes_ = 0;
  std::vector<Use> uses_;
  std::vector<Draft> drafts_;
  Shadows shadows_;
  std::vector<PieceExtension*> guessed_;
};

}  // namespace warpwheel::detail::wga
