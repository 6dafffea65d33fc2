// Makes records with bowtie2's flags and tags.
#include <algorithm>

#include "formats/sam/edits.hpp"
#include "formats/sam/read_fields.hpp"
#include "formats/sam/record_builder.hpp"

namespace warpwheel::detail {
namespace {

using enum SamRecord::Flag;

constexpr u32 unknown_quality = 255;

/// Returns whether a comment starts like XY:i:1. Any other comment becomes the value of a tag.
bool starts_with_tag(std::string_view comment) {
  return comment.size() > 4 && comment[2] == ':' && comment[4] == ':' &&
         std::string_view("AifZHB").find(comment[3]) != std::string_view::npos;
}

}  // namespace

class RecordBuilder::Bowtie2Piece {
 public:
  Bowtie2Piece(const RecordBuilder& builder, const AlignedPart& part, size_t begin, size_t end,
               const Consume& consume)
      : header_(builder.header_),
        index_(builder.index_),
        policy_(static_cast<const AlignPolicy&>(builder.policy_)),
        options_(builder.options_),
        part_(part),
        begin_(begin),
        end_(end),
        consume_(consume) {}

  void add_single(size_t i) {
    slot_ = part_.first_slot(i);
    add_own_reports(i, nullptr);
  }

  void add_pair(size_t i) {
    slot_ = part_.first_slot(i);
    if (result(i).pairing != Pairing::none) {
      for (u32 k = 0; k < result(i).reports; ++k) {
        add_record(i, report(i, k), report(i + 1, k), k);
        add_record(i + 1, report(i + 1, k), report(i, k), k);
      }
      return;
    }
    const size_t leader = result(i).reports == 0 && result(i + 1).reports != 0 ? i + 1 : i;
    const size_t other = 2 * i + 1 - leader;
    add_own_reports(leader, report(other, 0));
    add_own_reports(other, report(leader, 0));
  }

 private:
  const ReadResult& result(size_t i) const { return part_.result(i); }
  const AlignmentRecord* report(size_t i, u32 k) const {
    return k < result(i).reports ? &part_.aligned->reports[result(i).first_report + k] : nullptr;
  }
  size_t mate_of(size_t i) const { return part_.read(i).role == Role::first_mate ? i + 1 : i - 1; }
  SamPlace place_of(const AlignmentRecord* report) const {
    if (report == nullptr) return {};
    return header_.place_of(report->alignment.record, report->alignment.begin());
  }

  void add_own_reports(size_t i, const AlignmentRecord* mate) {
    for (u32 k = 0; k < max_of(result(i).reports, 1U); ++k) add_record(i, report(i, k), mate, k);
  }

  /// `own` and `mate` are null if they are not aligned.
  void add_record(size_t i, const AlignmentRecord* own, const AlignmentRecord* mate, u32 k) {
    const size_t slot = slot_++;
    if (slot < begin_ || slot >= end_ || (own == nullptr && !options_.unaligned)) return;
    const Read& read = part_.read(i);
    const bool is_reverse = own != nullptr && own->alignment.is_reverse;
    orient_letters(part_, i, is_reverse, letters_);
    SamRecord record;
    record.name = record_name(i);
    record.flags = flags_of(i, own, mate) | flag_if(k != 0, secondary);
    record.place = place_of(own != nullptr ? own : mate);
    if (own != nullptr) {
      edits_.describe(
          *own, part_.aligned->indels, letters_, index_,
          options_.match_operators ? Edits::Style::match_operators : Edits::Style::plain);
      record.mapping_quality = k != 0 ? unknown_quality : quality_of(i, *own, mate);
      record.cigar = edits_.cigar;
    }
    if (read.role != Role::single) {
      record.mate_place = place_of(mate != nullptr ? mate : own);
      if (result(i).pairing != Pairing::none && own->alignment.record == mate->alignment.record)
        record.template_length = fragment_length(i, own->alignment, mate->alignment);
    }
    if (k == 0 || options_.secondary_sequences) {
      record.letters = letters_;
      record.qualities = read.qualities.empty() ? qualities_.assign(letters_.size(), 'I')
                                                : oriented_qualities(read, is_reverse, qualities_);
    }
    record.tags = tags_of(i, own, mate);
    if (options_.appends_comments) record.comment = comment_of(read);
    consume_(record, i);
  }

  std::string_view name_of(const Read& read) const {
    return options_.whole_names ? read.header : read.header.substr(0, first_blank(read.header));
  }

  std::string_view record_name(size_t i) {
    const Read& read = part_.read(i);
    std::string_view name = name_of(read);
    if (read.role != Role::single) {
      const bool is_numbered =
          has_dot_number(name) && differ_in_dot_number(name, name_of(part_.read(mate_of(i))));
      name = is_numbered ? name.substr(0, name.size() - 2) : without_slash_number(name);
    }
    return valid_name(name, read, options_.whole_names, name_);
  }

