#include "sandbox/runtime/control_port.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/json/tree.hpp"
#include "base/os/paths.hpp"
#include "base/os/system.hpp"
#include "base/text/digest.hpp"

namespace box::sandbox {
namespace {

// The rest are sent as these are answered.
constexpr size_t kMaxSentQuestions = 20;

std::string control_socket_name(const std::string& id) {
  return "mcp-box/control/" + id;
}

// Any user can listen under any name.
Fd connect_to_ours(const std::string& name) {
  Fd connection = connect_by_name(name);
  return connection && peer_is_us(connection.get()) ? std::move(connection) : Fd();
}

}  // namespace

Fd connect_to_sandbox(const std::string& id) {
  return connect_to_ours(control_socket_name(id));
}

std::string watcher_socket_name() {
  return fmt::format("mcp-box/watcher/{}/{}", ::getuid(),
                     sha256_hex(follow_links(state_folder()).end.string()).substr(0, 16));
}

ControlPort::ControlPort(Loop& loop, std::string id, proxy::Questions& questions,
                         Callback on_reload)
    : loop_(loop),
      id_(std::move(id)),
      questions_(questions),
      on_reload_(std::move(on_reload)),
      listener_(listen_by_name(control_socket_name(id_))),
      watch_(loop, listener_.get(), [this] {
        Fd connection = accept_connection(listener_.get());
        if (connection && peer_is_us(connection.get())) add(std::move(connection));
      }) {
  watch_.wait(FdWatch::For::reading);
}

ControlPort::Caller& ControlPort::add(Fd connection) {
  const auto caller = callers_.emplace(callers_.end());
  const Callback on_end = [this, caller] {
    callers_.erase(caller);
    if (std::ranges::none_of(callers_, &Caller::watches)) questions_.lose_terminal();
  };
  caller->socket.emplace(
      loop_, std::move(connection),
      LineSocket::Events{[this, caller](const std::string& line) { take(*caller, line); }, on_end,
                         [this] { update(); }});
  return *caller;
}

bool ControlPort::has_watcher() {
  if (std::ranges::any_of(callers_, &Caller::watches)) return true;
  Fd connection = connect_to_ours(watcher_socket_name());
  if (!connection) return false;
  add(std::move(connection)).watches = true;
  return true;
}

void ControlPort::take(Caller& caller, const std::string& line) {
  const json::Tree order = json::parse_tree(line);
  const std::string action = json::text_at(order, "/do");
  const json::Tree& number = json::at(order, "/number");
  const json::Tree& answer = json::at(order, "/answer");
  if (action == "watch") caller.watches = true;
  if (action == "reload") on_reload_();
  if (action == "answer" && number.is_number_unsigned() && answer.is_number_unsigned() &&
      answer <= proxy::Answer::never)
    questions_.answer_in_terminal(number, answer);
  caller.last_sent.clear();
  send_questions(caller);
}

void ControlPort::update() {
  if (!questions_.all().empty()) has_watcher();
  for (Caller& caller : callers_) {
    if (caller.watches) send_questions(caller);
  }
}

void ControlPort::send_questions(Caller& caller) {
  if (caller.socket->is_behind()) return;
  auto open = json::OrderedTree::array();
  for (const auto& [number, question] : questions_.all()) {
    if (question.answer || open.size() == kMaxSentQuestions) continue;
    open.push_back({{"number", number},
                    {"is_host", question.topic == proxy::Topic::host},
                    {"text", question.text}});
  }
  const std::string line = json::serialize({{"sandbox", id_}, {"questions", open}});
  if (std::exchange(caller.last_sent, line) != line) caller.socket->send(line);
}

}  // namespace box::sandbox
