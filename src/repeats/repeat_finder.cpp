#include "repeats/repeat_finder.hpp"

#include "backend/host_loops.hpp"
#include "host/collectives.hpp"
#include "host/large_vector.hpp"
#include "repeats/grouping.hpp"
#include "repeats/key_filter.hpp"
#include "warpwheel/error.hpp"

namespace warpwheel::detail {
namespace {

constexpr size_t listed_passages = 32;
/// Each reading of the files counts as this part of a job's progress.
constexpr double reading_fraction = 0.3;

/// Goes through the batches of the files that this MPI rank owns.
class BatchCursor {
 public:
  BatchCursor(Documents& documents, size_t first_file, unsigned rank)
      : file(first_file), documents_(documents), rank_(rank) {
    open();
  }

  bool at_end() const { return file == documents_.files(); }
  void advance() {
    if (!pieces.empty()) return void(pieces = documents_.next_batch());
    ++file;
    open();
  }

  size_t file;
  std::span<const Piece> pieces;  // empty once at the end of each file

 private:
  void open() {
    while (!at_end() && documents_.owner(file) != rank_) ++file;
    if (at_end()) return;
    documents_.open(file);
    pieces = documents_.next_batch();
  }

  Documents& documents_;
  unsigned rank_;
};

/// One thread's state during the first reading of the files.
struct alignas(64) Scanner {
  SuperwindowCutter cutter;
  KeyDealer dealer;
  std::vector<Superwindow> superwindows = {};
  u64 documents = 0;
  u64 bytes = 0;

