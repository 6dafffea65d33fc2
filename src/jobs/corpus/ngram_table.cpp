#include "jobs/corpus/ngram_table.hpp"

#include <fmt/format.h>

#include <bit>

#include "backend/host_loops.hpp"
#include "jobs/transform/row_output.hpp"

namespace warpwheel::detail {
namespace {

/// Returns little-endian tokens as integers that compare as the tokens' bytes do.
template <class Token>
std::span<const u8> swap_bytes(std::span<const u8> bytes, Buffer& copy, ThreadPool& pool) {
  const std::span<const Token> tokens = view_as<const Token>(bytes);
  const std::span<Token> swapped = view_as<Token>(copy.extend(bytes.size()));
  for_ranges(pool, tokens.size(), 1 << 18, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i)
      swapped[i] = static_cast<Token>(__builtin_bswap32(tokens[i]) >> (32 - 8 * sizeof(Token)));
  });
  return copy.bytes();
}

template <class Position>
void store_entries(std::span<const u8> positions, unsigned token_bytes, unsigned width, u8* entry) {
  const std::span<const Position> all = view_as<const Position>(positions);
  for (size_t i = 0; i < all.size(); ++i, entry += width) {
    const u64 offset = u64{all[i]} * token_bytes;
    // One wide store is quicker, and the next entry overwrites its surplus.
    if (width * (all.size() - i) >= sizeof offset) {
      std::memcpy(entry, &offset, sizeof offset);
    } else {
      std::memcpy(entry, &offset, width);
    }
  }
}

}  // namespace

void require_tokens(const std::string& tokens_path, const std::string& offsets_path,
                    unsigned token_bytes) {
  constexpr size_t looked_at = 1000;
  InputFile file(tokens_path);
  const std::string_view tokens = as_text(file.peek(file.size()));
  std::vector<u64> starts{0};
  if (is_file(offsets_path)) {
    InputFile offsets(offsets_path);
    const auto known = view_as<const u64>(offsets.peek(looked_at * sizeof(u64)));
    if (!known.empty()) starts.assign(known.begin(), known.end());
  }
  if (starts.size() < looked_at) starts.push_back(tokens.size());
  bool fits = !tokens.empty() && tokens.size() % token_bytes == 0;
  bool fits_wider = token_bytes < 4 && is_file(offsets_path);
  for (size_t i = 0; fits && i + 1 < starts.size(); ++i) {
    const std::string_view document =
        tokens.substr(min_of<u64>(starts[i], tokens.size()), starts[i + 1] - starts[i]);
    const size_t separator = min_of(document.find_first_not_of('\xFF'), document.size());
    fits = separator >= token_bytes && starts[i] % token_bytes == 0;
    fits_wider &= separator >= 2 * size_t{token_bytes} && document.size() % (2 * token_bytes) == 0;
  }
  if (fits && !fits_wider) return;
  throw InvalidData(fmt::format("{}: it is not documents of {}-bit tokens, each after a separator",
                                file.name(), 8 * token_bytes));
}

Stats write_ngram_table(const std::string& tokens_path, const std::string& shown_path,
                        unsigned token_bytes, OutputFile& table, const Options& options) {
  FileJob job({tokens_path}, options, shown_path);
  job.input.require_within_limit();
  std::span<const u8> bytes = job.input.peek(job.input.size());
  const u64 count = bytes.size() / token_bytes;
  const auto width = static_cast<unsigned>(ceil_div<u64>(std::bit_width(bytes.size() - 1), 8));
  const u32 position_bytes = count > u64{1} << 32 ? 8 : 4;
  Buffer swapped;
  std::span<u8> entries;
  job.start({bytes.size()}, count * width, [&] {
    if (token_bytes == 2) bytes = swap_bytes<u16>(bytes, swapped, job.pool);
    if (token_bytes == 4) bytes = swap_bytes<u32>(bytes, swapped, job.pool);
    entries = job.touched(table.extend(count * width));
  });
  Destination rows{entries.data()};
  if (token_bytes != 1 || width != position_bytes) {
    rows = {.visit = [&](size_t offset, std::span<const u8> positions) {
      (position_bytes == 4 ? store_entries<u32>
                           : store_entries<u64>)(positions, token_bytes, width,
                                                 entries.data() + offset / position_bytes * width);
    }};
  }
  if (width != 0)
    job.forward(
        {.text = {bytes.data(), count, 8 * token_bytes}, .suffix_array = {rows, position_bytes}});
  OutputSet none({});
  return job.commit(none, [&] { table.flush(); });
}

}  // namespace warpwheel::detail
