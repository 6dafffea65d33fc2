// The jobs of the command line, from file to file.
//
// "-" is standard input or output. An output file appears whole or not at all; a device or FIFO is
// written to. Errors name the file that they concern.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "warpwheel/index.hpp"
#include "warpwheel/matches.hpp"
#include "warpwheel/nucmer.hpp"
#include "warpwheel/sorter.hpp"

namespace warpwheel {

struct SuffixArrayFileOptions {
  unsigned width = 0;        ///< bits of a position: 32, 64, or 0 for the least that holds them
  unsigned symbol_bits = 8;  ///< 8, 16 or 32: the input is little-endian integers of this width
  Form form = Form::plain;
  std::string inverse_output = {};  ///< a path for the inverse suffix array, if it is wanted
  std::string lcp_output = {};
  /// If set, the input is FASTA or FASTQ, and the text is each record's letters in upper case,
  /// followed by '$'.
  bool fasta = false;
  /// If set, a .npy input gives its values, not its bytes. Symbols of 16 or 32 bits imply this.
  bool tokens = false;
};

/// Writes little-endian positions, after a NumPy header if `output` ends in ".npy".
Stats suffix_array_file(const std::string& input, const std::string& output,
                        const SuffixArrayFileOptions& format = {}, const Options& options = {});

struct BwtFileOptions {
  bool raw = false;  ///< writes only the n bytes, with no container
  Form form = Form::plain;
  std::uint64_t block_size = 0;  ///< the size of independent blocks, which stream; 0 for one text
  /// Receives the primary indexes in order, before the output appears. If it throws, no output
  /// appears.
  std::function<void(std::span<const std::uint64_t>)> on_primaries = nullptr;
  bool fasta = false;  ///< as for the suffix array
};

Stats bwt_file(const std::string& input, const std::string& output,
               const BwtFileOptions& format = {}, const Options& options = {});

/// These options describe raw input. A container needs none of them.
struct UnbwtFileOptions {
  std::optional<std::uint64_t> raw_primary = std::nullopt;  ///< if set, `input` is raw bytes
  Form form = Form::plain;
  std::uint64_t block_size = 0;      ///< if not 0, `input` is raw blocks of this size
  std::string primaries_input = {};  ///< a path to the blocks' primary indexes, one a line
};

Stats unbwt_file(const std::string& input, const std::string& output,
                 const UnbwtFileOptions& format = {}, const Options& options = {});

struct SetBwtFileOptions {
  bool fmd = false;  ///< ropebwt3's run-length coded file, in place of letters and a line end
  SetOrder order = SetOrder::input;
  bool both_strands = true;
  bool lines = false;  ///< each line is a string of any bytes, and the end marker is the LF
  std::string ends_output = {};  ///< a path for each end marker's row and string, as lines of TSV
};

/// Reads FASTA and FASTQ, plain or compressed, as one set.
Stats set_bwt_file(const std::vector<std::string>& inputs, const std::string& output,
                   const SetBwtFileOptions& format = {}, const Options& options = {});

struct Bowtie2IndexOptions {
  static constexpr unsigned max_offrate = 31;
  static constexpr unsigned max_ftab_chars = 15;

  bool large = false;  ///< .bt2l files, which an input past 2^32 - 200 bytes gets anyway
  unsigned offrate = 4;
  unsigned ftab_chars = 10;
  bool writes_ranks = true;      ///< the .1 and .2 files
  bool writes_reference = true;  ///< the .3 and .4 files
};

struct IndexFileOptions {
  bool native = true;
  bool bwa = false;
  bool bwa_mem2 = false;
  bool bowtie2 = false;
  IndexOptions native_options = {};  ///< as text, each input is one record, named by its path
  Bowtie2IndexOptions bowtie2_options = {};
};

/// Reads FASTA or FASTQ, plain or compressed, as one reference. No file appears until all are
/// whole.
Stats index_file(const std::vector<std::string>& inputs, const std::string& prefix,
                 const IndexFileOptions& format = {}, const Options& options = {});

/// Patterns are lines, FASTA or FASTQ. For an index of DNA, the file's content tells which; for an
/// index of text, the file name's ending does.
struct SearchFileOptions {
  SearchOptions search = {};
  bool sequences = false;  ///< lets the content tell for an index of text too
};

/// Writes each pattern's name, a tab and its count.
Stats count_file(const std::string& prefix, const std::string& patterns, const std::string& output,
                 const SearchFileOptions& format = {}, const Options& options = {});
/// Writes BED6, with the mismatches as the score.
Stats locate_file(const std::string& prefix, const std::string& patterns, const std::string& output,
                  const SearchFileOptions& format = {}, const Options& options = {});

struct MatchLayout {
  bool forward_positions = false;  ///< mummer's -c
  bool matched_text = false;       ///< -s
  bool four_columns = false;       ///< -F
  bool query_lengths = false;      ///< -L
  bool paf = false;                ///< writes PAF instead, and ignores the fields above
};

struct MummerFileOptions {
  MatchOptions matching = {};
  MatchLayout layout = {};
  std::string plot_output = {};   ///< a path for a dot plot as SVG, if it is wanted
  std::string times_output = {};  ///< a path for MUMmerGPU's statistics, if they are wanted
};

/// Writes the output of MUMmer 3.23's mummer. The queries stream through in batches.
Stats mummer_file(const std::string& reference, const std::vector<std::string>& queries,
                  const std::string& output, const MummerFileOptions& format = {},
                  const Options& options = {});

struct NucmerFileOptions {
  NucmerOptions aligning = {};
  std::string paf_output = {};     ///< a path for PAF with CIGARs, if it is wanted
  bool eqx = false;                ///< those CIGARs have = and X in place of M
  std::string coords_output = {};  ///< a path for the table of `show-coords -r`, if it is wanted
  std::string plot_output = {};    ///< a path for a plot as SVG, if it is wanted
  /// Receives the aligned share of each genome and the mean identity, as lines of text, once the
  /// outputs have appeared.
  std::function<void(std::string_view)> on_summary = nullptr;
};

/// Writes the alignments of two genomes as MUMmer's delta file. The queries stream through in
/// batches.
Stats nucmer_file(const std::string& reference, const std::string& query, const std::string& output,
                  const NucmerFileOptions& format = {}, const Options& options = {});

/// Reads positions of either width, with or without a NumPy header.
/// @throw InvalidData unless they are the suffix array of the text
Stats check_suffix_array_file(const std::string& text, const std::string& positions,
                              const Options& options = {}, bool fasta = false);

enum class SequenceRules {
  native,   ///< digits among the letters are dropped, and a name is its header's first word
  peers,    ///< digits stay, and a name ends at the first blank, as for mummer
  set_bwt,  ///< as for peers, and the file may hold one read a line
};

/// Gives the records of a FASTA or FASTQ file, plain or compressed, without blanks among the
/// letters.
void read_sequences(const std::string& path,
                    const std::function<void(std::span<const NamedSequence>)>& consume,
                    const Options& options = {}, SequenceRules rules = SequenceRules::native);

/// Removes the hidden temporary files that outputs have on some file systems, and in a team. It is
/// meant for a signal handler that ends the process.
void remove_unfinished_outputs() noexcept;

/// Calls `produce` once `path` is known to be writable, and writes the result as the jobs do.
void write_file(const std::string& path, const std::function<std::string()>& produce);

}  // namespace warpwheel
