// Alignments of whole genomes, by the rules of MUMmer's nucmer.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "warpwheel/matches.hpp"

namespace warpwheel {

/// Only A, C, G and T match, in either case. Each field gives nucmer's flag.
struct NucmerOptions {
  static constexpr std::uint32_t max_break_length = 100000;

  MatchMode mode = MatchMode::unique_in_reference;
  Strands strands = Strands::both;        ///< of the queries
  std::uint32_t min_match = 20;           ///< -l
  std::uint32_t max_gap = 90;             ///< -g
  std::uint32_t diagonal_difference = 5;  ///< -D
  double diagonal_factor = 0.12;          ///< -d
  std::uint32_t min_cluster = 65;         ///< -c
  std::uint32_t break_length = 200;       ///< -b
  std::uint32_t min_alignment = 0;        ///< -L
  bool extend = true;
  bool optimize = true;
  bool simplify = true;
};

/// Letters of one sequence that face none of the other. The offsets are the letters of each
/// sequence that the alignment has taken before the gap.
struct AlignmentGap {
  std::uint64_t reference_offset;
  std::uint64_t query_offset;
  std::int64_t length;  ///< positive for letters of the reference, negative for the query's

  bool operator==(const AlignmentGap&) const = default;
};

/// Ranges count from 0, exclude their end, and lie on the forward strands. The alignment runs along
/// the rising reference, against the query's range or that range's reverse complement.
struct GenomeAlignment {
  std::uint64_t query = 0;
  std::uint64_t query_begin = 0;
  std::uint64_t query_end = 0;
  std::uint64_t reference = 0;
  std::uint64_t reference_begin = 0;
  std::uint64_t reference_end = 0;
  bool reverse = false;
  std::uint64_t columns = 0;
  std::uint64_t errors = 0;         ///< columns of unequal letters, and those of gaps
  std::uint64_t equal_unknown = 0;  ///< columns of equal letters other than A, C, G and T
  std::vector<AlignmentGap> gaps = {};

  /// The CIGAR, of M, I and D.
  std::string cigar() const;

  bool operator==(const GenomeAlignment&) const = default;
};

/// Each batch of queries is sorted together with the reference, so few large calls are the fastest.
class GenomeAligner {
 public:
  /// The reference's letters must outlive the aligner. The constructor and align() @throw
  /// InvalidArgument, OutOfMemory, DeviceError.
  explicit GenomeAligner(std::span<const NamedSequence> reference,
                         const NucmerOptions& aligning = {}, const Options& options = {});
  GenomeAligner(GenomeAligner&& other) noexcept;
  GenomeAligner& operator=(GenomeAligner&& other) noexcept;
  ~GenomeAligner();

  /// Returns the alignments in the order of a delta file.
  std::vector<GenomeAlignment> align(std::span<const NamedSequence> queries);

  /// The statistics of all calls so far.
  const Stats& stats() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warpwheel
