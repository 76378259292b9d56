#include "proxy/gate/gate.hpp"

#include <netinet/in.h>

#include <random>

#include "base/os/system.hpp"
#include "proxy/gate/dns.hpp"
#include "proxy/gate/passed_sockets.hpp"
#include "proxy/gate/tls_hello.hpp"
#include "tests/proxy/scene.hpp"

namespace box::proxy {
namespace {

using namespace std::string_literals;

std::string counted(size_t width, const std::string& bytes) {
  std::string length(width, '\0');
  for (size_t at = 0; at < width; ++at)
    length[width - 1 - at] = static_cast<char>(bytes.size() >> (8 * at));
  return length + bytes;
}

std::string server_name(const std::string& name) {
  return "\0\0"s + counted(2, counted(2, "\0"s + counted(2, name)));
}

std::string hello(const std::string& extensions, size_t record_size = 16384) {
  const std::string body = "\3\3" + std::string(32, 'r') + counted(1, "") + counted(2, "cc") +
                           counted(1, "c") + counted(2, extensions);
  const std::string message = "\1" + counted(3, body);
  std::string records;
  for (size_t at = 0; at < message.size(); at += record_size)
    records += "\x16\3\1" + counted(2, message.substr(at, record_size));
  return records;
}

const std::string kQuery = "\x12\x34\1\0\0\1\0\0\0\0\0\1\1A\4test\0\0\1\0\1"s;

TEST_CASE("a hello's name is found however it is cut into records and reads") {
  for (const size_t record_size : {1, 7, 16384}) {
    const std::string bytes =
        hello("\0\5"s + counted(2, "other") + server_name("a.test"), record_size);
    for (size_t size = 0; size < bytes.size(); ++size)
      CHECK(TlsHello::of(bytes.substr(0, size)).kind == TlsHello::Kind::undecided);
    CHECK(TlsHello::of(bytes + "more").server_name == "a.test");
  }
  CHECK(TlsHello::of(hello("")).kind == TlsHello::Kind::hello);
  CHECK(TlsHello::of(hello(server_name("a.test")).replace(1, 1, "\2")).server_name == "a.test");
  CHECK(TlsHello::of("GET").kind == TlsHello::Kind::not_tls);
  CHECK(TlsHello::of(hello(server_name("a.test") + server_name("b.test"))).kind ==
        TlsHello::Kind::malformed);
  CHECK(TlsHello::of("\x15\3\1\0\2\1\x5a"s + hello(server_name("b.test"))).kind ==
        TlsHello::Kind::malformed);
  CHECK(
      TlsHello::of(hello("\0\5"s + counted(2, std::string(40'000, 'x'))).substr(0, kMaxHelloBytes))
          .kind == TlsHello::Kind::malformed);
}

TEST_CASE("a query is answered with its own question") {
  const DnsQuery query = DnsQuery::parse(kQuery + "an extra record").value();
  CHECK(query.name == "A.test");
  CHECK(
      query.answer(0x7F400001) ==
      "\x12\x34\x85\x80\0\1\0\1\0\0\0\0\1A\4test\0\0\1\0\1\xC0\x0C\0\1\0\1\0\0\0\x3C\0\4\x7F\x40\0\1"s);
  CHECK(query.no_such_name().substr(2, 6) == "\x85\x83\0\1\0\0"s);
  for (size_t size = 0; size < kQuery.size(); ++size)
    CHECK(!DnsQuery::parse(kQuery.substr(0, size)));
  CHECK(!DnsQuery::parse(query.no_such_name()));
}

TEST_CASE("a real server's reply is relayed under the asker's id, or by TCP if it is large") {
  const DnsQuery query = DnsQuery::parse(kQuery).value();
  const std::string upstream = lower("zz" + query.answer(1).substr(2));
  CHECK(query.relay(upstream) == query.answer(1));
  for (const std::string& wrong : {""s, replace_all(upstream, "test", "evil")})
    CHECK(query.relay(wrong).substr(0, 4) == "\x12\x34\x85\x82");
  CHECK(query.as_datagram(upstream) == upstream);
  CHECK(query.as_datagram(upstream + std::string(500, 'x')).substr(2, 6) == "\x87\x80\0\1\0\0"s);
}

TEST_CASE("damaged queries and hellos give nothing that was not in them") {
  std::mt19937 random(5);
  for (int round = 0; round < 5000; ++round) {
    std::string packet = kQuery;
    std::string handshake = hello(server_name("a.test"), 9);
    for (std::string* bytes : {&packet, &handshake})
      (*bytes)[random() % bytes->size()] = static_cast<char>(random());
    if (const auto query = DnsQuery::parse(packet))
      CHECK(query->answer(1).size() <= packet.size() + 16);
    CHECK(TlsHello::of(handshake).server_name.size() <= 6);
  }
}

TEST_CASE("a forgotten name's address stands for nothing") {
  NameTable names;
  const uint32_t first = names.address_of("first");
  CHECK(names.address_of("first") == first);
  for (size_t n = 0; n < NameTable::kMaxNames; ++n) {
    const std::string name = std::to_string(n);
    if (*names.name_at(names.address_of(name)) != name) FAIL(name);
  }
  CHECK(names.name_at(first) == nullptr);
  CHECK(names.name_at(0x7F000001) == nullptr);
  CHECK(names.address_of("first") != first);
}

TEST_CASE("HTTPS_PROXY and NO_PROXY are read as other programs read them") {
  const WebProxy proxy =
      WebProxy::parse("HTTP://me:p%40ss@[::1]:3128/", "a.test, .b.test,*.c.test:8080").value();
  CHECK((proxy.host == "::1" && proxy.port == 3128));
  CHECK_CONTAINS(proxy.request("x.test", 443), "Basic bWU6cEBzcw==\r\n");
  for (const char* name : {"a.test", "x.a.test", "b.test"}) CHECK(!proxy.serves(name, 443));
  CHECK((proxy.serves("xa.test", 443) && proxy.serves("x.c.test", 443) &&
         !proxy.serves("x.c.test", 8080)));
  const std::string error = WebProxy::parse("socks5://me:hunter2@h:1080", "").value().problem;
  CHECK((contains(error, "HTTPS_PROXY") && !contains(error, "hunter2")));
}

TEST_CASE("descriptors that are not what they claim open no gate") {
  Loop loop;
  const policy::NetworkAccess access{.mode = policy::NetworkMode::allowlist};
  for (const size_t count : {0, 1, 3}) {
    for (const bool pipes : {true, false}) {
      std::vector<Fd> sockets;
      if (count > 0 && !pipes) sockets.emplace_back(::socket(AF_INET, SOCK_DGRAM, 0));
      while (sockets.size() < count)
        sockets.push_back(pipes ? make_pipe().read : stream_socket(AF_INET));
      CHECK_THROWS_AS(PassedSockets(loop, std::move(sockets), access.ports()), Failure);
    }
  }
}

}  // namespace
}  // namespace box::proxy
