// The `ngram-index` job, which writes a folder that infini-gram's engine opens.
#include <fmt/format.h>

#include "engine/placement.hpp"
#include "host/collectives.hpp"
#include "host/quoting.hpp"
#include "host/resources.hpp"
#include "io/input/folder_listing.hpp"
#include "io/jsonl/corpus_files.hpp"
#include "jobs/common/file_job.hpp"
#include "jobs/corpus/ngram_table.hpp"
#include "jobs/corpus/shard_writer.hpp"
#include "repeats/resources.hpp"
#include "warpwheel/corpus.hpp"

namespace warpwheel {

using namespace detail;

namespace {

constexpr std::array<std::string_view, 6> shard_parts{"tokenized", "table",   "offset",
                                                      "metadata",  "metaoff", "unigram"};

/// The engine tells the parts by looking for these words anywhere in their paths.
std::optional<std::string_view> word_of_engine_in(std::string_view path) {
  for (const std::string_view part : shard_parts) {
    if (path.find(part) != std::string_view::npos) return part;
  }
  return std::nullopt;
}

struct ShardFile {
  std::string name;
  std::string_view part;
  u64 shard;
};

/// Returns the files of a folder that are named as parts of shards, by rising shard.
std::vector<ShardFile> list_shard_files(const std::string& folder) {
  std::vector<ShardFile> files;
  for (const std::string& name : names_in_folder(folder)) {
    const std::filesystem::path path = std::filesystem::path(folder) / name;
    const auto* const part = std::ranges::find(shard_parts, path.stem().string());
    u64 shard = 0;
    std::from_chars(name.data() + name.rfind('.') + 1, name.data() + name.size(), shard);
    if (part != shard_parts.end() && name == fmt::format("{}.{}", *part, shard))
      files.push_back({name, *part, shard});
    else if (const auto word = word_of_engine_in(name))
      throw InvalidArgument(
          fmt::format("{}: infini-gram's engine would take it for a part of the index, since its "
                      "name holds '{}'",
                      printable(path.string()), *word));
  }
  std::ranges::sort(files, {},
                    [](const ShardFile& file) { return std::pair(file.shard, file.part); });
  return files;
}

/// The engine would take a file of an earlier index for a part of this one.
void require_no_stale_file(const OutputFolder& outputs, const std::string& folder, u64 shards,
                           bool has_metadata) {
  for (const ShardFile& file : list_shard_files(folder)) {
    if (file.shard < shards && file.part != "unigram" &&
        (has_metadata || !file.part.starts_with("meta")))
      continue;
    throw InvalidArgument(printable(outputs.path_of(file.name)) +
                          ": it is from an earlier index, and this one would not replace it; "
                          "remove that index, or give another folder");
  }
}

void warn_of_engine_trap(const std::string& folder, const Options& options) {
  if (const auto word = word_of_engine_in(folder)) {
    warn_of_input(options,
                  fmt::format("{}: infini-gram's engine fails on a folder whose path holds '{}'",
                              printable(folder), *word));
  }
}

/// The default size of a shard. Learning a GPU's free memory takes as long as reading a gigabyte of
/// text. So a shard may always reach 1 GiB, and only a larger one waits for the GPU's answer.
class DefaultShardSize {
 public:
  /// The options must outlive it.
  DefaultShardSize(const Options& options, u64 input_bytes) {
    const u64 budget = memory_budget(options).value_or(UINT64_MAX);
    most_ = min_of(largest, max_of<u64>(budget / 8, 1));
    const bool tries_gpu = is_likely_on_gpu(min_of(input_bytes, most_), options);
    full_speed_ = run_async([&options, tries_gpu] {
      const Device wanted = wanted_device(options);
      if (tries_gpu) start_gpu_early(options);
      for (const DeviceInfo& info : tries_gpu ? list_devices(options) : std::vector<DeviceInfo>()) {
        if (info.device == Device{Device::Kind::cuda, wanted.index} && info.problem.empty())
          return info.full_speed_length;
      }
      return host_memory().free_bytes / 2 / 8;
    });
  }

  bool operator()(u64 bytes) const {
    return bytes <= most_ && (bytes <= u64{1} << 30 || bytes <= full_speed_.get());
  }

 private:
  /// Up to this size, positions have 32 bits and half of the suffixes are induced.
  static constexpr u64 largest = 4'000'000'000;

