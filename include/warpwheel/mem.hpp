// The settings of alignment with bwa mem's scores, pairing and SAM. docs/mem.md explains the flags
// that are named here.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warpwheel {

/// Penalties are positive. A gap of n bases costs its `open`, and its `extend` n times.
struct MemScores {
  std::uint32_t match = 1;             ///< -A
  std::uint32_t mismatch = 4;          ///< -B
  std::uint32_t deletion_open = 6;     ///< -O
  std::uint32_t insertion_open = 6;    ///< -O
  std::uint32_t deletion_extend = 1;   ///< -E
  std::uint32_t insertion_extend = 1;  ///< -E
  std::uint32_t clip5 = 5;             ///< -L
  std::uint32_t clip3 = 5;             ///< -L
  std::uint32_t unpaired = 17;         ///< -U
  std::uint32_t z_drop = 100;          ///< -d
  std::uint32_t min_score = 30;        ///< -T

  /// Returns the defaults, each multiplied by `match`, as -A gives them.
  static constexpr MemScores scaled(std::uint32_t match) {
    return {match,     4 * match, 6 * match,  6 * match,   match,     match,
            5 * match, 5 * match, 17 * match, 100 * match, 30 * match};
  }
};

/// The distances between the 5' ends of mates that face each other, as -I gives them.
struct InsertSizes {
  double mean;
  std::optional<double> deviation = std::nullopt;     ///< unset: a tenth of the mean
  std::optional<std::uint32_t> most = std::nullopt;   ///< unset: four deviations above the mean
  std::optional<std::uint32_t> least = std::nullopt;  ///< unset: four deviations below the mean
};

struct MemOptions {
  MemScores scores = {};
  std::uint32_t seed_length = 19;       ///< -k
  std::uint32_t longest_gap = 100;      ///< -w
  std::uint32_t repeat_copies = 500;    ///< -c
  bool rescues = true;                  ///< false for -S
  bool pairs = true;                    ///< false for -P
  bool reports_all = false;             ///< -a
  bool five_prime_primary = false;      ///< -5
  bool keeps_part_qualities = false;    ///< -q
  bool soft_clips = false;              ///< -Y
  bool parts_are_secondary = false;     ///< -M
  std::uint32_t listed_hits = 5;        ///< -h
  std::uint32_t listed_alt_hits = 200;  ///< -h
  /// If unset, insert sizes are inferred from the first pairs of a file job, or of each call.
  std::optional<InsertSizes> insert_sizes = std::nullopt;
  /// The names of ALT contigs. A name that the reference lacks is skipped.
  std::vector<std::string> alt_contigs = {};
  /// These two apply to an index that align_file opens by name.
  bool reads_alt_file = true;       ///< false for -j
  bool reference_comments = false;  ///< -V
};

}  // namespace warpwheel
