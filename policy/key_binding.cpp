#include "policy/key_binding.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace box::policy {

KeyBinding KeyBinding::parse(std::string_view typed, std::string_view what) {
  const auto [name, host] = cut(typed, '=');
  // The text may be a key itself, so the error does not repeat it.
  if (name.empty() || host.empty()) {
    throw UsageError(fmt::format(
        "{}: write a secret's name and a host, as in GITHUB_TOKEN=api.github.com", what));
  }
  if (host.starts_with("env:") || host.starts_with("file:") || host.starts_with("cmd:")) {
    throw UsageError(fmt::format(
        "{0}: this takes {1}=HOST; give the source with --secret {1}=SOURCE", what, name));
  }
  KeyBinding binding{std::string(name), HostRule::parse(host, what)};
  if (binding.host.host == "*")
    throw UsageError(fmt::format("{}: any host could then get {}; name one", what, name));
  return binding;
}

json::Object KeyBinding::describe() const {
  Strings places{"headers"};
  if (in_query) places.push_back(query_field.empty() ? "query" : "query:" + query_field);
  if (in_body) places.push_back(body_field.empty() ? "body" : "body:" + body_field);
  return json::Object().text("name", name).text("host", host.str()).texts("in", places);
}

}  // namespace box::policy
