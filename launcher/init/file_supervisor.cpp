#include "launcher/init/file_supervisor.hpp"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>

#include "launcher/init/caller.hpp"

namespace box::init {
namespace {

using LastLink = Caller::LastLink;
using Relation = ReservedPaths::Relation;

constexpr unsigned kMaxExplainedRefusals = 10;

// A path as a system call takes it: a folder's descriptor, and an address in the caller.
struct PathArgument {
  uint64_t start;
  uint64_t address;
};

constexpr auto kWorkingFolder = static_cast<uint64_t>(AT_FDCWD);

// The methods of Call return what the kernel would: a result, or a negative errno.
int result_of(long returned) {
  return returned < 0 ? -errno : static_cast<int>(returned);
}

bool is_set_id(uint64_t mode) {
  return (mode & (S_ISUID | S_ISGID)) != 0;
}

// Returns 0 if the entry does not exist.
mode_t mode_of(const Entry& entry) {
  struct stat status {};
  fstatat(entry.folder.get(), entry.name.c_str(), &status,
          entry.is_magic_link ? 0 : AT_SYMLINK_NOFOLLOW);
  return status.st_mode;
}

}  // namespace

// One system call of the server, from its arrival to its answer.
class FileSupervisor::Call {
 public:
  Call(FileSupervisor& supervisor, const seccomp_notif& request)
      : supervisor_(supervisor), request_(request), caller_(static_cast<pid_t>(request.pid)) {}

  void answer() {
    umask(caller_.umask());
    if (const std::optional<int> result = carry_out())
      supervisor_.calls_.answer(request_.id, *result);
  }

 private:
  // Returns nothing if the answer is sent some other way.
  std::optional<int> carry_out() {
    const auto& [a, b, c, d, e, unused] = request_.data.args;
    switch (request_.data.nr) {
      case SYS_openat:
        return open_file({a, b}, static_cast<int>(c), d);
      case SYS_mkdirat:
        return make_node({a, b}, (c & 07777U) | S_IFDIR, 0);
      case SYS_mknodat:
        return is_set_id(c) ? -EPERM : make_node({a, b}, c, d);
      case SYS_symlinkat:
        return make_symlink(a, {b, c});
      case SYS_linkat:
        return make_link({a, b}, {c, d}, static_cast<int>(e));
      case SYS_renameat:
        return move({a, b}, {c, d}, 0);
      case SYS_renameat2:
        return move({a, b}, {c, d}, static_cast<unsigned>(e));
      case SYS_prctl:
        return set_dumpable();
      case SYS_fchmodat:
        return set_mode({a, b}, c);
      case SYS_fchmod:
        return set_folder_mode(AT_FDCWD, caller_.link_to(static_cast<int>(a)), b);
#ifdef SYS_open
      case SYS_open:
        return open_file({kWorkingFolder, a}, static_cast<int>(b), c);
      case SYS_creat:
        return open_file({kWorkingFolder, a}, O_CREAT | O_WRONLY | O_TRUNC, b);
      case SYS_mkdir:
        return make_node({kWorkingFolder, a}, (b & 07777U) | S_IFDIR, 0);
      case SYS_mknod:
        return is_set_id(b) ? -EPERM : make_node({kWorkingFolder, a}, b, c);
      case SYS_symlink:
        return make_symlink(a, {kWorkingFolder, b});
      case SYS_link:
        return make_link({kWorkingFolder, a}, {kWorkingFolder, b}, 0);
      case SYS_rename:
        return move({kWorkingFolder, a}, {kWorkingFolder, b}, 0);
      case SYS_chmod:
        return set_mode({kWorkingFolder, a}, b);
#endif
      default:
        return -ENOSYS;
    }
  }

  // We can't read a path out of a process that is not dumpable, so it could make no file. For
  // most processes the request therefore does nothing.
  std::optional<int> set_dumpable() const {
    if (static_cast<pid_t>(request_.pid) != supervisor_.undumpable_) return 0;
    supervisor_.calls_.let_through(request_.id);
    return std::nullopt;
  }

  std::optional<Entry> locate(PathArgument path, LastLink last_link = LastLink::keep) const {
    return caller_.locate(static_cast<int>(path.start), path.address, last_link);
  }

  // Returns 0 if the server may make this entry. On the way to a reserved path it may make an empty
  // folder, but not a link or a folder that is filled already; those get `error_if_above`.
  int check(const Entry& entry, int error_if_above) {
    const auto folder = path_of(entry.folder);
    if (!folder) return -errno;
    const std::string path = (*folder == "/" ? "" : *folder) + "/" + entry.name;
    const Relation relation = supervisor_.reserved_.relation_of(path);
    if (relation != Relation::within) return relation == Relation::above ? -error_if_above : 0;
    if (mode_of(entry) == 0) explain_refusal(path);
    return -EROFS;
  }

  // `mkdir -p` must hear that a protected folder exists, not that it is read-only.
  int check_new(const Entry& entry, int error_if_above) {
    return mode_of(entry) != 0 ? -EEXIST : check(entry, error_if_above);
  }

  void explain_refusal(const std::string& path) {
    const bool is_git = (path + "/").find("/.git/") != std::string::npos;
    // Even `git status` tries to take a lock, and does well without it.
    if (supervisor_.refusals_ == kMaxExplainedRefusals || (is_git && path.ends_with(".lock")))
      return;
    ++supervisor_.refusals_;
    dprintf(STDERR_FILENO, "mcp-box init: the server may not make the protected path %s; %s\n",
            path.c_str(),
            is_git ? "--git rw allows that"
                   : "make it yourself, or see 'mcp-box policy show' for what is protected");
  }

