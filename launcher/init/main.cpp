// PID 1 of the container. It is static, so that it runs in any image.

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>

#include <csignal>
#include <string_view>

#include "launcher/init/report.hpp"
#include "launcher/init/server.hpp"
#include "launcher/init/supervisor.hpp"
#include "launcher/init/system.hpp"
#include "launcher/init/writable_folders.hpp"

namespace box::init {
namespace {

// The usual 1,024 descriptors would not hold the connections of a shared stream.
void raise_descriptor_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void write_certificates(const Orders& orders) {
  for (const char* text : orders.list(Tag::certificates)) {
    const Descriptor file(open(kCertificates, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444));
    if (!file || dprintf(file.get(), "%s", text) < 0) die("write ", kCertificates);
  }
}

ReservedPaths reserved_paths(const Orders& orders) {
  ReservedPaths reserved;
  for (const char* path : orders.list(Tag::reserved)) {
    if (*path != '\0') reserved.add(path);
  }
  return reserved;
}

// Has the server install as much of the filter as it can. `wanted` is left with what that covers.
Descriptor install_filter(const Server& server, Supervised& wanted) {
  using Files = Supervised::Files;
  const bool is_readable = Caller(server.id()).is_readable();
  Descriptor listener;
  if (wanted.files != Files::none && is_readable) listener = server.supervise(wanted);
  if (wanted.files != Files::none && !listener) {
    wanted.files = Files::none;
    dprintf(STDERR_FILENO,
            "mcp-box init: warning: the server can make setuid files, and protected names that "
            "don't exist yet. Stopping that takes Linux 5.19, and kernel.yama.ptrace_scope below "
            "2\n");
  }
  if (!listener && wanted.connections && is_readable) listener = server.supervise(wanted);
  wanted.connections = wanted.connections && listener;
  return listener;
}

[[noreturn]] void run(std::string_view transport, char** arguments) {
  errno = EPERM;
  if (getpid() != 1) die("run, except as PID 1 of a container");
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  const int signals = signalfd(-1, &all, SFD_CLOEXEC);
  if (signals < 0) die("watch for signals");

  const auto host = transport == kShared ? open_shared_link() : open_direct_link();
  const Orders& orders = host->orders();
  fill_writable_folders(orders);
  write_certificates(orders);
  Server server(orders, host->take_streams(), arguments);
  raise_descriptor_limit();
  ReservedPaths reserved = reserved_paths(orders);
  Supervised supervised{.connections = orders.has(Tag::gate) && ListenerFinder().works()};
  if (orders.has(Tag::reserved)) {
    supervised.files =
        reserved.empty() ? Supervised::Files::set_id_modes : Supervised::Files::new_names;
  }
  const CallListener calls(install_filter(server, supervised));
  if (orders.has(Tag::other_user) && orders.has(Tag::reserved) &&
      supervised.files == Supervised::Files::none)
    die("keep the image's user from making setuid files; drop --user image, or the writable "
        "mounts");
  FileSupervisor files(calls, std::move(reserved), orders.has(Tag::undumpable) ? server.id() : -1);
  NetworkWatch network(*host, calls);
  if (!supervised.connections) network.open_named_ports();
  server.release();
  Supervisor({server.id(), signals, *host, calls, files, network}).run();
}

}  // namespace
}  // namespace box::init

int main(int argc, char** argv) {
  using namespace box::init;
  const std::string_view mode = argc > 1 ? argv[1] : "";
  if (mode == kReport && getpid() != 1) report();
  if (mode == kModified && argc == 3) report_modified(argv[2]);
  run(mode, argv + (argc > 1 ? 2 : 1));
}
