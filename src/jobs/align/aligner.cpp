// Implements Aligner, which turns reads in memory into records or SAM.
#include <fmt/format.h>

#include "formats/sam/record_builder.hpp"
#include "formats/sam/sam_line.hpp"
#include "host/resources.hpp"
#include "jobs/align/insert_survey.hpp"
#include "jobs/align/read_input.hpp"
#include "warpwheel/index.hpp"

namespace warpwheel {

using namespace detail;

namespace {

std::unique_ptr<Policy> policy_for(const IndexContents& index, const AlignOptions& aligning) {
  std::unique_ptr<Policy> policy = make_policy(aligning);
  if (auto* const mem = dynamic_cast<MemPolicy*>(policy.get())) {
    if (mem->options().reference_comments)
      throw InvalidArgument("an Index has no comments for MemOptions::reference_comments");
    mem->find_alt_contigs(index);
  }
  return policy;
}

}  // namespace

struct Aligner::State {
  State(const IndexContents& contents, const AlignOptions& aligning, SamOptions format,
        Options given)
      : index(contents),
        policy(policy_for(contents, aligning)),
        sam_options(std::move(format)),
        builder(index, *policy, sam_options),
        options(std::move(given)),
        pool(thread_count(options.threads)),
        clock(stats, options) {
    stats.device = {Device::Kind::cpu};
    stats.threads = pool.size();
  }

  using ConsumePart = BatchAligner::Consume;

  void align(std::span<const SequencingRead> reads, std::span<const SequencingRead> mates,
             const ConsumePart& consume);

  void align(const std::shared_ptr<ReadBatch>& batch, u64 bases, InsertSurvey& survey,
             const ConsumePart& consume) {
    batch->encode(*policy, pool);
    // As the work adds up, an automatic choice may move to a GPU.
    bases_so_far += bases;
    if (!device || (bases_so_far > 4 * bases_planned && bases_planned < bases_per_batch(options))) {
      if (device) device->finish(consume);
      device.reset();
      device.emplace(index, bases_so_far * policy->work_per_base(), options, stats, clock);
      bases_planned = bases_so_far;
    }
    survey.add(batch, *device, consume);
  }

  const IndexContents& index;
  std::unique_ptr<Policy> policy;
  SamOptions sam_options;
  RecordBuilder builder;
  Options options;
  ThreadPool pool;
  Stats stats;
  StageClock clock;
  std::optional<BatchAligner> device;
  u64 bases_so_far = 0;
  u64 bases_planned = 0;
};

namespace {

Read read_of(const SequencingRead& given, u64 number, Role role) {
  return {without_leading_blanks(given.name), given.letters, given.qualities, {}, number, role, 0};
}

void refuse_if(std::string_view cause, const Read& read) {
  if (cause.empty()) return;
  throw InvalidData(fmt::format("{} {}: {}", read.role == Role::second_mate ? "mate" : "read",
                                read.number, cause));
}

void add_cleaned(Read read, const ReadCleaner& cleaner, ReadBatch& batch) {
  if (!read.qualities.empty() && read.qualities.size() != read.letters.size())
    refuse_if(unequal_lengths(read), read);
  if (read.header.find_first_of("\r\n") != std::string_view::npos)
    refuse_if("its name holds a line end", read);
  refuse_if(cleaner.clean(read, batch.kept), read);
  batch.reads.push_back(read);
}

}  // namespace

void load_reads(const std::string& path,
                const std::function<void(std::span<const SequencingRead>)>& consume,
                const Options& options, const ReadOptions& reading) {
  ThreadPool pool(thread_count(options.threads));
  const ReadSource source{path};
  ReadInput input({&source, 1}, reading, false, pool);
  std::vector<SequencingRead> reads;
  while (const std::shared_ptr<const ReadBatch> batch = input.read(bases_per_batch(options))) {
    reads.clear();
    for (const Read& read : batch->reads)
      reads.push_back({read.header, read.letters, read.qualities});
    consume(reads);
  }
}

Aligner::Aligner(const Index& index, const AlignOptions& aligning, const SamOptions& format,
                 const Options& options) {
  if (index.is_text()) throw InvalidArgument("reads are aligned with an index of DNA, not of text");
  SamHeader::require_valid(format);
  require_device(options);
  state_ = std::make_unique<State>(contents_of(index), aligning, format, options);
}

Aligner::Aligner(Aligner&& other) noexcept = default;
Aligner& Aligner::operator=(Aligner&& other) noexcept = default;
Aligner::~Aligner() = default;

std::string Aligner::header() const { return state_->builder.header().text(); }
const Stats& Aligner::stats() const { return state_->stats; }

void Aligner::State::align(std::span<const SequencingRead> reads,
                           std::span<const SequencingRead> mates, const ConsumePart& consume) {
  if (!mates.empty() && mates.size() != reads.size())
    throw InvalidArgument(
        fmt::format("there are {} reads, but {} mates", reads.size(), mates.size()));
  if (device) device->abandon();
  const ReadCleaner cleaner({});
  std::optional<MateNames> names;
  InsertSurvey survey(*policy, pool);
  const u64 most_bases = bases_per_batch(options);
  for (size_t next = 0; next < reads.size();) {
    const auto batch = std::make_shared<ReadBatch>();
    u64 bases = 0;
    for (; next < reads.size() && bases < most_bases; ++next) {
      const Read read = read_of(reads[next], next, mates.empty() ? Role::single : Role::first_mate);
      add_cleaned(read, cleaner, *batch);
      if (!mates.empty()) {
        const Read mate = read_of(mates[next], next, Role::second_mate);
        if (!names) names.emplace(read, mate, policy->settings.mem.is_on);
        refuse_if(names->check(read, mate), mate);
        add_cleaned(mate, cleaner, *batch);
      }
      bases += 16 + reads[next].letters.size() + (mates.empty() ? 0 : mates[next].letters.size());
    }
    align(batch, bases, survey, consume);
  }
  if (device) survey.finish(*device, consume);
  clock.stop();
}

std::string Aligner::align(std::span<const SequencingRead> reads,
                           std::span<const SequencingRead> mates) {
  std::string lines;
  TextOutput text(
      [&](std::span<const u8> bytes) {
        lines.append(bytes.begin(), bytes.end());
        return OutputFile::ReservedExtent();
      },
      state_->pool);
  state_->align(reads, mates, [&](const AlignedPart& part) {
    const auto format = [&](size_t begin, size_t end, TextBuffer& piece) {
      state_->builder.build(part, begin, end, [&](const SamRecord& record, size_t /*read*/) {
        add_sam_line(record, piece);
      });
    };
    text.write(part.slots(), format, AlignedPart::slots_per_piece);
  });
  return lines;
}

void Aligner::for_each_record(std::span<const SequencingRead> reads,
                              std::span<const SequencingRead> mates,
                              const std::function<void(const SamRecord&)>& consume) {
  state_->align(reads, mates, [&](const AlignedPart& part) {
    state_->builder.build(part, 0, part.slots(),
                          [&](const SamRecord& record, size_t /*read*/) { consume(record); });
  });
}

}  // namespace warpwheel
