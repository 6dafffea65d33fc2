// A dot plot as SVG. Matches or alignments are summed in a grid as they stream by, so neither
// memory nor the picture grows with their number.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backend/portable.hpp"
#include "host/thread_pool.hpp"
#include "wga/stretches.hpp"

namespace warpwheel::detail {

/// Records laid along one side of the plot.
struct PlotAxis {
  struct Record {
    std::string name;
    u64 start;
    u64 length;
  };

  /// Adds records, and returns where each starts.
  std::vector<u64> add(std::span<const NamedSequence> records);

  std::string title;
  std::vector<Record> long_records = {};  // those that could be told apart in the picture
  u64 count = 0;
  u64 length = 0;
};

/// The title of an axis that holds these files.
std::string plot_title(std::span<const std::string> paths);

class DotPlot {
 public:
  /// Matches are coloured by their strand, and alignments by their identity.
  enum class Subject { matches, alignments };

  DotPlot(std::span<const NamedSequence> reference, std::string reference_title,
          std::string query_title, Subject subject = Subject::matches);

  /// Adds a batch of queries, to which the matches that follow refer.
  void add_queries(std::span<const NamedSequence> queries);
  void add_matches(std::span<const Match> matches, ThreadPool& pool);
  void add_alignments(const wga::Stretches& stretches, ThreadPool& pool);

  std::string svg() const;

 private:
  static constexpr size_t side = 800;
  /// Rows are joined in twos as the queries grow, so half of them or more are in use. A cell holds
  /// exactly what crosses it, so the picture does not depend on the batches.
  static constexpr size_t rows = 2 * side;
  /// Lengths count in 1/units of a letter, since a short axis has several cells to a letter.
  static constexpr u64 units = rows;

  void draw(const Match& match, size_t colour);
  /// The weights of one colour, in `side` rows.
  std::vector<u64> pixels_of(size_t colour) const;
  std::string draw_cells() const;
  std::string draw_legend() const;

  struct Style;
  const Style& style_;
  PlotAxis across_;
  PlotAxis up_;
  std::vector<u64> reference_starts_;
  std::vector<u64> query_starts_;
  u64 column_units_;
  u32 row_shift_ = 0;
  std::vector<u64> weights_;  // matched units, by colour, row and column
};

}  // namespace warpwheel::detail
