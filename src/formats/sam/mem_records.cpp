// Makes records with bwa mem's flags and tags.
#include <fmt/format.h>

#include "align/pairing.hpp"
#include "formats/sam/bam_tags.hpp"
#include "formats/sam/edits.hpp"
#include "formats/sam/read_fields.hpp"
#include "formats/sam/record_builder.hpp"

namespace warpwheel::detail {

class RecordBuilder::MemPiece {
 public:
  MemPiece(const RecordBuilder& builder, const AlignedPart& part, const Consume& consume)
      : builder_(builder),
        policy_(static_cast<const MemPolicy&>(builder.policy_)),
        mem_(policy_.options()),
        part_(part),
        consume_(consume) {}

  /// Adds the records of a single read, or of a first mate and its second.
  void add_fragment(size_t i) {
    const bool is_pair = part_.read(i).role == Role::first_mate;
    std::string_view name = mem_name_in(part_.read(i).header);
    if (is_pair && differ_in_dot_number(name, mem_name_in(part_.read(i + 1).header)))
      name.remove_suffix(2);
    name_ = valid_name(name.substr(0, first_blank(name)), part_.read(i), false, made_name_);
    describe(i, is_pair ? i + 1 : i, reads_[0]);
    if (!is_pair) return add_records(reads_[0], nullptr);
    describe(i + 1, i, reads_[1]);
    add_records(reads_[0], reads_.data() + 1);
    add_records(reads_[1], reads_.data());
  }

 private:
  using enum SamRecord::Flag;

  struct Hit {
    const AlignmentRecord* report;
    const Standing* standing;
    SamPlace place;
    u32 quality;
    Edits edits;

    const Alignment& alignment() const { return report->alignment; }
    u32 distance() const { return edits.mismatches + edits.gapped_bases; }
  };

  /// A read with its hits, the primary first. The buffers are reused from one read to the next.
  struct Described {
    size_t index;
    std::span<Hit> hits;
    std::vector<Hit> slots;
    std::array<std::string, 2> strands;  // each is empty until it is needed
  };

  std::string_view letters_of(Described& read, bool is_reverse) const {
    std::string& letters = read.strands[is_reverse ? 1 : 0];
    if (letters.empty()) orient_letters(part_, read.index, is_reverse, letters);
    return letters;
  }
  bool is_alt(const Hit& hit) const { return policy_.settings.mem.is_alt(hit.alignment().record); }

  void describe(size_t i, size_t mate, Described& read) {
    const AlignedReads& aligned = *part_.aligned;
    const ReadResult& result = part_.result(i);
    read.index = i;
    for (std::string& letters : read.strands) letters.clear();
    if (read.slots.size() < result.reports) read.slots.resize(result.reports);
    read.hits = std::span(read.slots).first(result.reports);
    order_.clear();
    for (u32 k = 0; k < result.reports; ++k) order_.push_back(result.first_report + k);
    if (order_.size() > 2)
      std::ranges::sort(std::span(order_).subspan(1), {},
                        [&](u32 report) { return aligned.standings[report].order; });
    for (u32 k = 0; k < result.reports; ++k) {
      Hit& hit = read.hits[k];
      hit.report = &aligned.reports[order_[k]];
      const Standing& standing = *(hit.standing = &aligned.standings[order_[k]]);
      const Alignment& alignment = hit.alignment();
      hit.place = builder_.header_.place_of(alignment.record, alignment.begin());
      hit.edits.describe(*hit.report, aligned.indels, letters_of(read, alignment.is_reverse),
                         builder_.index_, Edits::Style::leftmost_gaps);
      hit.quality = 0;
      if (standing.kind != Standing::part) continue;
      hit.quality = policy_.mapping_quality(
          alignment, standing,
          standing.pair_lead == no_score ? nullptr
                                         : &aligned.standings[part_.result(mate).first_report]);
      if (!mem_.keeps_part_qualities && !mem_.five_prime_primary && !is_alt(hit))
        hit.quality = min_of(hit.quality, read.hits[0].quality);
    }
  }

