#include "launcher/init/syscall_filter.hpp"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace box::init {
namespace {

using Files = Supervised::Files;

#if defined(__x86_64__)
constexpr uint32_t kArchitecture = AUDIT_ARCH_X86_64;
constexpr std::array kConnectOf32Bits{102U, 362U};  // The first is socketcall().
#elif defined(__aarch64__)
constexpr uint32_t kArchitecture = AUDIT_ARCH_AARCH64;
constexpr std::array kConnectOf32Bits{283U};
#else
#error "The init's seccomp filter needs this architecture's AUDIT_ARCH value."
#endif

// Older kernel headers lack the first two.
constexpr uint32_t kFchmodat2 = 452;
// With this flag a signal can't restart a call that the init has already carried out.
constexpr unsigned kWaitKillable = 1U << 5;
// The x32 ABI has the same calls again, from this number up.
constexpr uint32_t kFirstX32Call = 0x40000000;

constexpr uint32_t kSetIdBits = S_ISUID | S_ISGID;
constexpr uint32_t kNotify = SECCOMP_RET_USER_NOTIF;

constexpr uint32_t fail_with(uint32_t error) {
  return SECCOMP_RET_ERRNO | error;
}

// A classic BPF program. The first rule that matches a call decides it.
class Program {
 public:
  // A 32-bit program's calls can't be checked, so it can't run where files are supervised.
  explicit Program(Supervised supervised) : checks_files_(supervised.files != Files::none) {
    const uint32_t unknown = checks_files_ ? fail_with(ENOSYS) : SECCOMP_RET_ALLOW;
    load(offsetof(seccomp_data, arch));
    jump(BPF_JEQ, kArchitecture, 2 + 2 * kConnectOf32Bits.size(), 0);
    load(offsetof(seccomp_data, nr));
    for (const uint32_t call : kConnectOf32Bits) always(call, checks_files_ ? unknown : kNotify);
    finish(unknown);
    load(offsetof(seccomp_data, nr));
    jump(BPF_JGE, kFirstX32Call, 0, 1);
    finish(unknown);
  }

  void always(uint32_t call, uint32_t action) {
    jump(BPF_JEQ, call, 0, 1);
    finish(action);
  }

  // Takes the action if the argument passes the test, and otherwise allows the call.
  void when(uint32_t call, size_t argument, uint16_t test, uint32_t value, uint32_t action) {
    jump(BPF_JEQ, call, 0, 4);
    load(offsetof(seccomp_data, args) + argument * sizeof(uint64_t));
    jump(test, value, 0, 1);
    finish(action);
    finish(SECCOMP_RET_ALLOW);
  }

  Descriptor install() {
    finish(SECCOMP_RET_ALLOW);
    const sock_fprog program{static_cast<uint16_t>(code_.size()), code_.data()};
    const auto install_with = [&](unsigned flags) {
      return Descriptor(
          static_cast<int>(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                                   SECCOMP_FILTER_FLAG_NEW_LISTENER | flags, &program)));
    };
    Descriptor listener = install_with(kWaitKillable);
    // A connect() that is restarted is only seen twice, so an older kernel will do for that.
    return listener || checks_files_ ? std::move(listener) : install_with(0);
  }

 private:
  void load(size_t offset) {
    code_.push_back({BPF_LD | BPF_W | BPF_ABS, 0, 0, static_cast<uint32_t>(offset)});
  }
  void jump(uint16_t test, uint32_t value, uint8_t skip_if_true, uint8_t skip_if_false) {
    code_.push_back(
        {static_cast<uint16_t>(BPF_JMP | test | BPF_K), skip_if_true, skip_if_false, value});
  }
  void finish(uint32_t action) { code_.push_back({BPF_RET | BPF_K, 0, 0, action}); }

  bool checks_files_;
  std::vector<sock_filter> code_;
};

// Of the calls that take a mode, these can't make a file unless their flags say so.
void add_open_call(Program& program, Files files, uint32_t call, size_t flags) {
  if (files == Files::new_names) {
    program.when(call, flags, BPF_JSET, O_CREAT | (O_TMPFILE & ~O_DIRECTORY), kNotify);
  } else {
    program.when(call, flags + 1, BPF_JSET, kSetIdBits, kNotify);
  }
}

void add_new_names(Program& program) {
  for (const uint32_t call :
       {SYS_mkdirat, SYS_mknodat, SYS_symlinkat, SYS_linkat, SYS_renameat, SYS_renameat2})
    program.always(call, kNotify);
#ifdef SYS_open
  for (const uint32_t call : {SYS_creat, SYS_mkdir, SYS_mknod, SYS_symlink, SYS_link, SYS_rename})
    program.always(call, kNotify);
#endif
  program.when(SYS_prctl, 0, BPF_JEQ, PR_SET_DUMPABLE, kNotify);
}

void add_set_id_modes(Program& program) {
  program.when(SYS_fchmod, 1, BPF_JSET, kSetIdBits, kNotify);
  program.when(SYS_fchmodat, 2, BPF_JSET, kSetIdBits, kNotify);
  program.when(kFchmodat2, 2, BPF_JSET, kSetIdBits, fail_with(ENOSYS));
  program.when(SYS_mknodat, 2, BPF_JSET, kSetIdBits, fail_with(EPERM));
#ifdef SYS_open
  program.when(SYS_chmod, 1, BPF_JSET, kSetIdBits, kNotify);
  program.when(SYS_creat, 1, BPF_JSET, kSetIdBits, fail_with(EPERM));
  program.when(SYS_mknod, 1, BPF_JSET, kSetIdBits, fail_with(EPERM));
#endif
}

void add_files(Program& program, Files files) {
  program.always(SYS_openat2, fail_with(ENOSYS));
  // Podman lets a server mount in a user namespace, where an overlay would make files for it.
  for (const uint32_t call : {SYS_mount, SYS_fsopen}) program.always(call, fail_with(EPERM));
  add_open_call(program, files, SYS_openat, 2);
#ifdef SYS_open
  add_open_call(program, files, SYS_open, 1);
#endif
  if (files == Files::new_names) add_new_names(program);
  add_set_id_modes(program);
}

}  // namespace

Descriptor install_syscall_filter(Supervised supervised) {
  Program program(supervised);
  // A filter can't see what io_uring or openat2() asks for. Programs fall back on the older calls.
  program.always(SYS_io_uring_setup, fail_with(ENOSYS));
  if (supervised.connections) program.always(SYS_connect, kNotify);
  if (supervised.files != Files::none) add_files(program, supervised.files);
  return program.install();
}

bool is_native(const seccomp_notif& request) {
  return request.data.arch == kArchitecture;
}

bool is_about_network(const seccomp_notif& request) {
  return !is_native(request) || request.data.nr == SYS_connect;
}

}  // namespace box::init