  u32 flags_of(size_t i, const AlignmentRecord* own, const AlignmentRecord* mate) const {
    const u32 flags = own == nullptr ? u32{unaligned} : flag_if(own->alignment.is_reverse, reverse);
    const Role role = part_.read(i).role;
    if (role == Role::single) return flags;
    return flags | paired | (role == Role::first_mate ? first_mate : second_mate) |
           flag_if(result(i).pairing == Pairing::concordant, proper) |
           (mate == nullptr ? u32{mate_unaligned}
                            : flag_if(mate->alignment.is_reverse, mate_reverse));
  }

  u32 quality_of(size_t i, const AlignmentRecord& own, const AlignmentRecord* mate) const {
    const i32 second = policy_.knows_second() ? result(i).second : no_score;
    if (policy_.reports_several() && second == no_score) return unknown_quality;
    const ReadInfo& info = part_.info(i);
    if (result(i).pairing == Pairing::none)
      return policy_.mapping_quality(own.alignment.score(), second, info.min_score, info.length);
    const ReadInfo& other = part_.info(mate_of(i));
    return policy_.mapping_quality(i64{own.alignment.score()} + mate->alignment.score(), second,
                                   i64{info.min_score} + other.min_score,
                                   info.length + other.length);
  }

  i64 fragment_length(size_t i, const Alignment& own, const Alignment& mate) const {
    const auto left = [&](const Alignment& a) {
      return static_cast<i64>(a.begin()) - (options_.lengths_count_clips ? a.read_begin() : 0);
    };
    const auto right = [&](const Alignment& a, size_t read) {
      return static_cast<i64>(a.end()) +
             (options_.lengths_count_clips ? part_.info(read).length - a.read_end() : 0);
    };
    const i64 length =
        max_of(right(own, i), right(mate, mate_of(i))) - min_of(left(own), left(mate));
    const bool is_first = part_.read(i).role == Role::first_mate;
    const bool leads = left(own) != left(mate)             ? left(own) < left(mate)
                       : own.is_reverse != mate.is_reverse ? mate.is_reverse
                                                           : is_first != own.is_reverse;
    return leads ? length : -length;
  }

  std::span<const SamTag> tags_of(size_t i, const AlignmentRecord* own,
                                  const AlignmentRecord* mate) {
    SamTag* next = tags_.data();
    const auto number = [&](const char* name, i64 value) {
      *next++ = {{name[0], name[1]}, 'i', value, {}};
    };
    const auto text = [&](const char* name, std::string_view value) {
      if (!value.empty()) *next++ = {{name[0], name[1]}, 'Z', 0, value};
    };
    const Role role = part_.read(i).role;
    const Pairing pairing = result(i).pairing;
    if (own != nullptr) {
      number("AS", own->alignment.score());
      if (result(i).other_score != no_score && policy_.knows_second() &&
          (role == Role::single || pairing == Pairing::concordant))
        number("XS", result(i).other_score);
      number("XN", edits_.reference_ns);
      number("XM", edits_.mismatches);
      number("XO", edits_.gaps);
      number("XG", edits_.gapped_bases);
      number("NM", edits_.mismatches + edits_.gapped_bases);
      text("MD", as_text(edits_.md.bytes()));
      if (pairing != Pairing::none) number("YS", mate->alignment.score());
    }
    text("YT", {role == Role::single             ? "UU"
                : pairing == Pairing::concordant ? "CP"
                : pairing == Pairing::discordant ? "DP"
                                                 : "UP",
                2});
    if (part_.info(i).strands == 0)
      text("YF", policy_.filter_of(letters_.size(), std::ranges::count(letters_, 'N')));
    text("RG", options_.read_group);
    return {tags_.data(), next};
  }

  std::string_view comment_of(const Read& read) {
    const std::string_view comment =
        read.header.substr(min_of(read.header.size(), first_blank(read.header) + 1));
    if (comment.empty() || starts_with_tag(comment)) return comment;
    return comment_.assign("BC:Z:").append(comment);
  }

  const SamHeader& header_;
  const IndexContents& index_;
  const AlignPolicy& policy_;
  const SamOptions& options_;
  const AlignedPart& part_;
  size_t begin_;
  size_t end_;
  size_t slot_ = 0;
  const Consume& consume_;
  std::string name_;
  std::string letters_;
  std::string qualities_;
  std::string comment_;
  Edits edits_;
  std::array<SamTag, 12> tags_{};
};

void RecordBuilder::build_as_bowtie2(const AlignedPart& part, size_t begin, size_t end,
                                     const Consume& consume) const {
  run_tuned([&] {
    Bowtie2Piece piece(*this, part, begin, end, consume);
    size_t i = last_where(part.size(), [&](size_t read) { return part.first_slot(read) <= begin; });
    if (part.read(i).role == Role::second_mate) --i;
    for (; i < part.size() && part.first_slot(i) < end; ++i) {
      prefetch_read(part, i + reads_ahead, index_);
      if (part.read(i).role == Role::single) piece.add_single(i);
      if (part.read(i).role == Role::first_mate) piece.add_pair(i);
    }
  });
}

}  // namespace warpwheel::detail
