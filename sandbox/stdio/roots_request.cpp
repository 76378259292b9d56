#include "sandbox/stdio/roots_request.hpp"

#include <utility>

#include "base/json/edit.hpp"
#include "base/json/string.hpp"
#include "proxy/protocol/builders.hpp"
#include "proxy/protocol/elicitation.hpp"
#include "proxy/protocol/request_id.hpp"

namespace box::sandbox {
namespace {

using proxy::Message;

constexpr size_t kMaxStreams = 16;
constexpr std::string_view kRootsKey = "mcp-box-roots";

}  // namespace

RootsRequest::Step RootsRequest::take(const Message& message) {
  if (state_ == State::asked && message.kind == Message::Kind::reply && message.id.equals(id_)) {
    settle(message.result);
    return {};
  }
  if (state_ != State::waiting_for_moment) {
    hold(without_answer(message).value_or(std::string(message.line)));
    return {};
  }
  const bool is_request = message.kind == Message::Kind::request;
  if (is_request && proxy::generation_of(message) == proxy::Generation::modern)
    return take_modern(message);
  if (is_request && message.method == "initialize") {
    if (!proxy::capabilities_of(message)["roots"].is_object()) {
      give_up();
      return {.passes = true};
    }
    id_ = proxy::own_id();
    handshake_ = message.line;
  }
  if (message.method == "notifications/cancelled")
    streams_.erase(proxy::id_key(message.request_id));
  if (handshake_.empty() || message.method != "notifications/initialized") return {.passes = true};
  state_ = State::asked;
  hold(std::string(message.line));
  return {.to_client = question()};
}

std::string RootsRequest::question() const {
  return proxy::own_message(json::View(json::quote(id_)), "roots/list", "{}");
}

std::optional<std::string> RootsRequest::intercept(std::string_view line, bool is_replaced) {
  const bool awaits_handshake = state_ == State::waiting_for_moment && !handshake_.empty();
  if (!awaits_handshake && !hides_handshake_ && streams_.empty()) return std::nullopt;
  const json::View reply(trim(line));
  if (reply["method"]) return std::nullopt;
  const std::string key = proxy::id_key(reply["id"]);
  if (hides_handshake_ && reply["id"].equals(id_)) {
    hides_handshake_ = false;
    return "";
  }
  if (is_replaced && streams_.contains(key)) return "";
  streams_.erase(key);
  if (!awaits_handshake || !reply["error"] ||
      key != proxy::id_key(json::View(trim(handshake_))["id"]))
    return std::nullopt;
  // The server may be one that can't start without its project. Asking before the handshake has
  // ended is against the protocol's advice, but nothing is left to lose.
  state_ = State::asked;
  refusal_ = line;
  return question();
}

// Such a client can be asked only in the reply to a call, which it then repeats.
RootsRequest::Step RootsRequest::take_modern(const Message& request) {
  if (auto first = without_answer(request)) {
    hold(std::move(*first));
    settle(request.params["inputResponses"][kRootsKey]);
    return {};
  }
  if (request.method == "subscriptions/listen" && streams_.size() < kMaxStreams)
    streams_[proxy::id_key(request.id)] = request.line;
  if (!has({"tools/call", "resources/read", "prompts/get"}, request.method) ||
      !proxy::capabilities_of(request)["roots"].is_object())
    return {.passes = true};
  expects_repeats_ = true;
  json::Object result;
  proxy::add_modern_fields(result, "input_required")
      .object("inputRequests",
              json::Object().object(kRootsKey, json::Object().text("method", "roots/list")))
      .text("requestState", kRootsKey);
  return {.to_client = proxy::result_reply(request.id, result.str())};
}

std::optional<std::string> RootsRequest::without_answer(const Message& message) {
  if (message.kind != Message::Kind::request || !message.request_state.equals(kRootsKey))
    return std::nullopt;
  return json::with_members(message.line, message.params, proxy::is_round_field);
}

void RootsRequest::hold(std::string line) {
  held_bytes_ += line.size();
  held_.push_back(std::move(line));
}

void RootsRequest::settle(json::View answer) {
  state_ = State::settled;
  const std::string uri = (*answer["roots"].items()).value["uri"].text();
  const std::string path = percent_decoded(uri);
  for (const std::string_view start : {"file:///", "file://localhost/"}) {
    if (uri.starts_with(start) && path.find('\0') == std::string::npos)
      root_ = path.substr(start.size() - 1);
  }
}

Strings RootsRequest::release(bool for_new_server) {
  Strings lines;
  if (for_new_server && !handshake_.empty()) {
    hides_handshake_ = take_refusal().empty();
    lines.push_back(
        hides_handshake_
            ? json::with_value(handshake_, json::View(trim(handshake_))["id"], json::quote(id_))
            : handshake_);
  }
  for (const auto& [key, request] : std::exchange(streams_, {})) {
    if (for_new_server) lines.push_back(request);
  }
  append(lines, std::exchange(held_, {}));
  give_up();
  return lines;
}

}  // namespace box::sandbox
