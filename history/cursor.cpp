#include "history/cursor.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <memory>

#include "base/error.hpp"
#include "base/text/digest.hpp"

namespace box::history {
namespace {

constexpr uint32_t kReadAndEnter = S_IRUSR | S_IXUSR;

// Root needs no permissions, and nobody else can change another's.
bool lacks_own_permissions(const std::optional<FileStamp>& stamp, uint32_t wanted) {
  return stamp && stamp->owner == ::geteuid() && stamp->owner != 0 &&
         (stamp->mode & wanted) != wanted;
}

struct ListingCloser {
  void operator()(DIR* listing) const { ::closedir(listing); }
};

}  // namespace

int Cursor::enter(const std::string& folder) {
  Strings names = folder == "." ? Strings() : split(folder, '/');
  names.insert(names.begin(), workspace_);
  size_t depth = 0;
  while (depth < std::min(names.size(), levels_.size()) && levels_[depth].name == names[depth])
    ++depth;
  leave_below(depth);
  for (; depth < names.size(); ++depth) {
    if (!descend(std::move(names[depth]))) return -1;
  }
  if (purpose_ == Purpose::write) add_permissions(levels_.back(), S_IRWXU);
  return levels_.back().fd.get();
}

std::optional<Cursor::Place> Cursor::locate(const std::string& path) {
  if (path == ".") {
    leave_below(0);
    return Place{AT_FDCWD, workspace_};
  }
  const int folder = enter(folder_of(path));
  if (folder < 0) return std::nullopt;
  return Place{folder, path.substr(path.rfind('/') + 1)};
}

std::optional<FileStamp> Cursor::stamp_of(const std::string& path) {
  const auto place = locate(path);
  if (!place) return std::nullopt;
  const auto stamp = FileStamp::at(place->folder, place->name);
  if (!stamp) fail_unless_out_of_reach(path);
  return stamp;
}

std::optional<Strings> Cursor::list(const std::string& folder) {
  const int opened = enter(folder);
  if (opened < 0) return std::nullopt;
  // The listing takes over this descriptor.
  const int own = ::openat(opened, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const std::unique_ptr<DIR, ListingCloser> listing(own < 0 ? nullptr : ::fdopendir(own));
  Strings names;
  while (listing) {
    errno = 0;
    const dirent* entry = ::readdir(listing.get());
    if (entry == nullptr) break;
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  if (errno != 0) {
    fail_unless_out_of_reach(folder);
    return std::nullopt;
  }
  std::ranges::sort(names);
  return names;
}

Cursor::Found Cursor::read(const std::string& path, uint64_t max_bytes) {
  const auto stamp = stamp_of(path);
  if (!stamp) return {};
  if (S_ISDIR(stamp->mode)) return {*stamp, {stamp->mode}};
  Found found{*stamp, Version::unkept(*stamp)};
  const auto place = locate(path);
  if (place && S_ISREG(stamp->mode) && stamp->size <= max_bytes)
    read_file_into(found, *place, max_bytes);
  if (place && S_ISLNK(stamp->mode)) {
    std::string target(PATH_MAX, '\0');
    const ssize_t size = ::readlinkat(place->folder, place->name.c_str(), target.data(), PATH_MAX);
    if (size < 0) return {};
    found.bytes = target.erase(size);
    found.version = {S_IFLNK | 0777U, found.bytes.size(), sha256_hex(found.bytes)};
  }
  return found;
}

// The name may have become a pipe since it was looked at, so opening it must not block.
void Cursor::read_file_into(Found& found, const Place& place, uint64_t max_bytes) const {
  std::optional<uint32_t> own_mode;
  const Fd file = open_entry(place, O_NONBLOCK | O_NOCTTY, own_mode);
  if (own_mode) ::fchmod(file.get(), static_cast<mode_t>(*own_mode));
  const auto stamp = file ? FileStamp::of(file.get()) : std::nullopt;
  if (!stamp || !S_ISREG(stamp->mode) || stamp->size > max_bytes) return;
  // If the file grows meanwhile it gets another stamp, and is read again.
  std::string bytes(stamp->size, '\0');
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = ::read(file.get(), &bytes[done], bytes.size() - done);
    if (count < 0 && errno != EINTR)
      fail_with_errno(fmt::format("read {} in {}", place.name, workspace_.string()));
    if (count == 0) bytes.erase(done);
    done += std::max<ssize_t>(count, 0);
  }
  found = {*stamp, {stamp->mode, bytes.size(), sha256_hex(bytes)}, std::move(bytes)};
}

bool Cursor::descend(std::string name) {
  Level level{.name = std::move(name)};
  level.fd = open_entry({levels_.empty() ? AT_FDCWD : levels_.back().fd.get(), level.name},
                        O_DIRECTORY, level.own_mode);
  if (!level.fd) return false;
  if (purpose_ != Purpose::peek) add_permissions(level, kReadAndEnter);
  levels_.push_back(std::move(level));
  return true;
}

void Cursor::leave_below(size_t depth) {
  for (; levels_.size() > depth; levels_.pop_back()) {
    const Level& level = levels_.back();
    if (level.own_mode) ::fchmod(level.fd.get(), static_cast<mode_t>(*level.own_mode));
  }
}

Fd Cursor::open_entry(const Place& place, int flags, std::optional<uint32_t>& own_mode) const {
  const char* name = place.name.c_str();
  const auto open = [&] {
    return Fd(::openat(place.folder, name, flags | O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
  };
  Fd entry = open();
  if (!entry && errno == EACCES && purpose_ != Purpose::peek) {
    const auto stamp = FileStamp::at(place.folder, place.name);
    if (lacks_own_permissions(stamp, S_IRUSR) &&
        ::fchmodat(place.folder, name, static_cast<mode_t>((stamp->mode & 07777U) | S_IRUSR),
                   AT_SYMLINK_NOFOLLOW) == 0) {
      own_mode = stamp->mode & 07777U;
      entry = open();
    }
    if (!entry) errno = EACCES;
  }
  if (!entry) fail_unless_out_of_reach(place.name);
  return entry;
}

void Cursor::add_permissions(Level& level, uint32_t wanted) const {
  const auto stamp = FileStamp::of(level.fd.get());
  if (!lacks_own_permissions(stamp, wanted)) return;
  const uint32_t mode = stamp->mode & 07777U;
  if (::fchmod(level.fd.get(), static_cast<mode_t>(mode | wanted)) == 0 && !level.own_mode)
    level.own_mode = mode;
}

void Cursor::fail_unless_out_of_reach(const std::string& name) const {
  if (errno == ENOENT || errno == ENOTDIR || errno == ELOOP || errno == EACCES || errno == EPERM ||
      errno == ENXIO || errno == EAGAIN)
    return;
  fail_with_errno(fmt::format("read {} in {}", name, workspace_.string()));
}

}  // namespace box::history
