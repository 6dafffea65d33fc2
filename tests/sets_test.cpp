// The BWT of sets of strings against brute force.
#include <algorithm>
#include <numeric>

#include "support/engines.hpp"
#include "warpwheel/warpwheel.hpp"

namespace warpwheel::test {
namespace {

using Strings = std::vector<std::string>;

struct SetResult {
  std::string transform;
  std::vector<SetEnd> ends;
  Positions strings;
  Positions offsets;
  std::string recovered;
};

/// Over ranks: 1 to 5 for ACGTN, or the bytes themselves.
Strings numbered_strings(const Strings& records, const SetForm& form) {
  const auto complement = [](std::string string) {
    for (char& c : string) c = c < 5 ? static_cast<char>(5 - c) : c;
    return string;
  };
  Strings strings;
  for (std::string record : records) {
    if (form.alphabet == SetAlphabet::dna) {
      for (char& c : record)
        c = static_cast<char>(
            std::min<size_t>(std::string("ACGT").find(static_cast<char>(std::toupper(c))), 4) + 1);
    }
    strings.push_back(record);
    if (form.alphabet == SetAlphabet::dna && form.both_strands)
      strings.push_back(complement({record.rbegin(), record.rend()}));
  }
  const auto key = [&](const std::string& string) {
    const std::string backwards(string.rbegin(), string.rend());
    return form.order == SetOrder::rclo ? complement(backwards) : backwards;
  };
  if (form.order != SetOrder::input) std::ranges::sort(strings, {}, key);
  return strings;
}

SetResult by_brute_force(const Strings& records, const SetForm& form) {
  const Strings strings = numbered_strings(records, form);
  const bool dna = form.alphabet == SetAlphabet::dna;
  const char marker = dna ? '$' : static_cast<char>(form.end_marker);
  const auto letter = [&](char rank) { return dna ? "$ACGTN"[static_cast<u8>(rank)] : rank; };
  SetResult result;
  std::vector<std::pair<std::string_view, u32>> rows;
  for (u32 i = 0; i < strings.size(); ++i) {
    for (size_t k = 0; k <= strings[i].size(); ++k)
      rows.emplace_back(std::string_view(strings[i]).substr(k), i);
    for (const char rank : strings[i]) result.recovered += letter(rank);
    result.recovered += marker;
  }
  std::sort(rows.begin(), rows.end());
  for (const auto& [suffix, string] : rows) {
    const size_t offset = strings[string].size() - suffix.size();
    if (offset == 0) result.ends.push_back({result.transform.size(), string});
    result.transform += offset == 0 ? marker : letter(strings[string][offset - 1]);
    result.strings.push_back(string);
    result.offsets.push_back(static_cast<u32>(offset));
  }
  return result;
}

/// Overlapping pieces of one sequence, with duplicates, empty ones and a few long ones.
Strings random_records(Random& random, std::string_view letters, size_t count) {
  std::string sequence;
  for (const u8 byte : any_text(random, 3000)) sequence += letters[byte % letters.size()];
  Strings records;
  while (records.size() < count) {
    const size_t length = random() % (random() % 20 == 0 ? 3000 : random() % 3 == 0 ? 4 : 200);
    const std::string piece = sequence.substr(random() % sequence.size(), length);
    records.push_back(!records.empty() && random() % 5 == 0 ? records[random() % records.size()]
                                                            : piece);
  }
  return records;
}

class Sets : public BackendTest {
 protected:
  /// With `bits` below 8, the records hold the symbols' values.
  static void expect_right(const Strings& records, const SetForm& form, bool least_memory = false,
                           unsigned bits = 8, const Strings& letters = {}) {
    Text bytes;
    std::vector<u64> offsets{0};
    for (size_t size = 0; const std::string& record : records) {
      for (const char symbol : record) {
        if (size * bits % 8 == 0) bytes.push_back(0);
        bytes.back() |= static_cast<u8>(symbol) << (size++ * bits % 8);
      }
      offsets.push_back(size);
    }
    const StringSet set{bits == 8
                            ? SymbolSpan(bytes)
                            : SymbolSpan::packed(bytes, offsets.back(), bits, BitOrder::low_first),
                        offsets, form};
    Options options{Device::parse(GetParam())};
    if (least_memory)
      options.memory = Sorter::least_memory(Workload::of(set), options.device->kind);
    Sorter sorter(Workload::of(set), options);
    const SetResult right = by_brute_force(letters.empty() ? records : letters, form);

    Text transform(set.rows());
    sorter.set_bwt(set, transform);
    ASSERT_TRUE(transform == text_of(right.transform));
    std::vector<SetEnd> ends(set.strings());
    Text streamed;
    sorter.stream_set_bwt(
        set, [&](auto piece) { streamed.insert(streamed.end(), piece.begin(), piece.end()); },
        {ends});
    ASSERT_TRUE(streamed == transform);
    ASSERT_TRUE(ends == right.ends);
    Positions strings(set.rows());
    Positions string_offsets(set.rows());
    sorter.set_bwt(set, transform, {{}, strings, string_offsets});
    ASSERT_TRUE(strings == right.strings);
    ASSERT_TRUE(string_offsets == right.offsets);
    if (GetParam() == "cpu") {
      EXPECT_EQ(sorter.stats().spilled_bytes, 0U);
    }
    sorter.recover_set(transform, ends, streamed, form);
    ASSERT_TRUE(streamed == text_of(right.recovered));
  }
};

TEST_P(Sets, KnownTransforms) {
  const Text letters = text_of("GATNNCTTA");
  const std::vector<u64> offsets{0, 6, 9};
  Sorter sorter(1000, {Device::parse(GetParam())});
  for (const auto& [order, right] : {std::pair{SetOrder::input, "CCAATATNGNT$$T$A$ANNGT"},
                                     {SetOrder::rlo, "AACCATTNGTN$$T$A$ANNGT"},
                                     {SetOrder::rclo, "CCAATATNGTN$$T$A$ANNGT"}}) {
    Text transform(22);
    sorter.set_bwt({letters, offsets, {.order = order}}, transform);
    EXPECT_EQ(transform, text_of(right));
  }
}

TEST_P(Sets, DnaInEveryOrder) {
  Random random(1);
  for (int i = 0; i < 48 && in_time(); ++i) {
    const SetForm form{SetAlphabet::dna, static_cast<SetOrder>(i % 3), i % 2 == 0};
    expect_right(
        random_records(random, i % 5 == 0 ? "AT" : "ACGTacgtNR", 1 + random() % (i < 24 ? 5 : 80)),
        form);
    expect_right(Strings(1 + i / 6), form);
  }
}

TEST_P(Sets, BytesAroundAnyEndMarker) {
  Random random(2);
  for (const u8 marker : {0, 10, 255}) {
    std::string letters;
    for (int byte = 0; byte < 256; ++byte)
      letters += byte == marker ? "" : std::string(1, static_cast<char>(byte));
    for (const SetOrder order : {SetOrder::input, SetOrder::rlo}) {
      Strings records = random_records(random, letters, 300);
      records.push_back(letters);
      expect_right(records, {SetAlphabet::bytes, order, false, marker});
    }
  }
}

TEST_P(Sets, PackedAtTwoAndFourBits) {
  Random random(3);
  for (const unsigned bits : {2, 4}) {
    const Strings records =
        random_records(random, std::string("\0\1\2\3\4\17", bits == 2 ? 4 : 6), 50);
    Strings letters = records;
    for (std::string& record : letters) {
      for (char& c : record) c = "ACGTN"[std::min<int>(c, 4)];
    }
    expect_right(records, {}, false, bits, letters);
    expect_right(records, {SetAlphabet::bytes, SetOrder::rlo, false, '$'}, false, bits);
  }
}

TEST_P(Sets, InTheLeastMemory) {
  Random random(4);
  expect_right(random_records(random, "ACGTN", bearable(5000)), {.order = SetOrder::rclo}, true);
  expect_right(Strings(bearable(60000), "A"), {.order = SetOrder::rlo}, true);
}

TEST_P(Sets, WrongSetsAreRefused) {
  Sorter sorter(1000, {Device::parse(GetParam())});
  const Text letters = text_of("ab\ncd");
  Text transform(7);
  for (const std::vector<u64>& offsets : {std::vector<u64>{0, 9, 5}, {1, 2, 5}, {0, 2, 4}}) {
    EXPECT_THROW(sorter.set_bwt({letters, offsets, {.both_strands = false}}, transform),
                 InvalidArgument);
  }
  const std::vector<u64> offsets{0, 2, 5};
  EXPECT_THROW(sorter.set_bwt({letters, offsets, {SetAlphabet::bytes}}, transform), InvalidData);
  Text strings(4);
  EXPECT_THROW(sorter.recover_set(text_of("AC$$"), std::vector<SetEnd>{{2, 0}, {3, 0}}, strings),
               InvalidData);
  EXPECT_THROW(sorter.recover_set(text_of("$$AC"), std::vector<SetEnd>{{0, 0}, {1, 1}}, strings),
               InvalidData);
}

INSTANTIATE_TEST_SUITE_P(, Sets, testing::Values("cpu", "cuda"), BackendTest::name);

class SetEngines : public EngineTest {};

TEST_P(SetEngines, SlabsSpillsAndWidePositions) {
  Random random(5);
  for (const size_t storage : {400 << 10, 500 << 10, 700 << 10, 4000 << 10}) {
    if (!in_time()) break;
    Tuning tuning;
    tuning.min_slab_rows = 2000;
    start(0, tuning, storage);
    const Strings records = random_records(random, "ACGTN", storage > 1000000 ? 100 : 1500);
    Text letters;
    std::vector<u64> offsets{0};
    for (const std::string& record : records) {
      letters.insert(letters.end(), record.begin(), record.end());
      offsets.push_back(letters.size());
    }
    const SetResult right = by_brute_force(records, {.order = SetOrder::rlo});
    Text transform(right.transform.size());
    std::vector<SetEnd> ends(right.ends.size());
    SetRequest request{symbols_of(letters),
                       {offsets.data(), offsets.size()},
                       {records.size(), letters.size(), true, 5},
                       SetOrder::rlo,
                       {},
                       {{'$', 'A', 'C', 'G', 'T', 'N', '$'}},
                       {transform.data()},
                       ends.data()};
    for (u8 code = 1; code <= 5; ++code) request.code_of_symbol[request.byte_of_code[code]] = code;
    Unreported monitor;
    engine().forward_set(request, monitor);
    ASSERT_TRUE(transform == text_of(right.transform)) << storage;
    ASSERT_TRUE(ends == right.ends) << storage;
  }
}

INSTANTIATE_TEST_SUITE_P(, SetEngines, testing::Values("induced", "shuffled", "cuda"),
                         BackendTest::name);

}  // namespace
}  // namespace warpwheel::test
