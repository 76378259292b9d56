#include "proxy/era.hpp"

#include "base/json_object.hpp"
#include "base/version.hpp"

namespace box::proxy {
namespace {

constexpr std::string_view kVersionKey = "io.modelcontextprotocol/protocolVersion";
constexpr std::string_view kServerInfoKey = "io.modelcontextprotocol/serverInfo";
constexpr std::string_view kCapabilitiesKey = "io.modelcontextprotocol/clientCapabilities";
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

json::Object& as_modern(json::Object& result, std::string_view type) {
  const auto info = json::Object().text("name", "mcp-box").text("version", version());
  return result.text("resultType", type)
      .object("_meta", json::Object().object(kServerInfoKey, info));
}

}  // namespace

Era era_of(const Message& request) {
  return request.meta[kVersionKey] ? Era::modern : Era::legacy;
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

std::string anonymous_error(std::string_view revision, ErrorCode code, std::string_view reason) {
  return error_reply(revision >= kFirstToOmitIds ? json::View() : json::View("null"), code, reason);
}

Refusable Refusable::of(const Message& request) {
  return {request.method == "tools/call" && !request.task.is_object(), era_of(request)};
}

std::string Refusable::reply(json::View id, ErrorCode code, std::string_view reason) const {
  if (!as_result) return error_reply(id, code, reason);
  const std::string text =
      json::Object().text("type", "text").text("text", in_our_name(reason)).str();
  json::Object result;
  result.raw("content", json::array({text})).flag("isError", true);
  if (era == Era::modern) as_modern(result, "complete");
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
  if (era_of(request) == Era::legacy) return "";
  json::Object meta;
  for (const std::string_view key : {kVersionKey, kCapabilitiesKey})
    meta.tamed(key, request.meta[key]);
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

bool is_stream(std::string_view method) {
  return method == "subscriptions/listen";
}

}  // namespace box::proxy
