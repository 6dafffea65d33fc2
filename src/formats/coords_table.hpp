// The table of `nucmer --coords`, which is that of `show-coords -r`. Its rows are ordered by the
// reference, so they are kept until all queries are done.
#pragma once

#include <string>

#include "io/output/text_output.hpp"
#include "wga/record_pair.hpp"

namespace warpwheel::detail::wga {

class CoordsTable {
 public:
  explicit CoordsTable(std::span<const NamedSequence> reference) : reference_(reference) {}

  void add(std::span<const GenomeAlignment> alignments, std::span<const NamedSequence> queries);
  /// Writes all that follows the delta_header.
  void write(OutputFile& file, ThreadPool& pool);

 private:
  struct Row {
    u64 reference;
    u64 reference_first;
    u64 reference_last;
    size_t query;  // among query_names_
    u64 query_first;
    u64 query_last;
    float identity;
  };

  std::span<const NamedSequence> reference_;
  std::vector<std::string> query_names_;
  std::vector<Row> rows_;
};

}  // namespace warpwheel::detail::wga
