// Binds the aligner: reads in memory to records or SAM, and files of reads to a file of records.
#include <cmath>

#include "bindings.hpp"

namespace warpwheel::python {
namespace {

nb::list read_reads(const nb::bytes& path, unsigned phred) {
  nb::list all;
  const std::string name(text_of(path));
  const Unlocked unlocked;
  load_reads(name,
             [&](std::span<const SequencingRead> reads) {
               const Locked lock;
               for (const SequencingRead& read : reads)
                 all.append(nb::make_tuple(bytes_of(read.name), bytes_of(read.letters),
                                           bytes_of(read.qualities)));
             },
             {}, {.phred64 = phred == 64, .phred33 = phred == 33});
  return all;
}

/// The fields of Python's Mem: its scores, other numbers, switches, insert sizes and ALT contigs.
using Mem = std::tuple<std::vector<unsigned>, std::vector<unsigned>, std::vector<bool>,
                       std::vector<double>, std::vector<nb::bytes>>;

MemOptions mem_options_of(const Mem& mem) {
  const auto& [scores, numbers, switches, inserts, alt_contigs] = mem;
  MemOptions options{.scores = {scores.at(0), scores.at(1), scores.at(2), scores.at(3),
                                scores.at(4), scores.at(5), scores.at(6), scores.at(7),
                                scores.at(8), MemScores::scaled(scores.at(0)).z_drop, scores.at(9)},
                     .seed_length = numbers.at(0),
                     .longest_gap = numbers.at(1),
                     .rescues = switches.at(0),
                     .pairs = switches.at(1),
                     .reports_all = switches.at(2),
                     .five_prime_primary = switches.at(3),
                     .keeps_part_qualities = switches.at(4),
                     .soft_clips = switches.at(5),
                     .parts_are_secondary = switches.at(6),
                     .listed_hits = numbers.at(2),
                     .listed_alt_hits = numbers.at(3),
                     .reads_alt_file = switches.at(7)};
  if (!inserts.empty()) options.insert_sizes = {inserts[0]};
  if (inserts.size() > 1) options.insert_sizes->deviation = inserts[1];
  if (inserts.size() > 2) options.insert_sizes->most = std::lround(inserts[2]);
  if (inserts.size() > 3) options.insert_sizes->least = std::lround(inserts[3]);
  for (const nb::bytes& name : alt_contigs) options.alt_contigs.emplace_back(text_of(name));
  return options;
}

/// Python's keywords from `local` to `mem`.
using Aligning = std::tuple<bool, int, unsigned, std::optional<std::string>, int, unsigned,
                            unsigned, std::optional<Mem>>;

AlignOptions align_options_of(const Aligning& aligning) {
  const auto& [local, preset, alignments, min_score, orientation, min_fragment, max_fragment, mem] =
      aligning;
  AlignOptions options{
      .scores = {.local = local},
      .pairing = {static_cast<AlignPairing::Orientation>(orientation), min_fragment, max_fragment},
      .effort = {static_cast<AlignEffort::Preset>(preset)},
      .alignments = alignments};
  if (min_score) options.scores.min_score = LengthFunction::parse(*min_score);
  if (mem) options.mem = mem_options_of(*mem);
  return options;
}

void make_aligner(Aligner* self, const Index& index, const Aligning& aligning,
                  const Placement& placement) {
  new (self) Aligner(index, align_options_of(aligning), {}, options_of(placement));
}

using Reads = std::vector<std::tuple<nb::bytes, nb::bytes, nb::bytes>>;

std::vector<SequencingRead> reads_of(const Reads& given) {
  std::vector<SequencingRead> reads;
  reads.reserve(given.size());
  for (const auto& [name, letters, qualities] : given)
    reads.push_back({text_of(name), text_of(letters), text_of(qualities)});
  return reads;
}

nb::bytes align(Aligner& aligner, const Reads& given, const Reads& given_mates) {
  const std::vector<SequencingRead> reads = reads_of(given);
  const std::vector<SequencingRead> mates = reads_of(given_mates);
  return bytes_of([&] {
    const Unlocked unlocked;
    return aligner.align(reads, mates);
  }());
}

/// A copy of a SamRecord, which waits until the GIL is held.
struct KeptRecord {
  explicit KeptRecord(const SamRecord& record)
      : fields(record), name(record.name), letters(record.letters), qualities(record.qualities) {
    for (const std::uint32_t operation : record.cigar)
      cigar += std::to_string(operation >> 4) + SamRecord::cigar_letters[operation & 15];
    for (const SamTag& tag : record.tags) tags.emplace_back(tag, tag.text);
  }

