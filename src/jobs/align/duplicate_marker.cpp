#include "jobs/align/duplicate_marker.hpp"

#include <atomic>

#include "formats/sam/bam_tags.hpp"
#include "text/byte_lanes.hpp"

namespace warpwheel::detail {
namespace {

/// A fragment has this in place of a second end, which puts it after the pairs.
constexpr u64 no_end = UINT64_MAX;

struct Unit {
  u64 second_end;
  u64 number;
  u64 leader;  // the sort key of the record that breaks ties
  u64 lane;
  i32 tile;
  i32 x;
  i32 y;
  u16 score;
  u16 is_first_mate_reverse;

  /// Among rivals, the unit that is kept has the least rank.
  auto rank() const { return std::tuple(second_end, -i32{score}, tile, x, y, leader, number); }
};
static_assert(std::has_unique_object_representations_v<Unit>);

/// Clips may reach past a sequence, so each sequence is moved clear of its neighbours.
u64 unclipped_position(u64 record, u64 text_position) {
  return text_position + (2 * record + 1) * max_read_length;
}

/// Returns the sum of the qualities of 15 or more.
u32 sum_of_good(std::string_view qualities) {
  constexpr u8 least_good = '!' + 15;
  constexpr u64 even_bytes = 0x00FF00FF00FF00FF;
  u32 sum = 0;
  for (; qualities.size() >= byte_lanes; qualities.remove_prefix(byte_lanes)) {
    const ByteLanes own = load_lanes(qualities.data());
    const auto halves =
        std::bit_cast<std::array<u64, 2>>(own >= least_good ? own - '!' : ByteLanes{});
    // Two qualities fit a byte, and the product adds the four sums of two bytes.
    const u64 both = halves[0] + halves[1];
    sum += ((both & even_bytes) + (both >> 8 & even_bytes)) * 0x0001000100010001 >> 48;
  }
  for (const u8 letter : qualities) sum += letter >= least_good ? letter - '!' : 0;
  return sum;
}

struct AlignedRead {
  AlignedRead(const AlignedPart& part, size_t read) {
    const Alignment& own = part.aligned->reports[part.result(read).first_report].alignment;
    const u32 length = part.info(read).length;
    const u64 start = unclipped_position(own.record, 0);
    end = own.is_reverse ? 2 * (start + own.end() - 1 + length - own.read_end()) + 1
                         : 2 * (start + own.begin() - own.read_begin());
    sort_key = 2 * own.begin() + (own.is_reverse ? 1 : 0);
    const std::string_view qualities = part.read(read).qualities;
    const u32 sum = qualities.empty() ? length * ReadBase::best_quality : sum_of_good(qualities);
    score = min_of<u32>(sum, INT16_MAX / 2);
  }

  /// Ties follow the mate with the lesser 5' position, or else the one that comes first.
  auto lead_rank() const { return std::pair(end / 2, sort_key); }

  u64 end;  // twice the position, plus one if reverse
  u64 sort_key;
  u16 score;
};

}  // namespace

/// Collects the units under one end after another, and marks the losers.
class DuplicateMarker::Rivals {
 public:
  explicit Rivals(DuplicateMarker& marker) : marker_(marker) {}

  void add(const SortItem& note) {
    if (note.key != end_) settle();
    end_ = note.key;
    if (note.size == 0) return void(has_pair_ = true);
    std::memcpy(&units_.emplace_back(), note.data, sizeof(Unit));
  }

  bool is_at(u64 end) const { return end == end_; }

  void settle() {
    if (units_.size() > 1) std::ranges::sort(units_, {}, &Unit::rank);
    for (auto next = units_.begin(); next != units_.end();) {
      const auto first = next;
      while (next != units_.end() && next->second_end == first->second_end) ++next;
      first->second_end == no_end ? settle_fragments({first, next}) : settle_pairs({first, next});
    }
    units_.clear();
    has_pair_ = false;
  }

  const DuplicateMetrics& finish() {
    settle();
    metrics_.add_pair_sets(std::exchange(lone_pairs_, 0), 1, 0);
    return metrics_;
  }

 private:
  void mark(std::span<const Unit> losers) {
    for (const Unit& unit : losers) {
      std::atomic_ref(marker_.marks_[unit.number / 64])
          .fetch_or(u64{1} << unit.number % 64, std::memory_order_relaxed);
    }
  }

