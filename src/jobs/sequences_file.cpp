#include "jobs/sequences_file.hpp"

#include <fmt/format.h>

#include <unordered_set>

#include "io/host.hpp"
#include "io/input_file.hpp"
#include "io/quoting.hpp"
#include "io/sequence_reader.hpp"
#include "jobs/placement.hpp"
#include "warpwheel/files.hpp"

namespace warpwheel {

using namespace detail;

Sequences detail::read_whole(const std::string& path, ThreadPool& pool) {
  InputFile file(path);
  SequenceReader reader(file, file.name(), pool, {.keeps_headers = true});
  Sequences sequences;
  while (reader.read_some(sequences)) {
  }
  file.require_unchanged();
  sequences.remove_blanks(pool);
  return sequences;
}

std::vector<NamedSequence> detail::named_records(const Sequences& sequences) {
  std::vector<NamedSequence> records(sequences.letters.size());
  for (size_t r = 0; r < records.size(); ++r)
    records[r] = {sequences.name(r), sequences.letters[r]};
  return records;
}

void detail::warn_of_duplicates(std::span<const NamedSequence> records, const Options& options) {
  std::unordered_set<std::string_view> names(records.size());
  std::string_view first;
  size_t repeats = 0;
  for (const NamedSequence& record : records) {
    if (!names.insert(record.name).second && repeats++ == 0) first = record.name;
  }
  if (repeats == 0) return;
  warn_of_input(
      options,
      fmt::format("duplicate record name {}{}: results cannot tell such records apart",
                  printable(first), repeats == 1 ? "" : fmt::format(", and {} more", repeats - 1)));
}

void read_sequences(const std::string& path,
                    const std::function<void(std::span<const NamedSequence>)>& consume,
                    const Options& options) {
  ThreadPool pool(thread_count(options.threads));
  const Sequences sequences = read_whole(path, pool);
  consume(named_records(sequences));
}

}  // namespace warpwheel
