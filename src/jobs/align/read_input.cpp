#include "jobs/align/read_input.hpp"

#include <fmt/format.h>

#include <mutex>

#include "backend/host_loops.hpp"
#include "host/quoting.hpp"
#include "io/fastx/sequence_reader.hpp"
#include "io/input/file_kind.hpp"
#include "io/input/input_file.hpp"

namespace warpwheel::detail {
namespace {

using Format = ReadSource::Format;

std::string_view without_end(std::string_view line) {
  while (!line.empty() && (line.back() == '\r' || line.back() == ' ')) line.remove_suffix(1);
  return line;
}

/// Removes a field and its separator from the front of `text`, and returns the field.
std::string_view take_field(std::string_view& text, char separator) {
  const std::string_view field = text.substr(0, text.find(separator));
  text.remove_prefix(min_of(text.size(), field.size() + 1));
  return field;
}

std::string as_fastq(std::string_view list, const ReadOptions& options) {
  constexpr int best = 40;
  const std::string usual = options.integer_qualities
                                ? fmt::format("{} ", best)
                                : std::string(1, static_cast<char>(zero_quality(options) + best));
  std::string text;
  for (size_t number = 0; !list.empty(); ++number) {
    std::string_view qualities = take_field(list, ',');
    const std::string_view letters = take_field(qualities, ':');
    text += fmt::format("@{}\n{}\n+\n{}", number, letters, qualities);
    for (size_t i = 0; qualities.empty() && i < letters.size(); ++i) text += usual;
    text += '\n';
  }
  return text;
}

bool have_one_name(std::string_view header, std::string_view other) {
  const std::string_view name = mem_name_in(header);
  return !name.empty() && name == mem_name_in(other);
}

/// The FASTQ that a function makes piece by piece.
class DecoderSource final : public ByteSource {
 public:
  explicit DecoderSource(ReadDecoder decode) : decode_(std::move(decode)) {}

  std::span<const u8> peek(size_t count) override {
    if (text_.size() - taken_ < count && decode_) text_.erase(0, std::exchange(taken_, 0));
    while (text_.size() - taken_ < count && decode_) {
      if (!decode_(text_)) decode_ = nullptr;
    }
    return bytes_of_text(std::string_view(text_).substr(taken_, count));
  }
  void skip(size_t count) override { taken_ += count; }
  size_t bytes_before_fault() const override { return text_.size() - taken_; }

 private:
  ReadDecoder decode_;
  std::string text_;
  size_t taken_ = 0;
};

}  // namespace

class ReadInput::Stream {
 public:
  Stream(const ReadSource& source, bool holds_mates, const ReadOptions& options, bool keeps_records,
         ThreadPool& pool)
      : survey(options),
        is_lines_(source.format != Format::sequences && source.format != Format::given) {
    const std::string& path = holds_mates ? *source.mates_path : source.path;
    if (source.format == Format::given) {
      name_ = "the reads of -c";
      decoded_.emplace([text = as_fastq(path, options)](std::string& fastq) {
        fastq += text;
        return false;
      });
    } else if (source.make_decoder) {
      name_ = path == "-" ? "standard input" : printable(path);
      decoded_.emplace(source.make_decoder(path, holds_mates));
    } else {
      name_ = file_.emplace(path).name();
    }
    ByteSource& bytes = file_ ? static_cast<ByteSource&>(*file_) : *decoded_;
    reader_.emplace(
        bytes, name(), pool,
        ReaderOptions{.lines = is_lines_,
                      .keeps_headers = !is_lines_,
                      .keeps_qualities = true,
                      .may_be_empty = true,
                      .keeps_records = keeps_records,
                      .skips_blank_lines = true,
                      .may_be_compressed = file_.has_value(),
                      .zero_of_numbers = options.integer_qualities ? zero_quality(options) : '\0'});
  }

