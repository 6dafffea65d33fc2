#include "warpwheel/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "formats/checksum.hpp"
#include "formats/container.hpp"
#include "formats/npy.hpp"
#include "io/host.hpp"
#include "io/output_file.hpp"
#include "io/quoting.hpp"
#include "jobs/placement.hpp"
#include "jobs/stage_clock.hpp"

namespace warpwheel {

using namespace detail;

namespace {

using Bytes = std::span<const u8>;

template <class T, class Byte>
std::span<T> view_as(std::span<Byte> bytes) {
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

/// One input, one output, and a Sorter between them.
class FileJob {
 public:
  FileJob(const std::string& input_path, const std::string& output_path, const Options& options)
      : input(input_path),
        output(output_path),
        pool(thread_count(options.threads)),
        clock(stats, options),
        options_(options) {
    clock.stage("read");
  }

  /// Starting a GPU and preparing a large output each take tenths of a second, so they overlap.
  std::span<u8> start(size_t max_length, size_t output_bytes) {
    clock.stage("start");
    auto prepared = std::async(std::launch::async | std::launch::deferred, [&] {
      const std::span<u8> bytes = output.extend(output_bytes);
      touch_pages(bytes, pool);
      return bytes;
    });
    if (!sorter_) naming(input.name(), [&] { sorter_.emplace(max_length, options_); });
    return prepared.get();
  }

  template <class Call>
  void sort(Call call) {
    clock.include([&] {
      call(*sorter_);
      return sorter_->stats();
    });
  }

  Stats commit() {
    clock.stage("write");
    auto released =
        std::async(std::launch::async | std::launch::deferred, [&] { sorter_.reset(); });
    output.commit();
    released.get();
    clock.stop();
    return stats;
  }

  InputFile input;
  OutputFile output;
  ThreadPool pool;
  Stats stats;
  StageClock clock;

 private:
  const Options& options_;
  std::optional<Sorter> sorter_;
};

void invert_container(FileJob& job) {
  ContainerReader reader(job.input);
  const size_t max_length = reader.header().block_size;
  bool is_empty = true;
  while (const std::optional<ContainerBlock> block = reader.next_block()) {
    is_empty = false;
    const Bytes transform = block->transform;
    job.clock.stage("checksum");
    if (long_checksum(transform, job.pool) != block->trailer.transform_checksum) {
      throw InvalidData("the container is damaged: a block fails its checksum");
    }
    const std::span<u8> text = job.start(max_length, transform.size());
    job.sort([&](Sorter& sorter) { sorter.unbwt(transform, text, block->trailer.primary); });
    job.clock.stage("checksum");
    if (long_checksum(text, job.pool) != block->trailer.text_checksum) {
      throw InvalidData("the container is damaged: the restored text fails its checksum");
    }
    job.clock.stage("read");
  }
  if (!is_empty) return;
  job.start(0, 0);
  job.sort([](Sorter& sorter) { sorter.unbwt({}, {}, 0); });
}

ConstIndexSpan positions_in(Bytes file, size_t length) {
  NpyArray array{file, file.size() == 8 * length ? 8U : 4U};
  if (starts_like_npy(file) && file.size() != 4 * length) {
    array = parse_npy(file);
  } else if (file.size() != array.item_bytes * length) {
    throw InvalidData(fmt::format("it has {} bytes, but a suffix array of this text has {} or {}",
                                  file.size(), 4 * length, 8 * length));
  }
  if (array.item_bytes == 4) return view_as<const u32>(array.bytes);
  return view_as<const u64>(array.bytes);
}

}  // namespace

Stats suffix_array_file(const std::string& input, const std::string& output,
                        const SuffixArrayFileOptions& format, const Options& options) {
  if (format.width != 0 && format.width != 32 && format.width != 64) {
    throw InvalidArgument(fmt::format("positions are 32 or 64 bits wide, not {}", format.width));
  }
  FileJob job(input, output, options);
  const Bytes text = job.input.take_all(max_text_length);
  const unsigned item_bytes = format.width == 64 ? 8 : 4;
  if (output.ends_with(".npy")) job.output.write(npy_header(text.size(), item_bytes));
  const std::span<u8> bytes = job.start(text.size(), text.size() * item_bytes);
  const auto positions =
      item_bytes == 4 ? IndexSpan(view_as<u32>(bytes)) : IndexSpan(view_as<u64>(bytes));
  job.sort([&](Sorter& sorter) { sorter.suffix_array(text, positions); });
  return job.commit();
}

Stats bwt_file(const std::string& input, const std::string& output, const BwtFileOptions& format,
               const Options& options) {
  FileJob job(input, output, options);
  const Bytes text = job.input.take_all(max_text_length);
  const size_t n = text.size();
  ContainerFraming framing;
  if (!format.raw) job.output.write(ContainerFraming::header({n}));
  if (!format.raw && n != 0) job.output.write(framing.begin_block(n));
  const std::span<u8> transform = job.start(n, n);
  u64 primary = 0;
  job.sort([&](Sorter& sorter) { primary = sorter.bwt(text, transform); });
  if (!format.raw) {
    job.clock.stage("checksum");
    const BlockTrailer trailer{primary, long_checksum(text, job.pool),
                               long_checksum(transform, job.pool)};
    job.clock.stage("write");
    if (n != 0) job.output.write(framing.end_block(trailer));
    job.output.write(framing.end());
  }
  job.clock.stage("write");
  job.output.flush();
  if (format.on_primary) format.on_primary(primary);
  return job.commit();
}

Stats unbwt_file(const std::string& input, const std::string& output,
                 const UnbwtFileOptions& format, const Options& options) {
  FileJob job(input, output, options);
  try {
    if (format.raw_primary) {
      const Bytes transform = job.input.take_all(max_text_length);
      const std::span<u8> text = job.start(transform.size(), transform.size());
      job.sort([&](Sorter& sorter) { sorter.unbwt(transform, text, *format.raw_primary); });
    } else {
      invert_container(job);
    }
  } catch (const InvalidData& error) {
    throw InvalidData(fmt::format("{}: {}", job.input.name(), error.what()));
  }
  return job.commit();
}

Stats check_suffix_array_file(const std::string& text, const std::string& positions,
                              const Options& options) {
  if (text == "-" && positions == "-") {
    throw InvalidArgument("the text and the suffix array cannot both be standard input");
  }
  Stats stats;
  StageClock clock(stats, options);
  clock.stage("read");
  InputFile text_file(text);
  InputFile positions_file(positions);
  const Bytes symbols = text_file.take_all(max_text_length);
  constexpr size_t longest_header = size_t{1} << 20;
  const size_t longest = 8 * symbols.size() + longest_header;
  const Bytes array =
      positions_file.take(std::max(longest, positions_file.bytes_left().value_or(0)));
  const auto verdict =
      fmt::format("{} is not the suffix array of {}", positions_file.name(), text_file.name());
  const ConstIndexSpan entries =
      naming(verdict, [&] { return positions_in(array, symbols.size()); });
  std::optional<std::string> fault;
  clock.include([&] {
    Stats part;
    naming(text_file.name(),
           [&] { fault = find_suffix_array_fault(symbols, entries, options, &part); });
    return part;
  });
  if (fault) throw InvalidData(fmt::format("{}: {}", verdict, *fault));
  return stats;
}

void write_file(const std::string& path, const std::function<std::string()>& produce) {
  OutputFile file(path);
  const std::string text = produce();
  file.write(view_as<const u8>(std::span(text)));
  file.commit();
}

}  // namespace warpwheel
