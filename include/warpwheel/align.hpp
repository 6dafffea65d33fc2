// Read alignment with bowtie2's scores, pairing and SAM, or with bwa mem's. docs/align.md explains
// the flags that are named here.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "warpwheel/device.hpp"
#include "warpwheel/mem.hpp"
#include "warpwheel/sam_record.hpp"

namespace warpwheel {

class Index;

inline constexpr std::uint32_t max_read_length = 65000;
/// As AlignOptions::alignments, this asks for all that are found, like -a.
inline constexpr std::uint32_t max_alignments = std::numeric_limits<std::int32_t>::max();

/// The function constant + factor * g(length), truncated toward zero. `shape` selects g.
struct LengthFunction {
  enum class Shape { constant, linear, square_root, logarithm };

  Shape shape;
  double constant;
  double factor;

  /// Parses text such as "L,-0.6,-0.6". @throw InvalidArgument
  static LengthFunction parse(std::string_view text);
  std::int64_t operator()(std::uint32_t length) const;
};

struct GapPenalty {
  std::uint32_t open = 5;
  std::uint32_t extend = 3;  ///< for each base, the first included
};

struct AlignScores {
  bool local = false;
  std::uint32_t match_bonus = 2;    ///< --ma; only if local
  std::uint32_t most_mismatch = 6;  ///< --mp
  std::uint32_t least_mismatch = 2;
  bool ignores_qualities = false;
  std::uint32_t n_penalty = 1;
  GapPenalty deletion = {};   ///< --rdg
  GapPenalty insertion = {};  ///< --rfg
  std::uint32_t gap_barrier = 4;
  std::optional<LengthFunction> min_score = std::nullopt;  ///< unset: the mode's default
  LengthFunction n_ceiling = {LengthFunction::Shape::linear, 0, 0.15F};
};

struct AlignPairing {
  enum class Orientation { fr, rf, ff };

  Orientation orientation = Orientation::fr;
  std::uint32_t min_fragment = 0;
  std::uint32_t max_fragment = 500;
  bool dovetail = false;
  bool overlap = true;
  bool contain = true;
  bool discordant = true;
  bool mixed = true;
};

/// bowtie2's hints on effort. A field that is unset follows the preset.
struct AlignEffort {
  enum class Preset { very_fast, fast, sensitive, very_sensitive };

  Preset preset = Preset::sensitive;
  std::optional<std::uint32_t> tries = std::nullopt;        ///< -D
  std::optional<std::uint32_t> reseeds = std::nullopt;      ///< -R
  std::optional<std::uint32_t> seed_length = std::nullopt;  ///< -L
  std::optional<LengthFunction> seed_interval = std::nullopt;
  std::uint32_t seed_mismatches = 0;
  std::uint32_t padding = 15;        ///< --dpad
  bool exact_upfront = true;         ///< false for --no-exact-upfront
  bool one_mismatch_upfront = true;  ///< false for --no-1mm-upfront
};

struct AlignOptions {
  AlignScores scores = {};
  AlignPairing pairing = {};
  AlignEffort effort = {};
  bool forward = true;
  bool reverse = true;
  std::uint32_t alignments = 0;  ///< -k; 0 for the best alone, with its mapping quality
  /// If set, reads are aligned and written as by bwa mem, and the fields above are not used.
  std::optional<MemOptions> mem = std::nullopt;
};

/// A ReadDecoder appends some more of a file's reads as FASTQ, and returns false at the end. It may
/// throw.
using ReadDecoder = std::function<bool(std::string& fastq)>;

/// One file of reads, or two files of mates.
struct ReadSource {
  enum class Format {
    sequences,  ///< FASTQ or FASTA
    raw,        ///< one read a line
    tab5,
    tab6,
    given,  ///< `path` holds the reads themselves, as SEQ or SEQ:QUAL, separated by commas
  };

  std::string path;
  std::optional<std::string> mates_path = std::nullopt;
  Format format = Format::sequences;
  bool interleaved = false;
  /// If set, this opens each file, and `holds_mates` says whether the file is `mates_path`. If
  /// unset, the files are in one of the formats above.
  std::function<ReadDecoder(const std::string& path, bool holds_mates)> make_decoder = nullptr;
  /// If set, two adjacent reads of one name are a pair, and all others are single, as under bwa
  /// mem's -p. The source must be one file that is not `interleaved`.
  bool pairs_by_name = false;
};

struct ReadOptions {
  bool phred64 = false;
  std::uint64_t skip = 0;  ///< counts reads or pairs, as `most` does
  std::uint64_t most = std::numeric_limits<std::uint64_t>::max();
  std::uint32_t trim5 = 0;
  std::uint32_t trim3 = 0;
  std::uint32_t trim_to = std::numeric_limits<std::uint32_t>::max();
  bool trims_to_from_5 = false;
  /// Unless this or another field names the encoding, qualities that are plainly Phred+64 are
  /// refused.
  bool phred33 = false;
  bool solexa = false;             ///< Solexa's scale, with an offset of 64
  bool integer_qualities = false;  ///< numbers with blanks between them
};

struct SamOptions {
  bool header = true;
  bool sequence_lines = true;  ///< @SQ
  bool unaligned = true;
  bool secondary_sequences = true;
  bool match_operators = false;  ///< --xeq
  bool whole_names = false;
  bool appends_comments = false;
  bool lengths_count_clips = true;  ///< fragment lengths include soft clips
  std::string read_group = {};
  std::vector<std::string> read_group_fields = {};
  std::string command_line = {};
  /// Further lines of the header, without line ends. Any @SQ among them replaces the index's own.
  std::vector<std::string> header_lines = {};
};

struct SequencingRead {
  std::string_view name;  ///< if empty, the read is named by its number in the call
  std::string_view letters;
  std::string_view qualities = {};  ///< Phred+33; if empty, every base has the best quality
};

/// Gives the reads of a FASTA or FASTQ file, plain or compressed, a batch at a time.
void load_reads(const std::string& path,
                const std::function<void(std::span<const SequencingRead>)>& consume,
                const Options& options = {}, const ReadOptions& reading = {});

/// Aligns reads in memory. The index is copied to a GPU once, and must outlive the Aligner. Only
/// one thread at a time may use an Aligner.
class Aligner {
 public:
  /// The constructor and align() @throw InvalidArgument, InvalidData, OutOfMemory, DeviceError.
  explicit Aligner(const Index& index, const AlignOptions& aligning = {},
                   const SamOptions& format = {}, const Options& options = {});
  Aligner(Aligner&& other) noexcept;
  Aligner& operator=(Aligner&& other) noexcept;
  ~Aligner();

