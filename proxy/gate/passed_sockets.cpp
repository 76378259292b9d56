#include "proxy/gate/passed_sockets.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "base/error.hpp"
#include "base/os/linux.hpp"
#include "base/os/passing.hpp"
#include "base/text/text.hpp"

namespace box::proxy {
namespace {

constexpr size_t kMaxQueryBytes = 1500;

}  // namespace

PassedSockets::PassedSockets(Loop& loop, std::vector<Fd> sockets,
                             const std::vector<uint16_t>& ports)
    : expected_ports_(ports.begin(), ports.end()) {
  sockets.resize(2);
  messages_ = std::move(sockets[0]);
  dns_ = std::move(sockets[1]);
  BoxMessage hello;
  if (socket_option(messages_.get(), SO_TYPE) != SOCK_SEQPACKET ||
      (dns_ && !is_ip_socket(dns_.get(), IPPROTO_UDP)) ||
      ::recv(messages_.get(), &hello, sizeof hello, MSG_DONTWAIT) != sizeof hello)
    throw Failure("the container did not pass the sockets that its gate needs");
  own_name_ = lower(cut({hello.name.data(), hello.name.size()}, '\0').first);
  messages_watch_.emplace(loop, messages_.get(),
                          [this] { unsent_.empty() ? read_message() : flush(); });
  if (dns_) dns_watch_.emplace(loop, dns_.get(), [this] { read_query(); });
}

void PassedSockets::start(Events events) {
  events_ = std::move(events);
  flush();
  if (dns_watch_) dns_watch_->wait(FdWatch::For::reading);
}

void PassedSockets::expect_port(uint16_t port) {
  if (expected_ports_.insert(port).second) send({BoxMessage::Kind::expect_port, port});
}

void PassedSockets::dial(uint16_t port, std::function<void(Fd stream)> on_done) {
  dials_[++last_dial_] = std::move(on_done);
  send({BoxMessage::Kind::dial, port, last_dial_});
}

void PassedSockets::read_query() {
  // libuv stops watching after an error, such as a datagram's that came back.
  dns_watch_->wait(FdWatch::For::reading);
  std::array<char, kMaxQueryBytes> packet{};
  sockaddr_in asker{};
  socklen_t size = sizeof asker;
  const ssize_t count = ::recvfrom(dns_.get(), packet.data(), packet.size(), 0,
                                   reinterpret_cast<sockaddr*>(&asker), &size);
  const auto query =
      count > 0 ? DnsQuery::parse({packet.data(), static_cast<size_t>(count)}) : std::nullopt;
  if (!query) return;
  events_.on_query(*query, [this, query, asker](const std::string& whole) {
    const std::string reply = query->as_datagram(whole);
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

void PassedSockets::take_message(const BoxMessage& message, Fd stream) {
  using Kind = BoxMessage::Kind;
  if (message.kind == Kind::attempt) {
    const bool takes = events_.on_attempt({message.address}, message.port);
    send({.kind = takes ? Kind::take : Kind::refuse, .id = message.id});
  } else if (message.kind == Kind::connection && stream) {
    events_.on_connection(std::move(stream), {message.address}, message.port);
  } else if (message.kind == Kind::own_port) {
    events_.on_own_port(message.port);
  } else if (message.kind == Kind::dialed) {
    if (const auto dial = dials_.extract(message.id)) dial.mapped()(std::move(stream));
  }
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
