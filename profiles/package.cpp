#include "profiles/package.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/text/text.hpp"
#include "profiles/package_source.hpp"

namespace box::profiles {
namespace {

constexpr size_t kLongest = 214;  // npm's own limit.
constexpr size_t kSchemeLength = std::string_view("npx://").size();

// A leading dash would be an option, and a leading dot or an archive's ending a local file.
bool is_word(std::string_view word, std::string_view punctuation, std::string_view first = "") {
  for (const std::string_view ending : {".tgz", ".tar", ".tar.gz", ".zip", ".whl"}) {
    if (word.ends_with(ending)) return false;
  }
  return !word.empty() && word.size() <= kLongest && is_made_of(word, punctuation) &&
         is_made_of(word.substr(0, 1), first);
}

std::optional<Package> from_npm(std::string_view text) {
  const std::string_view name = text.substr(0, text.find('@', 1));
  const std::string_view version = text.substr(name.size());
  const auto [scope, bare] = cut(name, '/');
  const bool named = name.starts_with('@') ? is_word(scope.substr(1), "._-") && is_word(bare, "._-")
                                           : is_word(name, "._-");
  if (!named || (!version.empty() && !is_word(version.substr(1), "._-+^~<>=*| ", "^~<>=*")))
    return std::nullopt;
  return Package{"npx", std::string(name), std::string(text), version == "@latest"};
}

// Returns a range such as ">=1, <2" without its spaces, or nothing if the text is not one.
std::optional<std::string> python_range(std::string_view text) {
  Strings clauses;
  for (const std::string& clause : split(std::string(text) + ",", ',')) {
    const std::string_view whole = trim(clause);
    const std::string comparison(whole.substr(0, whole.find_first_not_of("<>=!~")));
    const std::string_view version = trim(whole.substr(comparison.size()));
    if (!has({"<", "<=", ">", ">=", "==", "===", "!=", "~="}, comparison) ||
        !is_word(version, "._-+!*"))
      return std::nullopt;
    clauses.push_back(comparison + std::string(version));
  }
  return join(clauses, ",");
}

std::optional<Package> from_pypi(std::string_view text) {
  const std::string_view wanted = text.substr(0, text.find_first_of("@<>=!~ "));
  const std::string_view rest = text.substr(wanted.size());
  const auto [name, extras] = cut(wanted, '[');
  const bool has_extras = name != wanted;
  if (!is_word(name, "._-") ||
      (has_extras &&
       !(extras.ends_with(']') && is_word(extras.substr(0, extras.size() - 1), "._-,")))) {
    return std::nullopt;
  }
  const bool is_latest = rest == "@latest" || rest == "==latest";
  std::optional<std::string> range = "";
  if (!rest.empty() && !is_latest)
    range = python_range(rest.starts_with('@') ? fmt::format("=={}", rest.substr(1)) : rest);
  if (!range) return std::nullopt;
  return Package{"uvx", std::string(name), std::string(wanted) + *range, is_latest};
}

// The result can be a sandbox's name, whatever the folder is called.
std::string name_of_folder(std::string_view path) {
  std::string name(path.substr(path.rfind('/') + 1));
  std::ranges::replace_if(
      name,
      [](char c) {
        return !is_made_of({&c, 1}, "._-");
      },
      '-');
  name.erase(0, name.find_first_not_of("._-"));
  return name.empty() ? "package" : name;
}

bool is_folder_path(std::string_view text) {
  return text.starts_with('/') || has({".", "..", "~"}, cut(text, '/').first);
}

Package from_folder(std::string_view scheme, std::string_view text, const Path& folder) {
  const std::string path = tidy(user_path_from(folder, text, "SERVER"));
  return {.scheme = std::string(scheme),
          .name = name_of_folder(path),
          .requirement = path,
          .origin = Package::Origin::folder,
          .location = path};
}

// npm writes URL#REF, and uv URL@REF#subdirectory=DIR. Either scheme takes both.
std::optional<Package> from_git(std::string_view scheme, std::string_view text) {
  auto [url, fragment] = cut(text.substr(std::string_view("git+").size()), '#');
  const std::string protocol(cut(url, ':').first);
  const size_t host = protocol.size() + 3;
  const size_t path = url.find('/', host);
  if (!has({"https", "http", "ssh", "git", "file"}, protocol) || path == std::string_view::npos ||
      !url.starts_with(protocol + "://") || !is_made_of(url, "._-+~%:/@") ||
      !is_made_of(url.substr(host, 1), "/"))
    return std::nullopt;
  const std::string_view authority = url.substr(host, path - host);
  if (contains(authority, "@") && (protocol != "ssh" || contains(cut(authority, '@').first, ":"))) {
    throw UsageError(fmt::format(
        "the login in the URL would go into logs and locks; write {}://{}, and give the login to "
        "git's credential helper",
        scheme, without_credentials(text)));
  }
  Package package{.scheme = std::string(scheme),
                  .requirement = std::string(text),
                  .origin = Package::Origin::git};
  if (const size_t at_sign = url.find('@', path); at_sign != std::string_view::npos) {
    package.ref = url.substr(at_sign + 1);
    url = url.substr(0, at_sign);
  }
  for (const std::string& part : split(fragment, '&')) {
    const auto [key, value] = cut(part, '=');
    if (key == "subdirectory") {
      package.subdirectory = value;
    } else if (key != "egg") {
      package.ref = part;
    }
  }
  if ((!package.ref.empty() && !is_word(package.ref, "._-+/@")) ||
      !is_made_of(package.subdirectory, "._-/") || package.subdirectory.starts_with('/') ||
      has(split(package.subdirectory, '/'), ".."))
    return std::nullopt;
  package.location = url;
  if (url.ends_with(".git")) url.remove_suffix(4);
  package.name = name_of_folder(tidy(Path("/") / url / package.subdirectory));
  return package;
}

}  // namespace

std::optional<Package> Package::parse(std::string_view typed, const Path& folder) {
  const bool npm = typed.starts_with("npx://");
  if (!npm && !typed.starts_with("uvx://")) return std::nullopt;
  const std::string_view scheme = cut(typed, ':').first;
  const std::string_view text = typed.substr(kSchemeLength);
  if (is_folder_path(text)) return from_folder(scheme, text, folder);
  if (auto package = text.starts_with("git+") ? from_git(scheme, text) : in_registry(scheme, text))
    return package;
  throw UsageError(
      fmt::format("'{0}' is not a package's name; write {1}://{2}, {1}://./DIR or {1}://git+URL",
                  without_credentials(typed), scheme,
                  npm ? "[@SCOPE/]NAME[@VERSION]" : "NAME[[EXTRA]][@VERSION]"));
}

std::optional<Package> Package::in_registry(std::string_view scheme, std::string_view text) {
  return scheme == "npx" ? from_npm(text) : from_pypi(text);
}

std::string Package::identity() const {
  if (origin == Origin::registry) return scheme + "://" + name;
  return fmt::format("{}://{}{}{}{}", scheme, origin == Origin::git ? "git+" : "", location,
                     subdirectory.empty() ? "" : "#subdirectory=", subdirectory);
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
  const auto package = version.empty() ? std::nullopt : Package::parse(server);
  if (!package || package->origin != Package::Origin::registry) return server;
  return server.substr(0, server.find_first_of("@<>=!~ ", kSchemeLength + 1)) + "@" + version;
}

std::string with_absolute_path(const std::string& server, const Path& folder) {
  const bool is_package = server.starts_with("npx://") || server.starts_with("uvx://");
  if (!is_package || !is_folder_path(server.substr(kSchemeLength))) return server;
  return from_folder(cut(server, ':').first, server.substr(kSchemeLength), folder).identity();
}

}  // namespace box::profiles
