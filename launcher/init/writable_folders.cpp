#include "launcher/init/writable_folders.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include <linux/magic.h>
#include <sys/statfs.h>
#include <array>
#include <climits>

#include "launcher/init/descriptor.hpp"
#include "launcher/init/system.hpp"

namespace box::init {
namespace {

constexpr int kFolderFlags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;

bool copy_folder(const Descriptor& from, const Descriptor& to, dev_t device);

bool copy_file(int from, int to, const char* name, const struct stat& status) {
  const Descriptor source(openat(from, name, O_RDONLY | O_CLOEXEC));
  const Descriptor copy(openat(to, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, status.st_mode));
  ssize_t count = 1;
  while (count > 0) count = sendfile(copy.get(), source.get(), nullptr, INT_MAX);
  return count == 0;
}

// A name that is there already leads to a mount. Nothing of the image's may be written into that.
bool copy_entry(int from, int to, const char* name, dev_t device) {
  struct stat status {};
  struct stat present {};
  if (fstatat(from, name, &status, AT_SYMLINK_NOFOLLOW) != 0) return false;
  const bool exists = fstatat(to, name, &present, AT_SYMLINK_NOFOLLOW) == 0;
  if (exists && (present.st_dev != device || !S_ISDIR(present.st_mode) || !S_ISDIR(status.st_mode)))
    return true;
  if (S_ISREG(status.st_mode)) return copy_file(from, to, name, status);
  if (S_ISDIR(status.st_mode)) {
    return (exists || mkdirat(to, name, status.st_mode) == 0) &&
           copy_folder(Descriptor(openat(from, name, kFolderFlags)),
                       Descriptor(openat(to, name, kFolderFlags)), device);
  }
  std::array<char, PATH_MAX> target{};
  return readlinkat(from, name, target.data(), target.size() - 1) > 0 &&
         symlinkat(target.data(), to, name) == 0;
}

bool copy_folder(const Descriptor& from, const Descriptor& to, dev_t device) {
  DIR* folder = fdopendir(dup(from.get()));
  if (folder == nullptr) return false;
  bool is_whole = true;
  for (const dirent* entry = nullptr; is_whole && (entry = readdir(folder)) != nullptr;) {
    if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
      is_whole = copy_entry(from.get(), to.get(), entry->d_name, device);
  }
  closedir(folder);
  return is_whole;
}

}  // namespace

void fill_writable_folders(const Orders& orders) {
  int position = 0;
  for (const char* path : orders.list(Tag::copy)) {
    std::array<char, 64> source{};
    snprintf(source.data(), source.size(), "%s/%d", kCopies, position++);
    const Descriptor folder(open(path, kFolderFlags));
    // Links in the image could make the path lead into a folder of the host.
    struct statfs system {};
    errno = EXDEV;
    if (fstatfs(folder.get(), &system) != 0 || system.f_type != TMPFS_MAGIC ||
        static_cast<uint64_t>(system.f_blocks) * system.f_bsize != kCopyBytes)
      die("fill a --writable folder that leads into a mount: ", path);
    struct stat status {};
    if (fstat(folder.get(), &status) != 0 ||
        !copy_folder(Descriptor(open(source.data(), kFolderFlags)), folder, status.st_dev))
      die("fill the --writable folder ", path);
  }
}

}  // namespace box::init
