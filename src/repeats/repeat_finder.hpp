// Finds every repeated window of a corpus exactly, in linear time and bounded memory.
//
// 1. The documents are cut into superwindows, whose keys are shuffled without the text.
// 2. The superwindows with a repeated key are shuffled back into the order of the files.
// 3. The documents are read again, and those superwindows are shuffled by key with their text.
// 4. The bytes decide which windows are marked, and the marks are shuffled back into order.
#pragma once

#include <memory>

#include "backend/monitor.hpp"
#include "extsort/shuffle.hpp"
#include "io/input/documents.hpp"
#include "repeats/positions.hpp"
#include "repeats/resources.hpp"
#include "repeats/window_matcher.hpp"

namespace warpwheel::detail {

/// A batch of pieces, with the superwindows that start in each, by rising position.
struct JoinedBatch {
  size_t file;
  u64 file_start;                 // the position of the file's first byte
  std::span<const Piece> pieces;  // empty once at the end of each file
  std::span<const Superwindow> superwindows;

  std::span<const Superwindow> within(const Piece& piece) const;
};

/// All MPI ranks must make the same calls. Each gets the results for the files that it owns.
class RepeatFinder {
 public:
  /// Finds the marks.
  RepeatFinder(Documents& documents, const RepeatRule& rule, RepeatResources& resources,
               Monitor& monitor);

  const Positions& positions() const { return positions_; }
  /// The documents and the bytes of their text, in this rank's files but for the references.
  u64 documents_read() const { return documents_read_; }
  u64 bytes_read() const { return bytes_read_; }
  /// The most frequent passages of all files.
  const std::vector<CountedWindow>& passages() const { return passages_; }

  /// Reads the documents again, but for the references, with their marks. Call this or
  /// drain_marks() once.
  void read_marked(const std::function<void(const JoinedBatch&)>& visit);
  /// Gives out the marks by rising position.
  void drain_marks(const std::function<void(const Superwindow&)>& visit);

 private:
  std::unique_ptr<Shuffle> make_shuffle(u64 highest_key, Shuffle::Owner owner);
  std::unique_ptr<Shuffle> shuffle_by_position();
  std::unique_ptr<Shuffle> deal_keys();
  std::unique_ptr<Shuffle> fetch_texts(Shuffle& candidates);
  void match_windows(std::unique_ptr<Shuffle> texts);
  void join(Shuffle& sorted, size_t first_file, double first_fraction,
            const std::function<void(const JoinedBatch&)>& visit);

  Documents& documents_;
  RepeatRule rule_;
  RepeatResources& resources_;
  Monitor& monitor_;
  Positions positions_;
  u64 documents_read_ = 0;
  u64 bytes_read_ = 0;
  std::vector<Mapping> spare_slabs_;
  std::unique_ptr<Shuffle> marks_;
  std::vector<CountedWindow> passages_;
};

}  // namespace warpwheel::detail
