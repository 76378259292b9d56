#include "proxy/protocol/builders.hpp"

namespace box::proxy {
namespace {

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

bool has_code(json::View error, ErrorCode code) {
  return error["code"].raw() == std::to_string(static_cast<int>(code));
}

std::string error_reply(json::View id, ErrorCode code, std::string_view reason, json::View data) {
  json::Object error;
  error.number("code", static_cast<int>(code)).text("message", in_our_name(reason));
  return reply_to(id).object("error", error.given("data", data)).str();
}

std::string result_reply(json::View id, std::string_view result) {
  return reply_to(id).raw("result", result).str();
}

std::string anonymous_error(std::string_view revision, ErrorCode code, std::string_view reason) {
  return error_reply(revision >= kFirstToOmitIds ? json::View() : json::View("null"), code, reason);
}

std::string own_message(json::View id, std::string_view method, std::string_view params) {
  return reply_to(id).text("method", method).raw("params", params).str();
}

std::string cancellation(json::View request_id) {
  return own_message({}, "notifications/cancelled",
                     json::Object().raw("requestId", request_id.raw()).str());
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
  if (generation == Generation::modern) add_modern_fields(result, "complete");
  return reply_to(id).object("result", result).str();
}

}  // namespace box::proxy
