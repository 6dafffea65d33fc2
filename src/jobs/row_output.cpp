#include "jobs/row_output.hpp"

#include "backend/host_loops.hpp"

namespace warpwheel::detail {

RowOutput::RowOutput(FileJob& job, OutputFile& file, size_t bytes, bool in_order)
    : job_(job), file_(file), bytes_(bytes) {
  if (in_order || bytes == 0) return;
  if (job.team.is_alone()) {
    mapped_ = job.touched(file.map_next(bytes));
  } else {
    shared_ = file.share_next(bytes, job.team);
    // About the right pages. Another machine's must not be made dirty.
    const Team& team = job.team;
    if (shared_.file == nullptr || team.local_size != team.size || !job.has_room()) return;
    const size_t first = share_begin(team, team.rank, bytes);
    for_ranges(job.pool, share_begin(team, team.rank + 1, bytes) - first, size_t{4} << 20,
               [&](size_t begin, size_t end) {
                 shared_.window->populate(shared_.offset + first + begin, end - begin);
               });
  }
}

void RowOutput::fill(size_t offset, std::span<const u8> bytes) noexcept {
  try {
    OutputFile::Room room = shared_;
    room.offset += offset;
    room.fill(bytes);
  } catch (...) {
    std::call_once(failed_, [&] { failure_ = std::current_exception(); });
  }
}

Destination RowOutput::destination() {
  if (!mapped_.empty()) return {mapped_.data()};
  if (shared_.file != nullptr)
    return {.visit = [this](size_t offset, std::span<const u8> bytes) { fill(offset, bytes); }};
  const auto write = [this](std::span<const u8> bytes) {
    if (on_streamed) on_streamed(bytes);
    file_.write(bytes);
  };
  return relay_.emplace(job_.team, Destination{.write = write}).destination();
}

std::span<const u8> RowOutput::finish() {
  if (failure_) std::rethrow_exception(failure_);
  if (relay_) relay_->finish(job_.pool);
  if (shared_.file == nullptr) return mapped_;
  const size_t offset = std::exchange(shared_, {}).offset;
  written_ = file_.end_sharing(offset + bytes_, job_.team);
  return written_.bytes().subspan(offset);
}

}  // namespace warpwheel::detail