  void add_records(Described& read, const Described* mate) {
    if (read.hits.empty() && builder_.options_.unaligned) add_record(read, nullptr, mate);
    for (const Hit& hit : read.hits) {
      if (hit.standing->kind != Standing::unwritten) add_record(read, &hit, mate);
    }
  }

  /// `own` is null if the read is not aligned, and `mate` if it is single.
  void add_record(Described& read, const Hit* own, const Described* mate) {
    const Read& given = part_.read(read.index);
    const Hit* const partner = mate == nullptr || mate->hits.empty() ? nullptr : mate->hits.data();
    // An unaligned read takes the place and the strand of its mate.
    const Hit* const placed = own != nullptr ? own : partner;
    const bool is_reverse = placed != nullptr && placed->alignment().is_reverse;
    SamRecord record;
    record.name = name_;
    record.flags = flag_if(own == nullptr, unaligned) | flag_if(is_reverse, reverse);
    if (placed != nullptr) record.place = placed->place;
    record.letters = letters_of(read, is_reverse);
    record.qualities = oriented_qualities(given, is_reverse, qualities_);
    if (mate != nullptr) {
      const Hit* const other = partner != nullptr ? partner : own;
      record.flags |= paired | (given.role == Role::first_mate ? first_mate : second_mate) |
                      flag_if(part_.result(read.index).pairing == Pairing::concordant, proper) |
                      flag_if(partner == nullptr, mate_unaligned) |
                      flag_if(other != nullptr && other->alignment().is_reverse, mate_reverse);
      if (other != nullptr) record.mate_place = other->place;
    }
    if (own != nullptr) {
      record.mapping_quality = own->quality;
      record.cigar = own->edits.cigar;
      if (own != read.hits.data()) demote(*own, record);
      if (partner != nullptr && partner->place.sequence == own->place.sequence) {
        const i64 ahead = five_prime_end(partner->alignment()) - five_prime_end(own->alignment());
        record.template_length = ahead + (ahead > 0 ? 1 : ahead < 0 ? -1 : 0);
      }
    }
    record.tags = tags_of(read, own, partner);
    record.comment = trailing_tags(given, own);
    consume_(record, read.index);
  }

  /// Turns a record into one that is not the read's primary.
  void demote(const Hit& own, SamRecord& record) {
    const bool is_part = own.standing->kind == Standing::part;
    record.flags |= is_part && !mem_.parts_are_secondary ? supplementary : secondary;
    if (!is_part) record.letters = record.qualities = {};
    if (mem_.soft_clips || is_alt(own)) return;
    constexpr u32 soft = SamRecord::cigar_letters.find('S');
    constexpr u32 hard = SamRecord::cigar_letters.find('H');
    cigar_ = own.edits.cigar;
    for (u32& operation : cigar_) operation += operation % 16 == soft ? hard - soft : 0;
    record.cigar = cigar_;
    const Alignment& alignment = own.alignment();
    for (std::string_view* const text : {&record.letters, &record.qualities}) {
      if (!text->empty())
        *text = text->substr(0, alignment.read_end()).substr(alignment.read_begin());
    }
  }

  static void spell_cigar(const Hit& hit, TextBuffer& text) {
    for (const u32 operation : hit.edits.cigar)
      text.add(operation >> 4, SamRecord::cigar_letters[operation & 15]);
  }
  static char strand_of(const Hit& hit) { return hit.alignment().is_reverse ? '-' : '+'; }

  void spell_other_hits(const Described& read, const Hit& own) {
    for (const Hit& hit : read.hits) {
      if (&hit != &own && hit.standing->kind == Standing::part) {
        parts_.add(hit.place.name, ',', hit.place.position, ',', strand_of(hit), ',');
        spell_cigar(hit, parts_);
        parts_.add(',', hit.quality, ',', hit.distance(), ';');
      }
      if (hit.standing->listed_by == own.standing->order) {
        rivals_.add(hit.place.name, ',', strand_of(hit), hit.place.position, ',');
        spell_cigar(hit, rivals_);
        rivals_.add(',', hit.distance(), ';');
      }
    }
  }

