#include "jobs/align/alignment_output.hpp"

#include "engine/placement.hpp"
#include "host/quoting.hpp"
#include "io/input/byte_source.hpp"

namespace warpwheel::detail {
namespace {

/// Returns the older indexes of an output that gets no new one.
std::vector<std::string> indexes_left_stale(const std::string& path, bool is_sorted) {
  const FileKind kind = kind_by_name(path);
  if (kind == FileKind::cram) return existing_indexes_of(path, {".crai"});
  if (kind == FileKind::gzip || (kind == FileKind::bam && !is_sorted))
    return existing_indexes_of(path, {".bai", ".csi", ".tbi"});
  return {};
}

}  // namespace

AlignmentOutput::AlignmentOutput(const std::string& path, const AlignFileOptions& format,
                                 const Options& options, OutputSet& outputs, ThreadPool& pool)
    : path_(path),
      format_(format),
      outputs_(outputs),
      pool_(pool),
      writer_(path, format, outputs, pool) {
  const AlignSorting& sorting = format.sorting;
  if (!sorting.metrics_output.empty()) metrics_file_ = outputs.open(sorting.metrics_output);
  if (sorts(sorting)) RecordSorter::require_valid(sorting);
  if (writer_.file().target().empty()) return;
  for (const std::string& index : indexes_left_stale(path, sorts(sorting)))
    warn(options, printable(index) + " will not match the new output; remove it, or index again");
}

const SamEncoder* AlignmentOutput::digester() const {
  const SamEncoder* const encoder = writer_.encoder();
  return encoder != nullptr && encoder->needs_digests() ? encoder : nullptr;
}

void AlignmentOutput::start(const IndexContents& index, const Policy& policy,
                            std::span<const std::string> digests,
                            std::span<const std::string> comments) {
  const SamHeader& header = builder_.emplace(index, policy, format_.sam, comments).header();
  const bool is_sorted = sorts(format_.sorting);
  if (is_sorted || writer_.takes_bam()) require_fit_for_bam(header);
  if (is_sorted) {
    if (writer_.bam_stream() != nullptr && !writer_.file().target().empty())
      index_files_.emplace(path_, header, outputs_);
    sorter_.emplace(format_.sorting, index, *builder_, writer_,
                    index_files_ ? &index_files_->index() : nullptr, pool_);
  }
  writer_.write_header(header, header.text(is_sorted, digests));
}

void AlignmentOutput::write(const AlignedPart& part) {
  const auto format = [&](size_t begin, size_t end, TextBuffer& bytes) {
    builder_->build(part, begin, end,
                    [&](const SamRecord& record, size_t /*read*/) { writer_.add(record, bytes); });
  };
  naming(writer_.file().name(), [&] {
    sorter_ ? sorter_->add(part)
            : writer_.write(part.slots(), format, AlignedPart::slots_per_piece);
  });
}

std::string AlignmentOutput::library() const {
  for (const std::string& field : format_.sam.read_group_fields) {
    if (field.starts_with("LB:") && !format_.sam.read_group.empty()) return field.substr(3);
  }
  return "Unknown Library";
}

void AlignmentOutput::finish(std::span<BatchDeflater* const> deflaters, Monitor& monitor) {
  if (can_use_deflaters()) writer_.bam_stream()->use(deflaters);
  if (sorter_) sorter_->finish(monitor);
  writer_.finish();
  if (index_files_) index_files_->write(*writer_.bam_stream(), pool_);
  if (metrics_file_ != nullptr) {
    const std::string_view named = writer_.file().target().empty() ? std::string_view() : path_;
    metrics_file_->write(bytes_of_text(sorter_->metrics().text(library(), named)));
  }
}

}  // namespace warpwheel::detail