  u64 most_;
  std::shared_future<u64> full_speed_;
};

/// Sorts the shards, which the MPI ranks take in turn.
void write_tables(const std::vector<std::pair<std::string, u64>>& shards, unsigned token_bytes,
                  OutputFolder& outputs, StageClock& clock, const Options& options) {
  const Team& team = team_of(options);
  Options alone = options;
  alone.team = nullptr;
  alone.device = wanted_device(options);
  for (size_t i = team.rank; i < shards.size(); i += team.size) {
    if (options.on_progress) {
      alone.on_progress = [&](const Progress& progress) {
        options.on_progress({progress.stage, (i + progress.fraction) / shards.size()});
      };
    }
    OutputFile& table = outputs.open(fmt::format("table.{}", shards[i].second));
    const std::string shown_path = outputs.path_of(fmt::format("tokenized.{}", shards[i].second));
    clock.include(
        [&] { return write_ngram_table(shards[i].first, shown_path, token_bytes, table, alone); });
    outputs.finish(table);
  }
}

std::vector<OutputFile*> write_shards(const std::vector<CorpusFile>& files,
                                      const std::vector<std::string>& paths,
                                      const NgramIndexOptions& format,
                                      const DefaultShardSize& default_size, OutputFolder& outputs,
                                      StageClock& clock, const Options& options) {
  const u64 budget = memory_budget(options).value_or(UINT64_MAX);
  ThreadPool pool(RepeatResources::threads_within(budget, thread_count(options.threads)));
  const size_t pieces = 4 * size_t{pool.size()};
  JsonDocuments documents(paths, format.field,
                          {std::clamp<u64>(budget / 16 / pieces, 4096, 1 << 19), pieces}, 1, pool);
  std::function<bool(u64)> fits = std::cref(default_size);
  if (format.shard_size != 0) fits = [&](u64 bytes) { return bytes <= format.shard_size; };
  ShardWriter writer(outputs, format.metadata, fits, pool);
  for (size_t file = 0; file < files.size(); ++file) {
    documents.open(file);
    for (auto batch = documents.next_batch(); !batch.empty(); batch = documents.next_batch()) {
      writer.add(documents, batch, files[file].name);
      clock.progress(0);
    }
  }
  return writer.finish();
}

}  // namespace

Stats ngram_index_files(const std::vector<std::string>& corpus, const std::string& folder,
                        const NgramIndexOptions& format, const Options& options) {
  Team& team = team_of(options);
  const std::vector<CorpusFile> files = list_corpus(
      corpus, folder, [&](const std::string& message) { warn_of_input(options, message); });
  std::vector<std::string> paths;
  paths.reserve(files.size());
  for (const CorpusFile& file : files) paths.push_back(file.path);
  require_readable(paths, team);
  OutputFolder outputs(folder, paths);
  require_no_stale_file(outputs, folder, UINT64_MAX, format.metadata);
  warn_of_engine_trap(folder, options);
  Stats stats;
  StageClock clock(stats, options);
  clock.stage("read");
  std::vector<OutputFile*> written;
  const DefaultShardSize default_size(options, known_bytes(paths));
  if (team.leads())
    written = write_shards(files, paths, format, default_size, outputs, clock, options);
  written.resize(value_from(team, 0, written.size()));
  if (written.empty())
    throw InvalidData(printable(corpus[0]) + ": there are no documents, and an index needs one");
  require_no_stale_file(outputs, folder, written.size(), format.metadata);
  std::vector<std::pair<std::string, u64>> shards;
  for (OutputFile* const file : written) {
    if (team.leads() && !team.is_alone()) file->seal();
    shards.emplace_back(string_from(team, 0, team.leads() ? file->hidden_path() : ""),
                        shards.size());
  }
  write_tables(shards, 1, outputs, clock, options);
  outputs.commit(team);
  return stats;
}

Stats ngram_table_files(const std::string& folder, unsigned token_bits, const Options& options) {
  if (token_bits != 8 && token_bits != 16 && token_bits != 32)
    throw InvalidArgument(fmt::format("tokens are 8, 16 or 32 bits wide, not {}", token_bits));
  std::vector<std::pair<std::string, u64>> shards;
  std::vector<std::string> paths;
  for (const ShardFile& file : list_shard_files(folder)) {
    if (file.part != "tokenized") continue;
    paths.push_back(std::filesystem::path(folder) / file.name);
    shards.emplace_back(paths.back(), file.shard);
    require_tokens(paths.back(),
                   std::filesystem::path(folder) / fmt::format("offset.{}", file.shard),
                   token_bits / 8);
  }
  if (shards.empty()) throw InvalidArgument(printable(folder) + ": it holds no file tokenized.N");
  OutputFolder outputs(folder, paths);
  warn_of_engine_trap(folder, options);
  Stats stats;
  StageClock clock(stats, options);
  write_tables(shards, token_bits / 8, outputs, clock, options);
  outputs.commit(team_of(options));
  return stats;
}

}  // namespace warpwheel
