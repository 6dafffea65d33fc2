// A record of the reference with one strand of a query: the plane in which an alignment lies.
#pragma once

#include <span>
#include <string_view>

#include "warpwheel/nucmer.hpp"
#include "wga/leg.hpp"

namespace warpwheel::detail::wga {

/// The letters of the record and of the strand that lie before a place.
struct Point {
  i64 reference;
  i64 query;

  i64 diagonal() const { return reference - query; }
  i64 antidiagonal() const { return reference + query; }
  Point operator+(Point other) const { return {reference + other.reference, query + other.query}; }
  Point operator-(Point other) const { return {reference - other.reference, query - other.query}; }
  Point operator*(i64 factor) const { return {reference * factor, query * factor}; }
  /// Whether an alignment can go from here to `other`.
  bool precedes(Point other) const { return reference <= other.reference && query <= other.query; }
  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the 0 in the generated comparison.
  auto operator<=>(const Point&) const = default;
};

/// A rectangle in the plane of a record pair.
struct Box {
  Point begin;
  Point end;

  Point size() const { return end - begin; }
};

struct PairNumber {
  u32 strand;  // twice the query's number, plus one for its reverse complement
  u32 record;

  u32 query() const { return strand / 2; }
  bool is_reverse() const { return strand % 2 == 1; }
  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the 0 in the generated comparison.
  auto operator<=>(const PairNumber&) const = default;
};

/// A maximal match, or the part of it that does not overlap the one before it in its cluster.
struct Anchor {
  PairNumber pair;
  Point begin;
  i64 length;

  Point end() const { return begin + Point{length, length}; }
};

/// A gap, at the point where it starts. Its length is as in an AlignmentGap.
struct PlacedGap {
  Point begin;
  i64 length;
};

/// The letters that a gap takes.
inline Point extent_of_gap(i64 length) { return length > 0 ? Point{length, 0} : Point{0, -length}; }

class RecordPair {
 public:
  RecordPair(std::string_view reference, std::string_view query, bool is_reverse)
      : reference_(reference), query_(query), is_reverse_(is_reverse) {}

  Point end() const {
    return {static_cast<i64>(reference_.size()), static_cast<i64>(query_.size())};
  }

  /// Writes the letters of a leg that leaves `from`, as a Leg has them around `middle`.
  void lay_out(Point from, bool is_backward, const LegShape& shape, u8* middle) const;

  /// Calls visit(offset, is_equal) for each of the `length` columns after `from` that does not hold
  /// a matching A, C, G or T.
  template <class Visit>
  void for_unmatched(Point from, i64 length, const Visit& visit) const {
    for (i64 at = 0; (at += matches_after(from + Point{at, at}, length - at)) < length; ++at)
      visit(at, are_equal(from + Point{at, at}));
  }

 private:
  /// Counts the matching columns in a row, up to `most`.
  i64 matches_after(Point from, i64 most) const;
  bool are_equal(Point at) const;

  std::string_view reference_;
  std::string_view query_;
  bool is_reverse_;
};

/// The letters of a record that a tandem array takes.
struct TandemArray {
  size_t record;
  i64 begin;
  i64 end;

  /// Its place on the reverse complement of a record of this length.
  TandemArray reversed(i64 length) const { return {record, length - end, length - begin}; }
};

/// An array of a record with one of a strand, named by the point where both begin.
struct ArrayPair {
  PairNumber pair;
  Point begin;

  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the 0 in the generated comparison.
  auto operator<=>(const ArrayPair&) const = default;
};

struct Genomes {
  std::span<const NamedSequence> reference;
  std::span<const NamedSequence> queries;
  std::span<const TandemArray> reference_arrays = {};
  std::span<const TandemArray> query_arrays = {};
  std::span<const ArrayPair> thinned = {};  // in order

  RecordPair operator[](PairNumber pair) const {
    return {reference[pair.record].letters, queries[pair.query()].letters, pair.is_reverse()};
  }
};

}  // namespace warpwheel::detail::wga
