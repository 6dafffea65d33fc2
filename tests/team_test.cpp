// Ranks that share a sort, played by threads, each with an engine of its own.
#include <barrier>
#include <future>

#include "support/engines.hpp"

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
  for (unsigned round = 0; round < 24; ++round) {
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

}  // namespace
}  // namespace warpwheel::test
