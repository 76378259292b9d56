// A router and two bridged servers. A line that starts with "a" or "b" is that server's, in which
// "$" stands for the id of the last request that it got; in the client's, for the last that it got.

#include "proxy/router/router.hpp"

#include "proxy/bridge/bridge.hpp"
#include "tests/fuzz/support.hpp"

namespace box::fuzz {
namespace {

void require_message(std::string_view line) {
  require(json::parse(line).is_object(), "each line is a JSON object");
}

void note_id(std::string_view line, std::string& id) {
  require_message(line);
  const json::View message(trim(line));
  if (message["id"] && message["method"]) id = message["id"].raw();
}

class Hub final : proxy::Router::Actions {
 public:
  void take(std::string_view line) {
    const size_t server = line[0] - 'a';
    const json::PaddedString padded(
        replace_all(line.substr(server < 2 ? 1 : 0), "$", ids_[std::min<size_t>(server, 2)]));
    if (line == "wait") {
      router_.expire(time_ += std::chrono::seconds(6));
      for (proxy::Bridge& bridge : bridges_) bridge.give_up_discovery(time_);
    } else if (server >= 2) {
      router_.from_client({padded.view()}, time_);
    } else if (bridges_[server].is_needless() ||
               !bridges_[server].from_server({padded.view()}, time_)) {
      bridges_[server].outbox().to_client.emplace_back(padded.view().text);
    }
    for (int round = 0; round < 3; ++round) {
      for (const size_t at : {0, 1}) carry(at);
    }
  }

 private:
  void carry(size_t server) {
    const proxy::Outbox outbox = std::exchange(bridges_[server].outbox(), {});
    for (const std::string& line : outbox.to_server) note_id(line, ids_[server]);
    for (const std::string& line : outbox.answers) require_message(line);
    for (const std::string& line : outbox.to_client) {
      // As its conversation would check it.
      const auto kind = parser_.parse(json::PaddedString(line).view()).kind;
      if (kind <= proxy::Message::Kind::reply) router_.from_server(server, line, time_);
    }
  }

  void to_client(std::string_view line, bool /*own*/) override { note_id(line, ids_[2]); }
  void to_server(size_t server, std::string line) override {
    require_message(line);
    bridges_.at(server).from_client(line, time_);
  }
  bool is_full(size_t /*server*/) const override { return false; }
  void renew(size_t /*server*/) override {}
  void note(size_t /*server*/, std::string_view /*text*/) override {}

  CheckedLog log_;
  Instant time_;
  std::array<std::string, 3> ids_{"0", "0", "0"};
  std::array<proxy::Bridge, 2> bridges_{proxy::Bridge(true), proxy::Bridge(true)};
  proxy::MessageParser parser_{proxy::Side::server};
  proxy::Router router_{{{"a", "b"}, 4096, Milliseconds(10'000), log_}, *this};
};

}  // namespace

void run(std::string_view input) {
  Hub hub;
  for (const std::string& line : split(input, '\n')) {
    if (!line.empty()) hub.take(line);
  }
}

}  // namespace box::fuzz
