// What the jobs from file to file share: an input, a Sorter, and the clock of their stages.
#pragma once

#include <future>
#include <optional>
#include <span>

#include "bwt/forward_request.hpp"
#include "engine/stage_clock.hpp"
#include "host/async.hpp"
#include "io/output/output_set.hpp"
#include "jobs/common/text_input.hpp"
#include "warpwheel/error.hpp"
#include "warpwheel/files.hpp"

namespace warpwheel::detail {

template <class T, class Byte>
std::span<T> view_as(std::span<Byte> bytes) {
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

/// Checks the inputs without opening any: a FIFO could wait for a writer that is busy with another.
/// @throw InvalidArgument, FileError
void require_readable(const std::vector<std::string>& paths, const Team& team = Team::alone());
/// The total size of the paths that name regular files.
std::uint64_t known_bytes(const std::vector<std::string>& paths);

/// Starts a GPU while the input is read, once the input is known to be long enough for one.
class EarlyGpuStart {
 public:
  explicit EarlyGpuStart(const Options& options) : options_(options) {}

  void expect(std::uint64_t length);
  void wait();

 private:
  const Options& options_;
  std::future<void> started_;
};

class FileJob {
 public:
  /// Opens the first input, and checks that the others can be read. Errors name the first input by
  /// `shown_path`, if that is given.
  FileJob(const std::vector<std::string>& input_paths, const Options& options,
          const std::string& shown_path = {});

  /// Reads the sequences of all inputs, while a GPU that they are likely to need starts. Unless
  /// they are read as lines they must be DNA, and `protein_advice` ends the message that refuses
  /// protein.
  Sequences read_sequences(const ReaderOptions& reading, std::string_view protein_advice);
  /// Reads the bytes of each input, and starts a GPU as read_sequences() does.
  StringList read_whole_files();
  /// The name for errors that concern all inputs together.
  std::string name() const;

  /// Makes the Sorter, unless there is one, and calls `prepare`, which sets aside `output_bytes`.
  /// Starting a GPU and preparing a large output each take tenths of a second, so they overlap.
  void start(const Workload& workload, size_t output_bytes, const std::function<void()>& prepare);
  /// Whether memory is plentiful. This is known after start().
  bool has_spare_memory() const { return has_spare_memory_; }
  /// Takes the page faults of an output now, if memory is plentiful.
  std::span<std::uint8_t> touched(std::span<std::uint8_t> output);

  void sort(const std::function<void(Sorter&)>& call);
  /// forward() and forward_set() share their work with the team.
  std::uint64_t forward(ForwardRequest request);
  void forward_set(const StringSet& set, Destination transform, const SetExtras& extras);
  /// @throw InvalidData unless every rank has made the same bytes from its inputs
  void require_same_input(std::span<const std::uint8_t> bytes);
  void require_same_input(const StringList& strings);

  /// The number of BWT blocks to hold at once.
  size_t blocks_per_chunk(size_t block_size) const;
  /// Declares that the next calls of sort() cover `bytes` more of the input, for progress reports.
  void begin_part(size_t bytes);

  /// Commits the outputs. `finish` completes them first, while the sorter is released.
  Stats commit(OutputSet& outputs, const std::function<void()>& finish = nullptr);

  InputFile input;
  Team& team;
  ThreadPool pool;
  ThreadPool::Scope shared_threads{pool};
  Stats stats;
  StageClock clock;
  /// read_sequences() sets these to the bytes read after decompression, and the number of records
  /// up to the end of each input.
  std::uint64_t bytes_read = 0;
  std::vector<size_t> records_after_file;

 private:
  void require_within_limit() const;
  void for_inputs(const std::function<void(InputFile&)>& read);

  std::vector<std::string> paths_;
  Options options_;
  std::optional<size_t> input_bytes_;
  size_t part_begin_ = 0;
  size_t part_bytes_ = 0;
  bool has_spare_memory_ = false;
  std::optional<Sorter> sorter_;
  EarlyGpuStart gpu_start_{options_};
};

}  // namespace warpwheel::detail
