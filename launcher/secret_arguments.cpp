#include "launcher/secret_arguments.hpp"

#include <algorithm>

namespace box::launcher {
namespace {

// It reads the text once, so a value that looks like a mention stays as it is.
std::string with_mentions_replaced(std::string_view text,
                                   const std::function<std::string(const std::string&)>& value_of) {
  constexpr std::string_view kOpening = "{secret:";
  const size_t start = text.find(kOpening);
  const size_t end = text.find('}', start);
  if (end == std::string_view::npos) return std::string(text);
  const size_t key = start + kOpening.size();
  const std::string value = value_of(std::string(text.substr(key, end - key)));
  return std::string(text.substr(0, start)) + value +
         with_mentions_replaced(text.substr(end + 1), value_of);
}

}  // namespace

Strings secrets_named_in(const Strings& arguments) {
  Strings keys;
  for (const std::string& argument : arguments)
    with_mentions_replaced(argument,
                           [&](const std::string& key) { return keys.emplace_back(key); });
  return keys;
}

Strings arguments_with_secrets(const Spec& spec) {
  const auto value_of = [&](const std::string& key) {
    const auto found = std::find_if(
        spec.variables.rbegin(), spec.variables.rend(),
        [&](const Variable& variable) { return variable.secret && variable.name == key; });
    return found != spec.variables.rend() ? found->value : "";
  };
  return strings_of(spec.args, [&](const std::string& argument) {
    return with_mentions_replaced(argument, value_of);
  });
}

}  // namespace box::launcher
