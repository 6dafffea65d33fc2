#include "bindings.hpp"

namespace warpwheel::python {
namespace {

/// The documents' bytes and offsets.
using Texts = std::tuple<Input, Input>;

DocumentList documents_of(const Texts& texts) {
  const auto& [bytes, offsets] = texts;
  return {{static_cast<const char*>(bytes.data()), bytes.nbytes()},
          items_of<const std::uint64_t>(offsets)};
}

struct RangeInBothUnits {
  std::uint64_t document;
  std::uint64_t start;
  std::uint64_t end;
  std::uint64_t byte_start;
  std::uint64_t byte_end;
};

std::vector<RangeInBothUnits> count_characters(const DocumentList& documents,
                                               std::span<const RepeatedRange> ranges) {
  std::vector<RangeInBothUnits> counted;
  RangeInBothUnits last{};
  for (const auto [document, begin, end] : ranges) {
    if (document != last.document) last = {};
    const char* const text = documents.bytes.data() + documents.offsets[document];
    const auto characters = [&](std::uint64_t from, std::uint64_t to) -> std::uint64_t {
      return std::count_if(text + from, text + to, [](char c) { return (c & 0xC0) != 0x80; });
    };
    const std::uint64_t start = last.end + characters(last.byte_end, begin);
    counted.push_back(last = {document, start, start + characters(begin, end), begin, end});
  }
  return counted;
}

RawItems find_repeats(const Texts& texts, const std::optional<Texts>& against,
                      std::uint64_t min_length, std::optional<int> keep,
                      const Placement& placement) {
  const DocumentList documents = documents_of(texts);
  const auto references = against ? std::optional(documents_of(*against)) : std::nullopt;
  const RepeatOptions repeats{min_length,
                              keep ? std::optional(static_cast<Keep>(*keep)) : std::nullopt};
  return as_raw([&] {
    const Unlocked unlocked;
    return count_characters(documents,
                            repeated_ranges(documents, repeats, references, options_of(placement)));
  }());
}

}  // namespace

void bind_corpus(nb::module_& module) {
  module.def("find_repeats", find_repeats, nb::arg(), nb::arg().none(), nb::arg(), nb::arg().none(),
             nb::arg());
}

}  // namespace warpwheel::python
