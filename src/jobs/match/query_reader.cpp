#include "jobs/match/query_reader.hpp"

#include "backend/host_loops.hpp"
#include "warpwheel/error.hpp"

namespace warpwheel::detail {

bool QueryReader::read_some() {
  if (!reader_) {
    if (next_path_ == paths_.size()) return false;
    file_.emplace(paths_[next_path_++]);
    reader_.emplace(*file_, file_->name(), pool_,
                    ReaderOptions{.keeps_headers = true, .fasta = {.takes_any_letter = true}});
    records_in_file_ = 0;
    file_has_letters_ = false;
  }
  const size_t records = pending_.letters.size();
  const size_t letters = pending_.letters.text.size();
  if (reader_->read_some(pending_)) {
    records_in_file_ += pending_.letters.size() - records;
    file_has_letters_ =
        file_has_letters_ ||
        as_text(pending_.letters.text.bytes()).find_first_not_of(white_space, letters) !=
            std::string_view::npos;
    return true;
  }
  file_->require_unchanged();
  if (records_in_file_ == 1 && !file_has_letters_)
    throw InvalidData(file_->name() + ": its only record is empty");
  reader_.reset();
  return true;
}

std::shared_ptr<RecordBatch> QueryReader::read(u64 symbols,
                                               const std::function<void(u64)>& on_growth) {
  const auto symbols_of = [&](size_t records) {
    return pending_.letters.offsets()[records] + records;
  };
  bool has_more = true;
  while (has_more &&
         (pending_.letters.size() < 2 || symbols_of(pending_.letters.size()) <= symbols)) {
    has_more = read_some();
    if (on_growth) on_growth(pending_.letters.text.size());
  }
  if (pending_.letters.size() == 0) return nullptr;
  // The last record may still grow.
  const size_t whole = pending_.letters.size() - (has_more ? 1 : 0);
  const size_t count =
      1 + last_where(whole, [&](size_t last) { return symbols_of(last + 1) <= symbols; });
  auto batch = std::make_shared<RecordBatch>();
  pending_.take_front(count, batch->sequences);
  batch->sequences.remove_blanks(pool_);
  batch->records.resize(count);
  for_ranges(pool_, count, 16384, [&](size_t begin, size_t end) {
    for (size_t r = begin; r < end; ++r)
      batch->records[r] = {batch->sequences.peer_name(r), batch->sequences.letters[r]};
  });
  return batch;
}

}  // namespace warpwheel::detail