  SamRecord fields;  // of its views, only the names of the places last
  std::string name;
  std::string cigar;
  std::string letters;
  std::string qualities;
  std::vector<std::pair<SamTag, std::string>> tags;
};

/// Returns SAM's text for a field, which is "*" if it is empty.
nb::object field_of(std::string_view text) {
  if (text.empty()) text = "*";
  PyObject* const decoded =
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "surrogateescape");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal(decoded);
}

nb::tuple tuple_of(const KeptRecord& record) {
  nb::dict tags;
  for (const auto& [tag, text] : record.tags)
    tags[nb::str(tag.name.data(), 2)] = tag.type == 'i' ? nb::cast(tag.number)
                                        : tag.type == 'f'
                                            ? nb::steal(PyFloat_FromString(field_of(text).ptr()))
                                            : field_of(text);
  const SamRecord& own = record.fields;
  const SamPlace& mate = own.mate_place;
  const bool is_together = mate.sequence >= 0 && mate.sequence == own.place.sequence;
  return nb::make_tuple(field_of(record.name), own.flags, field_of(own.place.name),
                        own.place.position, own.mapping_quality, field_of(record.cigar),
                        field_of(is_together ? "=" : mate.name), mate.position, own.template_length,
                        field_of(record.letters), field_of(record.qualities), tags);
}

nb::list records(Aligner& aligner, const Reads& given, const Reads& given_mates) {
  const std::vector<SequencingRead> reads = reads_of(given);
  const std::vector<SequencingRead> mates = reads_of(given_mates);
  std::vector<KeptRecord> kept;
  {
    const Unlocked unlocked;
    aligner.for_each_record(reads, mates,
                            [&](const SamRecord& record) { kept.emplace_back(record); });
  }
  nb::list all;
  for (const KeptRecord& record : kept) all.append(tuple_of(record));
  return all;
}

using Sources = std::vector<std::tuple<nb::bytes, std::optional<nb::bytes>>>;
/// The fields of AlignSorting, with the memory as text.
using Sorting = std::tuple<bool, bool, nb::bytes, unsigned, std::optional<std::string>, nb::bytes>;

AlignSorting sorting_of(const Sorting& sorting) {
  const auto& [sorts, marks_duplicates, metrics, distance, memory, folder] = sorting;
  return {sorts,
          marks_duplicates,
          std::string(text_of(metrics)),
          distance,
          memory ? std::optional(parse_size(*memory)) : std::nullopt,
          std::string(text_of(folder))};
}

/// `index` is an Index or a path. `read_group` is empty, or the ID and then the other fields.
std::string write_alignments(const nb::handle& index, const Sources& sources,
                             const nb::bytes& output, const Aligning& aligning, unsigned phred,
                             const std::vector<std::string>& read_group, const Sorting& sorting,
                             const Placement& placement) {
  std::vector<ReadSource> reads;
  for (const auto& [path, mates_path] : sources) {
    reads.push_back({std::string(text_of(path))});
    if (mates_path) reads.back().mates_path = text_of(*mates_path);
  }
  std::string summary;
  AlignFileOptions format{.aligning = align_options_of(aligning),
                          .reading = {.phred64 = phred == 64, .phred33 = phred == 33},
                          .on_summary = [&](std::string_view text) { summary = text; },
                          .sorting = sorting_of(sorting),
                          .on_log = [&](std::string_view text) { summary += text; }};
  if (!read_group.empty()) {
    format.sam.read_group = read_group[0];
    format.sam.read_group_fields.assign(read_group.begin() + 1, read_group.end());
  }
  const Index* const loaded =
      nb::isinstance<Index>(index) ? nb::cast<const Index*>(index) : nullptr;
  const std::string prefix(loaded != nullptr ? "" : text_of(nb::cast<nb::bytes>(index)));
  const std::string path(text_of(output));
  const Unlocked unlocked;
  loaded != nullptr ? align_file(*loaded, reads, path, format, options_of(placement))
                    : align_file(prefix, reads, path, format, options_of(placement));
  return summary;
}

}  // namespace

void bind_aligning(nb::module_& module) {
  module.def("read_reads", read_reads);
  module.def("align_file", write_alignments);
  nb::class_<Aligner>(module, "Aligner")
      .def("__init__", make_aligner, nb::keep_alive<1, 2>())
      .def("header", [](const Aligner& aligner) { return bytes_of(aligner.header()); })
      .def("sam", align)
      .def("records", records);
}

}  // namespace warpwheel::python
