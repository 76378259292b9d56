#include "proxy/router/router.hpp"

#include "base/json/string.hpp"
#include "base/text/digest.hpp"

namespace box::proxy {

Router::Router(const Setup& setup, Actions& actions)
    : actions_(actions),
      max_message_(setup.max_message),
      patience_(setup.patience),
      may_turn_down_probe_(!setup.always_modern),
      rejector_(setup.log, setup.max_message,
                [this](std::string_view line) { actions_.to_client(line, true); }),
      uri_owners_(setup.names),
      id_prefix_("mcp-box-" + random_hex(8) + "-") {
  for (const std::string& name : setup.names) servers_.push_back({.name = name});
}

void Router::server_ended(size_t server, const std::string& reason, Instant time) {
  Server& gone = servers_[server];
  gone.ended = reason;
  gone.handshake = "{}";
  std::erase_if(routes_, [&](const auto& entry) {
    const Route& route = entry.second;
    if (route.server != server) return false;
    progress_owners_.erase(route.progress_key);
    actions_.to_client(error_reply(json::View(route.id), ErrorCode::unavailable, reason), true);
    return true;
  });
  while (!gone.questions.empty()) withdraw(server, std::string(gone.questions.begin()->first));
  for (const auto& [method, items] : std::exchange(gone.lists, {})) {
    if (!items.empty() && !client_ended_) announce_change(method);
  }
  // What was still on its way to the conversation.
  std::vector<uint64_t> waiting;
  std::erase_if(fetches_, [&](const auto& entry) {
    if (entry.second.server == server && entry.second.fan_out)
      waiting.push_back(*entry.second.fan_out);
    return entry.second.server == server;
  });
  for (const uint64_t fan_out : waiting) finish_if_whole(fan_out, time);
}

void Router::client_ended() {
  client_ended_ = true;
  while (!questions_.empty()) {
    answer_question(json::View(json::quote(questions_.begin()->first)), [](json::View id) {
      return error_reply(id, ErrorCode::unavailable, "the client has left");
    });
  }
}

std::string Router::new_id() {
  return id_prefix_ + std::to_string(++ids_made_);
}

// Until its opening is known, it may offer anything.
bool Router::offers(size_t server, std::string_view capability) const {
  const Server& asked = servers_[server];
  return !asked.ended && (capability.empty() || asked.handshake.empty() ||
                          json::View(asked.handshake)["capabilities"][capability].is_object());
}

// Takes back a server's request, by the key of its own id.
void Router::withdraw(size_t server, const std::string& key) {
  const auto ours = servers_[server].questions.extract(key);
  if (!ours) return;
  questions_.erase(ours.mapped());
  actions_.to_client(cancellation(json::View(json::quote(ours.mapped()))), false);
}

}  // namespace box::proxy
