#include "launcher/init/gate_link.hpp"

#include "base/os/passing.hpp"
#include "launcher/init/endpoint.hpp"
#include "launcher/init/system.hpp"

namespace box::init {
namespace {

constexpr uint16_t kDnsPort = 53;

}  // namespace

GateLink::GateLink(const Orders& orders) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends.data()) != 0)
    die("make the gate's socket");
  socket_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  BoxMessage hello;
  gethostname(hello.name.data(), hello.name.size() - 1);
  send(hello);

  std::vector passed{far_end.get()};
  Descriptor dns;
  if (orders.has(Tag::gate)) {
    dns = Endpoint{Endpoint::kLocalV4, kDnsPort}.bind(SOCK_DGRAM);
    if (!dns) die("open the gate's port 53");
    passed.push_back(dns.get());
  }
  char byte = 0;
  if (!send_with_descriptors(orders.connection, &byte, 1, passed)) die("pass the gate's sockets");
}

void GateLink::send(const BoxMessage& message, Descriptor carried) {
  unsent_.emplace_back(message, std::move(carried));
  flush();
}

void GateLink::flush() {
  auto next = unsent_.begin();
  for (; next != unsent_.end(); ++next) {
    auto& [message, carried] = *next;
    const int number = carried.get();
    if (!send_with_descriptors(socket_.get(), &message, sizeof message,
                               {&number, carried ? 1U : 0U}) &&
        errno == EAGAIN)
      break;
  }
  unsent_.erase(unsent_.begin(), next);
}

std::optional<BoxMessage> GateLink::receive() {
  BoxMessage message;
  const ssize_t size = recv(socket_.get(), &message, sizeof message, 0);
  if (size == sizeof message) return message;
  if (size >= 0 || errno != EAGAIN) {
    socket_ = Descriptor();
    unsent_.clear();
  }
  return std::nullopt;
}

pollfd GateLink::wanted_events() const {
  return {.fd = socket_.get(), .events = static_cast<short>(POLLIN | (is_behind() ? POLLOUT : 0))};
}

}  // namespace box::init
