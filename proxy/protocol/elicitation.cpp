#include "proxy/protocol/elicitation.hpp"

#include <array>
#include <vector>
#include "proxy/protocol/builders.hpp"

namespace box::proxy {
namespace {

constexpr std::string_view kConfirmationKey = "mcp-box-approval";

struct Choice {
  const char* word;
  Answer answer;
};

// The first is the default.
std::vector<Choice> choices_for(Topic topic) {
  if (topic == Topic::call) return {{"once", Answer::once}, {"this run", Answer::for_run}};
  return {{"this run", Answer::for_run}, {"always", Answer::always}, {"never", Answer::never}};
}

}  // namespace

audit::Answer for_log(Answer answer, bool from_terminal) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kWords{
      {{"accept", "once"},
       {"accept", "run"},
       {"accept", "always"},
       {"decline", ""},
       {"decline", "always"},
       {"cancel", ""},
       {"expired", ""},
       {"error", ""},
       {"withdrawn", ""}}};
  const auto& [word, scope] = kWords[static_cast<size_t>(answer)];
  return {word, scope, from_terminal};
}

bool can_show_forms(json::View capabilities) {
  const json::View elicitation = capabilities["elicitation"];
  return elicitation.is_object() && (elicitation["form"].is_object() || !elicitation["url"]);
}

std::string confirmation_form(Topic topic, std::string_view question) {
  const Strings words = strings_of(choices_for(topic), &Choice::word);
  json::Object field;
  field.text("type", "string")
      .text("title", "Allow")
      .texts("enum", words)
      .text("default", words[0]);
  json::Object schema;
  schema.text("type", "object").object("properties", json::Object().object("allow", field));
  return json::Object().text("message", question).object("requestedSchema", schema).str();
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

Answer answer_in(Topic topic, json::View result) {
  const json::View action = result["action"];
  if (action.equals("cancel")) return Answer::cancelled;
  if (action.equals("decline")) return Answer::no;
  if (!action.equals("accept")) return Answer::failed;
  // A client that answers by script may still fill in the check box of the first release.
  const json::View ok = result["content"]["ok"];
  if (ok && !ok.is_true()) return Answer::no;
  const json::View chosen = result["content"]["allow"];
  for (const Choice& choice : choices_for(topic)) {
    if (!chosen || chosen.is_null() || chosen.equals("") || chosen.equals(choice.word))
      return choice.answer;
  }
  return Answer::no;
}

}  // namespace box::proxy
