#include "jobs/corpus/shard_writer.hpp"

#include <fmt/format.h>

#include "backend/portable.hpp"

namespace warpwheel::detail {

ShardWriter::ShardWriter(OutputFolder& folder, bool has_metadata, std::function<bool(u64)> fits,
                         ThreadPool& pool)
    : folder_(folder), has_metadata_(has_metadata), fits_(std::move(fits)), pool_(pool) {}

void ShardWriter::add(JsonDocuments& documents, std::span<const Piece> pieces,
                      const std::string& name) {
  texts_.resize(max_of(texts_.size(), pieces.size()));
  metadata_.resize(texts_.size());
  TextBuffer quoted_name;
  add_json_string(name, quoted_name);
  const std::vector<u64> first_lines = documents.count_lines();
  documents.for_pieces([&](size_t i, unsigned worker) {
    Records& texts = texts_[i];
    Records& metadata = metadata_[i];
    for (Records* records : {&texts, &metadata}) {
      records->bytes.clear();
      records->ends.clear();
    }
    u64 number = first_lines[i];
    for (Piece line{pieces[i].offset, {}}; line.end() < pieces[i].end(); ++number) {
      line = line_at(pieces[i], line.end());
      const std::string_view clean = clean_line(line.bytes);
      if (clean.empty()) continue;
      if (has_metadata_) {
        metadata.bytes.add("{\"path\": ", as_text(quoted_name.bytes()), ", \"linenum\": ", number,
                           ", \"metadata\": ");
      }
      texts.bytes.add(
          '\xFF',
          documents.parse(clean, worker, has_metadata_ ? &metadata.bytes : nullptr).decoded);
      texts.ends.push_back(texts.bytes.bytes().size());
      if (!has_metadata_) continue;
      metadata.bytes.add("}\n");
      metadata.ends.push_back(metadata.bytes.bytes().size());
    }
  });
  for (size_t i = 0; i < pieces.size(); ++i) add_piece(texts_[i], metadata_[i]);
  fill_extents();
}

void ShardWriter::add_piece(const Records& texts, const Records& metadata) {
  for (size_t begin = 0; begin < texts.ends.size();) {
    if (text_files_.records == nullptr) start_shard();
    const u64 start = begin == 0 ? 0 : texts.ends[begin - 1];
    const auto fits = [&](u64 end) { return fits_(text_files_.size + end - start); };
    const size_t least = begin + (text_files_.size == 0 ? 1 : 0);
    const size_t end = std::partition_point(texts.ends.begin() + least, texts.ends.end(), fits) -
                       texts.ends.begin();
    append(texts, begin, end, text_files_);
    if (has_metadata_) append(metadata, begin, end, metadata_files_);
    if (end < texts.ends.size()) close_shard();
    begin = end;
  }
}

void ShardWriter::append(const Records& records, size_t begin, size_t end, RecordFiles& files) {
  if (begin == end) return;
  const u64 start = begin == 0 ? 0 : records.ends[begin - 1];
  std::vector<u64> offsets{files.size};
  for (size_t i = begin; i + 1 < end; ++i) offsets.push_back(files.size + records.ends[i] - start);
  files.offsets->write({reinterpret_cast<const u8*>(offsets.data()), offsets.size() * sizeof(u64)});
  const auto bytes = records.bytes.bytes().subspan(start, records.ends[end - 1] - start);
  copies_.push_back({files.records->write_or_set_aside(bytes), bytes});
  files.size += bytes.size();
}

void ShardWriter::fill_extents() {
  pool_.run(copies_.size(),
            [&](size_t i, unsigned /*worker*/) { copies_[i].extent.fill(copies_[i].bytes); });
  copies_.clear();
}

void ShardWriter::start_shard() {
  const auto open = [&](const char* kind) {
    return &folder_.open(fmt::format("{}.{}", kind, shards_.size()));
  };
  text_files_ = {open("tokenized"), open("offset")};
  if (has_metadata_) metadata_files_ = {open("metadata"), open("metaoff")};
}

void ShardWriter::close_shard() {
  fill_extents();
  for (OutputFile* file : {text_files_.records, text_files_.offsets, metadata_files_.records,
                           metadata_files_.offsets}) {
    if (file != nullptr) folder_.finish(*file);
  }
  shards_.push_back(text_files_.records);
  text_files_ = metadata_files_ = {};
}

std::vector<OutputFile*> ShardWriter::finish() {
  if (text_files_.records != nullptr) close_shard();
  return shards_;
}

}  // namespace warpwheel::detail
