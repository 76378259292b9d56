#include "launcher/init/call_listener.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>

#include <cerrno>

namespace box::init {
namespace {

// Older kernel headers lack these two.
constexpr unsigned long kSetFlags = SECCOMP_IOW(4, __u64);
constexpr unsigned long kSyncWakeUp = 1;

}  // namespace

CallListener::CallListener(Descriptor listener) : listener_(std::move(listener)) {
  // Until we receive a call, a signal can interrupt it. From Linux 6.6 this wakes us sooner.
  ioctl(listener_.get(), kSetFlags, kSyncWakeUp);
}

std::optional<seccomp_notif> CallListener::receive() const {
  seccomp_notif request{};
  if (ioctl(listener_.get(), SECCOMP_IOCTL_NOTIF_RECV, &request) != 0) return std::nullopt;
  return request;
}

bool CallListener::is_waiting(uint64_t id) const {
  return ioctl(listener_.get(), SECCOMP_IOCTL_NOTIF_ID_VALID, &id) == 0;
}

void CallListener::answer(uint64_t id, int result) const {
  seccomp_notif_resp response{
      .id = id, .val = result < 0 ? 0 : result, .error = result < 0 ? result : 0};
  ioctl(listener_.get(), SECCOMP_IOCTL_NOTIF_SEND, &response);
}

void CallListener::let_through(uint64_t id) const {
  seccomp_notif_resp response{.id = id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
  ioctl(listener_.get(), SECCOMP_IOCTL_NOTIF_SEND, &response);
}

int CallListener::give(uint64_t id, const Descriptor& given, int flags, int number) const {
  seccomp_notif_addfd addition{.id = id,
                               .flags = number < 0 ? 0U : uint32_t{SECCOMP_ADDFD_FLAG_SETFD},
                               .srcfd = static_cast<uint32_t>(given.get()),
                               .newfd = number < 0 ? 0U : static_cast<uint32_t>(number),
                               .newfd_flags = static_cast<uint32_t>(flags & O_CLOEXEC)};
  const int result = ioctl(listener_.get(), SECCOMP_IOCTL_NOTIF_ADDFD, &addition);
  return result < 0 ? -errno : result;
}

}  // namespace box::init
