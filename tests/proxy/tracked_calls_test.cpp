#include <set>

#include "tests/proxy/scene.hpp"

namespace box::proxy {
namespace {

// A tracked conversation whose snapshots end when the test says so.
class TrackedScene : Snapshots {
 public:
  TrackedScene() { scene.policy.tools.reading_tools = {"read"}; }

  void end_snapshot(const std::string& failure = "") {
    ++finished_;
    failure_ = failure;
    scene.resume_after_snapshot();
  }

  Strings tools_sent() const {
    return strings_of(scene.to_server, [](const std::string& line) {
      return json::View(line)["params"]["name"].text();
    });
  }

  std::set<uint64_t> open_calls;
  Scene scene{true, nullptr, nullptr, nullptr, this};

 private:
  uint64_t request() override { return finished_ + 1; }
  void open_call(uint64_t seq) override { open_calls.insert(seq); }
  uint64_t close_call(uint64_t seq) override { return finished_ + open_calls.erase(seq); }
  uint64_t finished() const override { return finished_; }
  const std::string& failure() const override { return failure_; }

  uint64_t finished_ = 0;
  std::string failure_;
};

TEST_CASE("a call that may write waits for a snapshot, and its reply for another") {
  TrackedScene tracked;
  Scene& scene = tracked.scene;
  scene.client(call("1", "write"));
  CHECK(scene.to_server.empty());
  CHECK(scene.conversation.busy());
  tracked.end_snapshot();
  CHECK(tracked.tools_sent() == Strings{"write"});
  CHECK(tracked.open_calls == std::set<uint64_t>{0});
  scene.server(reply("1"));
  scene.server(reply("1", R"({"second":true})"));
  CHECK(scene.to_client.empty());
  tracked.end_snapshot();
  CHECK(scene.to_client == Strings{reply("1")});
  CHECK(scene.events() == Strings{"call", "result"});
}

TEST_CASE("the wait for a snapshot counts towards no call's time") {
  TrackedScene tracked;
  Scene& scene = tracked.scene;
  scene.policy.limits.call_timeout = Milliseconds(1000);
  scene.client(call("1", "write"));
  scene.time += Milliseconds(5000);
  tracked.end_snapshot();
  scene.time += Milliseconds(7);
  scene.server(reply("1"));
  scene.conversation.expire(scene.time += Milliseconds(5000));
  tracked.end_snapshot();
  CHECK(scene.to_client == Strings{reply("1")});
  CHECK(scene.last_record()["ms"].raw() == "7.000");
}

TEST_CASE("a call that only reads waits for no snapshot, but does not overtake one that writes") {
  TrackedScene tracked;
  Scene& scene = tracked.scene;
  scene.client(call("1", "read"));
  scene.server(reply("1"));
  CHECK(scene.to_client.size() == 1);
  scene.client(call("2", "write"));
  scene.client(call("3", "read"));
  CHECK(tracked.tools_sent() == Strings{"read"});
  tracked.end_snapshot();
  CHECK(tracked.tools_sent() == Strings{"read", "write", "read"});
}

TEST_CASE("a tool that reads only by its server's word waits for the first snapshot alone") {
  TrackedScene tracked;
  Scene& scene = tracked.scene;
  scene.policy.tools.reading_tools.reset();
  scene.client(request("0", "tools/list"));
  scene.server(reply("0", R"({"tools":[{"name":"look","annotations":{"readOnlyHint":true}}]})"));
  scene.client(call("1", "look"));
  CHECK(scene.to_server.size() == 1);
  tracked.end_snapshot();
  scene.client(call("2", "look"));
  scene.client(call("3", "unlisted"));
  CHECK(tracked.tools_sent() == Strings{"", "look", "look"});
}

TEST_CASE("without its snapshot a call that may write is refused, and one that reads is not") {
  TrackedScene tracked;
  Scene& scene = tracked.scene;
  scene.client(call("1", "write"));
  scene.client(call("2", "read"));
  tracked.end_snapshot("the disk is full");
  CHECK(tracked.tools_sent() == Strings{"read"});
  CHECK_CONTAINS(scene.to_client.at(0), "could not take a snapshot first: the disk is full");
  CHECK(scene.events() == Strings{"denied", "call"});
}

TEST_CASE("a tracked call can be cancelled at each stage") {
  TrackedScene tracked;
  Scene& scene = tracked.scene;
  const std::string cancel = request("", "notifications/cancelled", R"({"requestId":1})");
  scene.client(call("1", "first"));
  scene.client(cancel);
  tracked.end_snapshot();
  CHECK_FALSE(has(tracked.tools_sent(), "first"));

  scene.client(call("1", "second"));
  tracked.end_snapshot();
  scene.client(cancel);
  CHECK(tracked.open_calls.empty());

  scene.client(call("1", "third"));
  tracked.end_snapshot();
  scene.server(reply("1"));
  scene.client(cancel);
  scene.client(request("1", "ping"));
  tracked.end_snapshot();
  CHECK(scene.to_client.empty());
}

TEST_CASE("a server's end loses no reply that waits for a snapshot, and leaves its calls open") {
  TrackedScene tracked;
  Scene& scene = tracked.scene;
  scene.client(call("1", "write"));
  scene.client(call("2", "write"));
  tracked.end_snapshot();
  scene.server(reply("1"));
  scene.client(call("3", "write"));
  scene.conversation.refuse_all("it has ended", scene.time);
  REQUIRE(scene.to_client.size() == 3);
  CHECK(scene.to_client[0] == reply("1"));
  CHECK(tracked.open_calls == std::set<uint64_t>{1});
}

}  // namespace
}  // namespace box::proxy
