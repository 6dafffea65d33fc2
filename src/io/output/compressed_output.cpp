#include "io/output/compressed_output.hpp"

#include <bzlib.h>
#include <lzma.h>
#include <zstd.h>

#include "io/output/bgzf_output.hpp"

namespace warpwheel::detail {
namespace {

using Uncompressed = std::span<const std::uint8_t>;

class GzipOutput final : public CompressedOutput {
 public:
  GzipOutput(OutputFile& file, ThreadPool& pool)
      : blocks_(file, pool), batch_bytes_(pool.size() * (size_t{1} << 20)) {}

  void write(Uncompressed bytes) override {
    blocks_.add(bytes);
    if ((waiting_ += bytes.size()) < batch_bytes_) return;
    blocks_.flush();
    waiting_ = 0;
  }
  void finish() override { blocks_.finish(); }

 private:
  BgzfOutput blocks_;
  size_t batch_bytes_;
  size_t waiting_ = 0;
};

/// Runs a library's encoder, which fails only for want of memory.
class StreamOutput : public CompressedOutput {
 public:
  void write(Uncompressed bytes) final {
    while (!bytes.empty()) step(bytes, false);
  }
  void finish() final {
    for (Uncompressed none; !step(none, true);) {
    }
  }

 protected:
  explicit StreamOutput(OutputFile& file) : file_(file) {}
  /// Moves both spans past the bytes that it uses. Returns whether the stream has ended.
  virtual bool encode(Uncompressed& source, std::span<std::uint8_t>& target, bool is_last) = 0;
  static void require(bool succeeded) {
    if (!succeeded) throw std::bad_alloc();
  }

 private:
  bool step(Uncompressed& source, bool is_last) {
    std::span<std::uint8_t> target = buffer_;
    const bool has_ended = encode(source, target, is_last);
    file_.write({buffer_.data(), target.data()});
    return has_ended;
  }

  OutputFile& file_;
  std::vector<std::uint8_t> buffer_ = std::vector<std::uint8_t>(size_t{256} << 10);
};

class ZstdOutput final : public StreamOutput {
 public:
  static constexpr size_t thread_bytes = size_t{8} << 20;

  ZstdOutput(OutputFile& file, unsigned threads) : StreamOutput(file) {
    require(context_ != nullptr);
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_nbWorkers, static_cast<int>(threads));
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_jobSize, 2 << 20);
  }

 private:
  bool encode(Uncompressed& source, std::span<std::uint8_t>& target, bool is_last) override {
    ZSTD_inBuffer from{source.data(), source.size(), 0};
    ZSTD_outBuffer to{target.data(), target.size(), 0};
    const size_t left =
        ZSTD_compressStream2(context_.get(), &to, &from, is_last ? ZSTD_e_end : ZSTD_e_continue);
    require(ZSTD_isError(left) == 0);
    source = source.subspan(from.pos);
    target = target.subspan(to.pos);
    return left == 0;
  }

  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
};

class Bzip2Output final : public StreamOutput {
 public:
  explicit Bzip2Output(OutputFile& file) : StreamOutput(file) {
    require(BZ2_bzCompressInit(&stream_, 9, 0, 0) == BZ_OK);
  }
  Bzip2Output(const Bzip2Output&) = delete;
  Bzip2Output& operator=(const Bzip2Output&) = delete;
  ~Bzip2Output() override { BZ2_bzCompressEnd(&stream_); }

 private:
  bool encode(Uncompressed& source, std::span<std::uint8_t>& target, bool is_last) override {
    const size_t offered = std::min(source.size(), target.size());
    stream_.next_in = const_cast<char*>(reinterpret_cast<const char*>(source.data()));
    stream_.avail_in = static_cast<unsigned>(offered);
    stream_.next_out = reinterpret_cast<char*>(target.data());
    stream_.avail_out = static_cast<unsigned>(target.size());
    const int status = BZ2_bzCompress(&stream_, is_last ? BZ_FINISH : BZ_RUN);
    require(status >= 0);
    source = source.subspan(offered - stream_.avail_in);
    target = target.last(stream_.avail_out);
    return status == BZ_STREAM_END;
  }

  bz_stream stream_{};
};

class XzOutput final : public StreamOutput {
 public:
  static constexpr size_t thread_bytes = size_t{64} << 20;

  XzOutput(OutputFile& file, unsigned threads) : StreamOutput(file) {
    lzma_mt options{};
    options.threads = threads;
    options.preset = 3;
    options.check = LZMA_CHECK_CRC64;
    require(lzma_stream_encoder_mt(&stream_, &options) == LZMA_OK);
  }
  XzOutput(const XzOutput&) = delete;
  XzOutput& operator=(const XzOutput&) = delete;
  ~XzOutput() override { lzma_end(&stream_); }

 private:
  bool encode(Uncompressed& source, std::span<std::uint8_t>& target, bool is_last) override {
    stream_.next_in = source.data();
    stream_.avail_in = source.size();
    stream_.next_out = target.data();
    stream_.avail_out = target.size();
    const lzma_ret status = lzma_code(&stream_, is_last ? LZMA_FINISH : LZMA_RUN);
    require(status == LZMA_OK || status == LZMA_STREAM_END);
    source = source.last(stream_.avail_in);
    target = target.last(stream_.avail_out);
    return status == LZMA_STREAM_END;
  }

  lzma_stream stream_ = LZMA_STREAM_INIT;
};

}  // namespace

std::unique_ptr<CompressedOutput> compress(OutputFile& file, FileKind kind, size_t memory,
                                           ThreadPool& pool) {
  const auto threads = [&](size_t thread_bytes) {
    return static_cast<unsigned>(std::clamp<size_t>(memory / thread_bytes, 1, pool.size()));
  };
  switch (kind) {
    case FileKind::zstd:
      return std::make_unique<ZstdOutput>(file, threads(ZstdOutput::thread_bytes));
    case FileKind::bzip2:
      return std::make_unique<Bzip2Output>(file);
    case FileKind::xz:
      return std::make_unique<XzOutput>(file, threads(XzOutput::thread_bytes));
    default:
      return std::make_unique<GzipOutput>(file, pool);
  }
}

}  // namespace warpwheel::detail
