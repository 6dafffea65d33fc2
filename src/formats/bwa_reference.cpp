#include "formats/bwa_reference.hpp"

#include <array>
#include <atomic>
#include <charconv>
#include <limits>

#include "backend/host_loops.hpp"
#include "io/input/input_file.hpp"
#include "warpwheel/device.hpp"
#include "warpwheel/error.hpp"

namespace warpwheel::detail::bwa {
namespace {

class IndexPart {
 public:
  explicit IndexPart(const std::string& path)
      : file_(path), rest_(as_text(file_.take(std::numeric_limits<size_t>::max()))) {}

  void require(bool holds) const {
    if (!holds)
      throw InvalidData(
          file_.name() +
          ": the bwa index is damaged or cut short, or its files do not belong together");
  }
  /// Reads a number, and the separator after it.
  u64 number() {
    u64 value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    const auto digits = static_cast<size_t>(end - rest_.data());
    require(error == std::errc() && digits < rest_.size() && value < max_text_length);
    rest_.remove_prefix(digits + 1);
    return value;
  }
  std::string_view rest_of_line() {
    const std::string_view line = rest_.substr(0, rest_.find('\n'));
    require(line.size() < rest_.size());
    rest_.remove_prefix(line.size() + 1);
    return line;
  }
  std::string_view rest() const { return rest_; }

 private:
  InputFile file_;
  std::string_view rest_;
};

/// Sets the headers and the letters' offsets.
void read_records(IndexPart& ann, Sequences& records) {
  constexpr std::string_view no_comment = " (null)";
  const u64 length = ann.number();
  const u64 count = ann.number();
  ann.rest_of_line();
  for (u64 r = 0; r < count; ++r) {
    ann.number();
    std::string_view header = ann.rest_of_line();
    if (header.ends_with(no_comment)) header.remove_suffix(no_comment.size());
    records.headers.text.append(bytes_of_text(header));
    records.headers.add_end(records.headers.text.size());
    const u64 start = ann.number();
    ann.require(start == records.letters.offsets().back());
    records.letters.add_end(start + ann.number());
    ann.rest_of_line();
  }
  ann.require(records.letters.offsets().back() == length);
}

void restore_holes(IndexPart& amb, size_t records, std::span<char> letters) {
  amb.require(amb.number() == letters.size() && amb.number() == records);
  for (u64 holes = amb.number(); holes > 0; --holes) {
    const u64 start = amb.number();
    const u64 length = amb.number();
    const std::string_view letter = amb.rest_of_line();
    amb.require(start + length <= letters.size() && letter.size() == 1);
    std::ranges::fill(letters.subspan(start, length), letter[0]);
  }
}

/// The transforms' headers count the A of both strands, which are the A and T of the .pac file.
void check_bases(const std::string& prefix, const IndexPart& pac, std::span<const char> letters,
                 ThreadPool& pool) {
  std::atomic<u64> weak = 0;
  for_ranges(pool, letters.size(), size_t{1} << 20, [&](size_t begin, size_t end) {
    weak += std::ranges::count_if(letters.subspan(begin, end - begin),
                                  [](char c) { return (c == 'A') | (c == 'T'); });
  });
  for (const auto& [ending, count_at] : {std::pair{".bwt", 8U}, std::pair{".bwt.2bit.64", 16U}}) {
    if (!is_file(prefix + ending)) continue;
    const IndexPart transform(prefix + ending);
    std::array<u64, 4> up_to{};  // how many symbols are at most A, C, G and T
    transform.require(transform.rest().size() >= count_at + sizeof up_to);
    std::memcpy(up_to.data(), transform.rest().data() + count_at, sizeof up_to);
    pac.require(up_to[0] == weak && up_to[3] == 2 * letters.size());
  }
}

}  // namespace

Sequences read_reference(const std::string& prefix, ThreadPool& pool) {
  IndexPart ann(prefix + ".ann");
  IndexPart amb(prefix + ".amb");
  const IndexPart pac(prefix + ".pac");
  Sequences records;
  read_records(ann, records);
  const u64 length = records.letters.offsets().back();
  const std::span<const u8> packed = bytes_of_text(pac.rest());
  pac.require(packed.size() == length / 4 + 2 && packed.back() == length % 4);
  records.letters.text.extend(length);
  const std::span<char> letters = records.letters.text.as<char>();
  for_ranges(pool, length, size_t{1} << 20, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) letters[i] = "ACGT"[packed[i / 4] >> (6 - i % 4 * 2) & 3];
  });
  check_bases(prefix, pac, letters, pool);
  restore_holes(amb, records.letters.size(), letters);
  return records;
}

}  // namespace warpwheel::detail::bwa
