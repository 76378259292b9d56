#include "proxy/protocol/subject.hpp"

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

}  // namespace box::proxy
