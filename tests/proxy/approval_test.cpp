#include "proxy/protocol/builders.hpp"
#include "tests/proxy/scene.hpp"

namespace box::proxy {
namespace {

constexpr const char* kYes = R"({"action":"accept","content":{"ok":true}})";

void open_with(Scene& scene, const std::string& capabilities) {
  scene.policy.tools.ask({"risky"});
  scene.client(request("0", "initialize", R"({"capabilities":)" + capabilities + "}"));
  scene.server(reply("0"));
  scene.to_server.clear();
}

std::string modern(std::string_view id, const std::string& more = "",
                   const std::string& arguments = R"({"a":1})") {
  return request(
      id, "tools/call",
      R"({"name":"risky","arguments":)" + arguments +
          R"(,"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}})" +
          more + "}");
}

std::string answering(const Scene& scene, const std::string& answer = kYes) {
  return R"(,"requestState":)" +
         std::string(scene.last_to_client()["result"]["requestState"].raw()) +
         R"(,"inputResponses":{"mcp-box-approval":)" + answer + "}";
}

TEST_CASE("accepting is enough, and nothing else is taken for a yes") {
  const auto read = [](Topic topic, std::string_view content, std::string_view action = "accept") {
    return answer_in(
        topic,
        json::View(
            json::Object().text("action", action).given("content", json::View(content)).str()));
  };
  CHECK(!contains(confirmation_form(Topic::call, "?"), "required"));
  for (const char* nothing : {"", "null", "{}"}) {
    CHECK(read(Topic::call, nothing) == Answer::once);
    CHECK(read(Topic::host, nothing) == Answer::for_run);
  }
  CHECK(read(Topic::host, R"({"allow":"always"})") == Answer::always);
  CHECK(read(Topic::host, R"({"allow":"never"})") == Answer::never);
  for (const char* other : {R"({"allow":"always"})", R"({"allow":false})", R"({"ok":false})"})
    CHECK(read(Topic::call, other) == Answer::no);
  CHECK(read(Topic::host, R"({"allow":"always"})", "decline") == Answer::no);
}

TEST_CASE("a yes for the run covers that tool under the same rules, and no other call") {
  Scene scene;
  scene.policy.tools.ask({"other"});
  open_with(scene, R"({"elicitation":{}})");
  scene.client(call("1", "risky"));
  scene.client(reply(scene.last_to_client()["id"].raw(),
                     R"({"action":"accept","content":{"allow":"this run"}})"));
  scene.client(call("2", "risky", R"({"a":1})"));
  CHECK(scene.last_record()["approval"].raw() == "0");
  scene.client(call("3", "other"));
  CHECK(scene.to_server == Strings{call("1", "risky"), call("2", "risky", R"({"a":1})")});
}

TEST_CASE("a terminal answers for a client that can't ask, or that dismisses the question") {
  Scene scene;
  scene.has_terminal = true;
  const std::string way = GENERATE("no forms", "legacy", "modern");
  open_with(scene, way == "no forms" ? "{}" : R"({"elicitation":{}})");
  scene.client(way == "modern" ? modern("1") : call("1", "risky"));
  constexpr const char* kDismissed = R"({"action":"cancel"})";
  if (way == "legacy") scene.client(reply(scene.last_to_client()["id"].raw(), kDismissed));
  if (way == "modern") scene.client(modern("2", answering(scene, kDismissed)));
  REQUIRE(scene.questions.all().size() == 1);
  CHECK(scene.to_server.empty());

  const bool stays = GENERATE(true, false);
  stays ? scene.questions.answer_in_terminal(1, Answer::once) : scene.questions.lose_terminal();
  scene.take_answers();
  CHECK(scene.events() == Strings{"approval", stays ? "call" : "denied"});
  CHECK(scene.to_server.size() == (stays ? 1 : 0));
  CHECK(scene.questions.all().empty());
}

