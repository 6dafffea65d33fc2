// The text that is sorted for matches: a separator, the reference's records with a separator
// between each two, and a stop; then the queries' strands, each followed by a stop.
//
// The codes rise in mummer's order of suffixes: the reference's letters, its wildcard, the
// separator, the stop. A query's letter that can match nothing is a stop too.
#pragma once

#include "match/match_request.hpp"
#include "text/joined_records.hpp"
#include "warpwheel/matches.hpp"

namespace warpwheel::detail {

inline u8 lower_case(u32 byte) { return byte >= 'A' && byte <= 'Z' ? byte | 0x20 : byte; }

/// MUMmer's complement of a letter in lower case.
inline u8 complement_letter(u8 letter) {
  constexpr std::string_view pairs = "atcgrymkbvdhssww";
  const size_t at = pairs.find(static_cast<char>(letter));
  return at == std::string_view::npos ? 'n' : pairs[at ^ 1];
}

/// Some strands of a list of queries. Strands are numbered in the order of their output.
struct QueryStrands {
  Strands wanted;
  u64 first;
  JoinedRecords joined;

  u64 query_of(u64 strand) const { return wanted == Strands::both ? strand / 2 : strand; }
  bool is_reverse(u64 strand) const {
    return wanted == Strands::both ? strand % 2 == 1 : wanted == Strands::reverse;
  }
  u64 strand_of(const Match& match) const {
    return wanted == Strands::both ? 2 * match.query + (match.reverse ? 1 : 0) : match.query;
  }
  u64 end() const { return first + joined.size(); }
};

/// The length of the reference's part of the text.
inline u64 joined_length(std::span<const NamedSequence> reference) {
  u64 length = 1;
  for (const NamedSequence& record : reference) length += record.letters.size() + 1;
  return length;
}

class MatchText {
 public:
  MatchText(std::span<const NamedSequence> reference, const MatchOptions& matching,
            ThreadPool& pool);

  const JoinedRecords& reference() const { return reference_; }

  /// Chooses the strands from `first` on: as many as fit in `most` symbols, and at least one.
  QueryStrands plan(std::span<const NamedSequence> queries, u64 first, u64 most) const;
  /// Writes the strands into the text, in place of the previous ones. Returns nothing if no match
  /// is possible.
  std::optional<MatchRequest> frame(std::span<const NamedSequence> queries,
                                    const QueryStrands& strands, ThreadPool& pool);

 private:
  MatchOptions matching_;
  JoinedRecords reference_{1};
  Array<u8, 256> forward_codes_{};  // for a query's letters
  Array<u8, 256> reverse_codes_{};
  u8 letters_ = 0;
  u8 stop_ = 0;
  u64 reference_letters_ = 0;
  Buffer text_;
};

}  // namespace warpwheel::detail
