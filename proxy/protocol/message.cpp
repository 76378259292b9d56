#include "proxy/protocol/message.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/json/edit.hpp"
#include "proxy/protocol/limits.hpp"
#include "proxy/protocol/lists.hpp"
#include "proxy/protocol/request_id.hpp"

namespace box::proxy {
namespace {

using namespace std::string_view_literals;

constexpr std::array kEnvelopeKeys{"jsonrpc"sv, "id"sv,     "method"sv,
                                   "params"sv,  "result"sv, "error"sv};
constexpr std::array kParamsKeys{"name"sv,      "arguments"sv,      "_meta"sv,
                                 "uri"sv,       "task"sv,           "cursor"sv,
                                 "requestId"sv, "inputResponses"sv, "requestState"sv};
// We decide on or record these methods. The params of others are not ours to judge.
constexpr std::array kInspectedMethods{"tools/call"sv, "tools/list"sv, "resources/read"sv,
                                       "prompts/get"sv, "notifications/cancelled"sv};

// Returns a complaint if the text is not one of the words but could be read as one, or else "".
template <typename List>
std::string lookalike(std::string_view text, const List& words) {
  if (std::find(words.begin(), words.end(), text) != words.end()) return "";
  for (const std::string_view word : words) {
    if (reads_as(text, word))
      return fmt::format("'{}' could be read as '{}'", head(text, 64), word);
  }
  return "";
}

class Collector final : public json::Visitor {
 public:
  explicit Collector(Message& message) : message_(message) {}

  void member(std::string_view key, json::View value) override {
    if (key == "jsonrpc") {
      message_.version = value;
    } else if (key == "id") {
      message_.id = value;
    } else if (key == "method") {
      method = value;
    } else if (key == "params") {
      message_.params = value;
    } else if (key == "result") {
      message_.result = value;
    } else if (key == "error") {
      message_.error = value;
    } else if (envelope_lookalike.empty()) {
      envelope_lookalike = lookalike(key, kEnvelopeKeys);
    }
  }

  void inner_member(std::string_view outer, std::string_view key, json::View value) override {
    if (outer == "params") parameter(key, value);
    if (outer != "result") return;
    if (key == "isError") message_.is_error = value;
    if (key == "structuredContent") message_.structured = value;
    if (key == "resultType") message_.result_type = value;
    if (key == "task") message_.task = value;
    for (const ListKind& kind : kListKinds) {
      if (kind.pinned && reads_as(key, kind.key)) message_.may_be_list = true;
    }
    if (reads_as(key, "instructions") || reads_as(key, "protocolVersion") ||
        reads_as(key, "supportedVersions"))
      message_.may_be_handshake = true;
  }

  json::View method;
  std::string envelope_lookalike;
  std::string params_lookalike;

 private:
  void parameter(std::string_view key, json::View value) {
    if (key == "name") {
      message_.name = value;
    } else if (key == "arguments") {
      message_.arguments = value;
    } else if (key == "uri") {
      message_.uri = value;
    } else if (key == "_meta") {
      message_.meta = value;
    } else if (key == "requestState") {
      message_.request_state = value;
    } else if (key == "requestId") {
      message_.request_id = value;
    } else if (key == "task") {
      message_.task = value;
    } else if (params_lookalike.empty()) {
      params_lookalike = lookalike(key, kParamsKeys);
    }
  }

  Message& message_;
};

std::string problem_with(const Message& message, const Collector& found, Side from) {
  if (!found.envelope_lookalike.empty()) return "the key " + found.envelope_lookalike;
  if (!message.version.equals("2.0")) return R"(it lacks "jsonrpc":"2.0")";
  const bool has_outcome = message.result || message.error;
  if (!found.method) return has_outcome ? "" : "it has no method, result or error";
  if (has_outcome) return "it has both a method and a result or error";
  if (message.method.empty()) return "its method is not a name of at most 1 KiB";
  if (message.id && !is_request_id(message.id)) {
    return "its id is not a string or number of at most 1 KiB";
  }
  if (from == Side::server) return "";
  if (std::find(kInspectedMethods.begin(), kInspectedMethods.end(), message.method) !=
      kInspectedMethods.end()) {
    return found.params_lookalike.empty() ? "" : "the key " + found.params_lookalike;
  }
  const std::string method = lookalike(trim(message.method), kInspectedMethods);
  if (!method.empty()) return "the method " + method;
  return trim(message.method) == message.method ? "" : "its method has white space around it";
}

}  // namespace

bool is_batch_of_messages(const Message& message) {
  if (message.kind != Message::Kind::batch) return false;
  const json::View batch(trim(message.line));
  size_t count = 0;
  for ([[maybe_unused]] const json::Item& item : batch.items()) {
    if (++count > kMaxOpenRequests) return false;
  }
  return static_cast<bool>((*batch.items()).value["jsonrpc"]);
}

bool reads_as(std::string_view key, std::string_view word) {
  if (key.size() < word.size()) return false;
  const bool other_letter =
      static_cast<unsigned char>(key[0]) < 0x80 && (key[0] | ' ') != (word[0] | ' ');
  return !other_letter && folds_to(cut(key, '\0').first, word);
}

std::string with_only(std::string_view document, json::View object, std::string_view key,
                      std::string_view value) {
  return json::with_members(
      document, object, [&](std::string_view other) { return reads_as(other, key); },
      value.empty() ? "" : fmt::format(R"("{}":{})", key, value));
}

Message MessageParser::parse(json::Padded line) {
  using Kind = Message::Kind;
  Message message{.line = line.text};
  Collector found(message);
  const json::ScanResult scanned = scanner_.scan(line, &found);
  const bool readable =
      scanned == json::ScanResult::valid || scanned == json::ScanResult::repeated_key;
  if (!readable || trim(line.text).starts_with('[')) {
    const Kind kind = readable                                ? Kind::batch
                      : scanned == json::ScanResult::too_deep ? Kind::too_deep
                                                              : Kind::unreadable;
    message = {.kind = kind, .line = line.text};
    return message;
  }
  if (found.method.raw().size() <= kMaxNameBytes) message.method = found.method.text();
  message.problem = scanned == json::ScanResult::repeated_key ? "it repeats a key"
                                                              : problem_with(message, found, from_);
  if (!message.problem.empty()) {
    message.kind = Kind::invalid;
  } else if (!found.method) {
    message.kind = Kind::reply;
  } else {
    message.kind = message.id ? Kind::request : Kind::notification;
  }
  return message;
}

}  // namespace box::proxy
