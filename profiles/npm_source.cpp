#include "profiles/npm_source.hpp"

#include <fmt/format.h>

#include <set>

#include "base/json/string.hpp"
#include "base/text/text.hpp"
#include "profiles/npm_settings.hpp"

namespace box::profiles {
namespace {

// Holds lines of `key=value` for recipes/node/npm.js. A key may be there twice, and the
// stricter holds.
using Safeguards = std::set<std::string>;

bool chooses_packages(const std::string& key) {
  return key.ends_with(":registry") || has({"registry", "scope", "tag"}, key);
}

bool is_about_connecting(const std::string& key) {
  return key.starts_with("//") || has({"proxy", "https-proxy", "noproxy", "strict-ssl"}, key);
}

// Returns the name of the setting from which npm takes this package's registry.
std::string registry_key(const std::string& package, NpmSettings settings) {
  for (const std::string& scope :
       {package.starts_with('@') ? std::string(cut(package, '/').first) : "", settings["scope"]}) {
    std::string key = (scope.starts_with('@') ? "" : "@") + scope + ":registry";
    if (!settings[key].empty()) return key;
  }
  return "registry";
}

void add_safeguards(const NpmSettings& settings, Safeguards& safeguards) {
  for (const auto& [key, value] : settings) {
    if (has({"false", "null", "0", "all"}, value)) continue;
    if (has({"ignore-scripts", "strict-allow-scripts"}, key)) {
      safeguards.insert(key + "=true");
    } else if (!value.empty() && has({"before", "min-release-age", "allow-git", "allow-remote",
                                      "allow-file", "allow-directory"},
                                     key)) {
      safeguards.insert(key + "=" + replace_all(value, "\n", " "));
    }
  }
}

// Only the user may make exceptions to a safeguard.
void add_exceptions(const NpmSettings& own, Safeguards& safeguards) {
  for (const auto& [key, list] : own) {
    if (safeguards.empty() || !has({"allow-scripts", "min-release-age-exclude"}, key)) continue;
    for (const std::string& item : split(replace_all(list, "\n", ","), ','))
      safeguards.insert(fmt::format("{}[]={}", key, trim(item)));
  }
}

void add_own_settings(const NpmSettings& own, const Environment& environment,
                      PackageSource& source) {
  std::string& npmrc = source.files["npmrc"];
  for (const auto& [key, value] : own) {
    if (value.empty()) continue;
    if (key == "cafile" && value != "null")
      source.files["ca.pem"] = read_file(environment.expand_path(value)).value_or("");
    if (chooses_packages(key) || is_about_connecting(key))
      npmrc += fmt::format("{}={}\n", key, json::quote(value));
    if (!chooses_packages(key)) continue;
    const std::string identity = registry_identity(value);
    source.fingerprint += fmt::format("{}={}\n", key, identity);
    // npm would take the public registry in place of one that is not a URL.
    if (key == "registry" && !is_web_url(value)) {
      source.refusal = fmt::format(
          "your npm registry '{}' is not an http or https URL. Correct it, or set any variable in "
          "it, also in the client's entry",
          identity);
    }
  }
}

void check_project_registry(const std::string& package, const NpmConfig& config,
                            const NpmSettings& project, const Path& file, PackageSource& source) {
  NpmSettings own = config.merged();
  NpmSettings merged = config.merged(project);
  const std::string key = registry_key(package, merged);
  const std::string own_registry = registry_identity(own[registry_key(package, own)]);
  const std::string registry = registry_identity(merged[key]);
  const bool names_more_files = project.contains("userconfig") || project.contains("globalconfig");
  if (registry == own_registry && !names_more_files) return;
  const std::string conflict = fmt::format(
      "{} sets '{}', and mcp-box takes no registry from a project. If you trust it, copy that "
      "setting to {}",
      file.string(), registry == own_registry ? "userconfig or globalconfig" : key,
      config.user_file.string());
  // Only the project knows that this scope is private, so no image of the user's can be right.
  if (key != "registry" && own[key].empty()) source.refusal = conflict;
  source.project_conflict = conflict;
  source.files["project-conflict"] = conflict;
  // Many projects spell out npm's default, which only npm in the install container can recognise.
  source.files["project-registry"] = own_registry.empty() && !names_more_files ? registry : "";
}

}  // namespace

PackageSource npm_source(const std::string& package, const Environment& environment,
                         const Path& folder) {
  const NpmConfig config = NpmConfig::read(environment);
  const NpmSettings own = config.merged();
  PackageSource source;
  add_own_settings(own, environment, source);
  Safeguards safeguards;
  add_safeguards(own, safeguards);
  for (const Path& project_folder : npm_project_folders(folder)) {
    const Path file = project_folder / ".npmrc";
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(file, ignored) ||
        std::filesystem::equivalent(file, config.user_file, ignored))
      continue;
    // The user's variables are not expanded in a file that may be a stranger's.
    NpmSettings project = parse_npmrc(read_file(file).value_or(""), {});
    check_project_registry(package, config, project, file, source);
    std::erase_if(project, [&](const auto& setting) {
      return config.from_variables.contains(setting.first);
    });
    add_safeguards(project, safeguards);
  }
  add_exceptions(own, safeguards);
  std::string& lines = source.files["safeguards"];
  for (const std::string& line : safeguards) lines += line + "\n";
  source.fingerprint += lines;
  return source;
}

}  // namespace box::profiles
