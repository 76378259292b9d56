#include "proxy/protocol/generation.hpp"

#include "base/json/edit.hpp"
#include "base/json/object.hpp"
#include "base/text/units.hpp"
#include "base/version.hpp"

#include <array>

namespace box::proxy {
namespace {

constexpr std::string_view kVersionKey = "io.modelcontextprotocol/protocolVersion";
constexpr std::string_view kServerInfoKey = "io.modelcontextprotocol/serverInfo";
constexpr std::string_view kCapabilitiesKey = "io.modelcontextprotocol/clientCapabilities";
constexpr std::string_view kClientInfoKey = "io.modelcontextprotocol/clientInfo";
constexpr std::string_view kLegacyMarkKey = "mcp-box-legacy";
constexpr std::array<std::string_view, 4> kLegacyRevisions{kLastLegacyRevision, "2025-06-18",
                                                           "2025-03-26", "2024-11-05"};
constexpr std::string_view kConfirmationKey = "mcp-box-approval";
constexpr std::string_view kFirstToOmitIds = "2025-11-25";

std::string in_our_name(std::string_view reason) {
  return "mcp-box: " + std::string(reason);
}

json::Object reply_to(json::View id) {
  json::Object reply;
  reply.text("jsonrpc", "2.0");
  if (id) reply.raw("id", id.raw());
  return reply;
}

std::string ourselves() {
  return json::Object().text("name", "mcp-box").text("version", version()).str();
}

std::string or_ourselves(json::View peer) {
  return peer["name"].is_string() && peer["version"].is_string() ? std::string(peer.raw())
                                                                 : ourselves();
}

json::Object& as_modern(json::Object& result, std::string_view type, json::View server = {}) {
  return result.text("resultType", type)
      .object("_meta", json::Object().raw(kServerInfoKey, or_ourselves(server)));
}

json::Object& never_cached(json::Object& result) {
  return result.number("ttlMs", 0).text("cacheScope", "private");
}

bool is_modern_field(std::string_view key) {
  return key == "resultType" || key == "ttlMs" || key == "cacheScope";
}

bool is_reserved(std::string_view meta_key) {
  return meta_key.starts_with("io.modelcontextprotocol/");
}

std::string_view or_empty(json::View object) {
  return object.is_object() ? object.raw() : "{}";
}

// The object with these in place of the protocol's own keys in its `_meta`.
std::string with_meta(json::View object, std::string_view members) {
  const json::View whole(or_empty(object));
  const json::View old(or_empty(whole["_meta"]));
  const std::string meta = json::with_members(old.raw(), old, is_reserved, members);
  return with_only(whole.raw(), whole, "_meta", meta == "{}" ? "" : meta);
}

}  // namespace

Generation generation_of(const Message& request) {
  return request.meta[kVersionKey] ? Generation::modern : Generation::legacy;
}

std::string revision_of(const Message& request) {
  const json::View named = request.method == "initialize" ? request.params["protocolVersion"]
                                                          : request.meta[kVersionKey];
  return std::string(head(named.text(), kFirstToOmitIds.size()));
}

std::string error_reply(json::View id, ErrorCode code, std::string_view reason) {
  json::Object error;
  error.number("code", static_cast<int>(code)).text("message", in_our_name(reason));
  return reply_to(id).object("error", error).str();
}

bool has_code(json::View error, ErrorCode code) {
  return error["code"].raw() == std::to_string(static_cast<int>(code));
}

std::string result_reply(json::View id, std::string_view result) {
  return reply_to(id).raw("result", result).str();
}

std::string anonymous_error(std::string_view revision, ErrorCode code, std::string_view reason) {
  return error_reply(revision >= kFirstToOmitIds ? json::View() : json::View("null"), code, reason);
}

Refusable Refusable::of(const Message& request) {
  return {request.method == "tools/call" && !request.task.is_object(), generation_of(request)};
}

std::string Refusable::reply(json::View id, ErrorCode code, std::string_view reason) const {
  if (!as_result) return error_reply(id, code, reason);
  const std::string text =
      json::Object().text("type", "text").text("text", in_our_name(reason)).str();
  json::Object result;
  result.raw("content", json::array({text})).flag("isError", true);
  if (generation == Generation::modern) as_modern(result, "complete");
  return reply_to(id).object("result", result).str();
}

std::string own_message(json::View id, std::string_view method, std::string_view params) {
  return reply_to(id).text("method", method).raw("params", params).str();
}

std::string cancellation(json::View request_id) {
  return own_message({}, "notifications/cancelled",
                     json::Object().raw("requestId", request_id.raw()).str());
}

std::string meta_for_own_request(const Message& request) {
  if (generation_of(request) == Generation::legacy) return "";
  json::Object meta;
  for (const std::string_view key : {kVersionKey, kCapabilitiesKey})
    meta.sanitized(key, request.meta[key]);
  return meta.str();
}

json::View capabilities_of(const Message& request) {
  return request.method == "initialize" ? request.params["capabilities"]
                                        : request.meta[kCapabilitiesKey];
}

bool can_show_forms(json::View capabilities) {
  const json::View elicitation = capabilities["elicitation"];
  return elicitation.is_object() && (elicitation["form"].is_object() || !elicitation["url"]);
}

std::string confirmation_form(std::string_view question) {
  constexpr std::string_view kSchema =
      R"({"type":"object","properties":{"ok":{"type":"boolean","title":"Allow this call"}},"required":["ok"]})";
  return json::Object().text("message", question).raw("requestedSchema", kSchema).str();
}

std::string input_required_reply(json::View id, std::string_view form, std::string_view state) {
  const auto request = json::Object().text("method", "elicitation/create").raw("params", form);
  json::Object result;
  as_modern(result, "input_required")
      .object("inputRequests", json::Object().object(kConfirmationKey, request));
  return reply_to(id).object("result", result.text("requestState", state)).str();
}

json::View confirmation_in(const Message& call) {
  return call.params["inputResponses"][kConfirmationKey];
}

std::string_view answer_in(json::View result) {
  const json::View action = result["action"];
  if (action.equals("accept") && result["content"]["ok"].is_true()) return "accept";
  if (action.equals("accept") || action.equals("decline")) return "decline";
  return action.equals("cancel") ? "cancel" : "error";
}

audit::Outcome outcome_of(const Message& reply) {
  if ((reply.error && !reply.error.is_null()) || reply.is_error.is_true()) {
    return audit::Outcome::error;
  }
  const bool pending = reply.result_type.equals("input_required") ||
                       reply.result_type.equals("task") || reply.task["taskId"];
  return pending ? audit::Outcome::pending : audit::Outcome::ok;
}

json::View failed_exit_code(const Message& reply) {
  const json::View code = reply.structured["exit_code"];
  return parse_count(code.raw().substr(code.raw().starts_with('-') ? 1 : 0)).value_or(0) != 0
             ? code
             : json::View();
}

bool is_stream(std::string_view method) {
  return method == "subscriptions/listen";
}

bool is_handshake(std::string_view method) {
  return method == "initialize" || method == "server/discover";
}

std::string initialize_params(std::string_view revision, json::View capabilities,
                              json::View client) {
  return json::Object()
      .text("protocolVersion", revision)
      .raw("capabilities", or_empty(capabilities))
      .raw("clientInfo", or_ourselves(client))
      .str();
}

std::string modern_meta(json::View capabilities, json::View client) {
  return json::Object()
      .text(kVersionKey, kModernRevision)
      .raw(kCapabilitiesKey, or_empty(capabilities))
      .raw(kClientInfoKey, or_ourselves(client))
      .str();
}

json::View client_of(const Message& request) {
  return request.method == "initialize" ? request.params["clientInfo"]
                                        : request.meta[kClientInfoKey];
}

std::string refusal_of_revision(const Message& request) {
  const json::View asked = request.meta[kVersionKey];
  if (!asked.is_string() || !request.meta[kCapabilitiesKey].is_object()) {
    return error_reply(request.id, ErrorCode::invalid_params,
                       "params._meta needs the protocol's version and the client's capabilities");
  }
  if (asked.equals(kModernRevision)) return "";
  json::Object error;
  error.number("code", static_cast<int>(ErrorCode::unsupported_revision))
      .text("message", in_our_name("this revision of the protocol is not supported"))
      .object("data", json::Object()
                          .texts("supported", {std::string(kModernRevision)})
                          .sanitized("requested", asked));
  return reply_to(request.id).object("error", error).str();
}

std::string_view common_revision(json::View supported) {
  const Strings offered = supported.texts();
  if (has(offered, kModernRevision)) return kModernRevision;
  for (const std::string_view known : kLegacyRevisions) {
    if (has(offered, known)) return known;
  }
  return "";
}

std::string_view agreed_revision(std::string_view asked) {
  for (const std::string_view known : kLegacyRevisions) {
    if (asked == known) return known;
  }
  return kLastLegacyRevision;
}

std::string handshake_result(Generation generation, std::string_view revision,
                             json::View capabilities, json::View instructions, json::View server) {
  json::Object result;
  if (generation == Generation::legacy) {
    result.text("protocolVersion", revision).raw("serverInfo", or_ourselves(server));
  } else {
    never_cached(as_modern(result, "complete", server))
        .texts("supportedVersions", {std::string(kModernRevision)});
  }
  if (instructions.is_string()) result.given("instructions", instructions);
  return result.raw("capabilities", or_empty(capabilities)).str();
}

json::View server_of(json::View handshake) {
  return handshake["serverInfo"] ? handshake["serverInfo"] : handshake["_meta"][kServerInfoKey];
}

std::string marked_as_legacy(std::string_view handshake) {
  return with_only(handshake, json::View(handshake)["_meta"], kLegacyMarkKey, "true");
}

bool is_marked_as_legacy(json::View handshake) {
  return handshake["_meta"][kLegacyMarkKey].is_true();
}

std::string as_modern_request(const Message& request, std::string_view meta) {
  return own_message(request.id, request.method,
                     with_meta(request.params, meta.substr(1, meta.size() - 2)));
}

std::string as_legacy_request(const Message& request) {
  return own_message(request.id, request.method, with_meta(request.params, ""));
}

std::string as_modern_reply(std::string_view line, std::string_view method) {
  const json::View reply(trim(line));
  if (const json::View error = reply["error"]; has_code(error, ErrorCode::legacy_unknown_resource))
    return json::with_value(line, error["code"],
                            std::to_string(static_cast<int>(ErrorCode::invalid_params)));
  const json::View result = reply["result"];
  if (!result.is_object()) return std::string(line);
  json::Object fields;
  fields.text("resultType", "complete");
  if (method.ends_with("/list") || method == "resources/read") never_cached(fields);
  return json::with_members(line, result, is_modern_field, fields.members());
}

std::string as_legacy_reply(std::string_view line) {
  const json::View result = json::View(trim(line))["result"];
  if (!result.is_object()) return std::string(line);
  const bool structure_fits = result["structuredContent"].is_object();
  return json::with_members(line, result, [&](std::string_view key) {
    return is_modern_field(key) || (key == "structuredContent" && !structure_fits);
  });
}

}  // namespace box::proxy
