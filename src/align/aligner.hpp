// The aligner's settings and results, and an interface to it that needs no CUDA to call.
#pragma once

#include "fm/index_contents.hpp"
#include "host/large_vector.hpp"

namespace warpwheel::detail {

using i32 = std::int32_t;
using i64 = std::int64_t;

/// This value is below any score, and far enough from the type's limit to subtract penalties.
constexpr i32 no_score = -(1 << 30);

/// A longer read is searched within limits that keep its cost near to linear.
constexpr u32 longest_short_read = 1000;

/// A base of a read in one byte: six bits of quality, capped at 40, above two bits of code.
struct ReadBase {
  static constexpr u8 unknown = 0xFC;
  static constexpr u32 best_quality = 40;
  u8 byte;

  WW_INLINE bool is_n() const { return byte >= unknown; }
  WW_INLINE u32 code() const { return byte & 3U; }
  WW_INLINE u32 quality() const { return byte >> 2U; }
};

/// Penalties are positive. A gap of n bases costs its `first`, and its `next` n - 1 times.
struct Scoring {
  i32 match;
  i32 least_mismatch;
  i32 most_mismatch;
  i32 n_penalty;
  i32 deletion_first;
  i32 deletion_next;
  i32 insertion_first;
  i32 insertion_next;
  u32 gap_barrier;
  bool is_local;
  /// Whether a local extension takes the nearer of two equally good ends on the right too.
  bool ends_early = false;
  /// A local extension goes on to the read's 5' or 3' tip if that costs less than this.
  Array<i32, 2> clip = {};
  /// An extension ends where all paths have fallen further than this below its best score.
  i32 z_drop = -no_score;

  /// Returns the penalty for a mismatch at this base. An N mismatches everything.
  WW_INLINE i32 penalty(ReadBase base) const {
    if (base.is_n()) return n_penalty;
    return least_mismatch + static_cast<i32>((most_mismatch - least_mismatch) * base.quality() /
                                             ReadBase::best_quality);
  }
  WW_INLINE i64 cheapest_gap(u32 length) const {
    return min_of(deletion_first + i64{deletion_next} * (length - 1),
                  insertion_first + i64{insertion_next} * (length - 1));
  }
  /// Returns the least score of a read with one mismatch.
  WW_INLINE i32 with_one_mismatch(u32 length) const {
    return match * (static_cast<i32>(length) - 1) - most_mismatch;
  }
  /// Returns the length of the longest gap that costs at most `cost`, or 0 if there is none.
  WW_INLINE u32 longest_gap(i32 cost) const {
    return max_of(cost < deletion_first ? 0 : (cost - deletion_first) / deletion_next + 1,
                  cost < insertion_first ? 0 : (cost - insertion_first) / insertion_next + 1);
  }
};

/// The proper distances between the 5' ends of mates in one orientation. `most` is 0 if there are
/// none.
struct InsertRange {
  static constexpr u32 unit = 256;  // `mean` and `deviation` count such parts of a base
  u32 least;
  u32 most;
  u32 mean;
  u32 deviation;
};

/// As mate 1 sees it: whether mate 2 is on the same strand, and whether it lies ahead or behind.
enum Orientation : u32 { ff, fr, rf, rr, orientations };

struct PairRules {
  /// The strand of each mate when the fragment is on the forward strand, where mate 1 is upstream.
  Array<bool, 2> is_reverse;
  u32 least_fragment;
  u32 most_fragment;
  bool may_dovetail;
  bool may_overlap;
  bool may_contain;
  bool reports_discordant;
  bool reports_mixed;
  /// If set, `inserts` alone decides which mates are concordant, and `most_fragment` bounds it.
  bool has_inserts = false;
  Array<InsertRange, orientations> inserts = {};
};

/// How far the search goes for a read that occurs in many places.
struct Effort {
  u32 hits;          // the hits that the seeds of one strand share
  u32 seed_hits;     // the hits that each seed may have in any case
  u32 extensions;    // the candidates that are aligned in full
  u32 rescues;       // the alignments beside which the mate is sought
  u32 lost_hits;     // the hits among the rows that a seed lost as it became rare
  u32 near_matches;  // the whole-read matches with one mismatch kept for a strand
  bool seeks_exact;  // whether exact matches of the whole read are sought
  bool is_thorough;  // whether candidates far worse than the best are aligned
  bool is_deep;      // whether a read's lists may be long

  /// Short reads fit more places, and cost less at each, so they get more extensions and rescues.
  static WW_INLINE u32 factor(u32 length) { return 150 / min_of(max_of(length, 30U), 150U); }
};

/// What bwa mem's policy adds to the settings.
struct MemRules {
  static constexpr u32 steps_per_deviation = 8;
  static constexpr u32 tabled_deviations = 8;
  static constexpr i32 cost_unit = 1024;

  bool is_on;
  bool rescues;
  bool pairs;
  bool reports_all;
  bool five_prime_primary;
  i32 least_reported;
  i32 unpaired_penalty;
  u32 seed_length;
  u32 repeat_copies;
  u32 listed_hits;
  u32 listed_alt_hits;
  /// What an insert costs a pair at each step from the mean, in `cost_unit` parts of a match.
  Span<const i32> insert_costs;
  Span<const u8> alt_records;  // 1 for each ALT record; empty if there is none

