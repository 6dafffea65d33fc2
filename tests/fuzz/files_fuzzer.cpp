// The jobs give a result or one of our errors, whatever their indexes and other files hold.
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "formats/wwi.hpp"
#include "warpwheel/warpwheel.hpp"

namespace {

using namespace warpwheel;

const Options one_thread{
    .device = Device{Device::Kind::cpu}, .threads = 1, .memory = 8 << 20, .on_warning = [](auto) {
    }};
constexpr std::string_view genome = "GATTACAGGCTTAACCGTAGCATGCANNNTTGACCATGGCATCGGATCCAAGT";

std::string load(const std::string& name) {
  return (std::ostringstream() << std::ifstream(name).rdbuf()).str();
}
void store(const std::string& name, std::string_view bytes) { std::ofstream(name) << bytes; }

/// Makes sound files, in a folder of their own.
bool prepare() {
  const auto folder =
      std::filesystem::temp_directory_path() / ("warpwheel-fuzz-" + std::to_string(getpid()));
  create_directories(folder);
  current_path(folder);
  store("ref.fa", ">a\n" + std::string(genome) + "\n>b\nACGTN\n");
  store("text", genome);
  index_file({"ref.fa"}, "sound", {.bowtie2 = true, .bowtie2_options = {.ftab_chars = 1}},
             one_thread);
  suffix_array_file("text", "sound.npy", {}, one_thread);
  bwt_file("text", "blocks", {.raw = true, .block_size = 30}, one_thread);
  return true;
}

/// Each three bytes of `edits` are a place and its new value.
void damage(std::span<char> bytes, std::string_view edits) {
  for (; edits.size() >= 3; edits.remove_prefix(3))
    bytes[(static_cast<std::uint8_t>(edits[0]) * 256U + static_cast<std::uint8_t>(edits[1])) %
          bytes.size()] = edits[2];
}

/// Mutation cannot forge checksums, so the index is sealed again.
void search_damaged_index(std::string_view edits, bool in_header) {
  std::string file = load("sound.wwi");
  const std::span bytes(reinterpret_cast<std::uint8_t*>(file.data()), file.size());
  detail::ThreadPool pool(1);
  detail::IndexContents contents = detail::wwi::open(bytes, pool);
  detail::FmShape& shape = contents.fm;
  damage(
      in_header ? std::span(reinterpret_cast<char*>(&shape), sizeof shape) : std::span<char>(file),
      edits);
  detail::wwi::seal(contents, {bytes}, pool);
  store("damaged.wwi", file);
  store("patterns", "GA\nCATGG\n");
  locate_file("damaged", "patterns", "/dev/null", {{.mismatches = 1}}, one_thread);
  align_file("damaged", {{"ref.fa"}}, "/dev/null", {{.scores = {.local = true}}}, one_thread);
}

void align_with_damaged_index(std::string_view edits, unsigned chosen) {
  for (const unsigned part : {1, 3, 4}) {
    const std::string ending = "." + std::to_string(part) + ".bt2";
    std::string file = load("sound" + ending);
    if (part == chosen) damage(file, edits);
    store("peer" + ending, file);
  }
  // A few bytes can rightly declare gigabases of N, which the budget refuses.
  align_file("peer", {{"ref.fa"}}, "/dev/null", {}, one_thread);
}

void run(unsigned kind, std::string_view data) {
  store("input", data);
  if (kind < 4) {
    const ReadSource source{"input", std::nullopt, static_cast<ReadSource::Format>(kind),
                            kind == 0};
    align_file("sound.wwi", {source}, "/dev/null",
               {.sam = {.appends_comments = true}, .unaligned = {"/dev/null"}}, one_thread);
  } else if (kind < 6) {
    search_damaged_index(data, kind == 5);
  } else if (kind < 8) {
    align_with_damaged_index(data, kind == 6 ? 1 : 3);
  } else if (kind == 8) {
    std::string file = load("sound.npy");
    damage(file, data);
    store("input", file);
    check_suffix_array_file("text", "input", one_thread);
  } else if (kind == 9) {
    unbwt_file("blocks", "/dev/null", {.block_size = 30, .primaries_input = "input"}, one_thread);
  } else if (kind == 10) {
    locate_file("sound", "input", "/dev/null", {}, one_thread);
  } else if (kind == 11) {
    // A plot takes as long as a hundred other runs.
    mummer_file("input", {"input"}, "/dev/null",
                {{MatchMode::all, 3}, {}, data.ends_with("plot") ? "/dev/null" : ""}, one_thread);
  } else if (kind == 15) {
    index_file({"input"}, "made", {true, true, true, true, {}, {.ftab_chars = 2}}, one_thread);
  } else {
    kind == 12   ? void(parse_size(data))
    : kind == 13 ? void(LengthFunction::parse(data)(150))
                 : void(Device::parse(data));
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  static const bool is_prepared = prepare();
  try {
    if (is_prepared && size != 0)
      run(data[0] % 16, {reinterpret_cast<const char*>(data + 1), size - 1});
  } catch (const Error&) {
  }
  return 0;
}
