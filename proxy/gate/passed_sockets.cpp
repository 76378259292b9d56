#include "proxy/gate/passed_sockets.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "base/error.hpp"
#include "base/os/passing.hpp"
#include "base/os/system.hpp"

namespace box::proxy {

PassedSockets::PassedSockets(Loop& loop, std::vector<Fd> sockets,
                             const std::vector<uint16_t>& ports)
    : InitNetwork(ports) {
  sockets.resize(2);
  messages_ = std::move(sockets[0]);
  dns_ = std::move(sockets[1]);
  BoxMessage hello;
  if (socket_option(messages_.get(), SO_TYPE) != SOCK_SEQPACKET ||
      (dns_ && !is_ip_socket(dns_.get(), IPPROTO_UDP)) ||
      ::recv(messages_.get(), &hello, sizeof hello, MSG_DONTWAIT) != sizeof hello)
    throw Failure("the container did not pass the sockets that its gate needs");
  take_message({.kind = BoxMessage::Kind::hello, .name = hello.name}, {});
  messages_watch_.emplace(loop, messages_.get(),
                          [this] { unsent_.empty() ? read_message() : flush(); });
  if (dns_) dns_watch_.emplace(loop, dns_.get(), [this] { read_query(); });
}

void PassedSockets::start(Events events) {
  set_events(std::move(events));
  flush();
  if (dns_watch_) dns_watch_->wait(FdWatch::For::reading);
}

void PassedSockets::read_query() {
  // libuv stops watching after an error, such as a datagram's that came back.
  dns_watch_->wait(FdWatch::For::reading);
  std::array<char, kMaxQueryBytes> packet{};
  sockaddr_in asker{};
  socklen_t size = sizeof asker;
  const ssize_t count = ::recvfrom(dns_.get(), packet.data(), packet.size(), 0,
                                   reinterpret_cast<sockaddr*>(&asker), &size);
  if (count <= 0) return;
  take_query({packet.data(), static_cast<size_t>(count)}, [this, asker](const std::string& reply) {
    ::sendto(dns_.get(), reply.data(), reply.size(), 0, reinterpret_cast<const sockaddr*>(&asker),
             sizeof asker);
  });
}

void PassedSockets::read_message() {
  BoxMessage message;
  const Received received = receive_with_descriptors(messages_.get(), &message, sizeof message);
  if (received.size < 0 && errno == EAGAIN) return;
  Fd stream;
  for (size_t at = 0; at < received.count; ++at) stream = Fd(received.descriptors[at]);
  if (stream && !is_ip_socket(stream.get(), IPPROTO_TCP)) stream.close();
  if (received.size == sizeof message) return take_message(message, std::move(stream));
  messages_watch_.reset();
}

void PassedSockets::send(const BoxMessage& message) {
  unsent_.push_back(message);
  flush();
}

// Nothing more is read while answers wait, which bounds them.
void PassedSockets::flush() {
  for (; !unsent_.empty(); unsent_.pop_front()) {
    if (::send(messages_.get(), &unsent_.front(), sizeof(BoxMessage), 0) < 0 && errno == EAGAIN)
      break;
  }
  if (messages_watch_) messages_watch_->wait(unsent_.empty(), !unsent_.empty());
}

}  // namespace box::proxy
