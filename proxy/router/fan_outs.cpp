#include "proxy/router/fan_outs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/json/string.hpp"
#include "proxy/protocol/builders.hpp"
#include "proxy/protocol/handshake.hpp"
#include "proxy/router/routable.hpp"

namespace box::proxy {
namespace {

constexpr size_t kMaxFanOuts = 100;

}  // namespace

void FanOuts::ask_for_handshakes(const Message& request, bool client_waits, Instant time) {
  const auto held = client_waits ? std::optional(hold(request)) : std::nullopt;
  const bool legacy = generation_of(request) == Generation::legacy;
  const std::string params =
      legacy ? initialize_params(agreed_revision(revision_of(request)),
                                 json::View(routable_capabilities(capabilities_of(request))),
                                 client_of(request))
             : json::Object().raw("_meta", routable_meta(request)).str();
  const std::string method = legacy ? "initialize" : "server/discover";
  for (size_t server = 0; server < servers_.size(); ++server) {
    if (servers_[server].offers() && !actions_.is_full(server))
      send({server, method, time, time + limits_.patience / 2, held, Pager()}, params);
  }
  if (legacy && !client_waits)
    broadcast(servers_, actions_, own_message({}, "notifications/initialized", "{}"));
}

bool FanOuts::ask_for_lists(const Message& request, std::span<const ListKind> kinds,
                            std::optional<size_t> only, Instant time) {
  size_t held_bytes = 0;
  for (const auto& [key, each] : held_) held_bytes += each.request.view().text.size();
  if (held_.size() >= kMaxFanOuts || held_bytes > limits_.max_message) return false;
  const uint64_t held = hold(request);
  const Pager pager(routable_meta(request));
  for (size_t server = 0; server < servers_.size(); ++server) {
    if (only.value_or(server) != server) continue;
    for (const ListKind& kind : kinds) {
      if (!servers_[server].offers(kind.capability) || actions_.is_full(server)) continue;
      // A server's time runs from its oldest open request, so a slow one is waited for only once.
      Instant oldest = time;
      bool is_overdue = false;
      for (const auto& [id, fetch] : fetches_) {
        if (fetch.server != server) continue;
        oldest = std::min(oldest, fetch.since);
        is_overdue = is_overdue || (fetch.method == kind.method && !fetch.held);
      }
      if (is_overdue) continue;
      send({server, std::string(kind.method), time, oldest + limits_.patience, held, pager},
           pager.params());
    }
  }
  return true;
}

uint64_t FanOuts::hold(const Message& request) {
  held_.emplace(++last_key_, Held{json::PaddedString(request.line), id_key(request.id)});
  return last_key_;
}

void FanOuts::send(Fetch fetch, std::string_view params) {
  const std::string id = own_id();
  actions_.to_server(fetch.server, own_message(json::View(json::quote(id)), fetch.method, params));
  fetches_.emplace(id, std::move(fetch));
}

void FanOuts::take_reply(size_t server, const Message& reply) {
  const auto found = fetches_.find(reply.id.text());
  if (found == fetches_.end() || found->second.server != server) return;
  Fetch fetch = std::move(fetches_.extract(found).mapped());
  const std::string error = reply.error["message"].text();
  const bool is_unknown = has_code(reply.error, ErrorCode::unknown_method);
  // A server that has ended has said why.
  if (reply.error.is_object() && !is_unknown && !has_code(reply.error, ErrorCode::unavailable))
    actions_.note(server, fmt::format("{} failed: {}", fetch.method, error));
  if (const ListKind* kind = list_kind(fetch.method)) {
    // After any other error its last list stands, or no call could bring a crashed server back.
    if (reply.result || is_unknown) take_page(std::move(fetch), *kind, reply.result);
  } else {
    if (reply.result.is_object()) servers_[server].handshake = reply.result.raw();
    servers_[server].handshake_error = reply.result.is_object() ? "" : error;
  }
}

void FanOuts::take_page(Fetch fetch, const ListKind& kind, json::View result) {
  for (const json::Item& item : result[kind.key].items()) {
    if (is_fit_to_offer(kind, item.value)) fetch.items.emplace_back(item.value.raw());
  }
  fetch.bytes += result.raw().size();
  const Pager::Next next = fetch.pager.take(result);
  if (next == Pager::Next::page && fetch.bytes < limits_.max_message) {
    const std::string params = fetch.pager.params();
    return send(std::move(fetch), params);
  }
  if (next != Pager::Next::end)
    actions_.note(
        fetch.server,
        fmt::format("its {} are past the limit of {} pages or one message, and are cut off",
                    kind.key, kMaxOwnPages));
  if (lists_.replace(fetch.server, kind, std::move(fetch.items)) && !fetch.held)
    subscriptions_.announce(kind.method);
}

void FanOuts::expire(Instant time) {
  for (auto& [id, fetch] : fetches_) {
    if (!fetch.held || fetch.deadline > time) continue;
    fetch.held.reset();
    if (!is_handshake(fetch.method))
      actions_.note(
          fetch.server,
          fetch.method + " is late, so the client is told when it comes; --wait gives more time");
  }
}

void FanOuts::forget(size_t server) {
  std::erase_if(fetches_, [&](const auto& entry) { return entry.second.server == server; });
}

void FanOuts::cancel(json::View id) {
  std::erase_if(held_,
                [key = id_key(id)](const auto& entry) { return entry.second.id_key == key; });
}

std::optional<json::PaddedString> FanOuts::take_ready() {
  for (auto at = held_.begin(); at != held_.end(); ++at) {
    const auto is_awaited = [&](const auto& entry) { return entry.second.held == at->first; };
    if (std::ranges::none_of(fetches_, is_awaited))
      return std::move(held_.extract(at).mapped().request);
  }
  return std::nullopt;
}

Instant FanOuts::next_deadline() const {
  Instant next = Instant::max();
  for (const auto& [id, fetch] : fetches_) {
    if (fetch.held) next = std::min(next, fetch.deadline);
  }
  return next;
}

bool FanOuts::contains(json::View id) const {
  const std::string key = id_key(id);
  return std::ranges::any_of(held_, [&](const auto& entry) { return entry.second.id_key == key; });
}

}  // namespace box::proxy
