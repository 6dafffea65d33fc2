#include "bindings.hpp"

namespace warpwheel::python {
namespace {

using Number = std::uint64_t;

using Records = std::vector<std::tuple<nb::bytes, Input>>;

std::vector<NamedSequence> sequences_of(const Records& records) {
  std::vector<NamedSequence> sequences;
  sequences.reserve(records.size());
  for (const auto& [name, letters] : records)
    sequences.push_back(
        {text_of(name), {static_cast<const char*>(letters.data()), letters.nbytes()}});
  return sequences;
}

nb::list read_records(const nb::bytes& path, int rules) {
  nb::list records;
  const std::string name(text_of(path));
  const Unlocked unlocked;
  read_sequences(
      name,
      [&](std::span<const NamedSequence> sequences) {
        const Locked lock;
        for (const NamedSequence& record : sequences)
          records.append(nb::make_tuple(bytes_of(record.name), bytes_of(record.letters)));
      },
      {}, static_cast<SequenceRules>(rules));
  return records;
}

Patterns patterns_of(const Input& letters, const Input& offsets) {
  return {items_of<const std::uint8_t>(letters), items_of<const Number>(offsets)};
}

Index build_index(const Records& records, bool text, unsigned sample_step,
                  const Placement& placement) {
  const std::vector<NamedSequence> sequences = sequences_of(records);
  const Unlocked unlocked;
  return Index::build(sequences, {text, sample_step}, options_of(placement));
}

Index load_index(const nb::bytes& path, const Placement& placement) {
  const std::string prefix(text_of(path));
  const Unlocked unlocked;
  return Index::load(prefix, options_of(placement));
}

void save_index(const Index& index, const nb::bytes& path) {
  const std::string prefix(text_of(path));
  const Unlocked unlocked;
  index.save(prefix);
}

void count(Index& index, const Input& letters, const Input& offsets, const Output& counts,
           bool forward_only, unsigned mismatches) {
  index.count(patterns_of(letters, offsets), items_of<Number>(counts), {forward_only, mismatches});
}

RawItems locate(Index& index, const Input& letters, const Input& offsets, bool forward_only,
                unsigned mismatches, Number max_hits) {
  return as_raw([&] {
    const Unlocked unlocked;
    return index.locate(patterns_of(letters, offsets), {forward_only, mismatches, max_hits});
  }());
}

RawItems find_matches(const Records& reference, const Records& queries, int mode, Number min_length,
                      int strands, bool only_acgt, const Placement& placement) {
  const std::vector<NamedSequence> known = sequences_of(reference);
  const std::vector<NamedSequence> sought = sequences_of(queries);
  std::vector<Match> all;
  {
    const Unlocked unlocked;
    Matcher(known,
            {static_cast<MatchMode>(mode), min_length, static_cast<Strands>(strands), only_acgt},
            options_of(placement))
        .find(sought, [&](std::span<const Match> matches) {
          all.insert(all.end(), matches.begin(), matches.end());
        });
  }
  return as_raw(std::move(all));
}

/// `lengths` has the whole numbers of NucmerOptions, in their order.
nb::list align_genomes(const Records& reference, const Records& queries, int mode, int strands,
                       const std::vector<std::uint32_t>& lengths, double diagonal_factor,
                       bool extend, bool optimize, bool simplify, const Placement& placement) {
  const std::vector<NamedSequence> known = sequences_of(reference);
  const std::vector<NamedSequence> sought = sequences_of(queries);
  const NucmerOptions aligning{static_cast<MatchMode>(mode),
                               static_cast<Strands>(strands),
                               lengths.at(0),
                               lengths.at(1),
                               lengths.at(2),
                               diagonal_factor,
                               lengths.at(3),
                               lengths.at(4),
                               lengths.at(5),
                               extend,
                               optimize,
                               simplify};
  const std::vector<GenomeAlignment> all = [&] {
    const Unlocked unlocked;
    return GenomeAligner(known, aligning, options_of(placement)).align(sought);
  }();
  nb::list rows;
  for (const GenomeAlignment& own : all) {
    rows.append(nb::make_tuple(own.query, own.query_begin, own.query_end, own.reference,
                               own.reference_begin, own.reference_end, own.reverse, own.columns,
                               own.errors, own.equal_unknown, own.cigar()));
  }
  return rows;
}

}  // namespace

void bind_searching(nb::module_& module) {
  static_assert(sizeof(Hit) == 32 && sizeof(Match) == 48, "the Python code has their layouts");
  module.def("read_records", read_records);
  module.def("find_matches", find_matches);
  module.def("align_genomes", align_genomes);
  nb::class_<Index>(module, "Index")
      .def_static("build", build_index)
      .def_static("load", load_index)
      .def("save", save_index)
      .def("count", count, nb::call_guard<Unlocked>())
      .def("locate", locate)
      .def("set_device",
           [](Index& index, const std::string& name) { index.set_device(Device::parse(name)); })
      .def("is_text", &Index::is_text)
      .def("records", &Index::records)
      .def("name", [](const Index& index, Number record) { return bytes_of(index.name(record)); })
      .def("length", &Index::length);
}

}  // namespace warpwheel::python
