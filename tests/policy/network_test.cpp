#include "policy/network.hpp"

#include "tests/support.hpp"

namespace box::policy {
namespace {

Address address(std::string_view text) {
  return Address::parse(text).value();
}

NetworkAccess allowing(const Strings& rules, NetworkMode mode = NetworkMode::allowlist) {
  NetworkAccess access{.mode = mode};
  for (const std::string& rule : rules) access.allow.push_back(HostRule::parse(rule, "rule"));
  return access;
}

TEST_CASE("an address has one scope in all its forms") {
  const auto check_all = [](std::string_view list, Scope scope) {
    for (const std::string& text : split(list, ' ')) {
      CAPTURE(text);
      CHECK(scope_of(address(text)) == scope);
      if (contains(text, ":")) continue;
      CHECK(scope_of(address("::ffff:" + text)) == scope);
      CHECK(scope_of(address("64:ff9b::" + text)) == scope);
    }
  };
  check_all(
      "1.1.1.1 9.255.255.255 11.0.0.0 100.63.255.255 172.15.255.255 172.32.0.0 223.255.255.255 "
      "2606:4700::1 2001:200::1",
      Scope::global);
  check_all("10.0.0.0 100.64.0.1 172.16.0.0 172.31.255.255 192.168.1.1 198.19.0.1 fc00::1 fdff::1",
            Scope::local_network);
  check_all(
      "0.0.0.0 127.0.0.1 127.255.255.255 169.254.169.254 100.100.100.200 192.0.2.1 224.0.0.1 "
      "255.255.255.255 "
      ":: ::1 ::127.0.0.1 fe80::1 fec0::1 ff02::1 2002:7f00:1:: 2001::1 2001:db8::1 fd00:ec2::254 "
      "64:ff9b:1::1",
      Scope::special);
}

TEST_CASE("a host is understood as people paste it") {
  const auto read = [](const char* typed) { return HostRule::parse(typed, "rule").str(); };
  CHECK(read(" API.Example.com. ") == "api.example.com");
  CHECK(read("https://me:pw@Example.com/a@b?c") == "example.com");
  CHECK(read("postgres://db.example.com:5432/x") == "db.example.com:5432");
  CHECK(read("*.Example.com.:8443") == "*.example.com:8443");
  for (const char* wrong :
       {"", "a..b", "a b", "a:0", "a:65536", "a:", "a*.b", "*.", "a,b", "ssh://a"}) {
    CHECK_CONTAINS(usage_error([&] { read(wrong); }), "PORT");
  }
  for (const char* literal : {"10.0.0.1", "10.0.0.1:80", "::1", "http://[::1]:80"}) {
    CHECK_CONTAINS(usage_error([&] { read(literal); }), "--add-host");
  }
  CHECK_CONTAINS(usage_error([&] { read("localhost:5432"); }), "host.docker.internal:5432");
}

TEST_CASE("a rule covers its names and ports, and no others") {
  const NetworkAccess access = allowing({"a.test", "*.b.test:8443"});
  CHECK(access.ports() == std::vector<uint16_t>{80, 443, 8443});
  CHECK(!access.check_port("a.test", 443));
  CHECK(!access.check_port("x.y.b.test", 8443));
  CHECK(access.check_port("a.test", 8443));
  CHECK(access.check_port("x.b.test", 443));
  for (const char* name : {"b.test", "xb.test", "x.a.test", "a.test.evil"})
    CHECK(access.check_name(name));
}

TEST_CASE("an address that is not public needs exactly that to be asked for") {
  NetworkAccess access = allowing({"db.test", "*.internal", "*:8080"}, NetworkMode::any_public);
  CHECK(!access.check_address("any.test", 443, address("1.1.1.1")));
  CHECK_CONTAINS(access.check_address("db.test", 443, address("10.0.0.1")).value().reason,
                 "; --allow-private would");
  access.allow_private = true;
  CHECK(!access.check_address("db.test", 443, address("10.0.0.1")));
  CHECK(access.check_address("any.test", 443, address("10.0.0.1")));
  CHECK(access.check_address("any.test", 8080, address("10.0.0.1")));
  CHECK(access.check_address("db.test", 443, address("169.254.169.254")));
  CHECK(access.check_address("db.test", 443, address("::ffff:127.0.0.1")));

  access.add_host("DB.test:127.0.0.1", "fix");
  access.add_host("any.test:127.0.0.1", "fix");
  CHECK(!access.check_address("db.test", 443, address("127.0.0.1")));
  CHECK(access.check_address("db.test", 443, address("127.0.0.2")));
  CHECK(access.check_address("any.test", 443, address("127.0.0.1")));
  CHECK(access.check_address("host.docker.internal", 443, address("127.0.0.1")));
  CHECK(!allowing({"host.docker.internal:5432"})
             .check_address("host.docker.internal", 5432, address("127.0.0.1")));
}

}  // namespace
}  // namespace box::policy
