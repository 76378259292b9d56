#include "proxy/gate/dns_stream.hpp"

#include "proxy/gate/wire.hpp"

namespace box::proxy {

DnsStream::DnsStream(Loop& loop, Fd stream, OnQuery on_query) : on_query_(std::move(on_query)) {
  output_ = std::make_shared<Output>(loop, Fd::duplicate(stream.get()), [] {});
  input_.emplace(loop, std::move(stream), [this](std::string_view chunk) { take(chunk); });
}

void DnsStream::take(std::string_view chunk) {
  const DnsReply reply = [weak = std::weak_ptr(output_)](const std::string& packet) {
    const auto output = weak.lock();
    if (!output || output->congested()) return;
    const std::string size{static_cast<char>(packet.size() >> 8U),
                           static_cast<char>(packet.size())};
    output->write(size + packet);
    output->flush();
  };
  unread_ += chunk;
  std::string_view rest = unread_;
  for (WireReader wire(rest);; rest = wire.rest()) {
    const std::string_view packet = wire.counted(2);
    if (!wire.ok()) break;
    if (const auto query = DnsQuery::parse(packet)) on_query_(*query, reply);
  }
  unread_.erase(0, unread_.size() - rest.size());
}

}  // namespace box::proxy
