// The index of a BAM file whose sequence is too long for BAI, and for a test to align to.
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>

#include "io/input/byte_source.hpp"
#include "jobs/align/bam_index_files.hpp"
#include "warpwheel/error.hpp"

namespace warpwheel::detail {
namespace {

class LongSequence : public testing::Test {
 protected:
  void SetUp() override {
    folder_ = testing::TempDir() + "bam-index-XXXXXX";
    ASSERT_NE(mkdtemp(folder_.data()), nullptr);
    path_ = folder_ + "/out.bam";
    index_.record_starts = {starts_.data(), starts_.size()};
    index_.name_starts = {name_starts_.data(), name_starts_.size()};
    index_.names = {"a", 1};
  }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  /// Writes a record of 100 matches at each position.
  void write(std::span<const std::int64_t> positions) const {
    const SamOptions options;
    const SamHeader header(index_, options);
    require_fit_for_bam(header);
    ThreadPool pool(2);
    OutputSet outputs({});
    BgzfOutput bam(*outputs.open(path_, FileKind::bam), pool);
    BamIndexFiles files(path_, header, outputs);
    bam.add(bytes_of_text(bam_header(header, header.text(true))));
    bam.end_block();
    const std::array<u32, 1> cigar{100 << 4};
    for (const std::int64_t position : positions) {
      SamRecord record;
      record.name = "r";
      record.place = {0, "a", position};
      record.cigar = cigar;
      TextBuffer bytes;
      add_bam_record(record, bytes);
      const u64 begin = bam.offset();
      bam.add(bytes.bytes());
      files.index().add(interval_of(as_text(bytes.bytes())), begin, bam.offset());
    }
    bam.finish();
    files.write(bam, pool);
    outputs.commit();
  }

  std::string folder_;
  std::string path_;
  std::array<u64, 2> starts_{0, u64{INT32_MAX} + 1};
  std::array<u64, 2> name_starts_{0, 1};
  IndexContents index_{};
};

TEST_F(LongSequence, GetsACsiThatSamtoolsCanQuery) {
  if (std::system("samtools --version >/dev/null 2>&1") != 0) {
    ASSERT_EQ(std::getenv("WARPWHEEL_REQUIRE_PEERS"), nullptr) << "samtools was not found";
    GTEST_SKIP() << "samtools was not found";
  }
  const std::array<std::int64_t, 4> borders{100000, 1 << 29, 3 << 29, INT32_MAX - 50000};
  std::vector<std::int64_t> positions;
  for (const std::int64_t border : borders) {
    for (std::int64_t at = border - 40000; at < border + 40000; at += 10) positions.push_back(at);
  }
  write(positions);
  EXPECT_FALSE(std::filesystem::exists(path_ + ".bai"));
  for (const std::int64_t border : borders) {
    const std::string command = "cd '" + folder_ +
                                "' && samtools view -c out.bam a:" + std::to_string(border + 1) +
                                '-' + std::to_string(border + 20000);
    ASSERT_EQ(std::system((command + " >count").c_str()), 0);
    size_t count = 0;
    std::ifstream(folder_ + "/count") >> count;
    EXPECT_EQ(count, 2010) << border;
  }
}

TEST_F(LongSequence, IsRefusedBesideAnOlderBaiOrPastTheLimitOfBam) {
  std::ofstream(folder_ + "/out.bai") << "older";
  EXPECT_THROW(write({}), InvalidArgument);
  ++starts_[1];
  EXPECT_THROW(write({}), InvalidData);
  EXPECT_FALSE(std::filesystem::exists(path_));
}

}  // namespace
}  // namespace warpwheel::detail