  std::span<const SamTag> tags_of(const Described& read, const Hit* own, const Hit* partner) {
    SamTag* next = tags_.data();
    const auto number = [&](const char* name, i64 value) {
      *next++ = {{name[0], name[1]}, 'i', value, {}};
    };
    const auto text = [&](const char* name, std::string_view value, char type = 'Z') {
      if (!value.empty()) *next++ = {{name[0], name[1]}, type, 0, value};
    };
    if (own != nullptr) {
      number("NM", own->distance());
      text("MD", as_text(own->edits.md.bytes()));
    }
    mate_cigar_.clear();
    if (partner != nullptr) spell_cigar(*partner, mate_cigar_);
    text("MC", as_text(mate_cigar_.bytes()));
    number("AS", own != nullptr ? own->alignment().score() : 0);
    const bool is_part = own != nullptr && own->standing->kind == Standing::part;
    if (own == nullptr || is_part) number("XS", is_part ? own->standing->rival_score : 0);
    text("RG", builder_.options_.read_group);
    if (!is_part) return {tags_.data(), next};
    parts_.clear();
    rivals_.clear();
    spell_other_hits(read, *own);
    text("SA", as_text(parts_.bytes()));
    if (const double better = own->standing->alt_score; better != 0)
      text("pa", alt_share_ = fmt::format("{:.3f}", own->alignment().score() / better), 'f');
    text("XA", as_text(rivals_.bytes()));
    return {tags_.data(), next};
  }

  /// Returns the read's comment and the reference's, as SAM tags. A comment that is not SAM tags
  /// becomes the value of one.
  std::string_view trailing_tags(const Read& read, const Hit* own) {
    comment_.clear();
    const auto add_as_value = [&](std::string_view tag, std::string_view value) {
      comment_.append(comment_.empty() ? "" : "\t").append(tag);
      for (const u8 c : value) comment_ += static_cast<char>(max_of<u8>(c, ' '));
    };
    if (builder_.options_.appends_comments) {
      const std::string_view comment =
          without_leading_blanks(read.header.substr(first_blank(read.header)));
      parsed_.clear();
      if (add_comment_as_bam_tags(comment, parsed_) && !comment.ends_with('\t')) {
        comment_ = comment;
      } else {
        add_as_value("BC:Z:", comment);
      }
    }
    if (own != nullptr && !builder_.comments_.empty()) {
      const std::string& comment = builder_.comments_[own->alignment().record];
      if (!comment.empty()) add_as_value("XR:Z:", comment);
    }
    return comment_;
  }

  const RecordBuilder& builder_;
  const MemPolicy& policy_;
  const MemOptions& mem_;
  const AlignedPart& part_;
  const Consume& consume_;
  std::array<Described, 2> reads_;
  std::string_view name_;
  std::string made_name_;
  std::string qualities_;
  std::string comment_;
  std::string alt_share_;
  std::vector<u32> order_;
  std::vector<u32> cigar_;
  TextBuffer mate_cigar_;
  TextBuffer parts_;
  TextBuffer rivals_;
  TextBuffer parsed_;
  std::array<SamTag, 9> tags_{};
};

void RecordBuilder::build_as_mem(const AlignedPart& part, size_t begin, size_t end,
                                 const Consume& consume) const {
  MemPiece piece(*this, part, consume);
  size_t i = last_where(part.size(), [&](size_t read) { return part.first_slot(read) <= begin; });
  if (part.first_slot(i) < begin) ++i;
  for (; i < part.size() && part.first_slot(i) < end; ++i) {
    prefetch_read(part, i + reads_ahead, index_);
    if (part.read(i).role != Role::second_mate) piece.add_fragment(i);
  }
}

}  // namespace warpwheel::detail
