// Ranks that share a sort, played by threads, each with an engine of its own.
#include <barrier>
#include <filesystem>
#include <fstream>
#include <future>
#include <map>

#include "support/engines.hpp"
#include "warpwheel/files.hpp"

namespace warpwheel::test {
namespace {

class ThreadTeam final : public Team {
 public:
  struct Table {
    std::barrier<> meeting;
    std::span<std::byte> offered = {};
  };

  ThreadTeam(Table& table, unsigned own_rank, unsigned ranks) : table_(table) {
    rank = own_rank;
    size = ranks;
  }

  void broadcast(std::span<std::byte> bytes, unsigned owner) override {
    if (rank == owner) table_.offered = bytes;
    table_.meeting.arrive_and_wait();
    if (rank != owner) std::ranges::copy(table_.offered, bytes.begin());
    table_.meeting.arrive_and_wait();
  }

 private:
  Table& table_;
};

class Teams : public EngineTest {
 protected:
  /// Each rank has another amount of storage. Returns what they all do.
  u64 forward_together(const ForwardRequest& request, unsigned ranks) {
    ThreadTeam::Table table{std::barrier<>(ranks)};
    std::vector<std::future<u64>> results(ranks);
    for (unsigned rank = 0; rank < ranks; ++rank) {
      results[rank] = std::async(std::launch::async, [&, rank, own = request]() mutable {
        ThreadTeam team(table, rank, ranks);
        own.team = &team;
        Unreported monitor;
        return make_engine(
                   {(size_t{450} << 10) + 12 * (rank + request.cyclic) * request.text.length, 1,
                    tiny_tuning()})
            ->forward(own, monitor);
      });
    }
    const u64 first = results[0].get();
    for (unsigned rank = 1; rank < ranks; ++rank) EXPECT_EQ(results[rank].get(), first);
    return first;
  }
};

TEST_P(Teams, TheirPartsMakeTheWhole) {
  Random random(1);
  for (unsigned round = 0; round < 24 && in_time(); ++round) {
    const Text text = any_text(random, round == 0 ? 70000 : 20000);
    if (text.empty()) continue;
    const bool cyclic = round % 4 == 3;
    start(text.size(), {}, 8 << 20);
    Positions right(text.size());
    Positions right_lcp(text.size());
    forward({.text = symbols_of(text),
             .cyclic = cyclic,
             .suffix_array = rows_of(right),
             .lcp = rows_of(right_lcp)});
    ASSERT_TRUE(cyclic || right == sort_by_divsufsort(text));

    Positions positions(text.size(), ~0U);
    Positions lcp(text.size(), ~0U);
    forward_together({.text = symbols_of(text),
                      .cyclic = cyclic,
                      .suffix_array = rows_of(positions),
                      .lcp = rows_of(lcp)},
                     2 + round % 3);
    ASSERT_TRUE(positions == right && lcp == right_lcp) << round;
    Transform ours{Text(text.size(), 0xA5)};
    ours.primary = forward_together({symbols_of(text), cyclic, {ours.bytes.data()}}, 2 + round % 5);
    ASSERT_TRUE(ours == transform(text, cyclic)) << round;
  }
}

TEST_ON_ALL_ENGINES(Teams);

namespace fs = std::filesystem;

/// By name, of the files that so many ranks make of `input`.
std::map<fs::path, std::string> index_together(const fs::path& input,
                                               const IndexFileOptions& format, unsigned ranks) {
  const fs::path folder = input.parent_path() / "index";
  fs::create_directory(folder);
  ThreadTeam::Table table{std::barrier<>(ranks)};
  std::vector<std::future<void>> ended(ranks);
  for (unsigned rank = 0; rank < ranks; ++rank) {
    ended[rank] = std::async(std::launch::async, [&, rank] {
      ThreadTeam team(table, rank, ranks);
      index_file({input}, folder / "x", format,
                 {.device = Device{Device::Kind::cpu}, .threads = 1 + rank % 2, .team = &team});
    });
  }
  for (std::future<void>& rank : ended) rank.get();
  std::map<fs::path, std::string> files;
  for (const auto& file : fs::directory_iterator(folder))
    files[file.path().filename()] =
        (std::ostringstream() << std::ifstream(file.path()).rdbuf()).str();
  fs::remove_all(folder);
  return files;
}

TEST(TeamIndexes, EachRankWritesItsPartOfTheSameFiles) {
  const fs::path folder = testing::TempDir() + "team-" + std::to_string(getpid());
  fs::create_directory(folder);
  Random random(2);
  // Ranks with no rows, with less than a block, and with the end of a block or of a stretch.
  for (const size_t length :
       {1, 2, 5, 63, 64, 127, 191, 192, 383, 700, 1535, 4000, 65535, 150000}) {
    for (const bool is_text : {false, true}) {
      Text text = length % 2 == 0 ? random_text(random, length, 256) : any_text(random, length);
      text.push_back(0);
      text.resize(length);
      for (size_t i = 0; i < length && !is_text; ++i)
        text[i] = i % 1000 == 999 ? 'N' : "ACGT"[text[i] % 4];
      std::ofstream(folder / "in")
          << (is_text ? "" : ">a\n") << std::string(text.begin(), text.end());
      const IndexFileOptions format{
          true,     !is_text,  !is_text && length % 3 != 0,
          !is_text, {is_text}, {length % 2 == 1, 1 + static_cast<unsigned>(length % 4), 3}};
      const auto right = index_together(folder / "in", format, 1);
      ASSERT_GE(right.size(), is_text ? 1 : 12);
      const unsigned ranks = 2 + random() % 6;
      for (const auto& [name, bytes] : index_together(folder / "in", format, ranks))
        ASSERT_TRUE(bytes == right.at(name)) << name << ", " << length << " on " << ranks;
    }
  }
  fs::remove_all(folder);
}

}  // namespace
}  // namespace warpwheel::test
