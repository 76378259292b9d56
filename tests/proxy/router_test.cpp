#include "proxy/router/router.hpp"

#include <random>
#include <set>

#include "proxy/protocol/builders.hpp"
#include "tests/proxy/scene.hpp"

namespace box::proxy {
namespace {

using json::View;

// A router in front of "a" and "b", after a legacy client's handshake.
class Hub : Router::Actions, audit::Sink {
 public:
  Hub() {
    client(request("0", "initialize",
                   R"({"protocolVersion":"2025-06-18","capabilities":{"roots":{},"tasks":{}}})"));
    for (const size_t at : {0, 1}) answer(at, R"({"capabilities":{"tools":{},"resources":{}}})");
  }

  void client(std::string_view line) {
    router.from_client({json::PaddedString(line).view()}, time);
  }
  void server(size_t at, std::string_view line) { router.from_server(at, line, time); }
  void answer(size_t at, std::string_view result) {
    server(at, reply(last(at)["id"].raw(), result));
  }
  View last(size_t at) const { return View(sent[at].back()); }
  View last() const { return View(to_the_client.back()); }

  Strings to_the_client;
  std::array<Strings, 2> sent;
  Instant time;
  Router router{{{"a", "b"}, kDefaultMaxMessage, Milliseconds(10'000), *this}, *this};

 private:
  void to_client(std::string_view line, bool /*own*/) override {
    CHECK(json::parse(line).is_object());
    to_the_client.emplace_back(line);
  }
  void to_server(size_t at, std::string line) override {
    CHECK(json::parse(line).is_object());
    sent.at(at).push_back(std::move(line));
  }
  bool is_full(size_t /*at*/) const override { return false; }
  void renew(size_t /*at*/) override {}
  void note(size_t /*at*/, std::string_view /*text*/) override {}
  uint64_t append(std::string_view /*event*/, std::string_view /*members*/) override { return 0; }
  std::optional<std::string> flush() override { return std::nullopt; }
};

}  // namespace

TEST_CASE("public names fit, and no two are the same") {
  std::mt19937 random(8);
  std::map<std::string, std::string> seen;
  for (int round = 0; round < 5000; ++round) {
    std::string name(random() % 3 == 0 ? 55 : 0, 'x');
    for (size_t more = 1 + random() % 6; more > 0; --more) name += "ab_.-/"[random() % 6];
    // A server may name a tool like another's public name.
    if (random() % 5 == 0) name = split_public_name(public_name("srv", name)).second;
    const std::string shown = public_name("srv", name);
    REQUIRE(
        (shown.size() <= 64 && is_made_of(shown, "_-") && split_public_name(shown).first == "srv"));
    REQUIRE(seen.try_emplace(shown, name).first->second == name);
  }
  CHECK(public_name("db", "read__all") == "db__read__all");
}

TEST_CASE("servers get the client's handshake, less what can't be routed") {
  const Hub hub;
  CHECK(hub.last(1)["params"]["capabilities"].raw() == R"({"roots":{}})");
  CHECK(hub.last()["result"]["protocolVersion"].equals("2025-06-18"));
  CHECK_FALSE(hub.last()["result"]["capabilities"]["prompts"]);
}

TEST_CASE("a call keeps every byte but its name") {
  Hub hub;
  hub.client(call("9007199254740993", "b__t", R"({"n":1e999})"));
  CHECK(hub.sent[1].back() == call("9007199254740993", "t", R"({"n":1e999})"));
  hub.answer(1, R"({"x":"\ud83d"})");
  CHECK(hub.to_the_client.back() == reply("9007199254740993", R"({"x":"\ud83d"})"));
}

TEST_CASE("no server can answer, cancel or report on another's request") {
  Hub hub;
  hub.client(request("7", "tools/call", R"({"name":"a__t","_meta":{"progressToken":7}})"));
  hub.client(request("8", "tools/call", R"({"name":"b__t","_meta":{"progressToken":8}})"));
  hub.server(0, request("1", "roots/list"));
  const std::string question(hub.last()["id"].raw());
  const size_t before = hub.to_the_client.size();
  hub.server(1, reply("7"));
  hub.server(1, request("", "notifications/progress", R"({"progressToken":7,"progress":1})"));
  for (const std::string& id : Strings{"1", "7", question})
    hub.server(1, request("", "notifications/cancelled", R"({"requestId":)" + id + "}"));
  CHECK(hub.to_the_client.size() == before);

  hub.server(1, request("", "notifications/progress",
                        R"({"progressToken":8,"progressToken":7,"progress":1})"));
  CHECK(hub.last()["params"].raw() == R"({"progressToken":8,"progress":1})");
  hub.client(request("", "notifications/cancelled", R"({"requestId":7})"));
  CHECK(hub.last(0)["method"].equals("notifications/cancelled"));
  CHECK(hub.last(1)["id"].raw() == "8");
}

TEST_CASE("two servers' requests with one id each get their own reply") {
  Hub hub;
  Strings ids;
  for (const size_t at : {0, 1}) {
    hub.server(at, request("1", "sampling/createMessage",
                           R"({"includeContext":"allServers","_meta":{"progressToken":1}})"));
    CHECK_FALSE(hub.last()["params"]["includeContext"]);
    ids.emplace_back(hub.last()["id"].raw());
  }
  hub.client(request("", "notifications/progress",
                     R"({"progressToken":)" +
                         std::string(hub.last()["params"]["_meta"]["progressToken"].raw()) + "}"));
  CHECK(hub.last(1)["params"]["progressToken"].raw() == "1");
  hub.client(reply(ids[1], R"({"for":"b"})"));
  hub.client(reply(ids[0], R"({"for":"a"})"));
  CHECK(hub.sent[0].back() == reply("1", R"({"for":"a"})"));
  CHECK(hub.sent[1].back() == reply("1", R"({"for":"b"})"));
}

TEST_CASE("a list has every page, and comes without a server that is late") {
  Hub hub;
  hub.client(request("1", "tools/list"));
  hub.answer(
      0,
      R"({"tools":[{"name":"x","inputSchema":{"type":"object"}},{"name":"broken"}],"nextCursor":""})");
  CHECK(hub.last(0)["params"]["cursor"].equals(""));
  hub.answer(0, R"({"tools":[{"name":"y","Name":"b__z","inputSchema":{"type":"object"}}]})");
  CHECK(hub.router.busy());
  hub.router.expire(hub.time = hub.router.next_deadline());
  CHECK(
      hub.last()["result"]["tools"].raw() ==
      R"([{"inputSchema":{"type":"object"},"name":"a__x"},{"inputSchema":{"type":"object"},"name":"a__y"}])");
  hub.answer(1, R"({"tools":[{"name":"z","inputSchema":{"type":"object"}}]})");
  CHECK(hub.last()["method"].equals("notifications/tools/list_changed"));

  // As a crash would fail them.
  hub.client(request("2", "tools/list"));
  for (const size_t at : {0, 1})
    hub.server(at, error_reply(hub.last(at)["id"], ErrorCode::unavailable, "gone"));
  CHECK_CONTAINS(hub.last()["result"].raw(), "b__z");
}

TEST_CASE("a resource is read from the server that showed it") {
  Hub hub;
  hub.server(1, request("", "notifications/resources/updated", R"({"uri":"note://1"})"));
  CHECK(hub.last()["params"]["uri"].equals("mcp-box://b/note://1"));
  hub.client(request("1", "resources/list"));
  for (const size_t at : {1, 0}) hub.answer(at, R"({"resources":[{"name":"n","uri":"note://1"}]})");
  CHECK(hub.last()["result"]["resources"].raw() ==
        R"([{"name":"n","uri":"note://1"},{"name":"n","uri":"mcp-box://b/note://1"}])");
  hub.client(request("2", "resources/read", R"({"uri":"mcp-box://b/note://1"})"));
  CHECK(hub.last(1)["params"]["uri"].equals("note://1"));
  hub.answer(1, R"({"contents":[{"uri":"note://1","text":""}]})");
  CHECK_CONTAINS(hub.last().raw(), "mcp-box://b/note://1");
  hub.client(request("3", "resources/read", R"({"uri":"note://2"})"));
  CHECK(hub.last(0)["id"].raw() == "3");
  hub.answer(0, R"({"contents":[{"uri":"mcp-box://b/note://1","text":""}]})");
  CHECK_CONTAINS(hub.last().raw(), "mcp-box://a/mcp-box://b/");
}

}  // namespace box::proxy
