#include "sandbox/runtime/server_group.hpp"

#include <fmt/format.h>

#include "base/os/paths.hpp"
#include "tests/launcher/memory_backend.hpp"
#include "tests/proxy/scene.hpp"
#include "tests/temp_home.hpp"

namespace box::sandbox {
namespace {

// Its tool `echo` answers, `crash` exits in mid-call, and `hang` never answers.
void scripted_server(json::View message, launcher::MemoryContainer& container) {
  const std::string method = message["method"].text();
  const json::View tool = message["params"]["name"];
  if (tool.equals("crash")) container.exit(7);
  if (!message["id"] || tool.equals("crash") || tool.equals("hang")) return;
  container.print(proxy::reply(
      message["id"].raw(),
      method == "initialize"   ? R"({"protocolVersion":"2025-11-25","capabilities":{"tools":{}}})"
      : method == "tools/list" ? R"({"tools":[{"name":"echo"},{"name":"crash"},{"name":"hang"}]})"
                               : R"({"content":[]})"));
}

Plan plan_for(const std::string& name, const LifecycleOptions& lifecycle) {
  Plan plan;
  plan.name = plan.engine = plan.spec.server.image = name;
  plan.spec.id = name + "-" + random_hex(4);
  plan.spec.label = name + ": ";
  plan.max_message = proxy::kDefaultMaxMessage;
  plan.lifecycle = lifecycle;
  return plan;
}

// A client of `serve` with the servers "one" and "two", each on an engine of its own.
class Served : proxy::ClientPort {
 public:
  Served() {
    for (const char* name : {"one", "two"}) {
      engines[name] = std::make_shared<launcher::MemoryBackend>();
      engines[name]->server = scripted_server;
      engines[name]->image_ids[name] = "sha256:1";
    }
  }

  void start(const LifecycleOptions& lifecycle = {}) {
    ending.reset();
    const Service::Events events{[this] { loop_.stop(); },
                                 [this](const launcher::Ending& how) {
                                   ending = how;
                                   loop_.stop();
                                 }};
    const auto backends = [this](const std::string& engine) { return engines.at(engine); };
    group.emplace(loop_, static_cast<ClientPort&>(*this), events,
                  ServerGroup::Setup{{"one", "two"}, {.patience = Milliseconds(60'000)}, backends},
                  std::vector{plan_for("one", lifecycle), plan_for("two", lifecycle)});
    reply_to(send("initialize", R"({"protocolVersion":"2025-11-25","capabilities":{}})"));
  }

  // Returns the request's id.
  std::string send(const std::string& method, const std::string& params) {
    LineQueue queue;
    queue.push(proxy::request(std::to_string(++asked_), method, params));
    queue.deliver_to(*group);
    return std::to_string(asked_);
  }
  std::string send_call(const std::string& tool) {
    return send("tools/call", fmt::format(R"({{"name":"{}"}})", tool));
  }

  std::string reply_to(const std::string& id) {
    run_until([&] { return replies_.contains(id); });
    return replies_[id];
  }
  std::string call(const std::string& tool) { return reply_to(send_call(tool)); }

  void run_until(const std::function<bool()>& is_done) {
    Timer limit(loop_, [] { throw Failure("the test hangs"); });
    limit.start(Milliseconds(60'000));
    while (!is_done()) loop_.run();
  }

  // Returns the events in the one log of this server.
  Strings events_of(const std::string& name) const {
    Strings events;
    for (const auto& file : std::filesystem::directory_iterator(state_folder() / "audit")) {
      if (!file.path().filename().string().starts_with(name)) continue;
      for (const std::string& line : split(trim(*read_file(file.path())), '\n'))
        events.push_back(json::View(line)["event"].text());
    }
    return events;
  }

 private:
  void send(std::string_view line, bool /*own*/, const proxy::Message* /*parsed*/) override {
    if (std::exchange(throws_once, false)) throw std::bad_alloc();
    if (const json::View id = json::View(line)["id"])
      CHECK(replies_.emplace(id.raw(), line).second);
  }
  void end_turn(bool /*pause*/) override {}
  bool congested() const override { return false; }
  bool input_ended() const override { return false; }

  const TempHome home_;
  Loop loop_;
  size_t asked_ = 0;
  std::map<std::string, std::string> replies_;

 public:
  std::map<std::string, std::shared_ptr<launcher::MemoryBackend>> engines;
  std::optional<ServerGroup> group;
  std::optional<launcher::Ending> ending;
  bool throws_once = false;
};

TEST_CASE("under serve, a server that crashes in mid-call fails only its own calls") {
  Served served;
  served.start();
  const std::string other = served.send_call("one__hang");
  CHECK_CONTAINS(served.call("one__crash"), "exited with status 7");
  CHECK_CONTAINS(served.reply_to(other), "exited with status 7");
  CHECK_CONTAINS(served.call("one__echo"), "exited with status 7");
  CHECK_CONTAINS(served.call("two__echo"), "content");
  CHECK(served.events_of("one") ==
        Strings{"start", "client", "launch", "call", "call", "exit", "result", "result", "stop"});
  CHECK_FALSE(served.ending);
}

TEST_CASE("under serve, a lazy server that restarts gets a new container on its next call") {
  Served served;
  served.start({.lazy = true, .restart = true});
  CHECK_CONTAINS(served.call("one__crash"), "The next call starts it again");
  CHECK(served.engines["one"]->launched.size() == 1);
  CHECK_CONTAINS(served.call("one__echo"), "content");
  CHECK(served.engines["one"]->launched.size() == 2);
  CHECK(served.events_of("one") == Strings{"start", "client", "launch", "call", "exit", "restart",
                                           "result", "launch", "call", "result"});
}

TEST_CASE("under serve, a server that can't be launched says why, and the others go on") {
  Served served;
  served.engines["one"]->server = nullptr;
  served.start();
  CHECK_CONTAINS(served.call("one__echo"), "the image is missing");
  CHECK_CONTAINS(served.call("two__echo"), "content");
}

TEST_CASE("under serve, an exception in one server's work ends that server alone") {
  Served served;
  served.start();
  served.call("one__echo");
  const std::string open = served.send_call("one__hang");
  served.throws_once = true;
  CHECK_CONTAINS(served.call("one__echo"), "out of memory");
  CHECK_CONTAINS(served.reply_to(open), "out of memory");
  CHECK_CONTAINS(served.call("two__echo"), "content");
  CHECK(served.events_of("one").back() == "stop");
}

TEST_CASE("serve ends with its last server, with the status of the first that failed") {
  Served served;
  served.start();
  SECTION("both crash") {
    served.call("one__crash");
    served.call("two__crash");
    served.run_until([&] { return served.ending.has_value(); });
    CHECK(served.ending->status == 7);
  }
  SECTION("it is stopped in mid-call") {
    const std::string open = served.send_call("two__hang");
    served.group->stop(130, "a signal came");
    CHECK_CONTAINS(served.reply_to(open), "a signal came");
    served.run_until([&] { return served.ending.has_value(); });
    CHECK(served.ending->status == 130);
  }
  SECTION("the client is done") {
    served.group->dismiss();
    served.run_until([&] { return served.ending.has_value(); });
    CHECK(served.ending->status == 0);
  }
  CHECK(served.events_of("two").back() == "stop");
}

}  // namespace
}  // namespace box::sandbox
