#include "jobs/align/record_sorter.hpp"

#include <unistd.h>

#include "backend/host_loops.hpp"
#include "host/async.hpp"
#include "host/resources.hpp"
#include "io/input/byte_source.hpp"
#include "warpwheel/error.hpp"

namespace warpwheel::detail {
namespace {

constexpr size_t items_per_piece = 1024;

size_t record_bytes(const SortItem& item) { return item.size - sizeof(u64); }

}  // namespace

void RecordSorter::require_valid(const AlignSorting& sorting) {
  if (sorting.memory && *sorting.memory < least_sort_memory)
    throw InvalidArgument("--sort-memory must be at least 4M");
  if (!sorting.temporary_folder.empty()) const TemporaryFile trial(sorting.temporary_folder);
}

RecordSorter::RecordSorter(const AlignSorting& sorting, const IndexContents& index,
                           const RecordBuilder& builder, RecordWriter& writer, BamIndex* bam_index,
                           ThreadPool& pool)
    : builder_(builder),
      writer_(writer),
      bam_index_(bam_index),
      pool_(pool),
      unplaced_position_(index.record_starts[index.records()]),
      memory_(sorting.memory.value_or(max_of(host_memory().free_bytes / 2, least_sort_memory))),
      record_pieces_(std::clamp<size_t>(memory_ >> 23, pool.size(), 16 * pool.size())),
      note_pieces_(record_pieces_.size()) {
  const std::string folder = temporary_folder(sorting.temporary_folder, writer.file().folder());
  // For reads of the usual lengths, the notes need a sixth of the memory.
  const size_t for_notes = marks_duplicates(sorting) ? memory_ / 6 : 0;
  if (for_notes != 0) marker_.emplace(index, sorting.optical_distance, for_notes, folder, pool);
  records_.emplace(2 * unplaced_position_ + 1, memory_ - for_notes, folder, pool);
}

u64 RecordSorter::key_of(const SamRecord& record) const {
  const SamPlace& place = record.place;
  const u64 position =
      place.sequence < 0 ? unplaced_position_
                         : builder_.header().sequences()[place.sequence].start + place.position - 1;
  return 2 * position + ((record.flags & SamRecord::reverse) != 0 ? 1 : 0);
}

void RecordSorter::add(const AlignedPart& part) {
  constexpr size_t grain = AlignedPart::slots_per_piece;
  for (size_t first = 0; first < part.slots(); first += record_pieces_.size() * grain) {
    const size_t pieces = min_of(record_pieces_.size(), ceil_div(part.slots() - first, grain));
    std::vector<DuplicateMetrics> counts(pieces);
    pool_.run(pieces, [&](size_t piece, unsigned /*worker*/) {
      ItemList& records = record_pieces_[piece];
      ItemList& notes = note_pieces_[piece];
      records.clear();
      notes.clear();
      const size_t begin = first + piece * grain;
      builder_.build(part, begin, begin + grain, [&](const SamRecord& record, size_t read) {
        records.bytes.add(raw(unit_number(part, read)));
        add_bam_record(record, records.bytes);
        records.close_item(key_of(record));
        if (marker_) DuplicateMarker::note(record, part, read, notes, counts[piece]);
      });
    });
    records_->add(std::span(record_pieces_).first(pieces));
    if (marker_) marker_->add(std::span(note_pieces_).first(pieces), counts);
  }
  units_ = part.batch->first_read + part.first + part.size();
}

std::string_view RecordSorter::copy_marked(const SortItem& item, char* target) const {
  std::string_view record = item.bytes();
  const auto unit = take_raw<u64>(record);
  std::ranges::copy(record, target);
  if (marker_ && marker_->is_duplicate(unit)) {
    auto fields = take_raw<BamFields>(record);
    if ((fields.flags & (SamRecord::unaligned | SamRecord::secondary | SamRecord::supplementary)) ==
        0)
      fields.flags |= SamRecord::duplicate;
    std::memcpy(target, &fields, sizeof fields);
  }
  return {target, record_bytes(item)};
}

void RecordSorter::write_bam(std::span<const SortItem> items, BgzfOutput& bam) {
  const u64 start = bam.offset();
  char* const target = reinterpret_cast<char*>(bam.extend(offsets_.back()).data());
  intervals_.resize(items.size());
  for_ranges(pool_, items.size(), items_per_piece, [&](size_t begin, size_t end) {
    visit_items(items, begin, end, [&](size_t i) {
      intervals_[i] = interval_of(copy_marked(items[i], target + offsets_[i]));
    });
  });
  const auto index_records = [&] {
    for (size_t i = 0; bam_index_ != nullptr && i < items.size(); ++i)
      bam_index_->add(intervals_[i], start + offsets_[i], start + offsets_[i + 1]);
  };
  std::future<void> indexed = run_async(index_records, pool_.size() != 1);
  bam.flush();
  indexed.get();
}

void RecordSorter::write_other(std::span<const SortItem> items) {
  const auto format = [&](size_t begin, size_t end, TextBuffer& bytes) {
    BamRecordReader reader(builder_.header());
    TextBuffer scratch;
    visit_items(items, begin, end, [&](size_t i) {
      const std::string_view record = copy_marked(items[i], scratch.reserve(items[i].size));
      writer_.takes_bam() ? bytes.add(record) : writer_.add(reader.read(record), bytes);
    });
  };
  writer_.write(items.size(), format, items_per_piece);
}

void RecordSorter::finish(Monitor& monitor) {
  record_pieces_.clear();
  note_pieces_.clear();
  if (marker_) {
    monitor.progress(0);
    monitor.stage("mark duplicates");
    marker_->decide(units_, monitor);
  }
  monitor.progress(0);
  monitor.stage("sort");
  const size_t step_bytes = min_of<size_t>(memory_ / 4, pool_.size() * (size_t{8} << 20));
  size_t done = 0;
  records_->drain([&](std::span<const SortItem> items) {
    // No line of progress is drawn during "write", which would mix with records on a terminal.
    monitor.stage(isatty(writer_.file().descriptor()) != 0 ? "write" : "write sorted");
    while (!items.empty()) {
      offsets_.assign(1, 0);
      for (size_t i = 0; i < items.size() && offsets_.back() < step_bytes; ++i)
        offsets_.push_back(offsets_.back() + record_bytes(items[i]));
      const auto step = items.first(offsets_.size() - 1);
      writer_.bam_stream() != nullptr ? write_bam(step, *writer_.bam_stream()) : write_other(step);
      items = items.subspan(step.size());
      done += step.size();
      monitor.progress(static_cast<double>(done) / static_cast<double>(records_->size()));
    }
  });
}

}  // namespace warpwheel::detail