  void settle_pairs(std::span<const Unit> pairs) {
    has_pair_ = true;
    if (pairs.size() == 1) return void(++lone_pairs_);
    mark(pairs.subspan(1));
    u64 optical = 0;
    for (const u16 strand : {0, 1}) {
      spots_.clear();
      for (const Unit& pair : pairs) {
        if (pair.is_first_mate_reverse == strand)
          spots_.push_back({pair.lane, pair.tile, pair.x, pair.y});
      }
      optical += count_optical_duplicates(spots_, marker_.optical_distance_);
    }
    metrics_.add_pair_sets(1, pairs.size(), optical);
  }

  void settle_fragments(std::span<const Unit> fragments) {
    const std::span<const Unit> losers = fragments.subspan(has_pair_ ? 0 : 1);
    mark(losers);
    metrics_.fragments += fragments.size();
    metrics_.duplicate_fragments += losers.size();
  }

  DuplicateMarker& marker_;
  u64 end_ = no_end;
  bool has_pair_ = false;
  std::vector<Unit> units_;
  std::vector<FlowCellSpot> spots_;
  u64 lone_pairs_ = 0;
  DuplicateMetrics metrics_;
};

DuplicateMarker::DuplicateMarker(const IndexContents& index, u32 optical_distance, size_t memory,
                                 std::string temporary_folder, ThreadPool& pool)
    : optical_distance_(optical_distance),
      pool_(pool),
      notes_(2 * unclipped_position(index.records(), index.record_starts[index.records()]), memory,
             std::move(temporary_folder), pool) {}

void DuplicateMarker::note(const SamRecord& record, const AlignedPart& part, size_t read,
                           ItemList& notes, DuplicateMetrics& counts) {
  const auto has = [&](SamRecord::Flag flag) { return (record.flags & flag) != 0; };
  if (has(SamRecord::unaligned)) return void(++counts.unaligned);
  if (has(SamRecord::secondary) || has(SamRecord::supplementary)) return void(++counts.secondary);
  const bool is_pair = has(SamRecord::paired) && !has(SamRecord::mate_unaligned);
  if (is_pair && has(SamRecord::second_mate)) return;
  const AlignedRead own(part, read);
  const FlowCellSpot spot = FlowCellSpot::of(record.name);
  Unit unit{no_end,    unit_number(part, read), own.sort_key, spot.lane, spot.tile, spot.x, spot.y,
            own.score, has(SamRecord::reverse)};
  u64 first_end = own.end;
  if (is_pair) {
    const AlignedRead mate(part, read + 1);
    first_end = min_of(own.end, mate.end);
    unit.second_end = max_of(own.end, mate.end);
    unit.score += mate.score;
    if (mate.lead_rank() < own.lead_rank()) unit.leader = mate.sort_key;
    notes.close_item(unit.second_end);
  }
  notes.bytes.add(raw(unit));
  notes.close_item(first_end);
}

void DuplicateMarker::add(std::span<const ItemList> notes,
                          std::span<const DuplicateMetrics> counts) {
  notes_.add(notes);
  for (const DuplicateMetrics& part : counts) metrics_.add(part);
}

void DuplicateMarker::decide(u64 units, Monitor& monitor) {
  marks_.resize(units / 64 + 1);
  // The notes under one end may continue in the next call, so the last end stays open.
  Rivals open(*this);
  size_t done = 0;
  notes_.drain([&](std::span<const SortItem> notes) {
    monitor.progress(static_cast<double>(done) / static_cast<double>(notes_.size() + 1));
    done += notes.size();
    for (; !notes.empty() && open.is_at(notes[0].key); notes = notes.subspan(1)) open.add(notes[0]);
    if (notes.empty()) return;
    const auto start_of_end_at = [&](size_t i) -> size_t {
      const u64 end = notes[min_of(i, notes.size() - 1)].key;
      return std::ranges::lower_bound(notes, end, {}, &SortItem::key) - notes.begin();
    };
    constexpr size_t grain = 1 << 14;
    std::vector<DuplicateMetrics> counts(ceil_div(notes.size(), grain));
    pool_.run(counts.size(), [&](size_t piece, unsigned /*worker*/) {
      Rivals rivals(*this);
      visit_items(notes, start_of_end_at(piece * grain), start_of_end_at((piece + 1) * grain),
                  [&](size_t i) { rivals.add(notes[i]); });
      counts[piece] = rivals.finish();
    });
    for (const DuplicateMetrics& piece : counts) metrics_.add(piece);
    for (const SortItem& note : notes.subspan(start_of_end_at(notes.size()))) open.add(note);
  });
  metrics_.add(open.finish());
}

}  // namespace warpwheel::detail
