#include "jobs/file_job.hpp"

#include <unistd.h>

#include <algorithm>

#include "io/host.hpp"
#include "io/quoting.hpp"
#include "jobs/placement.hpp"

namespace warpwheel {
namespace detail {

namespace {

/// On a thread of its own, if one can be had.
constexpr auto beside = std::launch::async | std::launch::deferred;

}  // namespace

FileJob::FileJob(const std::vector<std::string>& input_paths, const Options& options)
    : input(input_paths.at(0)),
      pool(thread_count(options.threads)),
      clock(stats, options_),
      paths_(input_paths),
      options_(options),
      input_bytes_(input.bytes_left()) {
  options_.memory = memory_budget(options);
  if (options.on_progress) {
    options_.on_progress = [this, report = options.on_progress](Progress progress) {
      if (part_bytes_ != 0 && input_bytes_) {
        progress.fraction = (part_begin_ + progress.fraction * part_bytes_) / *input_bytes_;
      }
      report(progress);
    };
  }
  for (const std::string& path : std::span(paths_).subspan(1)) {
    // Opening a FIFO now could wait for a writer that is busy with an earlier one.
    if (path != "-" && access(path.c_str(), R_OK) != 0) Descriptor(printable(path), "read").fail();
  }
  if (!input_bytes_) require_device(options);  // a pipe may take long to end
  clock.stage("read");
}

void FileJob::warm_up_gpu(u64 length) {
  if (warming_.valid() || !is_likely_on_gpu(length, options_)) return;
  warming_ = std::async(beside, [this] { start_gpu_early(options_); });
}

Sequences FileJob::read_sequences(const ReaderOptions& reading) {
  Sequences sequences;
  const auto read = [&](InputFile& file) {
    SequenceReader reader(file, file.name(), pool, reading);
    while (reader.read_some(sequences)) warm_up_gpu(sequences.letters.text.size());
    file.require_unchanged();
  };
  read(input);
  for (const std::string& path : std::span(paths_).subspan(1)) {
    InputFile file(path);
    read(file);
  }
  return sequences;
}

void FileJob::start(const Workload& workload, size_t output_bytes,
                    const std::function<void()>& prepare) {
  clock.stage("start");
  if (sorter_) return prepare();
  const size_t needed = output_bytes + Sorter::least_memory(workload, Device::Kind::cpu);
  has_room_ = needed <= host_memory().free_bytes / 2;
  // Without room, a refusal should not wait for the output.
  auto prepared = std::async(has_room_ ? beside : std::launch::deferred, prepare);
  if (warming_.valid()) warming_.get();
  naming(input.name(), [&] { sorter_.emplace(workload, options_); });
  prepared.get();
}

std::span<u8> FileJob::touched(std::span<u8> output) {
  if (has_room_) touch_pages(output, pool);
  return output;
}

void FileJob::sort(const std::function<void(Sorter&)>& call) {
  clock.include([&] {
    naming(input.name(), [&] { call(*sorter_); });
    return sorter_->stats();
  });
}

size_t FileJob::blocks_per_chunk(size_t block_size) const {
  constexpr u64 most = u64{64} << 20;
  const u64 bytes = std::min(options_.memory.value_or(32 * most) / 32, most);
  return std::max<size_t>(1, bytes / std::max<size_t>(block_size, 64));
}

void FileJob::begin_part(size_t bytes) {
  part_begin_ += part_bytes_;
  part_bytes_ = bytes;
}

Stats FileJob::commit(OutputSet& outputs) {
  input.require_unchanged();
  clock.stage("write");
  auto released = std::async(beside, [&] { sorter_.reset(); });
  outputs.commit();
  released.get();
  clock.stop();
  return stats;
}

void OrderedOutput::write(std::span<const u8> bytes) {
  if (mapped.empty()) return file_.write(bytes);
  std::ranges::copy(bytes, mapped.subspan(written_).begin());
  written_ += bytes.size();
}

}  // namespace detail

void write_file(const std::string& path, const std::function<std::string()>& produce) {
  detail::OutputFile file(path);
  const std::string text = produce();
  file.write(detail::view_as<const std::uint8_t>(std::span(text)));
  file.commit();
}

}  // namespace warpwheel