  /// Returns the most rivals that XA lists.
  WW_INLINE u32 most_listed(bool has_alt) const { return has_alt ? listed_alt_hits : listed_hits; }
  WW_INLINE bool is_alt(u32 record) const {
    return !alt_records.empty() && alt_records[record] != 0;
  }
};

struct AlignSettings {
  Scoring scoring;
  PairRules pairs;
  Effort effort;
  Effort deep_effort;  // used for the reads that the first search leaves in doubt
  u32 reports;         // the most alignments to report for a read or pair
  bool wants_checksums;
  MemRules mem = {};

  /// A search for all of mem's hits has full effort at once, but not yet its densest seeds.
  bool deepens() const { return deep_effort.extensions > effort.extensions || mem.reports_all; }
};

/// A second mate directly follows its first mate in a batch.
enum class Role : u8 { single, first_mate, second_mate };

struct ReadInfo {
  u32 first_base;  // each read starts at a multiple of 32 bases
  u32 salt;        // chooses among equally good places
  i32 min_score;
  u16 length;
  u16 most_ns;
  u16 seed_length;
  u16 seed_step;
  u16 longest_gap;  // also bounds the sum of the gaps in one extension
  Role role;
  u8 strands;  // bit 0 is forward and bit 1 reverse; 0 if the read is filtered
};

struct ReadsRequest {
  Span<const ReadInfo> reads;  // no pair is split
  Span<const ReadBase> bases;
  u64 first_number;  // the first read's number in the job, for the checksums
};

/// The best path from an alignment's anchor toward one end of the read. In a region, a path that
/// goes on to the read's tip to avoid a clip keeps the score of the best local end.
struct Extension {
  i32 score;
  u16 rows;                      // the bases that the path takes from the read
  std::int16_t diagonal_offset;  // reference bases less read bases
};

/// An alignment passes through its anchor, a point between two bases inside a seed. Offsets in the
/// read refer to the read as it lies on the reference's forward strand.
struct Alignment {
  u64 text_anchor;
  u32 record;
  u16 read_anchor;
  bool is_reverse;
  bool clips_freely;               // whether Scoring::clip is waived
  Array<Extension, 2> extensions;  // leftward, then rightward

  WW_INLINE i32 score() const { return extensions[0].score + extensions[1].score; }
  WW_INLINE u64 begin() const {
    return text_anchor - (extensions[0].rows + extensions[0].diagonal_offset);
  }
  WW_INLINE u64 end() const {
    return text_anchor + (extensions[1].rows + extensions[1].diagonal_offset);
  }
  WW_INLINE u32 read_begin() const { return read_anchor - extensions[0].rows; }
  WW_INLINE u32 read_end() const { return read_anchor + extensions[1].rows; }
};

/// A gap before the read's base `offset`. A deletion has a positive length, an insertion a negative
/// one.
struct Indel {
  u32 offset;
  i32 length;
};

struct AlignmentRecord {
  Alignment alignment;
  Array<u32, 2> first_indel;  // for each extension; its indels run from left to right
  Array<u32, 2> indels;
};

enum class Pairing : u32 { none, concordant, discordant };

struct ReadResult {
  u32 first_report;  // a read's reports are best first; concordant mates' kth form a pair
  u32 reports;
  i32 second;       // the second best score of an alignment or concordant pair, or no_score
  i32 other_score;  // the score for the XS tag, or no_score
  Pairing pairing;
};

/// What bwa mem's policy knows of an alignment besides its path. Alignments that overlap on the
/// read are rivals, and the best of each group of rivals is a part of the read.
struct Standing {
  enum Kind : u8 { unwritten, part, secondary };
  static constexpr u32 none = ~0U;

  u32 order;        // a read's records and XA entries are written in this order
  u32 listed_by;    // the `order` of the part whose XA lists this alignment, or `none`
  i32 rival_score;  // for XS; 0 if there is no rival
  i32 alt_score;    // the score of an ALT hit that beats this alignment, or 0
  i32 pair_lead;    // how far its pair is ahead of any other choice; no_score unless it was paired
  u8 near_rivals;   // the rivals that score about as much, capped at the type's limit
  u8 near_pairs;    // the second best pair and those about as good, capped likewise
  u8 repeat_share;  // of the read, in 64ths
  Kind kind;

  WW_INLINE bool is_reported() const { return kind != unwritten || listed_by != none; }
};

// These structs are copied to the host, so they must have no padding that kernels leave unwritten.
static_assert(std::has_unique_object_representations_v<AlignmentRecord> &&
              std::has_unique_object_representations_v<ReadResult> &&
              std::has_unique_object_representations_v<Standing>);

/// The checksums are sums over reads, so neither the reads' order nor their batches matter.
struct StageChecksums {
  u64 seeds;
  u64 hits;
  u64 scores;
  u64 alignments;
};

struct AlignedReads {
  LargeVector<ReadResult> results;
  LargeVector<AlignmentRecord> reports;
  LargeVector<Standing> standings;  // one for each report, under bwa mem's policy
  LargeVector<Indel> indels;
  StageChecksums checksums{};
};

/// The index leaves at least this much of the storage free.
constexpr size_t least_align_bytes = size_t{2} << 20;

class ReadAligner {
 public:
  virtual ~ReadAligner() = default;
  /// Copies the index to the device; call it once. An array that would not leave `reserve` bytes
  /// free stays on the host.
  virtual void load(const IndexContents& index, size_t reserve) = 0;
  /// Takes the place of load(): uses the copy that `loaded` made on the same device.
  virtual void share_index(const ReadAligner& loaded) = 0;
  /// Aligns the first reads, as many as fit and at least one or one pair, and returns how many.
  virtual size_t align_some(const ReadsRequest& request, const AlignSettings& settings,
                            AlignedReads& aligned) = 0;
};

}  // namespace warpwheel::detail
