// Clusters a stream of matches, a window at a time, and keeps only the clusters' anchors.
//
// A component that could still grow waits for the next window, so no cluster depends on the
// windows.
#pragma once

#include "host/buffer.hpp"
#include "host/large_vector.hpp"
#include "text/joined_records.hpp"
#include "wga/record_pair.hpp"

namespace warpwheel::detail::wga {

/// Clusters in any order.
struct Clusters {
  Buffer anchor_bytes;
  Buffer start_bytes;  // one for each anchor: 1 if it starts a cluster

  std::span<Anchor> anchors() const { return anchor_bytes.as<Anchor>(); }
  bool starts_at(size_t anchor) const { return start_bytes.bytes()[anchor] != 0; }
};

class Clusterer {
 public:
  /// A window has at least `window` matches.
  Clusterer(const Genomes& genomes, const NucmerOptions& options, ThreadPool& pool,
            size_t window = size_t{1} << 21);

  /// Takes matches in mummer's order.
  void add(std::span<const Match> matches);
  Clusters finish();

 private:
  std::span<Anchor> waiting() const { return waiting_.as<Anchor>(); }
  void cluster_window(bool is_last);
  void sort_along_strands();
  /// Counts the components' members, and marks those that could still grow.
  void survey_components(bool is_last);
  void chain_closed_components();

  std::span<const NamedSequence> queries_;
  JoinedRecords reference_;
  const NucmerOptions& options_;
  ThreadPool& pool_;
  size_t window_;
  size_t next_window_;
  Buffer waiting_;
  std::vector<u8> is_shifted_;  // by match; such a match waits only while it can mark others
  LargeVector<u32> roots_;      // by match
  LargeVector<u32> is_open_;    // by root
  LargeVector<u32> places_;     // by root: its size, then its start among members_, then its end
  LargeVector<u32> members_;
  Clusters clusters_;
};

}  // namespace warpwheel::detail::wga
