#include "io/decompress.hpp"

#include <fmt/format.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <vector>

#include "io/beside.hpp"
#include "io/buffer.hpp"
#include "io/thread_pool.hpp"
#include "warpwheel/error.hpp"

namespace warpwheel::detail {
namespace {

using Bytes = std::span<const std::uint8_t>;
using Output = std::span<std::uint8_t>;

constexpr size_t input_piece = size_t{1} << 20;
constexpr size_t largest_bgzf_block = 65536;

std::uint32_t little_endian(Bytes bytes) {
  std::uint32_t value = 0;
  std::memcpy(&value, bytes.data(), bytes.size());
  return value;
}

class Decoder {
 public:
  virtual ~Decoder() = default;
  /// Counts in `written`, from 0, how much of `output` is sound, also when it throws. `output`
  /// holds a BGZF block or more, and gets nothing only at the end.
  virtual void read(Output output, size_t& written) = 0;
};

void start_member(inflate_state& state) {
  isal_inflate_init(&state);
  state.crc_flag = ISAL_GZIP;
}

/// Returns whether the data was sound so far.
bool inflate(inflate_state& state, Bytes input, Output output) {
  state.next_in = const_cast<std::uint8_t*>(input.data());
  state.avail_in = static_cast<std::uint32_t>(input.size());
  state.next_out = output.data();
  state.avail_out = static_cast<std::uint32_t>(output.size());
  return isal_inflate(&state) == ISAL_DECOMP_OK;
}

/// The size of the BGZF block that starts here, or 0 if none does.
size_t bgzf_size(Bytes bytes) {
  constexpr size_t header = 18;
  if (bytes.size() < header || little_endian(bytes.first(4)) != 0x04088B1F ||
      little_endian(bytes.subspan(12, 4)) != 0x00024342) {
    return 0;
  }
  const size_t size = little_endian(bytes.subspan(16, 2)) + 1;
  return size < header + 8 ? 0 : size;
}

/// Members one after another. Those that state their size, as BGZF's do, are inflated in parallel.
class GzipDecoder final : public Decoder {
 public:
  GzipDecoder(ByteSource& source, unsigned threads)
      : source_(source),
        pool_(bgzf_size(source.peek(18)) != 0 ? threads : 1),
        states_(pool_.size()) {}

  void read(Output output, size_t& written) override {
    while (output.size() - written >= largest_bgzf_block) {
      if (within_member_) {
        written += read_member(output.subspan(written));
      } else if (!find_member()) {
        break;
      } else if (!read_blocks(output, written)) {
        start_member(states_[0]);
        within_member_ = true;
      }
    }
  }

 private:
  bool find_member() {
    if (starts_like_gzip(source_.peek(2))) return true;
    // Tapes and archives pad files with zeros.
    for (Bytes rest; !(rest = source_.peek(input_piece)).empty(); source_.skip(rest.size())) {
      if (rest.size() == 1 && rest[0] == 0x1F) throw InvalidData("the gzip stream is cut short");
      if (std::ranges::any_of(rest, [](std::uint8_t byte) { return byte != 0; })) {
        throw InvalidData("bytes that are not gzip follow the gzip stream");
      }
    }
    if (needs_end_block_) throw InvalidData("the BGZF stream is cut short: it lacks its end block");
    return false;
  }

  size_t read_member(Output output) {
    inflate_state& state = states_[0];
    const Bytes input = source_.peek(input_piece);
    if (!inflate(state, input, output)) throw InvalidData("the gzip stream is corrupt");
    source_.skip(input.size() - state.avail_in);
    within_member_ = state.block_state != ISAL_BLOCK_FINISH;
    if (within_member_ && state.avail_out == output.size() && state.avail_in == input.size()) {
      throw InvalidData("the gzip stream is cut short");
    }
    return output.size() - state.avail_out;
  }

  /// Returns false if no whole BGZF block comes next.
  bool read_blocks(Output output, size_t& written) {
    std::vector<std::pair<Bytes, Output>> blocks;
    if (bgzf_size(source_.peek(18)) == 0) return false;
    const Bytes input = source_.peek(std::max(largest_bgzf_block, (output.size() - written) / 2));
    size_t used = 0;
    for (size_t size = 0;
         (size = bgzf_size(input.subspan(used))) != 0 && size <= input.size() - used;
         used += size) {
      const size_t length = little_endian(input.subspan(used + size - 4, 4));
      if (length > output.size() - written) break;
      blocks.emplace_back(input.subspan(used, size), output.subspan(written, length));
      written += length;
      needs_end_block_ = length != 0;
    }
    std::vector<char> is_corrupt(blocks.size());
    pool_.run(blocks.size(), [&](size_t i, unsigned worker) {
      inflate_state& state = states_[worker];
      start_member(state);
      if (!inflate(state, blocks[i].first, blocks[i].second) ||
          state.block_state != ISAL_BLOCK_FINISH || state.avail_in != 0 || state.avail_out != 0) {
        is_corrupt[i] = 1;
      }
    });
    if (const auto first = std::ranges::find(is_corrupt, 1); first != is_corrupt.end()) {
      written = blocks[first - is_corrupt.begin()].second.data() - output.data();
      throw InvalidData("a BGZF block is corrupt");
    }
    source_.skip(used);
    return !blocks.empty();
  }

