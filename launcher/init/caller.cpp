#include "launcher/init/caller.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <sys/socket.h>
#include <sys/xattr.h>
#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace box::init {
namespace {

constexpr int kMaxLinks = 40;
constexpr ino_t kProcRootInode = 1;

using PathBuffer = std::array<char, PATH_MAX>;

std::nullopt_t fail(int error) {
  errno = error;
  return std::nullopt;
}

Descriptor open_folder(int start, const std::string& path, int flags = 0) {
  return Descriptor(openat(start, path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC | flags));
}

std::optional<std::string> read_link(int folder, const std::string& name) {
  PathBuffer text{};
  if (readlinkat(folder, name.c_str(), text.data(), text.size() - 1) < 0) return std::nullopt;
  return text.data();
}

bool is_in_proc(const Descriptor& file) {
  struct statfs system {};
  return fstatfs(file.get(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

// The links in the top folder of /proc, such as "self", are ordinary ones.
bool holds_magic_links(const Descriptor& folder) {
  struct stat status {};
  return is_in_proc(folder) && fstat(folder.get(), &status) == 0 && status.st_ino != kProcRootInode;
}

// Moves the path's first name into the entry, and leaves what follows its slashes.
void take_name(std::string& path, Entry& entry) {
  path.erase(0, path.find_first_not_of('/'));
  const size_t end = std::min(path.find('/'), path.size());
  entry.name = end == 0 ? "." : path.substr(0, end);
  entry.ends_in_slash = end < path.size();
  path.erase(0, path.find_first_not_of('/', end));
}

}  // namespace

Caller::Caller(pid_t thread)
    : id_(std::to_string(thread)),
      proc_("/proc/" + id_),
      memory_(open((proc_ + "/mem").c_str(), O_RDONLY | O_CLOEXEC)) {}

std::optional<std::string> Caller::text_at(uint64_t address) const {
  if (!memory_) return fail(EACCES);
  PathBuffer text{};
  const ssize_t size = pread(memory_.get(), text.data(), text.size(), static_cast<off_t>(address));
  if (size <= 0) return fail(EFAULT);
  if (memchr(text.data(), '\0', size) == nullptr)
    return fail(size == PATH_MAX ? ENAMETOOLONG : EFAULT);
  return text.data();
}

bool Caller::read(uint64_t address, void* into, size_t size) const {
  return pread(memory_.get(), into, size, static_cast<off_t>(address)) ==
         static_cast<ssize_t>(size);
}

std::optional<Caller::TcpSocket> Caller::tcp_socket(int descriptor) const {
  const std::string link = link_to(descriptor);
  std::array<char, 32> text{};
  getxattr(link.c_str(), "system.sockprotoname", text.data(), text.size() - 1);
  const std::string_view protocol = text.data();  // This may also be MPTCP, with or without "v6".
  struct stat status {};
  if (protocol.find("TCP") == std::string_view::npos || stat(link.c_str(), &status) != 0)
    return fail(ENOTSOCK);
  return TcpSocket{protocol.ends_with("v6") ? AF_INET6 : AF_INET, status.st_ino};
}

int Caller::flags_of(int descriptor) const {
  return static_cast<int>(
      field_in("/fdinfo/" + std::to_string(descriptor), "\nflags:", 8).value_or(0));
}

std::optional<uint64_t> Caller::field_in(const std::string& file, const char* name,
                                         int base) const {
  const Descriptor status(open((proc_ + file).c_str(), O_RDONLY | O_CLOEXEC));
  PathBuffer text{};
  const bool was_read = ::read(status.get(), text.data(), text.size() - 1) > 0;
  const char* field = was_read ? strstr(text.data(), name) : nullptr;
  if (field == nullptr) return std::nullopt;
  return strtoull(field + strlen(name), nullptr, base);
}

mode_t Caller::umask() const {
  return static_cast<mode_t>(field_in("/status", "\nUmask:", 8).value_or(077));
}

bool Caller::has_signal() const {
  const auto signals = [this](const char* name) {
    return field_in("/status", name, 16).value_or(0);
  };
  return ((signals("\nSigPnd:") | signals("\nShdPnd:")) & ~signals("\nSigBlk:")) != 0;
}

std::string Caller::link_to(int descriptor) const {
  return proc_ + (descriptor == AT_FDCWD ? "/cwd" : "/fd/" + std::to_string(descriptor));
}

std::optional<std::string> Caller::link_text(const Entry& entry) const {
  const bool means_caller = entry.name == "self" || entry.name == "thread-self";
  if (means_caller && is_in_proc(entry.folder)) return id_;
  return read_link(entry.folder.get(), entry.name);
}

std::optional<Entry> Caller::locate(int start, uint64_t address, LastLink last_link) const {
  std::optional<std::string> path = text_at(address);
  if (!path) return std::nullopt;
  if (path->empty()) return fail(ENOENT);
  const std::string root = proc_ + "/root";
  Entry entry{open_folder(AT_FDCWD, path->starts_with('/') ? root : link_to(start))};
  for (int links = 0; entry.folder;) {
    take_name(*path, entry);
    const bool last = path->empty();
    const bool follows = !last || last_link == LastLink::follow;
    const auto target = follows ? link_text(entry) : std::nullopt;
    if (target && ++links > kMaxLinks) return fail(ELOOP);
    entry.is_magic_link = target && holds_magic_links(entry.folder);
    if (entry.is_magic_link && belongs_to_init(entry.folder)) return fail(EACCES);
    if (target && !entry.is_magic_link) {
      *path = *target + (entry.ends_in_slash ? "/" : "") + *path;
      if (path->starts_with('/')) entry.folder = open_folder(AT_FDCWD, root);
    } else if (last) {
      return entry;
    } else {
      entry.folder = open_folder(entry.folder.get(), entry.name, target ? 0 : O_NOFOLLOW);
    }
  }
  return std::nullopt;
}

// The kernel's name for a descriptor is checked, as it is wrong for a folder that was removed or
// that lies in another mount namespace.
std::optional<std::string> path_of(const Descriptor& folder) {
  const auto name = read_link(AT_FDCWD, folder.link());
  PathBuffer path{};
  struct stat named {};
  struct stat held {};
  if (!name || realpath(name->c_str(), path.data()) == nullptr || stat(path.data(), &named) != 0 ||
      fstat(folder.get(), &held) != 0)
    return std::nullopt;
  if (named.st_dev != held.st_dev || named.st_ino != held.st_ino) return fail(ENOENT);
  return path.data();
}

bool belongs_to_init(const Descriptor& file) {
  if (!is_in_proc(file)) return false;
  const auto path = path_of(file);
  return !path || (*path + "/").starts_with("/proc/1/");
}

}  // namespace box::init