  const std::string& name() const { return name_; }
  /// Returns how many bytes of the file have been read since the last call.
  u64 take_bytes_read() {
    const u64 before = std::exchange(bytes_read_, file_ ? file_->skipped() : 0);
    return bytes_read_ - before;
  }
  bool has_ended() const { return has_ended_; }
  u64 bases() const { return pending_.letters.text.size() + 16 * pending_.letters.size(); }
  /// The number of complete records. The last FASTA record does not count while it may still grow.
  size_t whole_records() const {
    const size_t count = pending_.letters.size();
    return count -
           (count != 0 && !has_ended_ && reader_->format() == SequenceFormat::fasta ? 1 : 0);
  }
  /// The number of complete records, less the last if the next to come could be its mate by name.
  size_t settled_records() const {
    const size_t count = whole_records();
    if (has_ended_ || count == 0) return count;
    size_t first = count - 1;
    while (first != 0 && have_one_name(pending_.headers[first - 1], pending_.headers[first]))
      --first;
    return count - (count - first) % 2;
  }
  ReadBatch::Kind kind() const {
    return is_lines_                                    ? ReadBatch::Kind::line
           : reader_->format() == SequenceFormat::fasta ? ReadBatch::Kind::fasta
                                                        : ReadBatch::Kind::fastq;
  }

  void read_some() {
    has_ended_ = !reader_->read_some(pending_);
    if (has_ended_ && file_) file_->require_unchanged();
  }

  void take(size_t count, Sequences& taken) {
    pending_.take_front(count, taken);
    earlier_ += std::exchange(last_taken_, count);
  }

  /// Throws InvalidData about a record. `record` counts from the first of those last taken.
  [[noreturn, gnu::noinline]] void refuse(size_t record, std::string_view header,
                                          std::string_view cause) const {
    const std::string_view own = name_in(header).substr(0, 60);
    throw InvalidData(is_lines_
                          ? fmt::format("{}: record {}: {}", name(), earlier_ + record + 1, cause)
                          : fmt::format("{}: record {} ({}): {}", name(), earlier_ + record + 1,
                                        printable(own), cause));
  }
  [[noreturn]] void refuse_next(std::string_view cause) const {
    refuse(last_taken_, is_lines_ ? "" : pending_.headers[0], cause);
  }

  Phred64Survey survey;

 private:
  std::string name_;
  bool is_lines_;
  std::optional<DecoderSource> decoded_;
  std::optional<InputFile> file_;
  std::optional<SequenceReader> reader_;
  Sequences pending_;
  bool has_ended_ = false;
  u64 bytes_read_ = 0;
  u64 earlier_ = 0;
  size_t last_taken_ = 0;
};

ReadInput::ReadInput(std::span<const ReadSource> sources, const ReadOptions& options,
                     bool keeps_originals, ThreadPool& pool, bool mate_names_must_agree)
    : sources_(sources),
      options_(options),
      keeps_originals_(keeps_originals),
      mate_names_must_agree_(mate_names_must_agree),
      pool_(pool),
      cleaner_(options) {
  for (const ReadSource& source : sources) {
    if (source.pairs_by_name &&
        (source.mates_path || source.interleaved || source.format != Format::sequences))
      throw InvalidArgument(
          "pairs_by_name takes one file of FASTQ or FASTA that is not interleaved");
  }
}

ReadInput::~ReadInput() = default;

bool ReadInput::open_next() {
  streams_.clear();
  if (sources_.empty()) return false;
  source_ = sources_.data();
  sources_ = sources_.subspan(1);
  mate_names_.reset();
  streams_.push_back(std::make_unique<Stream>(*source_, false, options_, keeps_originals_, pool_));
  if (source_->mates_path)
    streams_.push_back(std::make_unique<Stream>(*source_, true, options_, keeps_originals_, pool_));
  return true;
}

size_t ReadInput::fill(u64 bases) {
  const size_t together = source_->interleaved ? 2 : 1;
  for (;;) {
    // Taking turns keeps both decompressors busy, and serves a writer that feeds two pipes.
    const size_t behind = streams_.back()->whole_records() < streams_[0]->whole_records() ? 1 : 0;
    Stream& stream = *streams_[behind];
    const size_t count = source_->pairs_by_name ? stream.settled_records()
                                                : stream.whole_records() / together * together;
    if (count != 0 && (stream.has_ended() || stream.bases() * streams_.size() >= bases))
      return count;
    if (!stream.has_ended()) {
      stream.read_some();
      continue;
    }
    Stream& other = *streams_[streams_.size() - 1 - behind];
    while (other.whole_records() == 0 && !other.has_ended()) other.read_some();
    if (other.whole_records() == 0) return 0;
    other.refuse_next(source_->interleaved
                          ? "it is the last, and has no mate"
                          : "it has no mate, since " + stream.name() + " has fewer reads");
  }
}

void ReadInput::list_records(ReadBatch& batch, size_t count) const {
  const size_t files = streams_.size();
  batch.reads.resize(count * files);
  for_ranges(pool_, batch.reads.size(), 4096, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const size_t stream = files == 2 ? i % 2 : 0;
      const size_t record = files == 2 ? i / 2 : i;
      const Sequences& file = batch.files[stream];
      Read& read = batch.reads[i] = {};
      read.role = files == 1 && !source_->interleaved ? Role::single
                  : i % 2 == 0                        ? Role::first_mate
                                                      : Role::second_mate;
      read.number = fragments_ + (read.role == Role::single ? i : i / 2);
      read.record = static_cast<u32>(record);
      read.original = read.letters = file.letters[record];
      if (batch.kinds[stream] == ReadBatch::Kind::line) {
        read.letters = without_end(without_byte_order_mark(read.letters));
      } else {
        read.header = file.headers[record].substr(0, file.headers[record].find('\n'));
        if (read.header.ends_with('\r')) read.header.remove_suffix(1);
        read.header = without_leading_blanks(read.header);
      }
      if (batch.kinds[stream] == ReadBatch::Kind::fastq) {
        read.original = file.headers[record];
        read.qualities = as_text(
            file.qualities.bytes().subspan(file.letters.offsets()[record], read.letters.size()));
      }
    }
  });
}

