#include <sys/un.h>

#include <utility>

#include "base/os/passing.hpp"
#include "launcher/init/host_link.hpp"
#include "launcher/init/system.hpp"

namespace box::init {
namespace {

// Takes the server's pipes from mcp-box, and hands it the box's sockets. No byte of either passes
// through the init.
class DirectLink final : public HostLink {
 public:
  DirectLink(Descriptor connection, Header header, Streams streams)
      : connection_(std::move(connection)),
        orders_(connection_.get(), header),
        streams_(std::move(streams)) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends.data()) != 0)
      die("make the gate's socket");
    messages_ = Descriptor(ends[0]);
    const Descriptor far_end(ends[1]);
    send(hello(), {});
    std::vector passed{far_end.get()};
    const Descriptor dns = name_server_socket(orders_);
    if (dns) passed.push_back(dns.get());
    char byte = 0;
    if (!send_with_descriptors(connection_.get(), &byte, 1, passed)) die("pass the gate's sockets");
  }

  const Orders& orders() const override { return orders_; }
  Streams take_streams() override { return std::move(streams_); }

  void send(const BoxMessage& message, Descriptor carried) override {
    unsent_.emplace_back(message, std::move(carried));
    flush();
  }

  std::optional<BoxMessage> receive() override {
    BoxMessage message;
    const ssize_t size = recv(messages_.get(), &message, sizeof message, 0);
    if (size == sizeof message) return message;
    if (size >= 0 || errno != EAGAIN) {
      messages_ = Descriptor();
      unsent_.clear();
    }
    return std::nullopt;
  }

  bool reaches_gate() const override { return static_cast<bool>(messages_); }
  bool is_behind() const override { return !unsent_.empty(); }

  void add_wanted_events(std::vector<pollfd>& watched) override {
    watched.push_back({.fd = wants_end_ ? -1 : connection_.get(), .events = POLLIN});
    watched.push_back({.fd = messages_.get(),
                       .events = static_cast<short>(POLLIN | (is_behind() ? POLLOUT : 0))});
  }

  bool work(std::span<const pollfd> events) override {
    wants_end_ = wants_end_ || events[0].revents != 0;
    if (events[1].revents != 0) flush();
    return events[1].revents != 0;
  }

  bool wants_end() const override { return wants_end_; }
  void report_server_killed() override {
    ::send(connection_.get(), "k", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
  }
  bool holds_output() const override { return false; }
  bool holds_traffic() const override { return false; }

 private:
  void flush() {
    auto next = unsent_.begin();
    for (; next != unsent_.end(); ++next) {
      auto& [message, carried] = *next;
      const int number = carried.get();
      if (!send_with_descriptors(messages_.get(), &message, sizeof message,
                                 {&number, carried ? 1U : 0U}) &&
          errno == EAGAIN)
        break;
    }
    unsent_.erase(unsent_.begin(), next);
  }

  Descriptor connection_;
  Orders orders_;
  Streams streams_;
  Descriptor messages_;
  std::vector<std::pair<BoxMessage, Descriptor>> unsent_;
  bool wants_end_ = false;
};

}  // namespace

std::unique_ptr<HostLink> open_direct_link() {
  sockaddr_un address{.sun_family = AF_UNIX};
  memcpy(address.sun_path, kSocket, strlen(kSocket) + 1);
  Descriptor connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (connect(connection.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0)
    die("reach mcp-box's socket, which --transport shared does without");
  Header header{};
  errno = EPROTO;
  const Received received = receive_with_descriptors(connection.get(), &header, sizeof header);
  if (received.size != sizeof header || received.count != kStreams)
    die("receive the server's stdio");
  Streams streams;
  for (int at = 0; at < kStreams; ++at) streams[at] = Descriptor(received.descriptors[at]);
  return std::make_unique<DirectLink>(std::move(connection), header, std::move(streams));
}

}  // namespace box::init
