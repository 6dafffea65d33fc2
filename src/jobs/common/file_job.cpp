#include "jobs/common/file_job.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "backend/host_loops.hpp"
#include "host/checksum.hpp"
#include "host/quoting.hpp"
#include "host/resources.hpp"
#include "jobs/sorter/sorter_state.hpp"
#include "text/dna_check.hpp"

namespace warpwheel {
namespace detail {

void require_readable(const std::vector<std::string>& paths, const Team& team) {
  if (paths.empty()) throw InvalidArgument("the job needs an input file");
  if (std::ranges::count(paths, "-") > 1)
    throw InvalidArgument("standard input can be read only once");
  for (const std::string& path : paths) {
    if (path != "-" && access(path.c_str(), R_OK) != 0) Descriptor(printable(path), "read").fail();
  }
  if (team.is_alone()) return;
  for (const std::string& path : paths) {
    if (path == "-" || path == "/dev/stdin")
      throw InvalidArgument("standard input reaches only one rank; give a file");
    // A link such as /dev/fd/63 leads to a pipe of this rank's own.
    std::error_code error;
    if (is_fifo(std::filesystem::symlink_status(path, error)))
      throw InvalidArgument(printable(path) + ": a FIFO reaches only one rank; give a file");
  }
}

u64 known_bytes(const std::vector<std::string>& paths) {
  u64 total = 0;
  for (const std::string& path : paths) {
    std::error_code error;
    const u64 size = std::filesystem::file_size(path, error);
    if (!error && path != "-") total += size;
  }
  return total;
}

void EarlyGpuStart::expect(u64 length) {
  if (started_.valid() || !is_likely_on_gpu(length, options_)) return;
  started_ = run_async([this] { start_gpu_early(options_); });
}

void EarlyGpuStart::wait() {
  if (started_.valid()) started_.wait();
}

namespace {

const std::string& first_of_readable(const std::vector<std::string>& paths, const Team& team) {
  require_readable(paths, team);
  return paths[0];
}

}  // namespace

FileJob::FileJob(const std::vector<std::string>& input_paths, const Options& options,
                 const std::string& shown_path)
    : input(first_of_readable(input_paths, team_of(options)), shown_path),
      team(team_of(options)),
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
  if (!input_bytes_) require_device(options);  // a pipe may take long to end
  clock.stage("read");
}

void FileJob::for_inputs(const std::function<void(InputFile&)>& read) {
  for (size_t i = 0; i < paths_.size(); ++i) {
    std::optional<InputFile> later;
    InputFile& file = i == 0 ? input : later.emplace(paths_[i]);
    read(file);
    file.require_unchanged();
  }
}

void FileJob::require_within_limit() const {
  input.require_within_limit();
  u64 bytes = input.size();
  for (const std::string& path : std::span(paths_).subspan(1)) {
    std::error_code error;
    if (!std::filesystem::is_regular_file(path, error)) continue;  // opening a pipe would wait
    const InputFile file(path);
    file.require_within_limit(bytes);
    bytes += file.size();
  }
}

Sequences FileJob::read_sequences(const ReaderOptions& reading, std::string_view protein_advice) {
  if (reading.lines) require_within_limit();
  Sequences sequences;
  gpu_start_.expect(known_bytes(paths_) / 2);
  for_inputs([&](InputFile& file) {
    SequenceReader reader(file, file.name(), pool, reading);
    while (reader.read_some(sequences)) gpu_start_.expect(sequences.letters.text.size());
    const size_t first = records_after_file.empty() ? 0 : records_after_file.back();
    const size_t count = sequences.letters.size() - first;
    if (count == 0) warn_of_input(options_, file.name() + ": it holds no sequences");
    naming(file.name(), [&] {
      const auto letters_of = [&](size_t r) { return sequences.letters[first + r]; };
      if (!reading.lines) require_dna(count, letters_of, protein_advice);
    });
    bytes_read += reader.bytes_read();
    records_after_file.push_back(sequences.letters.size());
  });
  return sequences;
}

StringList FileJob::read_whole_files() {
  constexpr size_t piece = size_t{64} << 20;
  StringList texts;
  require_within_limit();
  for_inputs([&](InputFile& file) {
    for (auto bytes = file.take(piece); !bytes.empty(); bytes = file.take(piece)) {
      gpu_start_.expect(texts.text.size() + bytes.size());
      const std::span<u8> copy =
          naming(file.name(), [&] { return texts.text.extend(bytes.size()); });
      for_ranges(pool, bytes.size(), size_t{2} << 20, [&](size_t begin, size_t end) {
        std::memcpy(&copy[begin], &bytes[begin], end - begin);
      });
    }
    texts.add_end(texts.text.size());
  });
  return texts;
}

std::string FileJob::name() const {
  return paths_.size() == 1 ? input.name() : input.name() + " and the other inputs";
}

void FileJob::start(const Workload& workload, size_t output_bytes,
                    const std::function<void()>& prepare) {
  clock.stage("start");
  if (sorter_) return prepare();
  const size_t needed = output_bytes + Sorter::least_memory(workload, Device::Kind::cpu);
  has_spare_memory_ = needed <= host_memory().free_bytes / 2;
  // If memory is short the output is prepared later, so that a refusal does not wait for it.
  auto prepared = run_async(prepare, has_spare_memory_);
  gpu_start_.wait();
  naming(input.name(), [&] { sorter_.emplace(workload, options_); });
  prepared.get();
}

std::span<u8> FileJob::touched(std::span<u8> output) {
  if (has_spare_memory_) touch_pages(output, pool);
  return output;
}

void FileJob::sort(const std::function<void(Sorter&)>& call) {
  clock.include([&] {
    naming(input.name(), [&] { call(*sorter_); });
    return sorter_->stats();
  });
}

void FileJob::require_same_input(std::span<const u8> bytes) {
  if (team.is_alone()) return;
  // A file that all ranks share need not be read whole.
  const auto identity = paths_.size() == 1 ? input.identity() : std::nullopt;
  const bool is_roots_file = value_from(team, 0, identity) == identity && identity;
  if (allreduce_min(team, is_roots_file ? 1 : 0) == 1) return;
  const u64 sum = LongChecksum(&pool).add(bytes).value();
  if (value_from(team, 0, sum) != sum)
    throw InvalidData(name() + ": it is not what rank 0 has read; all ranks need the same files");
}

void FileJob::require_same_input(const StringList& strings) {
  require_same_input(strings.text.bytes());
  require_same_input(strings.offset_bytes.bytes());
}

void FileJob::forward_set(const StringSet& set, Destination transform, const SetExtras& extras) {
  sort([&](Sorter& sorter) { sorter.state_->set_bwt(set, std::move(transform), extras, team); });
}

u64 FileJob::forward(ForwardRequest request) {
  request.team = &team;
  request.writes_once = true;
  u64 primary = 0;
  sort([&](Sorter& sorter) { primary = sorter.state_->forward(request); });
  return primary;
}

size_t FileJob::blocks_per_chunk(size_t block_size) const {
  constexpr u64 most = u64{64} << 20;
  // Memory requirements are rounded up to whole megabytes, so the budget's last fraction of a
  // megabyte must not make the chunk larger.
  const u64 budget = options_.memory.value_or(32 * most) >> 20 << 20;
  const u64 bytes = std::min(budget / 32, most);
  return std::max<size_t>(1, bytes / std::max<size_t>(block_size, 64));
}

void FileJob::begin_part(size_t bytes) {
  part_begin_ += part_bytes_;
  part_bytes_ = bytes;
}

Stats FileJob::commit(OutputSet& outputs, const std::function<void()>& finish) {
  input.require_unchanged();
  clock.stage("write");
  auto released = run_async([&] { sorter_.reset(); });
  if (finish) finish();
  outputs.commit();
  released.get();
  clock.stop();
  return stats;
}

}  // namespace detail

void write_file(const std::string& path, const std::function<std::string()>& produce) {
  detail::OutputSet outputs({});
  detail::OutputFile& file = *outputs.open(path);
  const std::string text = produce();
  file.write(detail::bytes_of_text(text));
  outputs.commit();
}

}  // namespace warpwheel