void ReadInput::pair_by_name(ReadBatch& batch) const {
  const std::span<Read> reads = batch.reads;
  for_ranges(pool_, reads.size(), 4096, [&](size_t begin, size_t end) {
    for (size_t i = max_of<size_t>(begin, 1); i < end; ++i) {
      if (have_one_name(reads[i - 1].header, reads[i].header)) reads[i].role = Role::second_mate;
    }
  });
  for (size_t i = 1; i < reads.size(); ++i) {
    if (reads[i - 1].role != Role::single) reads[i].role = Role::single;
    if (reads[i].role == Role::second_mate) reads[i - 1].role = Role::first_mate;
    reads[i].number = reads[i - 1].number + (reads[i].role == Role::second_mate ? 0 : 1);
  }
}

void ReadInput::list_tabs(ReadBatch& batch, size_t count) const {
  for (size_t record = 0; record < count; ++record) {
    const std::string_view whole = batch.files[0].letters[record];
    std::string_view line = without_byte_order_mark(without_end(whole));
    if (line.empty()) continue;
    const size_t fields = std::ranges::count(line, '\t') + 1;
    const size_t of_pair = source_->format == Format::tab5 ? 5 : 6;
    if (fields != 3 && fields != of_pair)
      streams_[0]->refuse(
          record, "",
          fmt::format("it has {} fields, where a read has 3 and a pair {}", fields, of_pair));
    for (size_t mate = 0; mate < (fields == 3 ? 1 : 2); ++mate) {
      Read read{};
      read.header = mate == 0 || fields == 6 ? take_field(line, '\t') : batch.reads.back().header;
      read.letters = take_field(line, '\t');
      read.qualities = take_field(line, '\t');
      if (options_.integer_qualities) {
        auto bytes = qualities_from_numbers(read.qualities, zero_quality(options_));
        if (!bytes) streams_[0]->refuse(record, "", not_numbers);
        read.qualities = batch.kept.emplace_back(std::move(*bytes));
      }
      read.number = batch.reads.empty() ? fragments_ : batch.reads.back().number + 1 - mate;
      read.original = whole;
      read.record = static_cast<u32>(record);
      read.role = fields == 3 ? Role::single : mate == 0 ? Role::first_mate : Role::second_mate;
      if (read.letters.size() != read.qualities.size())
        streams_[0]->refuse(record, "", unequal_lengths(read));
      batch.reads.push_back(read);
    }
  }
}

void ReadInput::select(ReadBatch& batch) {
  const u64 before = fragments_;
  if (!batch.reads.empty()) fragments_ = batch.reads.back().number + 1;
  if (before < options_.skip || fragments_ - options_.skip > options_.most) {
    std::erase_if(batch.reads, [&](const Read& read) {
      return read.number < options_.skip || read.number - options_.skip >= options_.most;
    });
  }
  batch.first_read = std::exchange(reads_, reads_ + batch.reads.size());
}

