#include "proxy/gate/keys/keyring.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text/masker.hpp"
#include "proxy/gate/keys/placeholder.hpp"

namespace box::proxy {

bool Keyring::binds(const std::string& name) const {
  return std::ranges::count(bindings_, name, &policy::KeyBinding::name) > 0;
}

std::string Keyring::admit(const std::string& name, const std::string& value) {
  if (!binds(name)) return value;
  const std::string key = value.substr(scheme_size(value));
  // A response can turn a key back into only one placeholder, so equal keys share theirs.
  const auto same = std::ranges::find(keys_, key, &Key::value);
  std::string placeholder;
  try {
    placeholder = same != keys_.end() ? same->placeholder : make_placeholder(name, key);
  } catch (const UsageError&) {
    const auto is_asked_for = [&](const policy::KeyBinding& binding) {
      return binding.name == name && !binding.is_implied;
    };
    if (std::ranges::any_of(bindings_, is_asked_for)) throw;
    return value;
  }
  for (const policy::KeyBinding& binding : bindings_) {
    if (binding.name == name) keys_.push_back({binding, key, placeholder});
  }
  return value.substr(0, scheme_size(value)) + placeholder;
}

std::string Keyring::key_in(std::string_view text) const {
  for (const Key& key : keys_) {
    if (Masker::is_distinctive(key.value) && contains(text, key.value)) return key.binding.name;
  }
  return "";
}

void Keyring::refuse_key_in(std::string_view text, std::string_view what) const {
  const std::string name = key_in(text);
  if (name.empty()) return;
  throw UsageError(
      fmt::format("--secret-for: the box would still hold {0}, as its value is also in {1}. Take "
                  "it out there, or bind that too; an argument can have {{secret:{0}}}",
                  name, what));
}

}  // namespace box::proxy
