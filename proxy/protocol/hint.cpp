#include "proxy/protocol/hint.hpp"

#include "base/json/edit.hpp"
#include "base/json/object.hpp"
#include "base/json/string.hpp"

namespace box::proxy {
namespace {

// Puts the text before the closing quote or bracket of one of the line's values.
std::string with_ending(std::string_view line, json::View value, std::string_view text) {
  const std::string_view raw = value.raw();
  return std::string(line).insert(raw.data() + raw.size() - 1 - line.data(), text);
}

std::string with_line_in(std::string_view line, json::View string, std::string_view sentence) {
  const bool starts_line = string.raw() == R"("")" || string.raw().ends_with(R"(\n")");
  const std::string quoted = json::quote((starts_line ? "" : "\n") + std::string(sentence));
  return with_ending(line, string, std::string_view(quoted).substr(1, quoted.size() - 2));
}

}  // namespace

std::optional<std::string> with_hint(std::string_view reply, std::string_view sentence) {
  const json::View whole(trim(reply));
  if (const json::View message = whole["error"]["message"]; message.is_string())
    return with_line_in(reply, message, sentence);
  const json::View result = whole["result"];
  const json::View content = result["content"];
  if (!result.is_object() || (content && !content.is_array())) return std::nullopt;
  const std::string item = json::Object().text("type", "text").text("text", sentence).str();
  const bool is_first = content.items() == json::Items::End();
  const std::string line = content ? with_ending(reply, content, (is_first ? "" : ",") + item)
                                   : with_ending(reply, result, R"(,"content":[)" + item + "]");
  // Unless a result is marked as an error, Claude Code shows the model only its structured form.
  const json::View errors = json::View(trim(line))["result"]["structuredContent"]["stderr"];
  if (result["isError"].is_true() || !errors.is_string()) return line;
  return with_line_in(line, errors, sentence);
}

std::string failure_text(const Message& reply) {
  Strings texts{reply.error["message"].text(), reply.structured["stderr"].text(),
                reply.structured["stdout"].text()};
  for (const json::Item& item : reply.result["content"].items())
    texts.push_back(item.value["text"].text());
  return join(texts, "\n");
}

}  // namespace box::proxy
