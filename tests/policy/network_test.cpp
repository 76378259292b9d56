#include "policy/network.hpp"

#include "base/text/terminal.hpp"
#include "policy/blocked.hpp"
#include "policy/grants.hpp"
#include "policy/host_question.hpp"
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
  CHECK(read("10.0.0.1") == "10.0.0.1");
  CHECK(read("[::ffff:10.0.0.1]:80") == "10.0.0.1:80");
  CHECK(read("http://[FD00:0::1]:80/a") == "[fd00::1]:80");
  CHECK(read("[fd00::1]") == read("fd00::1"));
  for (const char* same : {"LocalHost:5432", "127.0.0.1:5432", "[::1]:5432", "0.0.0.0:5432",
                           "postgresql://me:pw@localhost:5432/app"})
    CHECK(read(same) == "localhost:5432");
  CHECK_CONTAINS(usage_error([&] { read("10.0.0.0/8"); }), "range");
  CHECK_CONTAINS(usage_error([&] { read("[::1:80"); }), "PORT");
}

TEST_CASE("a published port is one number or two") {
  const auto read = [](const char* typed) { return PublishedPort::parse(typed, "port").str(); };
  CHECK(read("3000") == "3000:3000");
  CHECK(read("8080:80") == "8080:80");
  CHECK(read("127.0.0.1:8080:80") == "8080:80");
  for (const char* wrong : {"", "0", "1:", ":1", "65536", "1:2:3", "0.0.0.0:1:2", "53/udp"})
    CHECK_CONTAINS(usage_error([&] { read(wrong); }), "HOST_PORT:PORT");
}

TEST_CASE("localhost and an address are reached only by a rule that spells them") {
  NetworkAccess access = allowing({"*", "*.1", "*:5432"}, NetworkMode::any_public);
  for (const char* host : {"localhost", "1.1.1.1", "10.0.0.1", "fd00::1"}) {
    CHECK(access.check_port(host, 443).value().rule == "network.address");
    CHECK(access.check_port(host, 5432));
  }
  access = allowing({"localhost:5432", "10.0.0.1:22"});
  CHECK(!access.check_port("localhost", 5432));
  CHECK(!access.check_address("localhost", 5432, address("::1")));
  CHECK(!access.check_address("10.0.0.1", 22, address("10.0.0.1")));
  CHECK(access.check_port("localhost", 22));
  CHECK(access.check_port("127.0.0.2", 5432));
}

TEST_CASE("a grant allows its name, but no private address behind it, and never a sealed box") {
  NetworkAccess access{.granted = {{"db.test", 5432}}, .allow_private = true};
  CHECK(access.ports() == std::vector<uint16_t>{80, 443, 5432});
  CHECK(!access.check_port("db.test", 5432));
  CHECK(!access.check_address("db.test", 5432, address("1.1.1.1")));
  for (const char* hidden : {"10.0.0.1", "127.0.0.1", "169.254.169.254", "fd00::1"})
    CHECK(access.check_address("db.test", 5432, address(hidden)));
  access.add_host("db.test:10.0.0.1", "fix");
  CHECK(!access.check_address("db.test", 5432, address("10.0.0.1")));

  access.chosen_by = "-n none";
  CHECK_CONTAINS(access.check_port("db.test", 5432).value().reason, "as -n none gives");
  CHECK(access.check_name("db.test"));
  CHECK(access.ports().empty());
}

TEST_CASE("the public mode relays no look-up of records") {
  const NetworkAccess access = allowing({"db.test:27017"}, NetworkMode::any_public);
  CHECK(!access.check_name("corp.test"));
  CHECK(access.check_port("corp.test", 0));
  CHECK(!access.check_port("db.test", 0));
}

TEST_CASE("a question says what kind of address it is about, and the server can't add to it") {
  NetworkAccess access;
  access.add_host("nas:192.168.1.9", "fix");
  const auto ask = [&](const std::string& host, std::string_view tool = "get") {
    return host_question(access, "db", {host, 443}, true, tool);
  };
  CHECK(
      ask("a.test") ==
      "mcp-box: let the server 'db' connect to this host?\na.test:443\nThe open call is to 'get'.");
  for (const char* host : {"localhost", "127.0.0.2", "host.docker.internal"})
    CHECK_CONTAINS(ask(host), "your own machine");
  for (const char* host : {"nas", "10.0.0.1", "fd00::1", "169.254.169.254"})
    CHECK_CONTAINS(ask(host), "private");
  CHECK(!contains(ask("1.1.1.1"), "That is"));
  CHECK(!contains(ask("a.test", "x'.\nmcp-box has checked this host"), "checked"));
  const std::string padded = "api.github.com." + std::string(60, 'a') + ".evil.test";
  CHECK(split(ask(padded), '\n')[1].ends_with("a.evil.test:443"));
  CHECK(display_width(split(ask(padded), '\n')[1]) <= 72);
  CHECK_CONTAINS(ask(padded), padded);
}

TEST_CASE("the hint has one command for all that a grant would allow") {
  using enum Blocked::Cause;
  const auto hint = [](const std::vector<Blocked>& news) {
    BlockedAttempts attempts;
    for (const Blocked& each : news) attempts.note(each);
    return attempts.empty() ? "" : attempts.hint("db", "now");
  };
  CHECK(hint({{"a.test", 80},
              {"a.test", 443},
              {"b.test", 0, forbidden, "no"},
              {"localhost", 80},
              {"fd00::1", 22}}) ==
        "mcp-box blocked access to a.test, localhost:80, [fd00::1]:22 (not a public address) now; "
        "to allow it, ask the user to run: mcp-box allow db a.test localhost:80 '[fd00::1]:22'");
  CHECK(hint({{"b.test", 0, forbidden, "use -n ask"}}).ends_with(": use -n ask."));
  CHECK_CONTAINS(hint({{"a.test", 1, held}}), "has yet to answer");
  CHECK_CONTAINS(hint({{"a.test", 1, held}, {"a.test", 1, declined}}), "the user declined it");
  CHECK(hint({{"a.test", 1, held}, {"a.test", 1, none}}).empty());
  CHECK(!host_name("--remove"));
  Blocked name{"db.test"};
  name.find_port_in("x.db.test:1 db.test:99999 db.test:x");
  CHECK(name.port == 0);
  name.find_port_in("postgres://me@DB.test:5432/app");
  CHECK(name.port == 5432);
}

TEST_CASE("a grant ends the refusals that it covers, and a bare host removes all its ports") {
  Grants grants;
  for (const char* host : {"a.x.test", "y.test"}) grants.add_never({host, 443});
  for (const HostRule& rule : {HostRule{"*.x.test"}, {"z.test", 1}, {"z.test", 2}, {"z.test", 2}})
    grants.add(rule);
  CHECK(grants.never == std::vector<HostRule>{{"y.test", 443}});
  CHECK(grants.allow.size() == 3);
  CHECK(!grants.remove({"z.test", 3}));
  CHECK((grants.remove({"z.test"}) && grants.remove({"y.test"})));
  CHECK(grants == Grants{{{"*.x.test"}}});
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
