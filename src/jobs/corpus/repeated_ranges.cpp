// The jobs that list the repeated ranges of texts in memory: documents, or the bytes of a file.
#include <list>

#include "engine/placement.hpp"
#include "host/collectives.hpp"
#include "jobs/common/file_job.hpp"
#include "jobs/corpus/repeat_job.hpp"
#include "repeats/memory_documents.hpp"
#include "repeats/ranges.hpp"

namespace warpwheel {

using namespace detail;

namespace {

MemoryDocuments::File file_of(const DocumentList& list) {
  if (list.offsets.empty() || list.offsets[0] != 0 || list.offsets.back() != list.bytes.size() ||
      !std::ranges::is_sorted(list.offsets))
    throw InvalidArgument("the offsets must rise from 0 to the documents' total length");
  require_supported_length(list.bytes.size());
  return {list.bytes, list.offsets};
}

/// A whole file as one document.
struct RawText {
  explicit RawText(const std::string& path) : file(path) {
    file.require_within_limit();
    bytes = as_text(file.peek(max_text_length + 1));
    require_supported_length(offsets[1] = bytes.size());
  }

  InputFile file;
  std::string_view bytes;
  std::array<u64, 2> offsets{};
};

}  // namespace

std::vector<RepeatedRange> repeated_ranges(const DocumentList& documents,
                                           const RepeatOptions& repeats,
                                           const std::optional<DocumentList>& against,
                                           const Options& options) {
  if (!team_of(options).is_alone()) throw InvalidArgument("a team cannot share this call");
  std::vector<MemoryDocuments::File> files;
  if (against) files.push_back(file_of(*against));
  files.push_back(file_of(documents));
  RepeatJob job(repeats, files.size() - 1, "", options);
  MemoryDocuments source(files, job.rule.window_length, job.resources);
  RepeatFinder finder(source, job.rule, job.resources, job.clock);

  std::vector<RepeatedRange> ranges;
  const std::span<const u64> offsets = documents.offsets;
  const u64 origin = finder.positions().starts[files.size() - 1];
  u64 document = 0;
  RangeJoiner joiner;
  const auto keep = [&](std::optional<ByteRange> joined) {
    if (!joined) return;
    const u64 start = offsets[document];
    const auto [begin, end] =
        shrink_to_characters(*joined, documents.bytes.substr(start, offsets[document + 1] - start));
    if (begin != end) ranges.push_back({document, begin, end});
  };
  finder.drain_marks([&](const Superwindow& marks) {
    for (; marks.position - origin >= offsets[document + 1]; ++document) keep(joiner.finish());
    keep(joiner.add(range_of(marks, job.rule.window_length, origin + offsets[document])));
  });
  keep(joiner.finish());
  return ranges;
}

Stats repeated_ranges_file(const std::string& input, const std::string& output,
                           const DedupFileOptions& format, const Options& options) {
  std::vector<std::string> paths = format.against;
  paths.push_back(input);
  Team& team = team_of(options);
  require_readable(paths, team);
  OutputSet outputs(paths, team);
  OutputFile& file = *outputs.open(output);
  RepeatJob job(format.repeats, format.against.size(), file.folder(), options);
  std::list<RawText> texts;
  std::vector<MemoryDocuments::File> files;
  for (const std::string& path : paths) {
    const RawText& text = texts.emplace_back(path);
    files.push_back({text.bytes, text.offsets});
  }
  const std::string_view text = texts.back().bytes;
  if (is_compressed(kind_of(bytes_of_text(text.substr(0, sniffed_bytes)))))
    warn_of_input(options, texts.back().file.name() + ": it is compressed, and is taken as it is");
  MemoryDocuments source(files, job.rule.window_length, job.resources);
  RepeatFinder finder(source, job.rule, job.resources, job.clock);

  job.clock.stage("write");
  const u64 origin = finder.positions().starts[format.against.size()];
  Stats::Deduplication summary{1, 1, text.size(), text.size(), {}};
  TextBuffer lines;
  lines.add("out\n");
  const auto write = [&](std::optional<ByteRange> joined) {
    if (!joined) return;
    summary.bytes_after -= joined->end - joined->begin;
    lines.add(joined->begin, ' ', joined->end, '\n');
    if (lines.bytes().size() < size_t{1} << 20) return;
    file.write(lines.bytes());
    lines.clear();
  };
  RangeJoiner joiner;
  finder.drain_marks([&](const Superwindow& marks) {
    write(joiner.add(range_of(marks, job.rule.window_length, origin)));
  });
  write(joiner.finish());
  file.write(lines.bytes());
  summary.bytes_after = value_from(team, 0, summary.bytes_after);
  for (const CountedWindow& window : finder.passages()) {
    summary.passages.push_back(
        {window.count, std::string(text.substr(window.position - origin, job.rule.window_length))});
  }
  for (const RawText& own : texts) own.file.require_unchanged();
  outputs.commit();
  return job.finish(summary);
}

}  // namespace warpwheel
