#include "io/reserved_output.hpp"

#include <algorithm>

#include "io/host.hpp"

namespace warpwheel::detail {

ReservedOutput::ReservedOutput(OutputFile& file, size_t size, unsigned threads)
    : file_(file), bytes_(run_beside([&file, size, threads] {
        constexpr size_t bytes_for_a_thread = size_t{16} << 20;
        const std::span<std::uint8_t> bytes = file.extend(size);
        if (size > bytes_for_a_thread && size <= host_memory().free_bytes / 8) {
          ThreadPool pool(std::min<size_t>(threads / 4 + 1, size / bytes_for_a_thread));
          touch_pages(bytes, pool);
        }
        return bytes;
      })) {}

void ReservedOutput::finish() {
  bytes();
  finished_ = run_beside([this] { file_.flush(); });
}

void ReservedOutput::wait() {
  if (finished_.valid()) finished_.get();
}

}  // namespace warpwheel::detail
