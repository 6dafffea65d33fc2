#include "io/output/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <utility>

#include "host/collectives.hpp"
#include "host/quoting.hpp"

namespace warpwheel::detail {
namespace {

namespace fs = std::filesystem;

size_t page_bytes() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

std::string path_of(const Descriptor& file) {
  return fmt::format("/proc/self/fd/{}", file.number());
}

bool names_a_descriptor(const fs::path& path) {
  std::error_code error;
  return fs::equivalent(folder_of(path), "/proc/self/fd", error) && fs::is_symlink(path, error);
}

/// Where the links at `path` lead, even if nothing is there yet. Stops at one of our descriptors.
fs::path follow_links(fs::path path) {
  constexpr int max_links = 40;
  for (int i = 0; i < max_links && !names_a_descriptor(path); ++i) {
    std::error_code error;
    const fs::path next = fs::read_symlink(path, error);
    if (error) break;
    path = next.is_absolute() ? next : fs::path(folder_of(path).string() + '/' + next.string());
  }
  return path;
}

}  // namespace

OutputFile::OutputFile(const std::string& path, const Team& team)
    : file_(path == "-" ? "standard output" : printable(path), "write") {
  if (!team.leads()) {
    file_.adopt(open("/dev/null", O_WRONLY | O_CLOEXEC));
    return;
  }
  if (path == "-") {
    file_.adopt(dup(STDOUT_FILENO));
    return;
  }
  const fs::path target = follow_links(path);
  if (names_a_descriptor(target)) {
    file_.adopt(dup(std::stoi(target.filename())));
    return;
  }
  struct stat existing {};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (!exists && (errno != ENOENT || !target.has_filename())) file_.fail();
  if (exists && !S_ISREG(existing.st_mode)) {
    file_.adopt(open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
    return;
  }
  if (exists && access(path.c_str(), W_OK) != 0) file_.fail();
  target_ = target;
  open_nameless();
  if (exists) {
    replaces_data_ = existing.st_size != 0;
    [[maybe_unused]] const int if_allowed =
        fchown(file_.number(), existing.st_uid, existing.st_gid);
    fchmod(file_.number(), existing.st_mode & ACCESSPERMS);
  }
}

void OutputFile::take_temporary_name(const std::function<bool(const char*)>& claim) {
  if (!temporary_.take(folder_of(target_), claim)) file_.fail();
}

void OutputFile::open_nameless() {
  int number = -1;
  if (access("/proc/self/fd", X_OK) == 0) {  // linkat() needs /proc to name the file later
    number = open(folder_of(target_).c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, DEFFILEMODE);
  }
  if (number < 0) {
    take_temporary_name([&](const char* name) {
      number = open(name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, DEFFILEMODE);
      return number >= 0;
    });
  }
  file_.adopt(number);
}

void OutputFile::reserve(size_t count) const {
  if (fallocate(file_.number(), 0, static_cast<off_t>(size_), static_cast<off_t>(count)) == 0)
    return;
  if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) file_.fail();
  // Where the file system has no fallocate, zeros take the space.
  const std::vector<std::uint8_t> zeros(std::min(count, size_t{1} << 20));
  for (size_t done = 0; done < count; done += zeros.size())
    file_.write_all_at(std::span(zeros).first(std::min(zeros.size(), count - done)), size_ + done);
}

std::span<std::uint8_t> OutputFile::map_next(size_t count) {
  constexpr size_t least_mapped = size_t{1} << 20;
  if (!target_.empty() || buffered_ != 0) flush();
  if (target_.empty() || count < least_mapped) return {};
  // A mapping reports a full disk by a signal, so only reserved space is mapped.
  reserve(count);
  const size_t skipped = size_ % page_bytes();
  auto window = Mapping::of_file(file_.number(), size_ - skipped, skipped + count, true);
  if (!window) return {};
  window_ = std::move(*window);
  size_ += count;
  if (lseek(file_.number(), static_cast<off_t>(size_), SEEK_SET) < 0) file_.fail();
  return window_.bytes().subspan(skipped);
}

std::span<std::uint8_t> OutputFile::extend(size_t count) {
  if (const auto mapped = map_next(count); !mapped.empty()) return mapped;
  if (buffer_.bytes().size() < count) naming(name(), [&] { buffer_.grow(count); });
  buffered_ = count;
  size_ += count;
  return buffer_.bytes().first(count);
}

void OutputFile::write(std::span<const std::uint8_t> bytes) {
  flush();
  file_.write_all(bytes);
  size_ += bytes.size();
}

void OutputFile::write(std::span<const std::uint8_t> bytes, ThreadPool& pool) {
  constexpr size_t piece = size_t{2} << 20;
  const std::span<std::uint8_t> mapped = map_next(bytes.size());
  if (mapped.empty()) return write(bytes);
  pool.run((bytes.size() + piece - 1) / piece, [&](size_t i, unsigned /*worker*/) {
    std::copy_n(&bytes[i * piece], std::min(piece, bytes.size() - i * piece), &mapped[i * piece]);
  });
}

// The kernel serializes writes to one file, but not page faults. Faults that are taken beforehand
// report a full disk without a signal.
void OutputFile::ReservedExtent::fill(std::span<const std::uint8_t> bytes) const {
  if (file == nullptr) return;
  if (shares_pages) return file->write_locked_at(bytes, offset);
  const size_t first = offset - window_offset;
  for (size_t page = (offset + huge_page - 1) / huge_page * huge_page;
       huge_page_lead != 0 && page < offset + bytes.size(); page += huge_page)
    window->make_huge_page(page + huge_page_lead - window_offset);
  if (!window->populate(first, bytes.size())) return file->write_all_at(bytes, offset);
  std::ranges::copy(bytes, window->bytes().data() + first);
}

OutputFile::ReservedExtent OutputFile::share_next(size_t count, Team& team) {
  struct Place {
    std::array<char, PATH_MAX> path;
    size_t offset;
  } place{{}, size_};
  if (!target_.empty()) {
    flush();
    give_temporary_name();
    if (realpath(temporary_.c_str(), place.path.data()) == nullptr) file_.fail();
    const auto end = static_cast<off_t>(size_ += count);
    if (ftruncate(file_.number(), end) != 0 || lseek(file_.number(), end, SEEK_SET) < 0)
      file_.fail();
    file_.flush();
  }
  place = value_from(team, 0, place);
  if (place.path[0] == '\0') return {};
  if (!team.leads()) {
    temporary_.set(place.path.data());  // whichever rank ends first removes it
    root_file_.emplace(name(), "reach rank 0's file")
        .adopt(open(place.path.data(), O_RDWR | O_CLOEXEC));
    const int number = dup(root_file_->number());
    root_file_.emplace(name(), "write").adopt(number);
  }
  const Descriptor& file = team.leads() ? file_ : *root_file_;
  std::optional<Mapping> window = Mapping::of_file(file.number(), 0, place.offset + count, true);
  return {&file, place.offset, std::make_shared<Mapping>(std::move(window).value_or(Mapping())), 0,
          team.local_size != team.size};
}

// Closing and opening is what makes a network file system show one machine's writes to another.
Mapping OutputFile::read_shared(size_t end, Team& team) {
  (team.leads() ? file_ : *root_file_).flush();
  barrier(team);
  Descriptor again(name(), "read");
  again.adopt(open(temporary_.c_str(), O_RDONLY | O_CLOEXEC));
  std::optional<Mapping> whole = Mapping::of_file(again.number(), 0, end, false);
  if (!whole) again.fail();
  return std::move(*whole);
}

void OutputFile::open_extent(size_t least) {
  constexpr size_t usual = size_t{64} << 20;
  const size_t first = size_ - size_ % huge_page;
  extent_end_ = size_ + std::max(least, usual);
  struct statfs system {};
  const bool is_in_memory = fstatfs(file_.number(), &system) == 0 && system.f_type == TMPFS_MAGIC;
  // Huge pages are made 32 MiB ahead, before any thread writes there. A short file gets none, since
  // those past its end would be wasted.
  const size_t lead = is_in_memory && size_ >= usual ? 16 * huge_page : 0;
  const size_t end = extent_end_ + lead + huge_page;
  std::optional<Mapping> window;
  if (ftruncate(file_.number(), static_cast<off_t>(end)) == 0)
    window = Mapping::of_file(file_.number(), first, end - first, true);
  extent_ = {&file_, 0,     std::make_shared<Mapping>(std::move(window).value_or(Mapping())),
             first,  false, lead};
}

OutputFile::ReservedExtent OutputFile::write_or_set_aside(std::span<const std::uint8_t> bytes) {
  constexpr size_t least_size = size_t{16} << 20;
  if (target_.empty() || size_ < least_size) {
    write(bytes);
    return {};
  }
  flush();
  if (size_ + bytes.size() >= extent_end_) open_extent(bytes.size());
  extent_.offset = std::exchange(size_, size_ + bytes.size());
  if (lseek(file_.number(), static_cast<off_t>(size_), SEEK_SET) < 0) file_.fail();
  return extent_;
}

void OutputFile::hold(std::span<const std::uint8_t> bytes) {
  if (buffered_ != 0) flush();
  held_.insert(held_.end(), bytes.begin(), bytes.end());
  size_ += bytes.size();
}

void OutputFile::flush() {
  window_ = {};
  file_.write_all(std::exchange(held_, {}));
  file_.write_all(buffer_.bytes().first(std::exchange(buffered_, 0)));
}

void OutputFile::close() {
  seal();
  file_.close();
}

std::string OutputFile::hidden_path() const {
  return temporary_.empty() ? path_of(file_) : temporary_.c_str();
}

void OutputFile::finish() {
  if (file_.number() < 0) return;
  flush();
  buffer_ = {};
  extent_ = {};
  if (extent_end_ != 0 && ftruncate(file_.number(), static_cast<off_t>(size_)) != 0) file_.fail();
  file_.flush();
  // Without this, a power cut may keep the new name and lose the new bytes.
  if (std::exchange(replaces_data_, false) && fsync(file_.number()) != 0 && errno != EINVAL)
    file_.fail();
}

void OutputFile::seal() {
  finish();
  give_temporary_name();
}

void OutputFile::give_temporary_name() {
  if (target_.empty() || !temporary_.empty()) return;
  const std::string self = path_of(file_);
  take_temporary_name([&](const char* name) {
    return linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
  });
}

void OutputFile::commit() {
  seal();
  if (!target_.empty() && rename(temporary_.c_str(), target_.c_str()) != 0) file_.fail();
  temporary_.forget();
}

bool OutputFile::replaces(const std::string& input) const {
  std::error_code error;
  // A shell may have opened the input as our stream.
  const fs::path own = target_.empty() ? fs::path(path_of(file_)) : target_;
  return fs::is_regular_file(own, error) &&
         fs::equivalent(input == "-" ? "/proc/self/fd/0" : input, own, error);
}

bool OutputFile::collides_with(const OutputFile& other) const {
  if (target_.empty() != other.target_.empty())
    return target_.empty() ? other.replaces(path_of(file_)) : replaces(path_of(other.file_));
  std::error_code error;
  if (!target_.empty()) {
    return target_.filename() == other.target_.filename() &&
           fs::equivalent(folder_of(target_), folder_of(other.target_), error);
  }
  const struct stat own = file_.status();
  const struct stat others = other.file_.status();
  return !S_ISCHR(own.st_mode) && own.st_dev == others.st_dev && own.st_ino == others.st_ino;
}

}  // namespace warpwheel::detail
