#include "io/compress.hpp"

#include <isa-l/igzip_lib.h>

#include <memory>
#include <vector>

#include "warpwheel/error.hpp"

namespace warpwheel::detail {

std::string gzip_member(std::span<const std::uint8_t> bytes) {
  std::string member(bytes.size() + bytes.size() / 8 + 1024, '\0');
  std::vector<std::uint8_t> scratch(ISAL_DEF_LVL2_DEFAULT);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->gzip_flag = IGZIP_GZIP;
  stream->end_of_stream = 1;
  stream->level = 2;
  stream->level_buf = scratch.data();
  stream->level_buf_size = scratch.size();
  stream->next_in = const_cast<std::uint8_t*>(bytes.data());
  stream->avail_in = bytes.size();
  stream->next_out = reinterpret_cast<std::uint8_t*>(member.data());
  stream->avail_out = member.size();
  if (isal_deflate_stateless(stream.get()) != COMP_OK) throw Error("gzip compression failed");
  member.resize(stream->total_out);
  return member;
}

}  // namespace warpwheel::detail
