#include <fmt/format.h>

#include "backend/portable.hpp"
#include "formats/npy.hpp"
#include "jobs/file_job.hpp"

namespace warpwheel {

using namespace detail;

namespace {

SymbolSpan symbols_in(std::span<const u8> bytes, unsigned bits, const std::string& name) {
  if (bytes.size() % (bits / 8) != 0) {
    throw InvalidData(fmt::format("{}: {} bytes are not a whole number of {}-bit symbols", name,
                                  bytes.size(), bits));
  }
  if (bits == 8) return bytes;
  return bits == 16 ? SymbolSpan(view_as<const u16>(bytes)) : SymbolSpan(view_as<const u32>(bytes));
}

unsigned choose_width(const SuffixArrayFileOptions& format, u64 length, const std::string& name) {
  const bool holds_length = format.form == Form::cyclic && !format.lcp_output.empty();
  const unsigned needed = length + (holds_length ? 1 : 0) > u64{1} << 32 ? 64 : 32;
  if (format.width != 0 && format.width < needed) {
    throw InvalidArgument(fmt::format("{}: {} symbols need a width of 64 bits", name, length));
  }
  return std::max(format.width, needed);
}

IndexSpan as_indexes(std::span<u8> bytes, unsigned width) {
  return width == 32 ? IndexSpan(view_as<u32>(bytes)) : IndexSpan(view_as<u64>(bytes));
}

}  // namespace

Stats suffix_array_file(const std::string& input, const std::string& output,
                        const SuffixArrayFileOptions& format, const Options& options) {
  if (format.width != 0 && format.width != 32 && format.width != 64) {
    throw InvalidArgument(fmt::format("positions are 32 or 64 bits wide, not {}", format.width));
  }
  if (format.symbol_bits != 8 && format.symbol_bits != 16 && format.symbol_bits != 32) {
    throw InvalidArgument(
        fmt::format("symbols are 8, 16 or 32 bits wide, not {}", format.symbol_bits));
  }
  if (format.fasta && format.symbol_bits != 8)
    throw InvalidArgument("the letters of sequences are 8 bits wide");
  OutputSet outputs({input});
  OutputFile* const positions_file = outputs.open(output);
  OutputFile* const lcp_file =
      format.lcp_output.empty() ? nullptr : outputs.open(format.lcp_output);
  OutputFile* const inverse_file =
      format.inverse_output.empty() ? nullptr : outputs.open(format.inverse_output);
  FileJob job({input}, options);
  TextInput source(job.input, format.fasta, job.pool);
  source.hint_at_format(options);
  const std::span<const u8> bytes = source.take_all();
  const SymbolSpan text = symbols_in(bytes, format.symbol_bits, job.input.name());
  const unsigned width = choose_width(format, text.size(), job.input.name());
  const size_t array_bytes = text.size() * (width / 8);
  OrderedOutput positions(*positions_file);
  OrderedOutput lcp(lcp_file != nullptr ? *lcp_file : *positions_file);
  IndexSpan inverse;
  job.start({bytes.size(), format.form, lcp_file != nullptr}, array_bytes * outputs.files.size(),
            [&] {
              for (OutputFile& file : outputs.files) {
                if (file.name().ends_with(".npy")) file.hold(npy_header(text.size(), width / 8));
              }
              positions.reserve(job, array_bytes);
              if (lcp_file != nullptr) lcp.reserve(job, array_bytes);
              if (inverse_file != nullptr)
                inverse = as_indexes(job.touched(inverse_file->extend(array_bytes)), width);
            });
  job.sort([&](Sorter& sorter) {
    if (!positions.mapped.empty() && (lcp_file == nullptr || !lcp.mapped.empty())) {
      return sorter.suffix_array(text, as_indexes(positions.mapped, width),
                                 {inverse, as_indexes(lcp.mapped, width), format.form});
    }
    const Writer write_lcp = [&](std::span<const u8> piece) { lcp.write(piece); };
    sorter.stream_suffix_array(
        text, {[&](std::span<const u8> piece) { positions.write(piece); },
               lcp_file != nullptr ? write_lcp : nullptr, width, inverse, format.form});
  });
  return job.commit(outputs);
}

}  // namespace warpwheel
