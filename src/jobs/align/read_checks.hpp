// What every read goes through before it is aligned, whether it comes from a file or from memory.
#pragma once

#include <array>

#include "align/read_batch.hpp"

namespace warpwheel::detail {

/// The byte that stands for the quality 0.
inline char zero_quality(const ReadOptions& options) {
  return options.phred64 || options.solexa ? '@' : '!';
}

class ReadCleaner {
 public:
  explicit ReadCleaner(const ReadOptions& options);

  /// Drops bytes that are not letters, trims the read, and converts its qualities to Phred+33.
  /// Changed text is added to `kept`. Returns the cause for refusing the read, or an empty string.
  std::string clean(Read& read, KeptTexts& kept) const;

 private:
  void trim(Read& read) const;

  ReadOptions options_;
  std::uint8_t lowest_;
  std::array<char, 128> phred33_{};  // indexed by a quality's byte
};

/// Decides from the first reads of a file whether their qualities are plainly Phred+64.
class Phred64Survey {
 public:
  static constexpr std::string_view refusal =
      "its qualities look like Phred+64; name their encoding with --phred64 or --phred33 (in "
      "Python, phred=64 or 33)";

  /// Nothing is surveyed if the options name an encoding.
  explicit Phred64Survey(const ReadOptions& options)
      : is_possible_(!options.phred33 && !options.phred64 && !options.solexa &&
                     !options.integer_qualities) {}

  /// Whether further reads could change the finding.
  bool is_open() const { return is_possible_ && reads_ < surveyed_reads; }
  void add(const Read& read);
  bool finds_phred64() const { return is_possible_ && highest_ >= 'a'; }

 private:
  static constexpr u32 surveyed_reads = 10000;

  bool is_possible_;
  u32 reads_ = 0;
  char highest_ = 0;
};

/// Notices mates that are out of step, if the names of the first pair agree. If `must_agree`, as
/// under bwa mem's policy, it refuses mates of different names in any case.
class MateNames {
 public:
  MateNames(const Read& first, const Read& second, bool must_agree)
      : must_agree_(must_agree),
        usual_(compare(first, second)),
        first_mate_name_(name_in(second.header)) {}

  /// Returns the cause for refusing the second mate, or an empty string.
  std::string check(const Read& first, const Read& second) const;

 private:
  enum class Agreement { none, whole, but_for_number };

  static Agreement compare(const Read& first, const Read& second);

  bool must_agree_;
  Agreement usual_;
  std::string first_mate_name_;  // the name of the first pair's second read
};

}  // namespace warpwheel::detail
