#include "proxy/bridge/bridge.hpp"

#include "proxy/protocol/builders.hpp"
#include "proxy/protocol/streams.hpp"
#include "tests/proxy/scene.hpp"

namespace box::proxy {
namespace {

using json::View;

struct Span {
  void client(std::string_view line) { bridge.from_client(line, {}); }
  void server(std::string_view line) { bridge.from_server({json::PaddedString(line).view()}, {}); }
  void answer(std::string_view result) { server(reply(at_server()["id"].raw(), result)); }
  void refuse() { server(error_reply(at_server()["id"], ErrorCode::unknown_method, "no")); }
  View at_server() { return View(bridge.outbox().to_server.back()); }
  View at_client() { return View(bridge.outbox().to_client.back()); }

  Bridge bridge{true};
};

std::string modern_request(std::string_view id, std::string_view method,
                           const std::string& members = "") {
  return request(id, method,
                 "{" + members + R"("_meta":)" + modern_meta(View(R"({"roots":{}})"), {}) + "}");
}

}  // namespace

TEST_CASE("a bridge steps aside for peers of one generation") {
  Span span;
  span.client(modern_request("1", "tools/list"));
  span.answer(R"({"supportedVersions":["2026-07-28"]})");
  CHECK(span.bridge.is_needless());
  CHECK(span.at_server().raw() == modern_request("1", "tools/list"));
}

TEST_CASE("a server that refuses to open and then says nothing holds no request") {
  Span span;
  span.client(request("0", "initialize"));
  span.refuse();
  span.client(call("1", "t"));
  span.bridge.give_up_discovery(span.bridge.deadline());
  CHECK(span.at_client()["error"]);
  CHECK(span.at_server().raw() == call("1", "t"));
}

TEST_CASE("a legacy server gets no capabilities, and its changes go on streams") {
  Span span;
  span.client(modern_request("1", "tools/list"));
  GENERATE(true, false) ? span.refuse() : span.bridge.give_up_discovery({});
  CHECK(span.at_server()["params"]["capabilities"].raw() == "{}");
  span.answer(R"({"capabilities":{"tools":{}}})");
  CHECK(span.at_server().raw() == request("1", "tools/list"));
  span.answer(R"({"tools":[]})");
  CHECK(span.at_client()["result"].raw() ==
        R"({"tools":[],"resultType":"complete","ttlMs":0,"cacheScope":"private"})");

  span.client(
      modern_request("2", "subscriptions/listen", R"("notifications":{"toolsListChanged":true},)"));
  span.server(request("", "notifications/tools/list_changed"));
  span.server(request("", "notifications/prompts/list_changed"));
  span.server(request("1", "roots/list"));
  CHECK(span.at_client().raw() == change_notice("notifications/tools/list_changed", View("2")));
  CHECK(View(span.bridge.outbox().answers.at(0))["error"]);
}

TEST_CASE("a modern server's request for input becomes a request, and can be cancelled") {
  Span span;
  span.client(request("0", "initialize",
                      R"({"protocolVersion":"2025-06-18","capabilities":{"roots":{}}})"));
  span.refuse();
  span.answer(R"({"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}})");
  CHECK(span.at_client()["result"]["protocolVersion"].equals("2025-06-18"));
  span.client(call("1", "t"));
  span.answer(
      R"({"resultType":"input_required","inputRequests":{"k":{"method":"roots/list"}},"requestState":"s"})");
  span.client(reply(span.at_client()["id"].raw(), R"({"roots":[]})"));
  const std::string repeat(span.at_server()["id"].raw());
  CHECK(span.at_server()["params"]["inputResponses"].raw() == R"({"k":{"roots":[]}})");
  CHECK(span.at_server()["params"]["requestState"].equals("s"));
  CHECK(repeat != "1");

  SECTION("answered") {
    span.answer(R"({"resultType":"complete","content":[],"structuredContent":3})");
    CHECK(span.at_client().raw() == reply("1", R"({"content":[]})"));
  }
  SECTION("cancelled") {
    span.client(cancellation(View("1")));
    CHECK(span.at_server().raw() == cancellation(View(repeat)));
  }
  SECTION("never satisfied") {
    for (int round = 0; round < 10; ++round)
      span.answer(R"({"resultType":"input_required","requestState":"s"})");
    CHECK_CONTAINS(span.at_client()["error"]["message"].text(), "10 rounds");
  }
}

}  // namespace box::proxy
