// Documents that lie one after another in memory. A long one is shared among pieces.
#pragma once

#include <vector>

#include "io/input/documents.hpp"
#include "repeats/resources.hpp"

namespace warpwheel::detail {

class MemoryDocuments final : public Documents {
 public:
  struct File {
    std::string_view bytes;
    std::span<const u64> offsets;  // where each document starts, and then the end
  };

  MemoryDocuments(std::vector<File> files, u32 window_length, RepeatResources& resources)
      : files_(std::move(files)), window_length_(window_length), resources_(resources) {}

  size_t files() const override { return files_.size(); }
  /// The root reads the last file.
  unsigned owner(size_t file) const override { return (files() - 1 - file) % resources_.team.size; }

  void open(size_t file) override {
    file_ = files_[file];
    next_ = 0;
  }

  std::span<const Piece> next_batch() override {
    pieces_.clear();
    for (; pieces_.size() < resources_.batch_pieces() && next_ < file_.bytes.size();
         next_ = pieces_.back().end())
      pieces_.push_back({next_, file_.bytes.substr(next_, resources_.piece_bytes())});
    return pieces_;
  }

  double fraction_read() const override {
    return static_cast<double>(next_) / static_cast<double>(file_.bytes.size() + 1);
  }

  /// Returns the part of the document whose windows start in the piece.
  Document document_at(const Piece& piece, u64 offset, unsigned /*worker*/) override {
    const auto after = std::ranges::upper_bound(file_.offsets, offset);
    const u64 begin = max_of(after[-1], piece.offset);
    const u64 end = min_of(*after, piece.end());
    return {begin, end,
            file_.bytes.substr(begin, min_of(*after, end + window_length_ - 1) - begin)};
  }

  void for_pieces(const std::function<void(size_t, unsigned)>& work) override {
    resources_.pool.run(pieces_.size(), work);
  }

 private:
  std::vector<File> files_;
  u32 window_length_;
  RepeatResources& resources_;
  File file_;
  u64 next_ = 0;
  std::vector<Piece> pieces_;
};

}  // namespace warpwheel::detail