  std::string header() const;
  /// Returns the SAM lines for single reads, or for pairs if there are as many mates as reads.
  std::string align(std::span<const SequencingRead> reads,
                    std::span<const SequencingRead> mates = {});
  /// Gives the same records to `consume`, in order and on this thread. Each lasts for its call.
  void for_each_record(std::span<const SequencingRead> reads, std::span<const SequencingRead> mates,
                       const std::function<void(const SamRecord&)>& consume);
  /// The statistics of all calls so far.
  const Stats& stats() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A file for the reads of one kind, as they were read.
struct ReadCopy {
  std::string path = {};  ///< if empty, no file is written
  bool gzip = false;      ///< a path that ends in .gz implies it
};

/// Writes a format that the library does not have, such as CRAM. All calls may throw.
class SamEncoder {
 public:
  virtual ~SamEncoder() = default;
  /// Whether the header's @SQ lines must have M5 fields, which `digest` then gives.
  virtual bool needs_digests() const { return false; }
  /// The MD5, in hexadecimal, of the pieces up to an empty one. Many threads call it at once.
  virtual std::string digest(const std::function<std::string_view()>& /*next_piece*/) const {
    return {};
  }
  /// Whether `encode` gets records in BAM's layout, uncompressed, in place of lines of SAM.
  virtual bool takes_bam() const { return false; }
  virtual void write_header(std::string_view text) = 0;
  /// Encodes whole records. Many threads call it at once; `write` then gets the results in order.
  virtual std::string encode(std::string_view records) const = 0;
  virtual void write(std::span<const std::uint8_t> encoded) = 0;
  virtual void finish() = 0;
};

inline constexpr std::uint64_t least_sort_memory = std::uint64_t{4} << 20;

/// Sorting by coordinate, and marking duplicates. docs/sorted-bam.md has the rules.
struct AlignSorting {
  bool sorts = false;
  bool marks_duplicates = false;    ///< implies `sorts`
  std::string metrics_output = {};  ///< a file for Picard's table; implies `marks_duplicates`
  std::uint32_t optical_distance = 100;
  /// Records past this size go to temporary files. Unset: half of the host's free memory.
  std::optional<std::uint64_t> memory = std::nullopt;
  /// Empty: the output's folder, or for a stream $TMPDIR or /tmp.
  std::string temporary_folder = {};
};

struct AlignFileOptions {
  AlignOptions aligning = {};
  ReadOptions reading = {};
  SamOptions sam = {};
  ReadCopy unaligned = {};       ///< --un
  ReadCopy aligned = {};         ///< --al
  ReadCopy not_concordant = {};  ///< --un-conc
  ReadCopy concordant = {};      ///< --al-conc
  bool checksums = false;        ///< puts a checksum of each stage in the Stats
  /// If unset, the output is SAM, or by its ending .bam, .gz or .bgz. The encoder writes to the
  /// descriptor, and leaves it open.
  std::function<std::unique_ptr<SamEncoder>(int descriptor, unsigned threads)> make_encoder =
      nullptr;
  /// Receives bowtie2's summary, once the outputs have appeared. `aligning.mem` has no summary.
  std::function<void(std::string_view)> on_summary = nullptr;
  std::string metrics_output = {};  ///< --met-file: the summary's counts as a table
  AlignSorting sorting = {};
  /// With `aligning.mem`, receives lines of bwa's log: the ALT contigs and the insert sizes.
  std::function<void(std::string_view)> on_log = nullptr;
};

/// `index` is the prefix of a native, bowtie2 or bwa index, or a FASTA file.
Stats align_file(const std::string& index, const std::vector<ReadSource>& reads,
                 const std::string& output, const AlignFileOptions& format = {},
                 const Options& options = {});
Stats align_file(const Index& index, const std::vector<ReadSource>& reads,
                 const std::string& output, const AlignFileOptions& format = {},
                 const Options& options = {});

}  // namespace warpwheel