ReadInput::Stream& ReadInput::stream_of(const Read& read) const {
  return read.role == Role::second_mate ? *streams_.back() : *streams_.front();
}

bool ReadInput::is_surveying() const {
  return std::ranges::any_of(streams_, [](const auto& stream) { return stream->survey.is_open(); });
}

void ReadInput::refuse_phred64() const {
  for (const auto& stream : streams_) {
    if (stream->survey.finds_phred64())
      throw InvalidData(fmt::format("{}: {}", stream->name(), Phred64Survey::refusal));
  }
}

void ReadInput::inspect_first_reads(const ReadBatch& batch) {
  for (size_t i = 0; i < batch.reads.size() && is_surveying(); ++i)
    stream_of(batch.reads[i]).survey.add(batch.reads[i]);
  if (!is_surveying()) refuse_phred64();
  const bool has_pairs = source_->mates_path || source_->interleaved;
  if (has_pairs && !mate_names_)
    mate_names_.emplace(batch.reads[0], batch.reads[1], mate_names_must_agree_);
}

std::string ReadInput::clean(std::span<Read> reads, size_t i, KeptTexts& kept) const {
  Read& read = reads[i];
  if (source_->format == Format::raw &&
      std::ranges::any_of(read.letters, [](char c) { return c <= ' ' || c == '>' || c == '@'; }))
    return "with -r, a line holds the letters of one read alone";
  std::string cause = cleaner_.clean(read, kept);
  if (cause.empty() && read.role == Role::second_mate && mate_names_)
    return mate_names_->check(reads[i - 1], read);
  return cause;
}

void ReadInput::clean(ReadBatch& batch) const {
  std::mutex mutex;
  size_t first_wrong = batch.reads.size();
  std::string first_cause;
  for_ranges(pool_, batch.reads.size(), 4096, [&](size_t begin, size_t end) {
    KeptTexts kept;
    std::string cause;
    size_t i = begin;
    for (; i < end && (cause = clean(batch.reads, i, kept)).empty(); ++i) {
      const Read& later = batch.reads[min_of(i + reads_ahead, end - 1)];
      prefetch_text(later.letters);
      prefetch_text(later.qualities);
    }
    const std::lock_guard lock(mutex);
    batch.kept.splice(batch.kept.end(), kept);
    if (i < end && i < first_wrong) std::tie(first_wrong, first_cause) = std::tie(i, cause);
  });
  if (first_cause.empty()) return;
  const Read& read = batch.reads[first_wrong];
  stream_of(read).refuse(read.record, read.header, first_cause);
}

std::shared_ptr<ReadBatch> ReadInput::take_batch(size_t count) {
  std::shared_ptr<ReadBatch> batch = batches_.take();
  batch->reads.clear();
  batch->kept.clear();
  for (size_t s = 0; s < streams_.size(); ++s) streams_[s]->take(count, batch->files[s]);
  batch->input_bytes[0] = input_bytes_;
  for (const auto& stream : streams_) input_bytes_ += stream->take_bytes_read();
  batch->input_bytes[1] = input_bytes_;
  batch->kinds = {streams_[0]->kind(), streams_.back()->kind()};
  source_->format == Format::tab5 || source_->format == Format::tab6 ? list_tabs(*batch, count)
                                                                     : list_records(*batch, count);
  if (source_->pairs_by_name) pair_by_name(*batch);
  inspect_first_reads(*batch);
  select(*batch);
  clean(*batch);
  return batch;
}

std::shared_ptr<ReadBatch> ReadInput::read(u64 bases) {
  const auto wants_more = [&] {
    return ready_.empty() && fragments_ - min_of(fragments_, options_.skip) < options_.most;
  };
  while (is_surveying() || (wants_more() && (!streams_.empty() || open_next()))) {
    if (const size_t count = fill(bases); count == 0) {
      refuse_phred64();
      streams_.clear();
    } else if (std::shared_ptr<ReadBatch> batch = take_batch(count); !batch->reads.empty()) {
      ready_.push_back(std::move(batch));
    }
  }
  if (ready_.empty()) return nullptr;
  std::shared_ptr<ReadBatch> batch = std::move(ready_.front());
  ready_.pop_front();
  return batch;
}

}  // namespace warpwheel::detail
