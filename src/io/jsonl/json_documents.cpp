#include "io/jsonl/json_documents.hpp"

#include <fmt/format.h>

#include <numeric>

#include "backend/host_loops.hpp"
#include "host/quoting.hpp"
#include "io/input/decompress.hpp"
#include "warpwheel/device.hpp"

namespace warpwheel::detail {
namespace {

/// Carries a fault to for_pieces(), which finds the line's number.
struct BadLine : InvalidData {
  BadLine(const char* start, const InvalidData& cause) : InvalidData(cause), line(start) {}
  const char* line;
};

/// Gives the largest file first, each to the owner that has the fewest bytes.
std::vector<unsigned> deal_files(const std::vector<u64>& sizes, unsigned ranks) {
  std::vector<size_t> order(sizes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t file) { return sizes[file]; });
  std::vector<unsigned> owners(sizes.size());
  std::vector<u64> loads(ranks);
  for (const size_t file : order) {
    owners[file] = static_cast<unsigned>(std::ranges::min_element(loads) - loads.begin());
    loads[owners[file]] += sizes[file] + 1;
  }
  return owners;
}

}  // namespace

Piece line_at(const Piece& piece, u64 offset) {
  const size_t at = offset - piece.offset;
  const auto* const feed = static_cast<const char*>(memrchr(piece.bytes.data(), '\n', at));
  const size_t begin = feed == nullptr ? 0 : feed + 1 - piece.bytes.data();
  const size_t last = min_of(piece.bytes.find('\n', at), piece.bytes.size() - 1);
  return {piece.offset + begin, piece.bytes.substr(begin, last + 1 - begin)};
}

JsonDocuments::JsonDocuments(std::vector<std::string> paths, const std::string& field, Sizes sizes,
                             unsigned ranks, ThreadPool& pool)
    : paths_(std::move(paths)), sizes_(sizes), pool_(pool), identities_(paths_.size()) {
  for (unsigned worker = 0; worker < pool.size(); ++worker) parsers_.emplace_back(field);
  for (const std::string& path : paths_) {
    std::error_code error;
    const u64 size = std::filesystem::file_size(path, error);
    if (!error && size > max_text_length) InputFile(path).require_within_limit();
    bytes_before_.push_back(error ? 0 : size);
  }
  owners_ = deal_files(bytes_before_, ranks);
  bytes_before_.push_back(0);
  std::exclusive_scan(bytes_before_.begin(), bytes_before_.end(), bytes_before_.begin(), u64{0});
}

void JsonDocuments::open(size_t file) {
  decompressed_.reset();
  file_.emplace(paths_[number_ = file]);
  const auto earlier = std::exchange(identities_[file], file_->identity());
  if (earlier && earlier != identities_[file])
    throw FileError(file_->name() + ": it changed while it was read");
  batch_ = {};
  lines_before_.reset();
  lines_in_batch_ = 0;
  naming(file_->name(), [&] {
    const FileKind outer = kind_of(file_->peek(sniffed_bytes));
    compression_ = is_compressed(outer) ? outer : FileKind::other;
    decompressed_ = decompress(*file_, pool_, sizes_.piece_bytes * sizes_.batch_pieces,
                               max_of<size_t>(sizes_.piece_bytes, 64 << 10));
    const auto start = source().peek(sniffed_bytes);
    if (as_text(start).starts_with("PAR1"))
      throw InvalidData("it is Parquet, not JSON Lines; Python's repeated_ranges takes its column");
    const FileKind kind = kind_of(start);
    if (kind != FileKind::other && !clean_line(as_text(start)).starts_with('{'))
      throw InvalidData(fmt::format("it is not JSON Lines, but {}", describe(kind)));
  });
}

std::string_view JsonDocuments::peek_whole_lines() {
  for (size_t wanted = sizes_.piece_bytes * sizes_.batch_pieces;; wanted *= 2) {
    const std::string_view bytes = as_text(source().peek(wanted));
    if (bytes.size() < wanted) return bytes;
    if (const void* const feed = memrchr(bytes.data(), '\n', bytes.size()))
      return {bytes.data(), static_cast<const char*>(feed) + 1};
    if (wanted >> 32 != 0) throw InvalidData("it has a line that is longer than 4 GB");
  }
}

