// How a router gathers its servers' openings and lists, without waiting long for any one.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/json/string.hpp"
#include "proxy/protocol/limits.hpp"
#include "proxy/protocol/request_id.hpp"
#include "proxy/protocol/streams.hpp"
#include "proxy/router/router.hpp"

namespace box::proxy {
namespace {

constexpr size_t kMaxFanOuts = 100;

std::string params_with(const std::string& meta, json::View cursor = {}) {
  return json::Object().given("_meta", json::View(meta)).given("cursor", cursor).str();
}

}  // namespace

uint64_t Router::begin_fan_out(const Message& request, bool only_looks) {
  gathered_bytes_ += request.line.size();
  fan_outs_.emplace(++ids_made_, FanOut{json::PaddedString(request.line),
                                        request.id ? id_key(request.id) : "", only_looks});
  return ids_made_;
}

// A client may skip the opening, and a server still needs one.
void Router::open_servers(const Message& request, std::optional<uint64_t> fan_out, Instant time) {
  const bool legacy = generation_ == Generation::legacy;
  const std::string params =
      legacy ? initialize_params(agreed_revision(revision_of(request)),
                                 json::View(routable_capabilities(capabilities_of(request))),
                                 client_of(request))
             : params_with(meta_like(request));
  for (size_t server = 0; server < servers_.size(); ++server) {
    if (!offers(server, "") || actions_.is_full(server)) continue;
    start_fetch({.server = server,
                 .method = legacy ? "initialize" : "server/discover",
                 .since = time,
                 .deadline = time + patience_ / 2,
                 .fan_out = fan_out},
                params);
  }
  client_opened_ = !fan_out;
  if (legacy && !fan_out) to_all(own_message({}, "notifications/initialized", "{}"));
}

void Router::gather_lists(const Message& request, const std::vector<const ListKind*>& kinds,
                          std::optional<size_t> only, Instant time) {
  if (fan_outs_.size() >= kMaxFanOuts || gathered_bytes_ > max_message_) {
    rejector_.refuse(request, "limit.waiting", ErrorCode::limit,
                     "too many requests are waiting for the servers' lists; try again later");
    return;
  }
  const uint64_t fan_out = begin_fan_out(request, list_kind(request.method) == nullptr);
  const std::string meta = meta_like(request);
  for (size_t server = 0; server < servers_.size(); ++server) {
    for (const ListKind* kind : kinds) {
      if (only.value_or(server) != server || !offers(server, kind->capability) ||
          actions_.is_full(server))
        continue;
      // Its time runs from the oldest thing that it has not answered, so it is waited for once.
      Instant oldest = time;
      bool is_overdue = false;
      for (const auto& [id, fetch] : fetches_) {
        if (fetch.server != server) continue;
        oldest = std::min(oldest, fetch.since);
        is_overdue = is_overdue || (fetch.method == kind->method && !fetch.fan_out);
      }
      if (is_overdue) continue;
      start_fetch({server, std::string(kind->method), meta, time, oldest + patience_, fan_out},
                  params_with(meta));
    }
  }
  finish_if_whole(fan_out, time);
}

void Router::start_fetch(Fetch fetch, std::string_view params) {
  const std::string id = new_id();
  actions_.to_server(fetch.server, own_message(json::View(json::quote(id)), fetch.method, params));
  fetches_.emplace(id, std::move(fetch));
}

void Router::take_page(Fetch fetch, json::View reply, Instant time) {
  Server& server = servers_[fetch.server];
  const json::View result = reply["result"];
  const ListKind* kind = list_kind(fetch.method);
  if (kind == nullptr) {
    if (result.is_object()) server.handshake = result.raw();
    server.failure = result.is_object() ? "" : reply["error"]["message"].text();
  } else if (result || has_code(reply["error"], ErrorCode::unknown_method)) {
    // After any other error its last list stands, or no call could bring a crashed server back.
    for (const json::Item& item : result[kind->key].items()) {
      if (is_fit_to_offer(*kind, item.value)) fetch.items.emplace_back(item.value.raw());
    }
    fetch.bytes += result.raw().size();
    const json::View cursor = result["nextCursor"];
    if (cursor.is_string() && ++fetch.pages < kMaxOwnPages && fetch.bytes < max_message_) {
      const std::string params = params_with(fetch.meta, cursor);
      start_fetch(std::move(fetch), params);
      return;
    }
    if (cursor.is_string())
      actions_.note(
          fetch.server,
          fmt::format("its {} are past the limit of {} pages or one message, and are cut off",
                      kind->key, kMaxOwnPages));
    const bool changed = fetch.items != server.lists[kind->method];
    server.lists[kind->method] = std::move(fetch.items);
    if (changed && !fetch.fan_out) announce_change(kind->method);
  }
  // A server that has ended has said why.
  if (const json::View error = reply["error"]; error.is_object() &&
                                               !has_code(error, ErrorCode::unknown_method) &&
                                               !has_code(error, ErrorCode::unavailable))
    actions_.note(fetch.server,
                  fmt::format("{} failed: {}", fetch.method, error["message"].text()));
  if (fetch.fan_out) finish_if_whole(*fetch.fan_out, time);
}

Instant Router::next_deadline() const {
  Instant next = Instant::max();
  for (const auto& [id, fetch] : fetches_) {
    if (fetch.fan_out) next = std::min(next, fetch.deadline);
  }
  return next;
}

void Router::expire(Instant time) {
  std::set<uint64_t> released;
  for (auto& [id, fetch] : fetches_) {
    if (!fetch.fan_out || fetch.deadline > time) continue;
    released.insert(*std::exchange(fetch.fan_out, std::nullopt));
    if (!is_handshake(fetch.method))
      actions_.note(
          fetch.server,
          fetch.method + " is late, so the client is told when it comes; --wait gives more time");
  }
  for (const uint64_t fan_out : released) finish_if_whole(fan_out, time);
}

void Router::finish_if_whole(uint64_t fan_out, Instant time) {
  if (std::any_of(fetches_.begin(), fetches_.end(),
                  [&](const auto& entry) { return entry.second.fan_out == fan_out; }))
    return;
  const auto entry = fan_outs_.extract(fan_out);
  if (!entry) return;
  const Message request = parser_.parse(entry.mapped().request.view());
  gathered_bytes_ -= request.line.size();
  if (entry.mapped().only_looks) {
    // Which gives the schemes their owners.
    for (const ListKind& kind : kListKinds) {
      if (kind.capability == "resources") merged_list(kind);
    }
    route(request, time, true);
  } else if (const ListKind* kind = list_kind(request.method)) {
    const std::string reply =
        result_reply(request.id, json::Object().raw(kind->key, merged_list(*kind)).str());
    actions_.to_client(
        generation_of(request) == Generation::modern ? as_modern_reply(reply, kind->method) : reply,
        true);
  } else {
    actions_.to_client(handshake_reply(request), true);
    client_opened_ = true;
  }
}

// A legacy server's requests can't reach a modern client. So if no server is known to be modern, a
// client that could answer them loses by the modern revision, and gains nothing.
bool Router::is_better_served_as_legacy(const Message& probe) const {
  const auto is_modern = [](const Server& server) {
    return !server.ended && !server.handshake.empty() &&
           !is_marked_as_legacy(json::View(server.handshake));
  };
  return generation_of(probe) == Generation::modern && only_probed_ &&
         routable_capabilities(capabilities_of(probe)) != "{}" &&
         std::ranges::none_of(servers_, is_modern);
}

std::string Router::handshake_reply(const Message& request) {
  Strings names;
  Strings openings;
  Strings failures;
  for (const Server& server : servers_) {
    names.push_back(server.name);
    openings.push_back(server.handshake);
    if (server.ended || !server.failure.empty())
      failures.push_back(server.name + ": " +
                         server.ended.value_or(replace_all(server.failure, "mcp-box: ", "")));
  }
  // A client shows an error, but not an empty list's reason.
  if (failures.size() == servers_.size())
    return error_reply(request.id, ErrorCode::unavailable, join(failures, "\n"));
  // A client of both eras then sends `initialize`. One that asks again is taken to have no other
  // way.
  if (is_better_served_as_legacy(request) && std::exchange(may_turn_down_probe_, false)) {
    return error_reply(
        request.id, ErrorCode::unknown_method,
        "these servers can only use roots, sampling and elicitation after 'initialize'. "
        "For a client that can't send that, add --always-modern to 'mcp-box serve'");
  }
  const std::string instructions = merged_instructions(names, openings);
  return result_reply(
      request.id,
      handshake_result(generation_of(request), agreed_revision(revision_of(request)),
                       json::View(merged_capabilities(openings)),
                       json::View(instructions.empty() ? "" : json::quote(instructions))));
}

std::string Router::merged_list(const ListKind& kind) {
  Strings merged;
  std::set<std::string> names;
  for (size_t at = 0; at < servers_.size(); ++at) {
    for (const std::string& listed : servers_[at].lists[kind.method]) {
      const std::string item =
          kind.key == "tools"
              ? carried_tool(json::View(listed), generation_.value_or(Generation::legacy))
              : listed;
      const std::string own = json::View(item)[kind.field].text();
      if (kind.field != "name") uri_owners_.claim(at, own);
      const std::string name = kind.field == "name" ? public_name(servers_[at].name, own)
                                                    : uri_owners_.public_uri(at, own);
      if (names.insert(name).second)
        merged.push_back(with_only(item, json::View(item), kind.field, json::quote(name)));
    }
  }
  return json::array(merged);
}

void Router::announce_change(std::string_view list_method) {
  const std::string method = change_method(list_method);
  if (generation_ == Generation::legacy && client_opened_)
    actions_.to_client(change_notice(method, {}), false);
  for (const auto& [key, stream] : streams_) {
    if (filter_admits(json::View(stream.filter), method))
      actions_.to_client(change_notice(method, json::View(stream.id)), false);
  }
}

}  // namespace box::proxy