  ByteSource& source_;
  ThreadPool pool_;
  std::vector<inflate_state> states_;
  bool within_member_ = false;
  bool needs_end_block_ = false;
};

class ZstdDecoder final : public Decoder {
 public:
  explicit ZstdDecoder(ByteSource& source)
      : source_(source), context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
    if (!context_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, 31);  // as `zstd --long=31` writes
  }

  void read(Output output, size_t& written) override {
    ZSTD_outBuffer target{output.data(), output.size(), 0};
    while (target.pos < target.size) {
      const Bytes input = source_.peek(input_piece);
      if (input.empty() && !within_frame_) break;
      ZSTD_inBuffer from{input.data(), input.size(), 0};
      const size_t before = target.pos;
      const size_t status = ZSTD_decompressStream(context_.get(), &target, &from);
      if (ZSTD_isError(status) != 0) {
        throw InvalidData(fmt::format("the zstd stream is corrupt: {}", ZSTD_getErrorName(status)));
      }
      source_.skip(from.pos);
      written = target.pos;
      within_frame_ = status != 0;
      if (input.empty() && target.pos == before && within_frame_)
        throw InvalidData("the zstd stream is cut short");
    }
  }

 private:
  ByteSource& source_;
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_;
  bool within_frame_ = false;
};

class DecodedSource final : public ByteSource {
 public:
  DecodedSource(std::unique_ptr<Decoder> decoder, size_t piece) : decoder_(std::move(decoder)) {
    for (Buffer* buffer : {&ahead_, &behind_}) buffer->extend(std::max(piece, largest_bgzf_block));
    read_ahead();
  }

  Bytes peek(size_t count) override {
    if (ready_.size() - begin_ < count && next_.valid())
      ready_.remove_front(std::exchange(begin_, 0));
    while (ready_.size() - begin_ < count && next_.valid()) {
      const size_t size = next_.get();
      std::swap(ahead_, behind_);
      if (size != 0 && !fault_) read_ahead();
      ready_.append(behind_.bytes().first(size));
    }
    if (ready_.size() - begin_ < count && fault_) std::rethrow_exception(fault_);
    return ready_.bytes().subspan(begin_, std::min(count, ready_.size() - begin_));
  }

  void skip(size_t count) override { begin_ += count; }
  size_t bytes_before_fault() const override { return ready_.size() - begin_; }

 private:
  void read_ahead() {
    next_ = run_beside([this] {
      size_t written = 0;
      try {
        decoder_->read(ahead_.bytes(), written);
      } catch (const InvalidData&) {
        fault_ = std::current_exception();
      }
      return written;
    });
  }

  std::unique_ptr<Decoder> decoder_;
  Buffer ahead_;  // the decoder fills this while the other is copied
  Buffer behind_;
  Buffer ready_;
  size_t begin_ = 0;
  std::exception_ptr fault_;  // read only while no thread is ahead
  std::future<size_t> next_;  // last, since it waits for the thread that uses the others
};

}  // namespace

bool starts_like_zstd(Bytes bytes) {
  const std::uint32_t magic = bytes.size() < 4 ? 0 : little_endian(bytes.first(4));
  return magic == ZSTD_MAGICNUMBER ||
         (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

bool starts_like_gzip(Bytes bytes) {
  return bytes.size() >= 2 && bytes[0] == 0x1F && bytes[1] == 0x8B;
}

std::unique_ptr<ByteSource> decompress(ByteSource& source, unsigned threads, size_t piece) {
  const Bytes start = source.peek(4);
  if (starts_like_gzip(start))
    return std::make_unique<DecodedSource>(std::make_unique<GzipDecoder>(source, threads), piece);
  if (starts_like_zstd(start))
    return std::make_unique<DecodedSource>(std::make_unique<ZstdDecoder>(source), piece);
  return nullptr;
}

}  // namespace warpwheel::detail
