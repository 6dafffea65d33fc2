// The documents of a list of files, which can be read several times and on all threads.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

namespace warpwheel::detail {

/// A part of a file that one thread takes. Offsets count a file's bytes after decompression.
struct Piece {
  std::uint64_t offset;
  std::string_view bytes;

  std::uint64_t end() const { return offset + bytes.size(); }
};

/// A document takes the offsets from `offset` up to `end`. Its text's windows start within those.
struct Document {
  std::uint64_t offset;
  std::uint64_t end;
  std::optional<std::string_view> text;  // unset for a blank line
};

class Documents {
 public:
  virtual ~Documents() = default;
  virtual size_t files() const = 0;
  /// Returns the MPI rank that reads the file.
  virtual unsigned owner(size_t /*file*/) const { return 0; }
  virtual void open(size_t file) = 0;
  /// Returns the open file's next pieces, or none at its end. They last until the next call.
  virtual std::span<const Piece> next_batch() = 0;
  /// Returns the rough fraction of all files that lies before the next batch.
  virtual double fraction_read() const = 0;
  /// Returns the document at an offset within the piece. Its text lasts until the worker's next
  /// call. @throw InvalidData
  virtual Document document_at(const Piece& piece, std::uint64_t offset, unsigned worker) = 0;
  /// Calls work(i, worker) for each piece of the batch, on all threads. If that finds invalid
  /// data, the error is that of the file's first fault.
  virtual void for_pieces(const std::function<void(size_t, unsigned)>& work) = 0;
};

}  // namespace warpwheel::detail