TEST_CASE("a held call goes on once, after a plain yes, while others flow") {
  Scene scene;
  open_with(scene, R"({"elicitation":{}})");
  scene.client(call("1", "risky", R"({"path":"a\u202eb"})"));
  const std::string question(scene.last_to_client()["id"].raw());
  CHECK_CONTAINS(scene.last_to_client()["params"]["message"].text(), R"(path: "a\u202eb")");
  scene.client(call("2", "safe"));
  scene.server(reply(question, kYes));
  CHECK(scene.to_server == Strings{call("2", "safe")});

  SECTION("yes") {
    for (int n = 0; n < 2; ++n) scene.client(reply(question, kYes));
    CHECK(scene.to_server ==
          Strings{call("2", "safe"), call("1", "risky", R"({"path":"a\u202eb"})")});
    CHECK(scene.events() == Strings{"call", "approval", "call"});
    CHECK(scene.last_record()["approval"].count() == 1U);
    return;
  }
  SECTION("anything else") {
    scene.client(reply(question, GENERATE(R"({"action":"accept"})",
                                          R"({"action":"accept","content":{"ok":"true"}})",
                                          R"({"action":"cancel"})", "null")));
    CHECK(scene.last_to_client()["result"]["isError"].is_true());
  }
  SECTION("too late") {
    CHECK(scene.conversation.next_deadline() == scene.time + kApprovalLife);
    scene.conversation.expire(scene.time += kApprovalLife);
    CHECK_CONTAINS(scene.to_client.back(), "in time");
  }
  SECTION("cancelled") {
    if (GENERATE(false, true)) scene.conversation.set_handling(Handling::hold, scene.time);
    scene.client(request("", "notifications/cancelled", R"({"requestId":1})"));
    CHECK(scene.last_to_client()["params"]["requestId"].raw() == question);
  }
  scene.client(reply(question, kYes));
  CHECK(!contains(join(scene.to_server, ""), "risky"));
  CHECK(scene.events() == Strings{"call", "approval", "denied"});
}

TEST_CASE("a client that can't ask gets a refusal that says so") {
  Scene scene;
  open_with(scene, GENERATE("{}", R"({"elicitation":{"url":{}}})"));
  scene.client(call("1", "risky"));
  CHECK_CONTAINS(scene.to_client.back(), "can't ask");
  CHECK(scene.to_server.empty());
}

TEST_CASE("a round's approval is for that call alone, once") {
  Scene scene;
  open_with(scene, "{}");
  scene.client(modern("1"));
  const std::string yes = answering(scene);
  SECTION("used twice") {
    scene.client(modern("2", yes));
    CHECK(std::exchange(scene.to_server, {}) == Strings{modern("2")});
    scene.client(modern("3", yes));
  }
  SECTION("moved") {
    scene.client(modern("2", yes, R"({"a":2})"));
  }
  SECTION("forged") {
    scene.client(modern("2", replace_all(yes, "approval:", "approval:0")));
  }
  SECTION("expired") {
    scene.time += 2 * kApprovalLife;
    scene.client(modern("2", yes));
  }
  CHECK(scene.to_server.empty());
  CHECK(scene.last_to_client()["result"]["isError"].is_true());
}

TEST_CASE("an approval lasts through the server's own rounds") {
  Scene scene;
  open_with(scene, "{}");
  scene.client(modern("1"));
  scene.client(modern("2", answering(scene)));
  scene.server(reply("2", R"({"resultType":"input_required","requestState":"theirs"})"));
  const std::string own = R"(,"requestState":"theirs","inputResponses":{"k":1})";
  scene.client(modern("3", own));
  CHECK(scene.to_server.back() == modern("3", own));
  scene.client(modern("4", own));
  CHECK(scene.to_server.size() == 2);
  scene.client(modern("5", answering(scene)));
  CHECK(scene.to_server.back() == modern("5", own));
}

TEST_CASE("a call past its timeout is answered and cancelled") {
  Scene scene;
  scene.policy.limits.call_timeout = Milliseconds(2000);
  scene.client(call("1", "t"));
  scene.time += Milliseconds(1000);
  scene.client(call("2", "t"));
  scene.conversation.expire(scene.time = scene.conversation.next_deadline());
  scene.server(reply("1"));
  REQUIRE(scene.to_client.size() == 1);
  CHECK_CONTAINS(scene.to_client[0], "call_timeout of 2.0 s");
  CHECK(scene.to_server.back() == cancellation(json::View("1")));
  CHECK(scene.conversation.next_deadline() == scene.time + Milliseconds(1000));
}

TEST_CASE("a new server is told the handshake and its streams, unseen by the client") {
  Scene scene;
  open_with(scene, "{}");
  scene.client(request("", "notifications/initialized"));
  scene.client(request("1", "resources/subscribe", R"({"uri":"u"})"));
  scene.client(request("2", "subscriptions/listen"));
  scene.server(reply("1"));
  scene.conversation.set_handling(Handling::hold, scene.time);
  scene.client(call("3", "t"));
  scene.conversation.fail_open_requests("why", scene.time);
  scene.to_server.clear();
  scene.to_client.clear();
  scene.start_server();
  REQUIRE(scene.to_server.size() == 1);
  scene.server(reply(json::View(scene.to_server[0])["id"].raw()));
  scene.server(request("", "notifications/subscriptions/acknowledged"));
  Strings methods;
  for (const std::string& line : scene.to_server)
    methods.push_back(json::View(line)["method"].text());
  CHECK(methods == Strings{"initialize", "notifications/initialized", "resources/subscribe",
                           "subscriptions/listen", "tools/call"});
  CHECK(scene.to_client.empty());
}

}  // namespace
}  // namespace box::proxy
