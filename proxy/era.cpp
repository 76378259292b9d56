#include "proxy/era.hpp"

#include "base/json_object.hpp"
#include "base/version.hpp"

namespace box::proxy {
namespace {

constexpr std::string_view kVersionKey = "io.modelcontextprotocol/protocolVersion";
constexpr std::string_view kServerInfoKey = "io.modelcontextprotocol/serverInfo";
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
  if (era == Era::modern) {
    const auto info = json::Object().text("name", "mcp-box").text("version", version());
    result.text("resultType", "complete")
        .object("_meta", json::Object().object(kServerInfoKey, info));
  }
  return reply_to(id).object("result", result).str();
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
