#include "jobs/align/align_index.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>

#include "host/quoting.hpp"
#include "io/input/file_kind.hpp"
#include "jobs/common/sequences_file.hpp"
#include "jobs/index/index_state.hpp"

namespace warpwheel::detail {
namespace {

namespace fs = std::filesystem;

bool has_index_under(const std::string& prefix) {
  return is_file(prefix + ".wwi") || !PeerIndex::all_under(prefix).empty();
}

/// Any file but a native index is read as sequences, unless it cannot be sequences and is also the
/// prefix of an index. A pipe cannot be looked at beforehand.
bool names_sequences(const std::string& name) {
  std::error_code error;
  if (!fs::is_regular_file(name, error)) return is_file(name);
  if (has_index_under(name)) return holds_sequences(name);
  return kind_of(InputFile(name).peek(sniffed_bytes)) != FileKind::native_index;
}

std::string find_alt_file(const std::string& name) {
  const std::string prefix = name.substr(0, name.size() - (name.ends_with(".wwi") ? 4 : 0));
  for (const char* const ending : {".64.alt", ".alt"}) {
    if (is_file(prefix + ending)) return prefix + ending;
  }
  return {};
}

}  // namespace

IndexSource::IndexSource(const std::string& name) : name_(name) {
  const auto names_an_index = [&] { return is_file(name_) || has_index_under(name_); };
  const char* const folder = std::getenv("BOWTIE2_INDEXES");
  if (!names_an_index() && has_index_under(name + ".64")) name_ += ".64";
  if (!names_an_index() && folder != nullptr) name_ = std::string(folder) + '/' + name;
  if (!names_an_index())
    throw FileError(
        printable(name) +
        ": it is neither the prefix of a .wwi, .1.bt2, .1.bt2l or .pac file, nor a FASTA file");
  if (const auto peer = is_file(name_) ? PeerIndex::named_by(name_) : std::nullopt) {
    name_ = peer->prefix;
    peers_ = {*peer};
    alt_path_ = find_alt_file(name_);
    return;
  }
  alt_path_ = find_alt_file(name_);
  is_sequences_ = names_sequences(name_);
  peers_ = PeerIndex::all_under(name_);
  // A user who names a FASTA file may mean bowtie2's index of that prefix, but hardly bwa's.
  if (is_sequences_)
    std::erase_if(peers_,
                  [](const PeerIndex& peer) { return peer.format == PeerIndex::Format::bwa; });
  fs::path stem = name_;
  for (int endings = 0; endings < (is_sequences_ ? 3 : 1); ++endings, stem.replace_extension()) {
    const std::string path = stem.string() + ".wwi";
    if (is_file(path) && std::ranges::count(native_paths_, path) == 0)
      native_paths_.push_back(path);
  }
}

std::vector<std::string> IndexSource::paths() const {
  std::vector<std::string> all = native_paths_;
  all.push_back(name_);
  if (!alt_path_.empty()) all.push_back(alt_path_);
  for (const PeerIndex& peer : peers_) {
    if (peer.format == PeerIndex::Format::bwa) {
      std::ranges::copy(peer.paths(), std::back_inserter(all));
      continue;
    }
    for (const char* part : {".1", ".2", ".3", ".4", ".rev.1", ".rev.2"})
      all.push_back(name_ + part + (peer.format == PeerIndex::Format::bowtie2 ? ".bt2" : ".bt2l"));
  }
  return all;
}

std::vector<std::string> IndexSource::alt_contigs() const {
  std::vector<std::string> names;
  if (alt_path_.empty()) return names;
  InputFile file(alt_path_);
  for (std::string_view text = without_byte_order_mark(as_text(file.take(SIZE_MAX)));
       !text.empty();) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (!line.starts_with('@') && !name_in(line).empty()) names.emplace_back(name_in(line));
  }
  return names;
}

std::optional<Sequences> IndexSource::bwa_reference(ThreadPool& pool) const {
  const auto peer = std::ranges::find(peers_, PeerIndex::Format::bwa, &PeerIndex::format);
  return peer == peers_.end() ? std::nullopt : std::optional(peer->read_reference(pool));
}

Index IndexSource::open(const Options& options, ThreadPool& pool,
                        const SeeLetters& see_letters) const {
  if (is_sequences_) return open_sequences(options, pool, see_letters);
  if (!peers_.empty()) return open_peer(options, pool, see_letters);
  Index index = Index::load(name_, options);
  if (index.is_text())
    throw InvalidData(printable(index_path(name_)) + ": it is an index of text, not of DNA");
  return index;
}

Index IndexSource::open_sequences(const Options& options, ThreadPool& pool,
                                  const SeeLetters& see_letters) const {
  const Sequences sequences = read_whole(name_, pool);
  const ReferenceLetters reference(name_, sequences);
  require_same(reference, peers_, pool);
  see_letters(sequences);
  for (const std::string& path : native_paths_) {
    std::optional<Index> index = load_if_sound(path, options);
    if (!index) continue;
    if (!index->is_text() && are_same(reference, {path, *index}, pool)) return std::move(*index);
    warn(options, printable(path) + ": it is passed over, since it holds another reference");
  }
  return build(sequences, options);
}

Index IndexSource::open_peer(const Options& options, ThreadPool& pool,
                             const SeeLetters& see_letters) const {
  for (const std::string& path : native_paths_) {
    std::optional<Index> index = load_if_sound(path, options);
    if (!index || index->is_text()) continue;
    require_same({path, *index}, peers_, pool);
    return std::move(*index);
  }
  const auto [source, sequences] = recover_reference(peers_, pool);
  if (source.format == PeerIndex::Format::bwa) see_letters(sequences);
  return build(sequences, options);
}

Index IndexSource::build(const Sequences& sequences, const Options& options) const {
  constexpr size_t never_slow = size_t{1} << 20;
  constexpr size_t always_slow = size_t{1} << 28;
  const size_t length = sequences.letters.text.size();
  const auto advise = [&] {
    std::error_code error;
    if (is_sequences_ && !fs::is_regular_file(name_, error)) return;
    warn(options, fmt::format("every run builds the index again; to keep it, run once: warpwheel "
                              "index {0} -o {0}",
                              shell_word(name_)));
  };
  const std::vector<NamedSequence> records = named_records(sequences);
  std::vector<std::string_view> names;
  for (const NamedSequence& record : records) {
    if (!record.name.empty() && !record.letters.empty()) names.push_back(record.name);
  }
  naming(printable(name_), [&] { require_distinct(names); });
  if (length >= always_slow) advise();
  const auto start = std::chrono::steady_clock::now();
  Index index = naming(printable(name_), [&] { return Index::build(records, {}, options); });
  if (length >= never_slow && length < always_slow &&
      std::chrono::steady_clock::now() - start > std::chrono::seconds(1))
    advise();
  return index;
}

}  // namespace warpwheel::detail
