#include "proxy/gate/init_network.hpp"

#include "base/text/text.hpp"

namespace box::proxy {

void InitNetwork::expect_port(uint16_t port) {
  if (expected_ports_.insert(port).second)
    send({.kind = BoxMessage::Kind::expect_port, .port = port});
}

void InitNetwork::dial(uint16_t port, std::function<void(Fd stream)> on_done) {
  dials_[++last_dial_] = std::move(on_done);
  send({.kind = BoxMessage::Kind::dial, .port = port, .id = last_dial_});
}

void InitNetwork::take_message(const BoxMessage& message, Fd stream) {
  using Kind = BoxMessage::Kind;
  if (message.kind == Kind::hello && own_name_.empty()) {
    own_name_ = lower(cut({message.name.data(), message.name.size()}, '\0').first);
  } else if (message.kind == Kind::attempt) {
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

void InitNetwork::take_query(std::string_view packet, DnsReply reply) const {
  const auto query = DnsQuery::parse(packet);
  if (!query) return;
  events_.on_query(*query, [query, send_datagram = std::move(reply)](const std::string& whole) {
    send_datagram(query->as_datagram(whole));
  });
}

}  // namespace box::proxy
