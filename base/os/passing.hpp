#pragma once

#include <sys/socket.h>

#include <array>
#include <cstddef>
#include <cstring>
#include <span>

// These pass descriptors over a Unix socket. The init uses them too, so they need nothing else of
// ours.
namespace box {

inline constexpr size_t kMaxPassed = 4;

#ifdef MSG_CMSG_CLOEXEC
inline constexpr int kReceiveFlags = MSG_WAITALL | MSG_CMSG_CLOEXEC;
#else
// macOS lacks that flag, but there libuv closes all other descriptors in a child.
inline constexpr int kReceiveFlags = MSG_WAITALL;
#endif

// Has room for the control message that carries the descriptors.
struct alignas(cmsghdr) PassingSpace {
  std::array<char, CMSG_SPACE(kMaxPassed * sizeof(int))> bytes{};
};

inline bool send_with_descriptors(int connection, void* data, size_t size,
                                  std::span<const int> descriptors) {
  iovec part{data, size};
  PassingSpace space;
  msghdr message{.msg_iov = &part, .msg_iovlen = 1};
  if (descriptors.size() > kMaxPassed) return false;
  if (!descriptors.empty()) {
    message.msg_control = space.bytes.data();
    message.msg_controllen = static_cast<socklen_t>(CMSG_SPACE(descriptors.size_bytes()));
    auto* passed = reinterpret_cast<cmsghdr*>(space.bytes.data());
    passed->cmsg_level = SOL_SOCKET;
    passed->cmsg_type = SCM_RIGHTS;
    passed->cmsg_len = static_cast<socklen_t>(CMSG_LEN(descriptors.size_bytes()));
    std::memcpy(CMSG_DATA(passed), descriptors.data(), descriptors.size_bytes());
  }
  return sendmsg(connection, &message, 0) == static_cast<ssize_t>(size);
}

// Holds what one message brought.
struct Received {
  ssize_t size = 0;  // This is what recv() would return.
  size_t count = 0;
  std::array<int, kMaxPassed> descriptors{};  // The caller must close these.
};

inline Received receive_with_descriptors(int connection, void* data, size_t size) {
  iovec part{data, size};
  PassingSpace space;
  msghdr message{.msg_iov = &part,
                 .msg_iovlen = 1,
                 .msg_control = space.bytes.data(),
                 .msg_controllen = sizeof space.bytes};
  Received received{.size = recvmsg(connection, &message, kReceiveFlags)};
  const cmsghdr* passed = received.size > 0 ? CMSG_FIRSTHDR(&message) : nullptr;
  if (passed != nullptr && passed->cmsg_level == SOL_SOCKET && passed->cmsg_type == SCM_RIGHTS) {
    received.count = (passed->cmsg_len - CMSG_LEN(0)) / sizeof(int);
    std::memcpy(received.descriptors.data(), CMSG_DATA(passed), received.count * sizeof(int));
  }
  return received;
}

}  // namespace box
