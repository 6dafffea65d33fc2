// Any bytes are parsed as a container or refused, and no block lies outside them.
#include <cstdlib>

#include "formats/container.hpp"
#include "support/memory_source.hpp"
#include "warpwheel/error.hpp"

namespace {

void parse(std::string_view file) {
  using namespace warpwheel;
  try {
    test::MemorySource source(file);
    detail::ContainerReader reader(source);
    size_t total = 0;
    while (const auto block = reader.next_block()) {
      total += std::vector(block->transform.begin(), block->transform.end()).size();
      if (block->transform.empty() || block->transform.size() > reader.header().block_size ||
          total > file.size())
        std::abort();
    }
  } catch (const InvalidData&) {
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  using warpwheel::detail::ContainerFraming;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  parse(bytes);
  // Mutation cannot forge checksums, so the first two words also go in as sealed lengths.
  std::array<std::uint64_t, 2> lengths{};
  if (size < sizeof lengths) return 0;
  std::memcpy(lengths.data(), data, sizeof lengths);
  std::string file;
  const auto add = [&](const auto& part) { file.append(part.begin(), part.end()); };
  ContainerFraming framing;
  add(ContainerFraming::header({lengths[0], size % 2 == 0}));
  add(framing.begin_block(lengths[1]));
  add(bytes.substr(sizeof lengths));
  add(framing.end_block({lengths[1], 0, 0}));
  add(framing.end());
  parse(file);
  return 0;
}
