// Finds the index that an aligner is given, or makes it.
#pragma once

#include "io/thread_pool.hpp"
#include "warpwheel/index.hpp"

namespace warpwheel::detail {

/// What -x names: a native index's prefix, a bowtie2 index's, or a FASTA file.
class IndexSource {
 public:
  /// Opens nothing but to see what it is. @throw FileError
  explicit IndexSource(const std::string& name);

  /// All that may be read.
  std::vector<std::string> paths() const;
  /// A native index beside the other kinds is taken if it holds the same reference.
  Index open(const Options& options, ThreadPool& pool) const;

 private:
  std::string name_;
  std::optional<std::string> bowtie2_ending_;
  bool is_native_ = false;
  std::vector<std::string> beside_;
};

}  // namespace warpwheel::detail
