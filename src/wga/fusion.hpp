// Fuses the pieces of one record pair into alignments.
//
// The rule is serial. A *sweep* takes pieces along the reference. One that no alignment has used or
// shadows starts an alignment, which is extended both ways, and takes in the pieces that it joins.
//
// The first sweep takes all pieces. A shadowed one may lead to letters that stay unaligned, so each
// later sweep starts without shadows, and takes for each hole the piece that gets deepest into it.
// If none gets into any, the few nearest to each hole are *probed*: they are extended toward it,
// and count with their new ends. The rule ends when that finds nothing either.
//
// The extensions are parallel nonetheless. A pass follows the rule, guesses the end of each
// extension that is not yet done, and lists it. The listed extensions of all pairs are then run
// together. The next pass starts again at the first guess, and one that guesses nothing has the
// rule's result. Hopeful guesses keep the pieces that
// a long alignment will shadow from being extended, which in a satellite would take quadratic time.
#pragma once

#include <memory>

#include "wga/array_shadows.hpp"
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

  /// An alignment so far. It may be the continuation of an earlier draft, whose gaps then precede
  /// its own.
  struct Draft {
    Point begin;
    Point end;
    u32 last_piece;
    bool is_end_guessed = false;
    u32 earlier = no_draft;
    u32 later = no_draft;
    size_t first_list = 0;  // its range of gap_lists_
    size_t end_list = 0;
  };

  /// Where an extension ends, or is guessed to end.
  struct Reach {
    Point end;
    std::optional<u32> joined;
    GapList gaps = {};
    bool is_guessed = false;
  };

  /// A piece that the first sweep has left unused.
  struct Spare {
    u32 piece;
    Box span;                         // with what its probes have added
    std::array<bool, 2> is_probed{};  // forward and backward
  };

  /// Goes on with the sweep from its first guess.
  void sweep();
  /// Chooses the next sweep's pieces, or else new probes. Returns false if there are neither, or if
  /// a probe is not yet done.
  bool plan_sweep();
  void choose_deepest(const Holes& holes, i64 Point::*axis);
  void choose_probes(const Holes& holes, i64 Point::*axis, bool is_backward);
  /// Returns whether all probes are done.
  bool finish_probes();
  /// Undoes all that the last pass did from its first guess on.
  void rewind();
  void start_draft(u32 piece);
  void extend_backward(Draft& draft, u32 piece);
  void extend_forward(Draft& draft);
  void add_gaps(GapList gaps);
  u32 draft_ending_before(Point point) const;
  Reach reach_of(u32 piece, ExtensionRequest request);
  Reach follow(u32 piece, const ExtensionRequest& request);
  bool hopes_to_join(const PieceExtension& extension) const;
  bool is_unused(const Reach& reach) const;
  GenomeAlignment alignment_of(const Draft& draft) const;

  std::span<const Piece> pieces_;
  Terrain terrain_;
  ArrayShadows arrays_;
  /// Each piece has four: by direction, and by whether it aims.
  std::vector<std::unique_ptr<PieceExtension>> extensions_;
  u32 passes_ = 0;
  std::vector<u32> order_;  // the pieces of this sweep
  u32 first_draft_ = 0;     // of this sweep
  u32 settled_turns_ = 0;   // these turns of the sweep, and these drafts, came before any guess
  u32 settled_drafts_ = 0;
  u32 last_guess_;          // the last turn whose draft had a guess
  std::vector<u32> users_;  // the draft that has used each piece
  std::vector<Draft> drafts_;
  std::vector<GapList> gap_lists_;
  Shadows shadows_;
  std::vector<Spare> spares_;
  std::vector<std::pair<u32, bool>> probes_;  // not yet done: a spare, and whether it goes backward
  std::vector<PieceExtension*> guessed_;
};

}  // namespace warpwheel::detail::wga