  void deal(ItemList& items) {
    dealer.deal(superwindows, items);
    superwindows.clear();
  }
};

}  // namespace

std::span<const Superwindow> JoinedBatch::within(const Piece& piece) const {
  const auto at = [&](u64 offset) {
    return std::ranges::lower_bound(superwindows, file_start + offset, {}, &Superwindow::position);
  };
  return {at(piece.offset), at(piece.end())};
}

RepeatFinder::RepeatFinder(Documents& documents, const RepeatRule& rule, RepeatResources& resources,
                           Monitor& monitor)
    : documents_(documents), rule_(rule), resources_(resources), monitor_(monitor) {
  if (documents.files() > Positions::most_files) throw InvalidArgument("too many input files");
  monitor.stage("read");
  std::unique_ptr<Shuffle> keys = deal_keys();
  monitor.stage("filter");
  const std::unique_ptr<Shuffle> candidates = shuffle_by_position();
  group_in_levels(
      resources, std::move(keys), KeyDealer::most_buckets, *candidates,
      [&](u32 level) { return KeyFilter(positions_, resources.table_bytes(), level); },
      [](KeyFilter& /*filter*/) {});
  monitor.stage("fetch");
  std::unique_ptr<Shuffle> texts = fetch_texts(*candidates);
  monitor.stage("compare");
  match_windows(std::move(texts));
  drop_slab_pages(spare_slabs_, resources.pool);
}

std::unique_ptr<Shuffle> RepeatFinder::make_shuffle(u64 highest_key, Shuffle::Owner owner) {
  return std::make_unique<Shuffle>(highest_key, resources_.shuffle_bytes(), resources_.folder,
                                   resources_.pool, resources_.team, std::move(owner),
                                   &spare_slabs_);
}

std::unique_ptr<Shuffle> RepeatFinder::shuffle_by_position() {
  return make_shuffle(positions_.starts.back(), [this](u64 position) {
    return documents_.owner(positions_.file_of(position));
  });
}

std::unique_ptr<Shuffle> RepeatFinder::deal_keys() {
  Team& team = resources_.team;
  auto keys = make_shuffle(KeyDealer::most_buckets, [&](u64 bucket) { return bucket % team.size; });
  const u64 fitting = resources_.table_bytes() / 4 / KeyDealer::item_length / sizeof(Superwindow);
  const u64 buckets = std::clamp<u64>(allreduce_min(team, fitting), 2, KeyDealer::most_buckets);
  std::vector<Scanner> scanners(resources_.pool.size(),
                                {{rule_.window_length, 0}, {static_cast<u32>(buckets), 0}});
  std::vector<ItemList> lists;
  std::vector<u64> lengths(documents_.files() + 1);
  for (BatchCursor batch(documents_, 0, team.rank); !batch.at_end(); batch.advance()) {
    if (batch.pieces.empty()) continue;
    lengths[batch.file] = batch.pieces.back().end();
    lists.resize(max_of(lists.size(), batch.pieces.size()));
    const u64 counts = batch.file < rule_.reference_files ? 0 : 1;
    documents_.for_pieces([&](size_t i, unsigned worker) {
      const Piece& piece = batch.pieces[i];
      Scanner& own = scanners[worker];
      for (Document next{0, piece.offset, {}}; next.end < piece.end();) {
        next = documents_.document_at(piece, next.end, worker);
        if (!next.text) continue;
        own.cutter.cut(*next.text, Positions::sparse(batch.file, next.offset), own.superwindows);
        own.documents += counts;
        own.bytes += counts * next.text->size();
      }
      if (own.superwindows.size() >= KeyDealer::item_length * buckets) own.deal(lists[i]);
    });
    keys->add(lists);
    monitor_.progress(reading_fraction * documents_.fraction_read());
  }
  lists.resize(scanners.size());
  resources_.pool.run(scanners.size(),
                      [&](size_t i, unsigned /*worker*/) { scanners[i].deal(lists[i]); });
  keys->add(lists);
  keys->finish();
  for (const Scanner& scanner : scanners) {
    documents_read_ += scanner.documents;
    bytes_read_ += scanner.bytes;
  }
  positions_.starts = allreduce_sum(team, lengths);
  std::exclusive_scan(positions_.starts.begin(), positions_.starts.end(), positions_.starts.begin(),
                      u64{0});
  return keys;
}

void RepeatFinder::join(Shuffle& sorted, size_t first_file, double first_fraction,
                        const std::function<void(const JoinedBatch&)>& visit) {
  BatchCursor batch(documents_, first_file, resources_.team.rank);
  LargeVector<Superwindow> held;
  const auto finish_batch = [&] {
    visit({batch.file, positions_.starts[batch.file], batch.pieces, held});
    monitor_.progress(first_fraction + reading_fraction * documents_.fraction_read());
    held.clear();
    batch.advance();
  };
  sorted.drain([&](std::span<const SortItem> items) {
    for (; !items.empty(); finish_batch()) {
      if (batch.at_end()) throw FileError("an input changed while it was read");
      if (batch.pieces.empty()) continue;
      const u64 end = positions_.starts[batch.file] + batch.pieces.back().end();
      const size_t count = std::ranges::lower_bound(items, end, {}, &SortItem::key) - items.begin();
      const size_t first = held.size();
      held.resize(first + count);
      for_ranges(resources_.pool, count, 4096, [&](size_t from, size_t to) {
        visit_items(items, from, to,
                    [&](size_t i) { held[first + i] = items[i].value<Superwindow>(); });
      });
      items = items.subspan(count);
      if (items.empty()) return;
    }
  });
  while (!batch.at_end()) finish_batch();
}

std::unique_ptr<Shuffle> RepeatFinder::fetch_texts(Shuffle& candidates) {
  Team& team = resources_.team;
  auto texts = make_shuffle(highest_superwindow_key, [&](u64 key) { return key / 2 % team.size; });
  std::vector<ItemList> lists;
  join(candidates, 0, 0.35, [&](const JoinedBatch& batch) {
    if (batch.superwindows.empty()) return;
    lists.resize(max_of(lists.size(), batch.pieces.size()));
    documents_.for_pieces([&](size_t i, unsigned worker) {
      Document document{0, 0, {}};
      for (const Superwindow& own : batch.within(batch.pieces[i])) {
        const u64 offset = own.position - batch.file_start;
        if (offset >= document.end)
          document = documents_.document_at(batch.pieces[i], offset, worker);
        const size_t size = own.windows + rule_.window_length - 1;
        if (!document.text || offset - document.offset + size > document.text->size())
          throw FileError("an input changed while it was read");
        add_superwindow(own, document.text->substr(offset - document.offset, size), 1,
                        batch.file < rule_.reference_files, lists[i]);
      }
    });
    texts->add(lists);
  });
  texts->finish();
  return texts;
}

void RepeatFinder::match_windows(std::unique_ptr<Shuffle> texts) {
  marks_ = shuffle_by_position();
  Tally tally;
  group_in_levels(
      resources_, std::move(texts), highest_superwindow_key, *marks_,
      [&](u32 level) { return WindowMatcher(rule_, resources_.table_bytes(), level); },
      [&](WindowMatcher& matcher) {
        for (const CountedWindow& window : matcher.tally.windows()) tally.offer(window);
      });
  const std::span<const CountedWindow> own = tally.windows();
  std::vector<CountedWindow> all(Tally::capacity * resources_.team.size);
  std::ranges::copy(own, all.begin());
  concatenate(resources_.team, std::span(all), own.size());
  Tally overall;
  for (const CountedWindow& window : all) overall.offer(window);
  passages_ = overall.passages(rule_.window_length, listed_passages);
}

void RepeatFinder::read_marked(const std::function<void(const JoinedBatch&)>& visit) {
  join(*marks_, rule_.reference_files, 1 - reading_fraction, visit);
}

void RepeatFinder::drain_marks(const std::function<void(const Superwindow&)>& visit) {
  marks_->drain([&](std::span<const SortItem> items) {
    visit_items(items, 0, items.size(), [&](size_t i) { visit(items[i].value<Superwindow>()); });
  });
}

}  // namespace warpwheel::detail
