#pragma once

#include <deque>
#include <string>

#include "proxy/conversation/conversation.hpp"
#include "proxy/protocol/limits.hpp"
#include "tests/support.hpp"

namespace box::proxy {

// A conversation with both peers and its log in memory.
class Scene : Actions, audit::Sink {
 public:
  explicit Scene(bool started = true, ReplyStore* answers = nullptr,
                 policy::PinStore* pins = nullptr, const policy::LockedOffers* lock = nullptr,
                 Snapshots* snapshots = nullptr)
      : policy{.pin = pins != nullptr || lock != nullptr ? policy::PinMode::block
                                                         : policy::PinMode::off},
        conversation({policy, kDefaultMaxMessage, masker, journal, questions, "box", pins, lock,
                      answers, snapshots},
                     *this) {
    policy.tools.deny({"danger*"});
    if (started) start_server();
  }

  // These stand in for the lifecycle: requests go on to a new server once it has had the replay.
  void start_server() {
    conversation.replay(time);
    is_replaying_ = true;
    end_turn();
  }

  void client(std::string_view line) {
    const json::PaddedString padded(line);
    conversation.from_client({padded.view()}, time);
    end_turn();
  }

  void server(std::string_view line) {
    conversation.from_server({json::PaddedString(line).view()}, time);
    end_turn();
  }

  // This stands in for the sandbox, which does the same after each change of the questions.
  void take_answers() {
    conversation.take_answers(time);
    end_turn();
  }

  void resume_after_snapshot() {
    conversation.resume_after_snapshot(time);
    end_turn();
  }

  Strings events() const {
    Strings names;
    for (const std::string& record : records) names.push_back(json::View(record)["event"].text());
    return names;
  }

  json::View last_record() const { return json::View(records.at(records.size() - 1)); }
  json::View last_to_client() const { return json::View(to_client.at(to_client.size() - 1)); }

  Strings to_client;
  Strings to_server;
  Strings aside;
  Strings notes;
  Strings records;
  bool disk_full = false;
  Instant time;
  policy::Policy policy;
  Masker masker;
  audit::Journal journal{*this, masker};
  bool has_terminal = false;
  Questions questions{{[this] { return has_terminal; }}};
  Conversation conversation;

 private:
  void end_turn() {
    if (conversation.has_replayed() && std::exchange(is_replaying_, false))
      conversation.set_handling(Handling::server, time);
    conversation.commit(time);
  }

  void forward(Side to, std::string_view line, const Message* /*parsed*/) override {
    // No record, no call.
    if (to == Side::server && contains(line, "tools/call")) CHECK(unwritten_.empty());
    (to == Side::client ? to_client : to_server).emplace_back(line);
  }
  void send(Side to, std::string_view line) override {
    CHECK(json::parse(line).is_object());
    (to == Side::client ? to_client : to_server).emplace_back(line);
  }
  void set_aside(std::string_view line) override { aside.emplace_back(line); }
  void note(std::string_view text) override { notes.emplace_back(text); }

  uint64_t append(std::string_view event, std::string_view members) override {
    unwritten_.push_back(R"({"event":")" + std::string(event) + "\"," + std::string(members) + "}");
    CHECK(json::parse(unwritten_.back()).is_object());
    return records.size() + unwritten_.size() - 1;
  }
  std::optional<std::string> flush() override {
    if (disk_full && !unwritten_.empty()) return "the disk is full";
    box::append(records, std::exchange(unwritten_, {}));
    return std::nullopt;
  }

  Strings unwritten_;
  bool is_replaying_ = false;
};

inline std::string request(std::string_view id, std::string_view method,
                           std::string_view params = "{}") {
  json::Object message;
  message.text("jsonrpc", "2.0");
  if (!id.empty()) message.raw("id", id);
  return message.text("method", method).raw("params", params).str();
}

inline std::string call(std::string_view id, std::string_view tool,
                        std::string_view arguments = "{}") {
  return request(id, "tools/call",
                 json::Object().text("name", tool).raw("arguments", arguments).str());
}

inline std::string reply(std::string_view id, std::string_view result = "{}") {
  return json::Object().text("jsonrpc", "2.0").raw("id", id).raw("result", result).str();
}

}  // namespace box::proxy