std::span<const Piece> JsonDocuments::next_batch() {
  source().skip(batch_.bytes.size());
  if (!decompressed_) file_->drop_skipped_pages(pool_);
  if (lines_before_) *lines_before_ += std::exchange(lines_in_batch_, 0);
  batch_ = {batch_.end(), naming(file_->name(), [&] { return peek_whole_lines(); })};
  if (batch_.end() > max_text_length)
    throw InvalidArgument(
        fmt::format("{}: longer than the limit of {} bytes", file_->name(), max_text_length));
  // A short file is still shared among the threads.
  const size_t size = std::clamp<size_t>(batch_.bytes.size() / sizes_.batch_pieces,
                                         sizes_.piece_bytes / 16, sizes_.piece_bytes);
  pieces_.clear();
  for (size_t begin = 0; begin < batch_.bytes.size(); begin += pieces_.back().bytes.size()) {
    const size_t last = min_of(batch_.bytes.find('\n', begin + size), batch_.bytes.size() - 1);
    pieces_.push_back({batch_.offset + begin, batch_.bytes.substr(begin, last + 1 - begin)});
  }
  if (!pieces_.empty()) return pieces_;
  if (source().lacks_end_block())
    throw InvalidData(file_->name() + ": the BGZF file is cut short, since it lacks its end block");
  file_->require_unchanged();
  return {};
}

double JsonDocuments::fraction_read() const {
  const u64 read = bytes_before_[number_] + file_->skipped();
  return static_cast<double>(read) / static_cast<double>(max_of(bytes_before_.back(), read + 1));
}

JsonLineParser::Text JsonDocuments::parse(std::string_view line, unsigned worker,
                                          TextBuffer* others) {
  try {
    return parsers_[worker].parse(line, batch_.bytes.data() + batch_.bytes.size(), others);
  } catch (const InvalidData& error) {
    throw BadLine(line.data(), error);
  }
}

Document JsonDocuments::document_at(const Piece& piece, u64 offset, unsigned worker) {
  const Piece line = line_at(piece, offset);
  const std::string_view clean = clean_line(line.bytes);
  if (clean.empty()) return {line.offset, line.end(), std::nullopt};
  return {line.offset, line.end(), parse(clean, worker).decoded};
}

void JsonDocuments::for_pieces(const std::function<void(size_t, unsigned)>& work) {
  std::vector<std::optional<BadLine>> faults(pieces_.size());
  pool_.run(pieces_.size(), [&](size_t i, unsigned worker) {
    try {
      work(i, worker);
    } catch (const BadLine& fault) {
      faults[i] = fault;
    }
  });
  for (const std::optional<BadLine>& fault : faults) {
    if (fault) refuse_line(fault->line, fault->what());
  }
}

std::vector<u64> JsonDocuments::count_lines() {
  std::vector<u64> counts(pieces_.size() + 1);
  for_ranges(pool_, pieces_.size(), 1, [&](size_t i, size_t /*end*/) {
    counts[i] = std::ranges::count(pieces_[i].bytes, '\n');
  });
  lines_before_ = lines_before_.value_or(0);
  std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), *lines_before_);
  lines_in_batch_ = counts.back() - *lines_before_;
  return counts;
}

void JsonDocuments::refuse_line(const char* line, const std::string& cause) {
  u64 number = 1 + lines_before_.value_or(0) + std::count(batch_.bytes.data(), line, '\n');
  if (!lines_before_) {
    const u64 end = batch_.offset;
    for (open(number_); batch_.end() < end && !next_batch().empty();)
      number += std::ranges::count(batch_.bytes.substr(0, end - batch_.offset), '\n');
  }
  throw InvalidData(fmt::format("{}: line {}: {}", file_->name(), number, cause));
}

}  // namespace warpwheel::detail
