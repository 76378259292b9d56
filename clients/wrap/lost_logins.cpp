#include "clients/wrap/lost_logins.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "audit/write/redaction.hpp"
#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "config/client_table.hpp"
#include "launcher/mounts/mount_rules.hpp"
#include "launcher/spec.hpp"
#include "profiles/environment.hpp"

namespace box::clients {
namespace {

// These words of a server's name stand for a tool that has another name on the disk.
constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kToolNames{
    {{"kubernetes", "kube"},
     {"k8s", "kube"},
     {"kubectl", "kube"},
     {"github", "gh"},
     {"gitlab", "glab"},
     {"gcp", "gcloud"},
     {"bigquery", "gcloud"},
     {"awslabs", "aws"},
     {"remote", "auth"}}};

// Returns the words of a name that could tell one service from another.
Strings telling_words(std::string_view name) {
  std::string spaced = lower(name);
  std::ranges::replace_if(
      spaced,
      [](char c) {
        return !is_made_of({&c, 1}, "");
      },
      ' ');
  static const Strings common = split(
      "mcp server servers npx uvx host latest modelcontextprotocol api key token secret access "
      "node python python3 local config cache the box js py git com npm "
      "sh bash zsh dash fish ksh deno bun uv ruby perl php java dotnet go cargo pnpm yarn pipx",
      ' ');
  Strings words = split(spaced, ' ');
  std::erase_if(words,
                [](const std::string& word) { return word.size() < 2 || has(common, word); });
  return words;
}

bool shares_word(const Strings& words, std::string_view name) {
  return std::ranges::any_of(telling_words(name),
                             [&](const std::string& word) { return has(words, word); });
}

// Returns the hidden files and folders of the home folder, and what is in ~/.config.
Strings settings_in_home() {
  Strings paths;
  const Strings of_clients = config::project_settings_names();
  for (const std::string folder : {"", ".config/"}) {
    std::error_code ignored;
    for (const auto& item : std::filesystem::directory_iterator(home_folder() / folder, ignored)) {
      const std::string path = folder + item.path().filename().string();
      if (path.starts_with('.') && path != ".config" && !has(of_clients, path))
        paths.push_back(path);
    }
  }
  std::ranges::sort(paths);
  return paths;
}

bool is_guarded_path(const Path& path) {
  try {
    launcher::MountRules::for_this_user(false, config::user_settings_paths())
        .check(path, "", false);
    return false;
  } catch (const UsageError&) {
    return true;
  }
}

}  // namespace

Strings tokens_in_environment() {
  Strings names;
  for (const auto& [name, value] : profiles::Environment::of_this_process().variables) {
    if (audit::looks_secret(name, value) && !value.starts_with('/') &&
        !profiles::is_package_manager_variable(name) && !lower(name).ends_with("_proxy"))
      names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

LostLogins LostLogins::find(const Strings& names, const std::vector<Path>& scripts,
                            const Strings& passed) {
  Strings words = telling_words(join(names, " "));
  for (const auto& [word, tool] : kToolNames) {
    if (has(words, word)) words.emplace_back(tool);
  }
  std::string code;
  for (const Path& script : scripts) {
    std::error_code unreadable;
    if (file_size(script, unreadable) < kMaxUserFileBytes) code += read_file(script).value_or("");
  }
  LostLogins lost;
  for (const std::string& name : tokens_in_environment()) {
    if (!has(passed, name) && (shares_word(words, name) || contains(code, name)))
      lost.variables.push_back(name);
  }
  for (const std::string& path : settings_in_home()) {
    const auto is_quoted = [&](const char* before) {
      return contains(code, before + path + "/") || contains(code, before + path + "\"") ||
             contains(code, before + path + "'");
    };
    if (shares_word(words, path) || is_quoted("/") || is_quoted("\"") || is_quoted("'"))
      lost.home_paths.push_back(path);
  }
  return lost;
}

Strings LostLogins::notes(bool has_data) const {
  Strings notes;
  for (const std::string& name : variables)
    notes.push_back(fmt::format("if it needs your {0}, add --secret {0}", name));
  for (const std::string& path : home_paths) {
    notes.push_back(fmt::format("if it needs your ~/{0}, add --mount ~/{0}:{1}/{0}{2}{3}", path,
                                launcher::kHome,
                                is_guarded_path(home_folder() / path) ? " --unsafe-mount" : "",
                                has_data ? " in place of --data" : ""));
  }
  return notes;
}

}  // namespace box::clients
