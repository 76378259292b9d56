#include <algorithm>
#include <map>
#include <random>

#include "tests/proxy/scene.hpp"

namespace box::proxy {
namespace {

constexpr const char* kModernCall =
    R"({"name":"t","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}})";

TEST_CASE("what is allowed passes byte for byte, and is recorded") {
  Scene scene;
  const std::string asked =
      R"({ "x":1e999, "id":9007199254740993,"method":"tools\/call","jsonrpc":"2.0","params":{"name":"\u0074"}})";
  const std::string answered = reply("9007199254740993", R"({"n":1.10,"s":"\ud83d"})");
  scene.client(asked);
  scene.time += Milliseconds(12);
  scene.server(answered);
  CHECK(scene.to_server == Strings{asked});
  CHECK(scene.to_client == Strings{answered});
  CHECK(
      scene.records ==
      Strings{
          R"({"event":"call","id":9007199254740993,"method":"tools/call","tool":"t","arguments":{}})",
          R"({"event":"result","call":0,"id":9007199254740993,"tool":"t","outcome":"ok","ms":12.000,"bytes":72})"});
}

TEST_CASE("no spelling gets a denied call through") {
  const std::string head = R"({"jsonrpc":"2.0","id":1,)";
  for (const std::string& line : Strings{
           call("1", "danger"),
           head + R"("method":"tools/call","params":{"name":"safe","name":"danger"}})",
           head + R"("method":"tools/call","params":{"name":"safe","Name":"danger"}})",
           head + R"("method":"tools/call","params":{"name":"safe","name\u0000":"danger"}})",
           head + R"("method":"tools/call","params":{"name":"safe"},"paramſ":{"name":"danger"}})",
           head + R"("method":"ping","METHOD":"tools/call","params":{"name":"danger"}})",
           head + R"("method":"tools/c\u0061ll","params":{"n\u0061me":"d\u0061nger"}})",
           head + R"("method":"Tools/Call","params":{"name":"danger"}})",
           head + R"("method":"tools/call ","params":{"name":"danger"}})",
           head + R"("method":"tools/call","params":{"name":["danger"]}})",
           head + R"("method":"tools/call","params":["danger"]})",
           head + R"("method":["tools/call"],"params":{"name":"danger"}})",
           head + R"("result":{},"method":"tools/call","params":{"name":"danger"}})",
           "[" + call("1", "danger") + "]",
           request("", "ping") + "\r" + call("1", "danger"),
       }) {
    CAPTURE(line);
    Scene scene;
    scene.client(line);
    CHECK(scene.to_server.empty());
    CHECK(scene.last_record()["event"].text() == "denied");
    CHECK(scene.last_to_client()["id"].raw() == "1");
    CHECK(scene.last_to_client()["error"].is_object());
  }
}

TEST_CASE("a hidden tool's call names the tool and the rule; with no id it gets no reply") {
  Scene scene;
  scene.client(call("", "danger"));
  CHECK(scene.to_client.empty());
  scene.client(call("1", "danger2"));
  CHECK(
      scene.last_to_client()["error"].raw() ==
      R"({"code":-32602,"message":"mcp-box: the tool 'danger2' is denied by the rule tools.deny 'danger*'"})");
  CHECK(scene.events() == Strings{"denied", "denied"});
}

TEST_CASE("an unknown method's params are not judged") {
  Scene scene;
  scene.client(request("1", "vendor/thing", R"({"Name":"danger"})"));
  CHECK(scene.to_server.size() == 1);
}

TEST_CASE("an unreadable line's error has the id that its revision wants") {
  Scene scene;
  scene.client("nonsense");
  CHECK(scene.last_to_client()["id"].is_null());
  scene.client(request("1", "tools/call", kModernCall));
  scene.client("nonsense");
  CHECK(!scene.last_to_client()["id"]);
  CHECK(scene.last_to_client()["error"]["code"].raw() == "-32700");
}

