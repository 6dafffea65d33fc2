// The sequence reader, with parts so small that a cut falls at every place in a record.
#include <gtest/gtest.h>

#include "support/memory_source.hpp"
#include "support/texts.hpp"
#include "warpwheel/error.hpp"

namespace warpwheel::test {
namespace {

constexpr std::array<size_t, 7> part_sizes{1, 2, 3, 7, 40, 300, 1 << 20};

std::vector<Record> random_records(Random& random, bool with_qualities) {
  const auto draw = [&](std::string_view letters, size_t length) {
    std::string text;
    while (text.size() < length) text += letters[random() % letters.size()];
    return text;
  };
  std::vector<Record> records(1 + random() % 30);
  for (Record& record : records) {
    record.header = draw("ab >@+\t\xC3\xA9", random() % (random() % 10 == 0 ? 500 : 8));
    record.letters = draw("ACGTacgtNRY-*", random() % 5 == 0 ? 0 : random() % 200);
    if (with_qualities) record.qualities = draw("@@+>I!~", record.letters.size());
  }
  return records;
}

/// As some program or person might save them. A CR that it adds to a header goes into the record.
std::string save(Random& random, std::vector<Record>& records, bool fastq) {
  const bool crlf = random() % 2 == 0;
  const bool untidy = random() % 2 == 0;
  const size_t width = random() % 2 == 0 ? 1000 : 1 + random() % 70;
  const std::string end = crlf ? "\r\n" : "\n";
  std::string file = random() % 4 == 0 ? "\xEF\xBB\xBF" : "";
  const auto wrap = [&](const std::string& text) {
    for (size_t at = 0; at < text.size() || (at == 0 && !untidy); at += width) {
      file += text.substr(at, width) + std::string(untidy ? random() % 3 : 0, ' ') + end;
      if (untidy && random() % 8 == 0) file += end;
    }
  };
  for (Record& record : records) {
    if (untidy && random() % 4 == 0) file.append(" ").append(end);
    file.append(fastq ? "@" : ">").append(record.header).append(end);
    wrap(record.letters);
    if (fastq) {
      file.append("+").append(untidy ? record.header : "").append(end);
      wrap(record.qualities);
    }
    if (crlf) record.header += '\r';
  }
  if (random() % 2 == 0) file.pop_back();
  return file;
}

void expect_refusal(std::string_view file, const std::string& cause) {
  for (const size_t part_bytes : part_sizes) {
    try {
      read_records(file, part_bytes);
      ADD_FAILURE() << "accepted " << file;
    } catch (const InvalidData& error) {
      EXPECT_NE(std::string(error.what()).find(cause), std::string::npos) << error.what();
    }
  }
}

TEST(Reader, FilesAsPeopleSaveThemReadLikeCleanOnes) {
  Random random(1);
  for (int i = 0; i < 200; ++i) {
    std::vector<Record> records = random_records(random, i % 2 == 0);
    const std::string file = save(random, records, i % 2 == 0);
    for (const size_t part_bytes : part_sizes) {
      ASSERT_TRUE(read_records(file, part_bytes, part_bytes < 40 ? 1 : 3) == records)
          << part_bytes << "\n"
          << file;
    }
  }
}

TEST(Reader, BlanksWithinALineStay) {
  for (const size_t part_bytes : part_sizes) {
    EXPECT_EQ(read_records(">a\nAC  \t   GT   \n A\n", part_bytes).at(0).letters, "AC  \t   GT A");
  }
}

TEST(Reader, LinesKeepEveryByte) {
  using namespace std::string_literals;
  const std::vector<Record> right{{"", "a \r"}, {"", ""}, {"", ">\0\xFF"s}};
  for (const size_t part_bytes : part_sizes) {
    EXPECT_TRUE(read_records("a \r\n\n>\0\xFF"s, part_bytes, 1, true) == right);
    EXPECT_TRUE(read_records("a \r\n\n>\0\xFF\n"s, part_bytes, 1, true) == right);
  }
}

TEST(Reader, EveryCutOfAFastqRecordIsRefused) {
  const std::string first = "@one\nAC\n+\nII\n";
  const std::string second = "@two x\nACGT\n+\n@III";
  for (size_t size = 1; size < second.size(); ++size)
    expect_refusal(first + second.substr(0, size), "in: record 2 (");
}

TEST(Reader, WrongRecordsAreRefusedByNumberAndName) {
  expect_refusal("@a\nAC\n+\nII\n@b\nACG\n+\nIIII\n",
                 "record 2 (b): it has 3 bases but 4 qualities");
  expect_refusal("@a\nACGT\n+\nIII\n@b\nACG\n+\nIII\n",
                 "record 1 (a): it has 4 bases but 3 qualities");
  expect_refusal("@a\nA\n+\nI\nI\n", "record 1 (a): the line after its qualities");
  expect_refusal("@a\nAC\n@b\nAC\n+\nII\n", "record 1 (a): its sequence holds a '@'");
  expect_refusal(">a\nAC\n>b c\nAC>c\nAC\n", "record 2 (b): its sequence holds a '>'");
  expect_refusal(std::string(">a\nAC\0\0\n>b\n", 11),
                 "record 1 (a): its sequence holds the byte 0x00");
  expect_refusal("@a\nACGTACG\n+\nII\n@b\nA\n+\nI\n",
                 "record 1 (a): it has 7 bases but 2 qualities");
  expect_refusal(">a\nAC\n+\nII\n", "record 1 (a): a line of its sequence starts with '+'");
  expect_refusal(">a\rACGT\r>b\rAC\r", "record 1 (a): its header holds a CR");
}

TEST(Reader, FilesWithoutSequencesAreNamedForWhatTheyAre) {
  expect_refusal("", "no sequences: it is empty");
  expect_refusal("\n \r\n", "no sequences: it is blank");
  expect_refusal("\n<!DOCTYPE html>\n>", "a web page");
  expect_refusal("BAM\1....", "BAM");
  expect_refusal("@HD\tVN:1.6\n", "SAM");
  expect_refusal("reads.fa" + std::string(249, '\0') + "ustar", "a tar archive");
  expect_refusal("ACGT\n", "FASTA starts with '>'");
}

}  // namespace
}  // namespace warpwheel::test
