#include "proxy/protocol/elicitation.hpp"

#include "proxy/protocol/builders.hpp"

namespace box::proxy {
namespace {

constexpr std::string_view kConfirmationKey = "mcp-box-approval";

}  // namespace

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
  add_modern_fields(result, "input_required")
      .object("inputRequests", json::Object().object(kConfirmationKey, request));
  return result_reply(id, result.text("requestState", state).str());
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

}  // namespace box::proxy
