#include "commands/alignment_file.hpp"

#include "formats/hts/cram_encoder.hpp"
#include "io/input/file_kind.hpp"

namespace warpwheel::cli {

void declare_sorting(Syntax& syntax, AlignSorting& sorting) {
  syntax.section("Sorting and duplicates");
  syntax.flag("--sort", sorting.sorts, "sort by coordinate, and index a BAM file");
  syntax.flag("--mark-duplicates", sorting.marks_duplicates,
              "sort, and mark duplicates as Picard's MarkDuplicates does");
  syntax.file("--duplicate-metrics", sorting.metrics_output,
              "mark duplicates, and write Picard's table of them to this file");
  syntax.option("--optical-distance", "N",
                "the most pixels between optical duplicates (default: 100)",
                [&](const std::string& text) {
                  sorting.optical_distance = parse_number(text, 0, INT32_MAX);
                });
  syntax.option("--sort-memory", "SIZE",
                "records past this size go to temporary files (default: half of the free memory)",
                [&](const std::string& text) { sorting.memory = parse_size(text); });
  syntax.option("--temp-dir", "DIR", "the folder for those files (default: the output's)",
                [&](const std::string& text) { sorting.temporary_folder = text; });
}

void choose_encoder(const std::string& output, AlignFileOptions& format) {
  if (detail::kind_by_name(output) != detail::FileKind::cram) return;
  if (!format.sam.header || !format.sam.sequence_lines)
    throw UsageError("CRAM needs its header: leave out --no-hd and --no-sq");
  if (format.sam.match_operators)
    throw UsageError("--xeq does not go with CRAM, which cannot hold = and X; write BAM");
  format.make_encoder = [output](int descriptor, unsigned /*threads*/) {
    return make_cram_encoder(descriptor, output);
  };
}

}  // namespace warpwheel::cli
