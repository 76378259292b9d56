#include "proxy/protocol/subject.hpp"

#include "base/text/units.hpp"
#include "policy/rule.hpp"
#include "proxy/protocol/request_id.hpp"

namespace box::proxy {

bool is_call(std::string_view method) {
  return method == policy::kCallTool || method == policy::kReadResource ||
         method == policy::kGetPrompt;
}

std::string target_of(const Message& message) {
  return (message.method == policy::kReadResource ? message.uri : message.name).text();
}

audit::Subject subject_of(json::View id, std::string_view method, std::string_view target,
                          json::View arguments) {
  audit::Subject subject{
      .id = is_request_id(id) ? id : json::View(), .method = method, .arguments = arguments};
  if (method == policy::kReadResource || method == policy::kGetPrompt) {
    subject.target_key = method == policy::kGetPrompt ? "name" : "uri";
    subject.target = target;
  } else {
    subject.tool = target;
  }
  return subject;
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

Strings texts_of_reply(json::View reply) {
  if (const json::View error = reply["error"]; error && !error.is_null())
    return {error["message"].text()};
  const json::View result = reply["result"];
  Strings parts;
  // A command's result repeats these as JSON, which is hard to read.
  if (const json::View command = result["structuredContent"];
      command["stdout"].is_string() && command["stderr"].is_string()) {
    parts = {command["stdout"].text(), command["stderr"].text()};
    std::erase(parts, "");
    return parts;
  }
  for (const char* list : {"content", "contents", "messages"}) {
    for (const json::Item& item : result[list].items()) {
      json::View part = item.value["content"] ? item.value["content"] : item.value;
      if (part["resource"]) part = part["resource"];
      parts.push_back(part["text"]
                          ? part["text"].plain()
                          : "[" + part[part["mimeType"] ? "mimeType" : "type"].text() + "]");
    }
  }
  if (parts.empty() && result["structuredContent"])
    parts.emplace_back(result["structuredContent"].raw());
  return parts;
}

}  // namespace box::proxy
