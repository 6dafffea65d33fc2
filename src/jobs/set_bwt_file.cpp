#include <fmt/format.h>

#include "backend/portable.hpp"
#include "formats/fmd.hpp"
#include "io/quoting.hpp"
#include "jobs/file_job.hpp"

namespace warpwheel {

using namespace detail;

namespace {

void write_ends(std::span<const SetEnd> ends, OutputFile& output, ThreadPool& pool) {
  constexpr size_t share = size_t{1} << 16;
  std::vector<fmt::memory_buffer> texts(pool.size());
  for (size_t first = 0; first < ends.size(); first += share * texts.size()) {
    pool.run(texts.size(), [&](size_t t, unsigned /*worker*/) {
      texts[t].clear();
      for (size_t i = first + t * share; i < std::min(ends.size(), first + (t + 1) * share); ++i) {
        fmt::format_to(fmt::appender(texts[t]), "{}\t{}\n", ends[i].row, ends[i].string);
      }
    });
    for (const auto& text : texts)
      output.write(view_as<const u8>(std::span(text.data(), text.size())));
  }
}

}  // namespace

Stats set_bwt_file(const std::vector<std::string>& inputs, const std::string& output,
                   const SetBwtFileOptions& format, const Options& options) {
  if (inputs.empty()) throw InvalidArgument("a set needs an input file");
  if (std::ranges::count(inputs, "-") > 1)
    throw InvalidArgument("standard input can be read only once");
  if (format.lines && (format.fmd || format.order == SetOrder::rclo)) {
    throw InvalidArgument("the FMD format and the order rclo are for DNA, not for lines");
  }
  OutputSet outputs(inputs);
  OutputFile& file = *outputs.open(output);
  OutputFile* const ends_file =
      format.ends_output.empty() ? nullptr : outputs.open(format.ends_output);
  FileJob job(inputs, options);
  const Sequences sequences = job.read_sequences({.lines = format.lines});
  const StringSet set{
      sequences.letters.text.bytes(),
      sequences.letters.offsets(),
      {format.lines ? SetAlphabet::bytes : SetAlphabet::dna, format.order, format.both_strands}};

  OrderedOutput plain(file);
  Buffer ends;
  job.start(Workload::of(set), set.rows(), [&] {
    if (!format.fmd) plain.reserve(job, set.rows());
    if (ends_file != nullptr) job.touched(ends.extend(set.strings() * sizeof(SetEnd)));
  });
  FmdEncoder encoder(job.pool);
  const Writer write = [&](std::span<const u8> piece) {
    format.fmd ? encoder.add(piece) : plain.write(piece);
  };
  job.sort([&](Sorter& sorter) {
    const SetExtras extras{ends.as<SetEnd>()};
    plain.mapped.empty() ? sorter.stream_set_bwt(set, write, extras)
                         : sorter.set_bwt(set, plain.mapped, extras);
  });
  job.clock.stage("write");
  format.fmd ? encoder.finish(file) : file.write(std::array<u8, 1>{'\n'});
  if (ends_file != nullptr) write_ends(ends.as<SetEnd>(), *ends_file, job.pool);
  return job.commit(outputs);
}

}  // namespace warpwheel
