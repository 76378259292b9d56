#include "profiles/package.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text/text.hpp"

namespace box::profiles {
namespace {

constexpr size_t kLongest = 214;  // npm's own limit.

// A leading dash would be an option, and a leading dot or an archive's ending a local file.
bool is_word(std::string_view word, std::string_view punctuation) {
  for (const std::string_view ending : {".tgz", ".tar", ".tar.gz", ".zip", ".whl"}) {
    if (word.ends_with(ending)) return false;
  }
  return !word.empty() && word.size() <= kLongest && is_made_of(word, punctuation) &&
         is_made_of(word.substr(0, 1), "^~");
}

std::optional<Package> from_npm(std::string_view text) {
  const std::string_view name = text.substr(0, text.find('@', 1));
  const std::string_view version = text.substr(name.size());
  const auto [scope, bare] = cut(name, '/');
  const bool named = name.starts_with('@') ? is_word(scope.substr(1), "._-") && is_word(bare, "._-")
                                           : is_word(name, "._-");
  if (!named || (!version.empty() && !is_word(version.substr(1), "._-+^~"))) return std::nullopt;
  return Package{"npx", std::string(name), std::string(text), version == "@latest"};
}

std::optional<Package> from_pypi(std::string_view typed) {
  const std::string text = replace_all(typed, "==", "@");
  const auto [wanted, version] = cut(text, '@');
  const auto [name, extras] = cut(wanted, '[');
  const bool has_extras = name != wanted;
  if (!is_word(name, "._-") || (contains(text, "@") && !is_word(version, "._-+!")) ||
      (has_extras &&
       !(extras.ends_with(']') && is_word(extras.substr(0, extras.size() - 1), "._-,")))) {
    return std::nullopt;
  }
  const bool pinned = !version.empty() && version != "latest";
  return Package{"uvx", std::string(name),
                 pinned ? fmt::format("{}=={}", wanted, version) : std::string(wanted),
                 version == "latest"};
}

}  // namespace

std::optional<Package> Package::parse(std::string_view typed) {
  const bool npm = typed.starts_with("npx://");
  if (!npm && !typed.starts_with("uvx://")) return std::nullopt;
  const std::string_view text = typed.substr(typed.find("//") + 2);
  if (auto package = npm ? from_npm(text) : from_pypi(text)) return package;
  throw UsageError(
      fmt::format("'{}' is not a package's name; write {}", typed,
                  npm ? "npx://[@SCOPE/]NAME[@VERSION]" : "uvx://NAME[[EXTRA]][@VERSION]"));
}

std::string normalized_name(std::string_view name) {
  std::string normal;
  for (const char c : lower(name)) {
    const bool separates = c == '-' || c == '_' || c == '.';
    if (!separates || !normal.ends_with('-')) normal += separates ? '-' : c;
  }
  return normal;
}

std::string at_version(const std::string& server, const std::string& version) {
  if (version.empty() || !(server.starts_with("npx://") || server.starts_with("uvx://")))
    return server;
  const size_t past_scope = server.find("//") + 3;
  return server.substr(0, server.find_first_of("@=", past_scope)) + "@" + version;
}

}  // namespace box::profiles
