// Finds the index that an aligner is given, or makes it.
#pragma once

#include "jobs/index/stale_index.hpp"

namespace warpwheel::detail {

/// What -x names: a FASTA file, a native index or its prefix, or the prefix of a peer's index.
class IndexSource {
 public:
  using SeeLetters = std::function<void(const Sequences&)>;

  /// Opens files only to see what kind they are. @throw FileError
  explicit IndexSource(const std::string& name);

  const std::string& name() const { return name_; }
  /// Every file that open() may read.
  std::vector<std::string> paths() const;
  /// Loads or builds the index. A native index next to a FASTA file is taken if it holds the same
  /// reference. `see_letters` is shown the reference, if that was read from files that keep every
  /// letter. @throw InvalidData if other indexes under the name hold different references
  Index open(const Options& options, ThreadPool& pool, const SeeLetters& see_letters) const;
  /// Returns the names in the first column of PREFIX.alt, if there is such a file. @throw FileError
  std::vector<std::string> alt_contigs() const;
  /// Reads the reference from bwa's files, for the comments that a native index lacks. Returns
  /// nothing if there are no such files.
  std::optional<Sequences> bwa_reference(ThreadPool& pool) const;

 private:
  Index open_sequences(const Options& options, ThreadPool& pool,
                       const SeeLetters& see_letters) const;
  Index open_peer(const Options& options, ThreadPool& pool, const SeeLetters& see_letters) const;
  Index build(const Sequences& sequences, const Options& options) const;

  std::string name_;
  std::string alt_path_;  // empty if there is none
  bool is_sequences_ = false;
  std::vector<PeerIndex> peers_;
  std::vector<std::string> native_paths_;  // the paths of native indexes under the name
};

}  // namespace warpwheel::detail
