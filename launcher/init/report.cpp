#include "launcher/init/report.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include <array>
#include <initializer_list>

#include "launcher/init/listener_finder.hpp"
#include "launcher/init/syscall_filter.hpp"
#include "launcher/init/system.hpp"

namespace box::init {
namespace {

using Line = std::array<char, 512>;

// Calls back with each line of the file, and says whether there is such a file.
template <typename Visit>
bool for_lines(const char* path, const Visit& visit) {
  FILE* file = fopen(path, "re");
  if (file == nullptr) return false;
  for (Line line{}; fgets(line.data(), line.size(), file) != nullptr;) visit(line.data());
  fclose(file);
  return true;
}

// Of cgroup v2, or else v1.
void print_limit(const char* name, std::initializer_list<const char*> paths) {
  for (const char* path : paths) {
    if (for_lines(path, [&](const char* line) { dprintf(STDOUT_FILENO, "%s=%s", name, line); }))
      return;
  }
}

const char* try_to_make(const char* path) {
  const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0) return errno == EROFS ? "read-only" : strerror(errno);
  close(file);
  return "written";
}

// The kernel refuses a second listener, so that error shows that the init has the first.
bool init_watches_connections() {
  return !install_syscall_filter({}) && errno == EBUSY && ListenerFinder().works();
}

}  // namespace

void report() {
  dprintf(STDOUT_FILENO, "root=%s\nworkspace=%s\n", try_to_make("/doctor"),
          try_to_make("/workspace/doctor"));
  dprintf(STDOUT_FILENO, "uid=%u\nno_new_privs=%d\n", getuid(),
          prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0));
  for_lines("/proc/self/status", [](const char* line) {
    if (strncmp(line, "Cap", 3) == 0)
      dprintf(STDOUT_FILENO, "capabilities=%s", line + strlen("CapEff:\t"));
  });
  // An interface with no route, as a kernel's tunnel devices are, leads nowhere.
  for_lines("/proc/net/route", [](const char* line) {
    dprintf(STDOUT_FILENO, "route=%.*s\n", static_cast<int>(strcspn(line, "\t")), line);
  });
  for_lines("/proc/net/if_inet6",
            [](const char* line) { dprintf(STDOUT_FILENO, "route=%s", strrchr(line, ' ') + 1); });
  print_limit("memory",
              {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"});
  print_limit("pids", {"/sys/fs/cgroup/pids.max", "/sys/fs/cgroup/pids/pids.max"});
  dprintf(STDOUT_FILENO, "watched=%s\n", init_watches_connections() ? "yes" : "no");
  _exit(0);
}

void report_modified(const char* path) {
  struct stat status {};
  if (stat(path, &status) == 0) dprintf(STDOUT_FILENO, "%ld\n", status.st_mtime);
  _exit(0);
}

}  // namespace box::init