TEST_CASE("any reply that could be taken for a tool list is filtered") {
  const std::string result = GENERATE(
      R"({"tools":[{"name":"danger"},{"name":"ok"}]})",
      R"({"t\u006fols":[{"name":"d\u0061nger"},{"name":"ok"}]})",
      R"({"tools":[{"name":"ok"}],"tools":[{"name":"danger"}]})",
      R"({"Tools":[{"name":"ok"},{"NAME":"danger"}]})",
      R"({"tools":[{"name":"x","name":"danger"},"danger",{"name":["danger"]},{"name":"ok"}]})");
  Scene scene;
  scene.client(request("7", "tools/list"));
  scene.client(call(R"("7")", "t"));
  scene.server(reply(R"("7")", result));
  scene.server(reply("7.0", result));
  REQUIRE(scene.to_client.size() == 2);
  for (const std::string& line : scene.to_client) {
    CHECK(json::parse(line).is_object());
    CHECK(!contains(line, "nger"));
    CHECK_CONTAINS(line, R"({"name":"ok"})");
  }
}

TEST_CASE("a reply that is ambiguous or broken fails its request") {
  Scene scene;
  scene.client(call("1", "t"));
  scene.server(GENERATE(R"({"jsonrpc":"2.0","id":2,"id":1,"result":{}})",
                        R"({"jsonrpc":"2.0","id":1,"Result":{}})",
                        R"({"jsonrpc":"2.0","id":1,"result":NaN})"));
  CHECK_CONTAINS(scene.last_to_client()["error"]["message"].text(), "reply was refused");
  CHECK(scene.last_record()["outcome"].text() == "error");
}

TEST_CASE("noise, strays and second replies never reach the client") {
  Scene scene;
  scene.client(call("1", "t"));
  const Strings noise{
      "hello", "[INFO] up", "42", R"({"level":"info","id":1})", "[1]", "sending " + reply("1")};
  for (const std::string& line : noise) scene.server(line);
  for (const char* id : {"2", R"("1")", "1", "1"}) scene.server(reply(id));
  CHECK(scene.aside == noise);
  CHECK(scene.to_client == Strings{reply("1")});
}

TEST_CASE("a server's batch is passed on as single messages") {
  Scene scene;
  scene.client(call("1", "t"));
  scene.server("[" + request("", "notifications/message") + "," + reply("1") + "," + reply("2") +
               "]");
  CHECK(scene.to_client == Strings{request("", "notifications/message"), reply("1")});
}

