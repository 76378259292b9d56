#include "proxy/gate/dns.hpp"

#include "base/text/text.hpp"
#include "proxy/gate/wire.hpp"

namespace box::proxy {
namespace {

using namespace std::string_view_literals;

constexpr size_t kReplyAndOpcodeBits = 0xF800;
constexpr size_t kInternetClass = 1;
constexpr size_t kHeaderBytes = 12;
constexpr size_t kLargestDatagram = 512;

std::string reply_with(std::string packet, char code, char answers) {
  packet[2] =
      static_cast<char>(0x84 | (packet[2] & 1));  // A reply, with authority; keeps "recurse".
  packet[3] = static_cast<char>(0x80 | code);
  packet.replace(6, 6, 6, '\0');
  packet[7] = answers;
  return packet;
}

}  // namespace

std::optional<DnsQuery> DnsQuery::parse(std::string_view packet) {
  WireReader wire(packet);
  wire.take(2);
  if ((wire.number(2) & kReplyAndOpcodeBits) != 0 || wire.number(2) != 1) return std::nullopt;
  wire.take(6);
  DnsQuery query;
  for (std::string_view label; !(label = wire.counted(1)).empty();) {
    // A longer one is a pointer, which has nothing to point at in a question.
    if (label.size() > 63 || contains(label, ".") || query.name.size() + label.size() > 253)
      return std::nullopt;
    query.name.append(query.name.empty() ? "" : ".").append(label);
  }
  query.type = wire.number(2);
  if (wire.number(2) != kInternetClass) return std::nullopt;
  query.header_and_question = packet.substr(0, packet.size() - wire.rest().size());
  return query;
}

std::string DnsQuery::answer(std::optional<uint32_t> address) const {
  std::string packet = reply_with(header_and_question, 0, address ? 1 : 0);
  if (!address) return packet;
  // The question's name, type A, class IN, 60 s to live, 4 bytes.
  packet += "\xC0\x0C\0\x01\0\x01\0\0\0\x3C\0\x04"sv;
  for (const unsigned shift : {24U, 16U, 8U, 0U}) packet += static_cast<char>(*address >> shift);
  return packet;
}

std::string DnsQuery::no_such_name() const {
  return reply_with(header_and_question, 3, 0);
}

std::string DnsQuery::relay(std::string reply) const {
  const std::string_view question = std::string_view(header_and_question).substr(kHeaderBytes);
  if (reply.size() < header_and_question.size() ||
      lower(reply.substr(kHeaderBytes, question.size())) != lower(question))
    return reply_with(header_and_question, 2, 0);
  // The asker checks its own id, and its own spelling of the name.
  reply.replace(0, 2, header_and_question, 0, 2);
  return reply.replace(kHeaderBytes, question.size(), question);
}

std::string DnsQuery::as_datagram(const std::string& reply) const {
  if (reply.size() <= kLargestDatagram) return reply;
  std::string truncated = reply_with(header_and_question, 0, 0);
  truncated[2] |= 2;
  return truncated;
}

}  // namespace box::proxy
