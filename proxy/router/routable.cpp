#include "proxy/router/routable.hpp"

#include "base/json/edit.hpp"
#include "proxy/protocol/generation.hpp"

namespace box::proxy {

std::string routable_capabilities(json::View clients) {
  if (!clients.is_object()) return "{}";
  return json::with_members(clients.raw(), clients, [](std::string_view key) {
    return key != "roots" && key != "sampling" && key != "elicitation";
  });
}

std::string routable_meta(const Message& request) {
  if (generation_of(request) == Generation::legacy) return "";
  return modern_meta(json::View(routable_capabilities(capabilities_of(request))),
                     client_of(request));
}

std::string without_tasks(const Message& request, std::string line) {
  const auto params = [&] { return json::View(trim(line))["params"]; };
  if (request.task) line = with_only(line, params(), "task", "");
  if (capabilities_of(request)["extensions"]) {
    const json::View declared = capabilities_of({.meta = params()["_meta"]});
    line = json::with_value(line, declared, routable_capabilities(declared));
  }
  return line;
}

std::string without_context(json::View request) {
  const json::View params = request["params"];
  return params.is_object() ? with_only(request.raw(), params, "includeContext", "")
                            : std::string(request.raw());
}

std::string without_context_in_questions(const Message& reply) {
  const json::View asked = reply.result["inputRequests"];
  json::Object questions;
  for (const auto& [key, request] : asked.items())
    questions.add(key.text(), json::View(without_context(request)));
  return with_only(reply.line, reply.result, "inputRequests", asked ? questions.str() : "");
}

}  // namespace box::proxy
