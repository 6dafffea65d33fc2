// The fields of a record that come from the read itself: its name, letters and qualities.
#pragma once

#include "align/read_batch.hpp"
#include "backend/host_loops.hpp"
#include "io/input/byte_source.hpp"
#include "text/byte_lanes.hpp"

namespace warpwheel::detail {

inline u32 flag_if(bool holds, SamRecord::Flag flag) { return holds ? u32{flag} : 0; }

inline std::string_view encoded_bases(const AlignedPart& part, size_t i) {
  return as_text(part.batch->bases.bytes().subspan(part.info(i).first_base, part.info(i).length));
}

/// Sets `letters` to the read as it lies on one strand, in A, C, G, T and N.
inline void orient_letters(const AlignedPart& part, size_t i, bool is_reverse,
                           std::string& letters) {
  letters.resize(part.info(i).length);
  const u8 complement = is_reverse ? 3 : 0;
  map_lanes(encoded_bases(part, i), is_reverse, letters.data(), [=](ByteLanes bytes) {
    const ByteLanes code = (bytes ^ complement) & 3;
    const ByteLanes known = code < 2    ? 'A' + code + code
                            : code == 2 ? lanes_of('G')
                                        : lanes_of('T');
    return bytes < ReadBase::unknown ? known : lanes_of('N');
  });
}

/// The result may lie in `scratch`.
inline std::string_view oriented_qualities(const Read& read, bool is_reverse,
                                           std::string& scratch) {
  if (!is_reverse) return read.qualities;
  scratch.resize(read.qualities.size());
  map_lanes(read.qualities, true, scratch.data(), std::identity());
  return scratch;
}

/// Returns a name that SAM allows, which may lie in `scratch`.
inline std::string_view valid_name(std::string_view name, const Read& read, bool may_have_blanks,
                                   std::string& scratch) {
  constexpr size_t longest = 254;
  name = name.substr(0, longest);
  if (name.empty()) return scratch = std::to_string(read.number);
  if (name[0] != '@' && !may_have_blanks) return name;
  scratch = name;
  if (name[0] == '@') scratch[0] = '_';  // the line would read as a header
  for (char& c : scratch) c = static_cast<char>(max_of<u8>(c, ' '));
  return scratch;
}

/// Starts to fetch what the records of a read need.
WW_INLINE void prefetch_read(const AlignedPart& part, size_t i, const IndexContents& index) {
  if (i + reads_ahead >= part.size()) return;
  const ReadResult& result = part.result(i);
  const LargeVector<AlignmentRecord>& reports = part.aligned->reports;
  prefetch(&part.read(i + reads_ahead));
  prefetch(&part.result(i + reads_ahead));
  prefetch(reports.data() + min_of<size_t>(result.first_report + reads_ahead, reports.size()));
  prefetch_text(part.read(i).header);
  prefetch_text(part.read(i).qualities);
  prefetch_text(encoded_bases(part, i));
  if (result.reports == 0) return;
  prefetch(&index.bases[reports[result.first_report].alignment.begin() / 32]);
  prefetch(&index.bases[reports[result.first_report].alignment.end() / 32]);
}

}  // namespace warpwheel::detail
