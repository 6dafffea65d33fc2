// The `dedup` job, which writes a corpus without its repeated passages.
#include <fmt/format.h>

#include <map>

#include "engine/placement.hpp"
#include "host/collectives.hpp"
#include "host/quoting.hpp"
#include "io/jsonl/corpus_files.hpp"
#include "io/output/compressed_output.hpp"
#include "io/output/output_folder.hpp"
#include "jobs/common/file_job.hpp"
#include "jobs/corpus/line_rewriter.hpp"
#include "jobs/corpus/repeat_job.hpp"

namespace warpwheel {

using namespace detail;

namespace {

void require_rereadable(const std::vector<std::string>& paths) {
  require_readable(paths);
  for (const std::string& path : paths) {
    if (std::error_code error; path == "-" || !std::filesystem::is_regular_file(path, error))
      throw InvalidArgument(printable(path) + ": the corpus is read three times, so give a file");
  }
}

void require_distinct_names(const std::vector<CorpusFile>& files) {
  std::map<std::string_view, std::string_view> paths;
  for (const CorpusFile& file : files) {
    const auto [other, is_new] = paths.emplace(file.name, file.path);
    if (is_new) continue;
    throw InvalidArgument(fmt::format(
        "{} and {}: both outputs would be named {}; give a folder that holds both inputs",
        printable(other->second), printable(file.path), printable(file.name)));
  }
}

/// Writes each file of the corpus as its batches come with their marks.
class CorpusWriter {
 public:
  CorpusWriter(RepeatJob& job, JsonDocuments& documents, const std::vector<CorpusFile>& files,
               OutputFolder& folder)
      : job_(job), documents_(documents), files_(files), folder_(folder) {}

  void write(const JoinedBatch& batch) {
    if (file_ == nullptr) open(batch.file);
    if (batch.pieces.empty()) return close();
    if (!compressed_) return write_plain(batch);
    texts_.resize(max_of(texts_.size(), batch.pieces.size()));
    documents_.for_pieces([&](size_t i, unsigned worker) {
      texts_[i].clear();
      rewrite(batch, i, worker, texts_[i]);
    });
    for (size_t i = 0; i < batch.pieces.size(); ++i) compressed_->write(texts_[i].bytes());
  }

  Removed removed() const { return {removed_documents_, removed_bytes_}; }

 private:
  void open(size_t file) {
    file_ = &folder_.open(files_[file - job_.rule.reference_files].name);
    if (documents_.compression() == FileKind::other) return;
    compressed_ =
        compress(*file_, documents_.compression(), job_.resources.memory / 2, job_.resources.pool);
  }

  void write_plain(const JoinedBatch& batch) {
    plain_.write_pieces(batch.pieces.size(), [&](size_t i, unsigned worker, TextBuffer& lines) {
      rewrite(batch, i, worker, lines);
    });
  }

  void rewrite(const JoinedBatch& batch, size_t piece, unsigned worker, TextBuffer& lines) {
    const Removed removed = rewrite_lines(documents_, batch, batch.pieces[piece],
                                          job_.rule.window_length, worker, lines);
    removed_documents_ += removed.documents;
    removed_bytes_ += removed.bytes;
  }

  void close() {
    if (compressed_) std::exchange(compressed_, nullptr)->finish();
    folder_.finish(*std::exchange(file_, nullptr));
  }

  RepeatJob& job_;
  JsonDocuments& documents_;
  const std::vector<CorpusFile>& files_;
  OutputFolder& folder_;
  OutputFile* file_ = nullptr;
  TextOutput plain_{[this](auto bytes) { return file_->write_or_set_aside(bytes); },
                    job_.resources.pool};
  std::unique_ptr<CompressedOutput> compressed_;
  std::vector<TextBuffer> texts_;
  std::atomic<u64> removed_documents_ = 0;
  std::atomic<u64> removed_bytes_ = 0;
};

/// Fills in the passages that start in the batch.
void note_passages(const RepeatJob& job, JsonDocuments& documents, const JoinedBatch& batch,
                   std::span<const CountedWindow> windows, std::span<Stats::Passage> passages) {
  for (size_t i = 0; i < windows.size(); ++i) {
    const u64 offset = windows[i].position - batch.file_start;
    for (const Piece& piece : batch.pieces) {
      if (offset < piece.offset || offset >= piece.end()) continue;
      const Document document = documents.document_at(piece, offset, 0);
      passages[i] =
          job.passage_at(windows[i], document.text.value_or(""), offset - document.offset);
    }
  }
}

/// @throw InvalidData unless all MPI ranks see files of the same names and sizes
void require_same_files(Team& team, const std::vector<std::string>& paths) {
  if (team.is_alone()) return;
  std::string listing;
  for (const std::string& path : paths)
    listing += fmt::format("{} {}\n", known_bytes({path}), path);
  if (string_from(team, 0, listing) != listing)
    throw InvalidData("the inputs are not what rank 0 sees; all ranks need the same files");
}

void broadcast_passage(Team& team, unsigned owner, Stats::Passage& passage) {
  passage.count = value_from(team, owner, passage.count);
  passage.text = string_from(team, owner, passage.text);
}

}  // namespace

Stats dedup_files(const std::vector<std::string>& corpus, const std::string& folder,
                  const DedupFileOptions& format, const Options& options) {
  if (corpus.empty()) throw InvalidArgument("the job needs an input file");
  const auto warn = [&](const std::string& message) { warn_of_input(options, message); };
  const std::vector<CorpusFile> references = list_corpus(format.against, folder, warn);
  const std::vector<CorpusFile> files = list_corpus(corpus, folder, warn);
  std::vector<std::string> paths;
  for (const auto* list : {&references, &files}) {
    for (const CorpusFile& file : *list) paths.push_back(file.path);
  }
  require_rereadable(paths);
  require_distinct_names(files);
  RepeatJob job(format.repeats, references.size(), folder, options);
  RepeatResources& resources = job.resources;
  require_same_files(resources.team, paths);
  OutputFolder outputs(folder, paths);
  for (const CorpusFile& file : files) outputs.require_replaceable(file.name);
  JsonDocuments documents(paths, format.field, {resources.piece_bytes(), resources.batch_pieces()},
                          resources.team.size, resources.pool);
  RepeatFinder finder(documents, job.rule, resources, job.clock);

  job.clock.stage("write");
  std::vector<Stats::Passage> passages(finder.passages().size());
  CorpusWriter writer(job, documents, files, outputs);
  finder.read_marked([&](const JoinedBatch& batch) {
    writer.write(batch);
    note_passages(job, documents, batch, finder.passages(), passages);
  });
  for (size_t i = 0; i < passages.size(); ++i) {
    const size_t file = finder.positions().file_of(finder.passages()[i].position);
    broadcast_passage(resources.team, documents.owner(file), passages[i]);
  }
  const std::vector<u64> sums =
      allreduce_sum(resources.team, {finder.documents_read(), writer.removed().documents,
                                     finder.bytes_read(), writer.removed().bytes});
  outputs.commit(resources.team);
  return job.finish({sums[0], sums[0] - sums[1], sums[2], sums[2] - sums[3], passages});
}

}  // namespace warpwheel
