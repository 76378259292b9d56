#include "base/os/file_swap.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <string>

#include "base/error.hpp"
#include "base/loop/child.hpp"
#include "base/os/system.hpp"
#include "base/text/digest.hpp"

namespace box {
namespace {

enum class Swap { done, file_changed, unsupported };

// Removes a file when this object goes, or when this process is killed. A shell in a session of its
// own does that, once a pipe from this process closes.
class RemovalOnExit {
 public:
  explicit RemovalOnExit(const Path& file)
      : pipe_(make_pipe()),
        shell_(
            loop_, {{"/bin/sh", "-c", R"(read -r line; command -p rm -f -- "$0")", file}},
            {pipe_.read.get(), Child::kNothing, Child::kNothing}, [](int /*status*/) {},
            Child::Session::own) {}
  ~RemovalOnExit() {
    pipe_.write.close();
    loop_.run();
  }

 private:
  Loop loop_;
  Pipe pipe_;
  Child shell_;
};

void write_draft_of(const Path& file, const Path& draft, std::string_view text) {
  struct stat old {};
  const Fd written = open_file(draft, O_WRONLY | O_CREAT | O_EXCL);
  if (::stat(file.c_str(), &old) != 0 || !write_all(written.get(), text) ||
      ::fchown(written.get(), old.st_uid, old.st_gid) != 0 ||
      ::fchmod(written.get(), old.st_mode & 07777U) != 0 || !sync_to_disk(written.get())) {
    fail_with_errno("write " + file.string());
  }
}

// An exchange, unlike a rename, keeps the file that it displaces. An edit that came after the last
// check is therefore seen, and put back.
Swap swap_in(const Path& draft, const Path& file, std::string_view before) {
  if (read_file(file) != before) return Swap::file_changed;
  if (!exchange_files(draft, file)) return Swap::unsupported;
  if (read_file(draft) == before) return Swap::done;
  if (!exchange_files(draft, file)) fail_with_errno("restore " + file.string());
  return Swap::file_changed;
}

}  // namespace

bool replace_if_unchanged(const Path& file, std::string_view before, std::string_view after,
                          const Path& backup) {
  const Path draft = backup.string() + ".new";
  write_draft_of(file, draft, after);
  Swap swap = swap_in(draft, file, before);
  if (swap == Swap::done) {
    // The old file becomes the backup, since an editor that has it open may still write to it.
    std::filesystem::rename(draft, backup);
    return true;
  }
  std::filesystem::remove(draft);
  if (swap == Swap::file_changed) return false;

  // The file is on another file system, so the draft has to be beside it.
  const Path beside = file.string() + "." + random_hex(4) + ".tmp";
  const RemovalOnExit removal(beside);
  write_draft_of(file, beside, after);
  swap = swap_in(beside, file, before);
  // Some file systems, such as NFS, have no exchange.
  if (swap == Swap::unsupported && ::rename(beside.c_str(), file.c_str()) != 0)
    fail_with_errno("write " + file.string());
  return swap != Swap::file_changed;
}

}  // namespace box