TEST_CASE("outcomes follow both generations") {
  for (const auto& example :
       std::map<std::string, std::string>{{R"({"isError":true})", "error"},
                                          {R"({"resultType":"complete"})", "ok"},
                                          {R"({"resultType":"input_required"})", "pending"},
                                          {R"({"resultType":"task","taskId":"a"})", "pending"},
                                          {R"({"task":{"taskId":"a"}})", "pending"}}) {
    Scene scene;
    scene.client(request("1", "resources/read", R"({"uri":"file:///a"})"));
    CHECK(scene.last_record()["uri"].text() == "file:///a");
    scene.server(reply("1", example.first));
    CHECK(scene.last_record()["outcome"].text() == example.second);
  }
}

TEST_CASE("no record, no call") {
  Scene scene;
  scene.disk_full = true;
  scene.client(call("1", "t"));
  CHECK(scene.last_to_client()["result"]["isError"].is_true());
  CHECK(!scene.last_to_client()["result"]["resultType"]);
  scene.client(request("2", "tools/call", kModernCall));
  CHECK(scene.last_to_client()["result"]["resultType"].text() == "complete");
  scene.client(request("3", "tools/call", R"({"name":"t","task":{}})"));
  CHECK_CONTAINS(scene.last_to_client()["error"]["message"].text(), "disk is full");
  CHECK(scene.to_server.empty());
  CHECK(scene.notes.size() == 1);
  scene.disk_full = false;
  scene.client(call("4", "t"));
  CHECK(scene.to_server == Strings{call("4", "t")});
  CHECK(scene.events() == Strings{"call", "result", "denied", "denied", "call"});
}

TEST_CASE("messages wait for the server, and are answered if it never starts") {
  Scene scene(false);
  scene.client(request("0", "initialize"));
  scene.client(call("1", "t"));
  CHECK(scene.conversation.busy());
  CHECK(scene.to_server.empty());
  SECTION("it starts") {
    scene.start_server();
    CHECK(scene.to_server == Strings{request("0", "initialize"), call("1", "t")});
  }
  SECTION("it fails") {
    scene.conversation.refuse_all("no engine", scene.time);
    scene.conversation.commit(scene.time);
    CHECK(scene.to_client.size() == 2);
    CHECK(scene.last_to_client()["error"]["message"].text() == "mcp-box: no engine");
  }
}

TEST_CASE(
    "once the client has left, the server's requests are answered and streams are not waited for") {
  Scene scene;
  scene.client(request("1", "subscriptions/listen"));
  scene.server(request("1", "roots/list"));
  scene.conversation.client_ended(scene.time);
  scene.server(request("2", "roots/list"));
  CHECK(scene.to_server.size() == 3);
  CHECK(!scene.conversation.busy());
}

TEST_CASE("past a limit one request is refused, and the rest go on") {
  Scene scene;
  scene.client(call("0", "t", std::string(511, '[') + std::string(511, ']')));
  CHECK(scene.last_record()["rule"].text() == "limit.depth");
  for (size_t id = 0; id <= kMaxOpenRequests; ++id)
    scene.client(request(std::to_string(id), "ping"));
  CHECK(scene.to_server.size() == kMaxOpenRequests);
  CHECK_CONTAINS(scene.to_client.back(), "10000 open requests");
  scene.server(reply("0"));
  scene.client(request("0", "ping"));
  CHECK(scene.to_server.size() == kMaxOpenRequests + 1);
}

TEST_CASE("whatever happens, each request that is not cancelled gets one answer") {
  for (unsigned seed = 0; seed < 50; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    Scene scene;
    std::map<std::string, int> owed;
    const auto answered = [&](const std::string& id) {
      return std::count_if(
          scene.to_client.begin(), scene.to_client.end(),
          [&](const std::string& line) { return json::View(line)["id"].raw() == id; });
    };
    for (unsigned step = 1; step < 60; ++step) {
      const std::string earlier = std::to_string(random() % step);
      scene.disk_full = random() % 10 == 0;
      if (const size_t choice = random() % 5; choice < 2) {
        scene.client(call(std::to_string(step), choice == 0 ? "t" : "danger"));
        owed[std::to_string(step)] = 1;
      } else if (choice < 4) {
        scene.server(reply(earlier));
      } else if (answered(earlier) == 0) {
        scene.client(request("", "notifications/cancelled", R"({"requestId":)" + earlier + "}"));
        owed[earlier] = 0;
      }
    }
    scene.disk_full = false;
    scene.conversation.refuse_all("gone", scene.time);
    scene.conversation.commit(scene.time);
    for (const auto& entry : owed) CHECK(answered(entry.first) == entry.second);
    const Strings events = scene.events();
    CHECK(std::count(events.begin(), events.end(), "call") ==
          std::count(events.begin(), events.end(), "result"));
  }
}

}  // namespace
TEST_CASE("a call does not wait for ever on a server that won't open again") {
  Scene scene;
  scene.client(request("0", "initialize"));
  scene.server(reply("0"));
  scene.conversation.fail_open_requests("idle", scene.time);
  scene.client(call("1", "echo"));
  scene.start_server();
  scene.conversation.expire(scene.conversation.next_deadline());
  CHECK_CONTAINS(scene.last_to_client()["error"]["message"].text(), "has not answered");
  scene.server(reply(json::View(scene.to_server.back())["id"].raw()));
  CHECK_FALSE(contains(join(scene.to_server, ""), "tools/call"));
}

}  // namespace box::proxy
