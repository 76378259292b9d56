#include "proxy/protocol/hint.hpp"
#include "tests/proxy/scene.hpp"

namespace box::proxy {
namespace {

constexpr const char* kAccepted = R"({"action":"accept"})";

std::string fetching(int id, const std::string& more = "", const std::string& url = "a") {
  return request(
      std::to_string(id), "tools/call",
      R"({"name":"get","arguments":{"url":")" + url + R"("},"_meta":{"progressToken":)" +
          std::to_string(id) +
          R"(,"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}})" +
          more + "}");
}

// A call is open, and the client has just been asked about a host.
struct HostScene : Scene {
  explicit HostScene(Generation generation) {
    policy.network.mode = policy::NetworkMode::ask;
    if (generation == Generation::legacy) {
      client(request("0", "initialize", R"({"capabilities":{"elicitation":{}}})"));
      server(reply("0"));
    }
    CHECK(!conversation.can_ask_about_host());
    client(generation == Generation::legacy ? call("1", "get") : fetching(1));
    to_server.clear();
    to_client.clear();
    ask("first?");
  }

  void ask(const std::string& text) {
    CHECK(conversation.can_ask_about_host());
    questions.add({Topic::host, text, true});
    take_answers();
  }

  std::string round(const std::string& answer = kAccepted) const {
    return R"(,"requestState":)" + std::string(last_to_client()["result"]["requestState"].raw()) +
           R"(,"inputResponses":{"mcp-box-approval":)" + answer + "}";
  }

  std::optional<Answer> answer(uint64_t number) const { return questions.all().at(number).answer; }
};

TEST_CASE("a legacy client gets one question at a time, which the server can't answer") {
  HostScene scene(Generation::legacy);
  scene.ask("second?");
  REQUIRE(scene.to_client.size() == 1);
  const std::string id(scene.last_to_client()["id"].raw());
  scene.server(reply(id, kAccepted));
  CHECK(!scene.answer(1));
  scene.client(reply(id, kAccepted));
  CHECK(scene.answer(1) == Answer::for_run);
  CHECK(scene.last_to_client()["params"]["message"].equals("second?"));

  const std::string second(scene.last_to_client()["id"].raw());
  scene.questions.answer_in_terminal(2, Answer::no);
  scene.take_answers();
  CHECK(scene.last_to_client()["params"]["requestId"].raw() == second);
  scene.client(reply(second, kAccepted));
  CHECK(scene.answer(2) == Answer::no);
  CHECK(scene.to_server.empty());
}

TEST_CASE("a question ends when its client leaves") {
  HostScene scene(GENERATE(Generation::legacy, Generation::modern));
  scene.conversation.client_ended(scene.time);
  scene.take_answers();
  CHECK(scene.answer(1) == Answer::withdrawn);
}

TEST_CASE("a modern client's repeat is joined to the call, which runs only once") {
  HostScene scene(Generation::modern);
  scene.ask("second?");
  REQUIRE(scene.to_client.size() == 1);
  CHECK(scene.last_to_client()["id"].raw() == "1");
  scene.client(fetching(2, scene.round()));
  CHECK(scene.last_to_client()["id"].raw() == "2");
  const std::string progress = request("", "notifications/progress", R"({"progressToken":1})");
  scene.server(progress);
  scene.client(fetching(3, scene.round(R"({"action":"decline"})")));
  CHECK((scene.answer(1) == Answer::for_run && scene.answer(2) == Answer::no));

  scene.to_client.clear();
  scene.server(progress);
  scene.server(reply("1", R"({"n":1.0})"));
  CHECK(scene.to_client ==
        Strings{replace_all(progress, ":1}", ":3}"), reply("3", R"({"n":1.0})")});
  CHECK(scene.to_server.empty());
  CHECK(scene.events() == Strings{"call", "result"});
  CHECK(!scene.conversation.busy());
}

TEST_CASE("what ends a parked call reaches the client with the repeat") {
  HostScene scene(Generation::modern);
  const std::string round = scene.round();
  const bool crashes = GENERATE(false, true);
  crashes ? scene.conversation.fail_open_requests("it crashed", scene.time)
          : scene.server(reply("1"));
  CHECK(scene.to_client.size() == 1);
  const int id = GENERATE(1, 2);  // A client may use an id again once it has had a reply.
  scene.client(fetching(id, round));
  CHECK(scene.last_to_client()["id"].raw() == std::to_string(id));
  CHECK(static_cast<bool>(scene.last_to_client()["error"]) == crashes);
}

TEST_CASE("an answer counts only with its own call, and only once") {
  HostScene scene(Generation::modern);
  const std::string round = scene.round();
  for (const std::string& wrong :
       {fetching(2, round, "b"), fetching(3, replace_all(round, "parked:", "parked:0"))}) {
    scene.client(wrong);
    CHECK(scene.last_to_client()["result"]["isError"].is_true());
  }
  CHECK(!scene.answer(1));
  scene.client(fetching(4, round));
  scene.client(fetching(5, round));
  CHECK(scene.last_to_client()["id"].raw() == "5");
  scene.client(fetching(4));
  CHECK(scene.last_record()["rule"].equals("protocol.id"));
  CHECK(scene.to_server.empty());
}

TEST_CASE("a parked call that is cancelled, or never repeated, is cancelled at the server") {
  HostScene scene(Generation::modern);
  SECTION("cancelled") {
    scene.client(fetching(2, scene.round()));
    scene.client(request("", "notifications/cancelled", R"({"requestId":2})"));
  }
  SECTION("never repeated") {
    scene.conversation.expire(scene.conversation.next_deadline());
    scene.take_answers();
  }
  CHECK(json::View(scene.to_server.at(0))["params"]["requestId"].raw() == "1");
  CHECK(scene.last_record()["outcome"].equals("cancelled"));
  scene.server(reply("1"));
  CHECK(scene.to_client.size() == 1);
  CHECK(!scene.conversation.busy());
}

TEST_CASE("only a failed call during which something was blocked gets the hint") {
  Scene scene;
  const std::string failed = R"({"content":[],"isError":true})";
  scene.client(call("1", "get", R"({"url":"http://a.test:8080/"})"));
  scene.client(call("2", "get"));
  scene.conversation.note_blocked({"a.test"});
  scene.client(call("3", "get"));
  scene.server(reply("1", failed));
  CHECK_CONTAINS(scene.last_to_client().raw(), "mcp-box allow box a.test:8080\"");
  scene.server(reply("2"));
  scene.server(reply("3", failed));
  CHECK(Strings(scene.to_client.begin() + 1, scene.to_client.end()) ==
        Strings{reply("2"), reply("3", failed)});
}

TEST_CASE("a hint goes where each client shows it, and changes no other byte") {
  const auto hinted = [](std::string_view result) { return with_hint(reply("1", result), "H\""); };
  const std::string item = R"({"type":"text","text":"H\""})";
  CHECK(hinted(R"({"content":[ ],"n":1.0})") ==
        reply("1", R"({"content":[ )" + item + R"(],"n":1.0})"));
  CHECK(hinted(R"({"isError":true})") ==
        reply("1", R"({"isError":true,"content":[)" + item + "]}"));
  CHECK(hinted(R"({"content":[1],"structuredContent":{"stderr":"no"}})") ==
        reply("1", R"({"content":[1,)" + item + R"(],"structuredContent":{"stderr":"no\nH\""}})"));
  CHECK(!hinted(R"({"content":"odd"})"));
  CHECK(with_hint(R"({"error":{"message":"\u00e9"}})", "H") ==
        R"({"error":{"message":"\u00e9\nH"}})");
}

}  // namespace
}  // namespace box::proxy
