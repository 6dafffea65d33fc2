// What the jobs from file to file share: an input, a Sorter, and the clock of their stages.
#pragma once

#include <optional>
#include <span>

#include "io/input_file.hpp"
#include "io/output_file.hpp"
#include "jobs/stage_clock.hpp"
#include "warpwheel/error.hpp"
#include "warpwheel/files.hpp"

namespace warpwheel::detail {

template <class T, class Byte>
std::span<T> view_as(std::span<Byte> bytes) {
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

class FileJob {
 public:
  FileJob(const std::string& input_path, const Options& options);

  /// Makes the Sorter, unless there is one, and calls `prepare`, which sets aside `output_bytes`.
  /// Starting a GPU and preparing a large output each take tenths of a second, so they overlap.
  void start(const Workload& workload, size_t output_bytes, const std::function<void()>& prepare);
  /// Takes the page faults of an output now, if memory is plentiful.
  std::span<std::uint8_t> touched(std::span<std::uint8_t> output);

  void sort(const std::function<void(Sorter&)>& call);

  /// How many blocks to hold at once.
  size_t blocks_per_chunk(size_t block_size) const;
  /// The calls to sort that follow cover `bytes` more of the input; progress counts them so.
  void begin_part(size_t bytes);

  /// None of the outputs appears until all are whole.
  Stats commit(std::span<OutputFile* const> outputs);

  InputFile input;
  ThreadPool pool;
  Stats stats;
  StageClock clock;

 private:
  Options options_;
  std::optional<size_t> input_bytes_;
  size_t part_begin_ = 0;
  size_t part_bytes_ = 0;
  bool has_room_ = false;
  std::optional<Sorter> sorter_;
};

/// An output that is made in order: straight into the file's pages where they can be mapped, and
/// else written as it comes.
class OrderedOutput {
 public:
  explicit OrderedOutput(OutputFile& file) : file_(file) {}

  void reserve(FileJob& job, size_t bytes) { mapped = job.touched(file_.map_next(bytes)); }
  void write(std::span<const std::uint8_t> bytes);

  std::span<std::uint8_t> mapped;

 private:
  OutputFile& file_;
  size_t written_ = 0;
};

}  // namespace warpwheel::detail