  std::optional<int> open_file(PathArgument path, int flags, uint64_t mode) {
    const bool creates = (flags & O_CREAT) != 0 && (flags & O_PATH) == 0;
    if ((creates || (flags & O_TMPFILE) == O_TMPFILE) && is_set_id(mode)) return -EPERM;
    if (!creates) {
      // This was decided on registers alone, which the caller can't change while it waits.
      supervisor_.calls_.let_through(request_.id);
      return std::nullopt;
    }
    const auto entry =
        locate(path, (flags & (O_EXCL | O_NOFOLLOW)) != 0 ? LastLink::keep : LastLink::follow);
    if (!entry) return -errno;
    if (const int refusal = entry->is_magic_link ? 0 : check(*entry, 0)) return refusal;
    const int result = pass_opened(*entry, flags, mode);
    if (result != -ENXIO || (flags & O_NONBLOCK) != 0 || !S_ISFIFO(mode_of(*entry))) return result;
    // A FIFO has no reader yet. The caller waits for one, and other calls go on meanwhile.
    if (caller_.has_signal()) return -EINTR;
    supervisor_.waiting_.push_back(request_);
    return std::nullopt;
  }

  // Returns the new descriptor's number in the caller. Ours is closed before the caller goes on,
  // since a program can't be run while any process has it open for writing.
  int pass_opened(const Entry& entry, int flags, uint64_t mode) const {
    // The init must never wait. It truncates last, since the caller may be out of descriptors.
    const int own_flags =
        O_CLOEXEC | O_NOCTTY | O_NONBLOCK | (entry.is_magic_link ? 0 : O_NOFOLLOW);
    const bool truncates = (flags & O_TRUNC) != 0 && (flags & O_ACCMODE) != O_RDONLY;
    const Descriptor file(openat(entry.folder.get(), entry.as_given().c_str(),
                                 (truncates ? flags & ~O_TRUNC : flags) | own_flags,
                                 static_cast<mode_t>(mode)));
    if (!file) return -errno;
    if (belongs_to_init(file)) return -EACCES;
    fcntl(file.get(), F_SETFL, flags);
    const int result = supervisor_.calls_.give(request_.id, file, flags);
    if (result < 0 && (flags & O_EXCL) != 0) unlinkat(entry.folder.get(), entry.name.c_str(), 0);
    // What is not a plain file can't be truncated, and need not be.
    if (result >= 0 && truncates && ftruncate(file.get(), 0) != 0 && errno != EINVAL) return -errno;
    return result;
  }

  int make_node(PathArgument path, uint64_t mode, uint64_t device) {
    const auto entry = locate(path);
    if (!entry) return -errno;
    if (const int refusal = check_new(*entry, 0)) return refusal;
    const std::string name = entry->as_given();
    const auto bits = static_cast<mode_t>(mode);
    return result_of(S_ISDIR(bits) ? mkdirat(entry->folder.get(), name.c_str(), bits & 07777U)
                                   : mknodat(entry->folder.get(), name.c_str(), bits, device));
  }

  int make_symlink(uint64_t text_address, PathArgument path) {
    const auto text = caller_.text_at(text_address);
    const auto entry = text ? locate(path) : std::nullopt;
    if (!entry) return -errno;
    if (const int refusal = check_new(*entry, EROFS)) return refusal;
    return result_of(symlinkat(text->c_str(), entry->folder.get(), entry->as_given().c_str()));
  }

  int make_link(PathArgument old_path, PathArgument new_path, int flags) {
    const auto from =
        locate(old_path, (flags & AT_SYMLINK_FOLLOW) != 0 ? LastLink::follow : LastLink::keep);
    const auto to = from ? locate(new_path) : std::nullopt;
    if (!to) return -errno;
    if (const int refusal = from->is_magic_link ? 0 : check(*from, 0)) return refusal;
    if (const int refusal = check_new(*to, EROFS)) return refusal;
    return result_of(linkat(from->folder.get(), from->as_given().c_str(), to->folder.get(),
                            to->as_given().c_str(), from->is_magic_link ? AT_SYMLINK_FOLLOW : 0));
  }

  // On EXDEV, `mv` copies instead, and each name in the folder is then checked.
  int move(PathArgument old_path, PathArgument new_path, unsigned flags) {
    const auto from = locate(old_path);
    const auto to = from ? locate(new_path) : std::nullopt;
    if (!to) return -errno;
    if (const int refusal = check(*from, (flags & RENAME_EXCHANGE) != 0 ? EXDEV : 0))
      return refusal;
    if (const int refusal = check(*to, EXDEV)) return refusal;
    // musl, which zig links to, has no function for this call.
    return result_of(syscall(SYS_renameat2, from->folder.get(), from->as_given().c_str(),
                             to->folder.get(), to->as_given().c_str(), flags));
  }

  int set_mode(PathArgument path, uint64_t mode) const {
    const auto entry = locate(path, LastLink::follow);
    return entry ? set_folder_mode(entry->folder.get(), entry->name, mode) : -errno;
  }

  // On a folder these bits give no privilege, and shared projects use setgid there.
  static int set_folder_mode(int start, const std::string& path, uint64_t mode) {
    const Descriptor folder(openat(start, path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    if (!folder) return errno == ENOTDIR ? -EPERM : -errno;
    return result_of(chmod(folder.link().c_str(), static_cast<mode_t>(mode)));
  }

  FileSupervisor& supervisor_;
  const seccomp_notif& request_;
  Caller caller_;
};

void FileSupervisor::take_call(const seccomp_notif& request) {
  Call(*this, request).answer();
}

void FileSupervisor::retry_waiting_calls() {
  for (const seccomp_notif& request : std::exchange(waiting_, {})) {
    if (calls_.is_waiting(request.id)) take_call(request);
  }
}

}  // namespace box::init
