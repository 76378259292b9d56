#include "config/options.hpp"

#include <stdexcept>

#include "base/os/paths.hpp"
#include "base/text/mount_text.hpp"
#include "config/secret.hpp"

namespace box::config {

std::string anchored(const Option& option, const std::string& value, const Path& folder) {
  const std::string_view name = option.name;
  if (name == "secret") return Secret(value, folder).argument();
  if (name == "mount") return MountText::parse(value, folder).str();
  const bool is_path = (name == "policy" && !is_made_of(value, "-")) || name == "workspace" ||
                       name == "ca-cert" || name == "file" ||
                       (name == "engine" && contains(value, "/"));
  return is_path ? user_path_from(folder, value, "--" + std::string(name)).string() : value;
}

const OptionTable& run_options() {
  using enum Option::Use;
  static const OptionTable table{
      {"workspace", "DIR", "mount DIR at /workspace, making it if missing", once, 'w'},
      {"mount", "SRC:DST[:rw]", "mount a further file or folder, read-only unless rw", repeated},
      {"data", "", "give the server a HOME that lasts, at /data"},
      {"hide", "PATH", "mask a file or folder in the workspace", repeated},
      {"git", "ro|rw", "whether the workspace's .git can be written (default ro)"},
      {"unsafe-mount", "", "allow a mount that exposes your home, keys or the engine"},
      {"network", "MODE", "none, allowlist, public (any public host) or bridge (unchecked)", once,
       'n'},
      {"allow-host", "HOST[:PORT]", "let the server reach this name or *.domain", repeated},
      {"add-host", "NAME:IP", "fix a name's address, which may be a private one", repeated},
      {"allow-private", "", "let allowed hosts be on a private network"},
      {"env", "KEY[=VALUE]", "set a variable, or pass yours on", repeated, 'e'},
      {"secret", "KEY[=SOURCE]",
       "a variable that is never shown, from env:NAME, file:PATH or cmd:COMMAND", repeated},
      {"policy", "NAME|FILE", "apply a policy, on top of dev and under the other options", repeated,
       'p'},
      {"ask-tool", "GLOB", "ask you, in the client, before each call to these tools", repeated},
      {"allow-tool", "GLOB", "offer only the tools that match", repeated},
      {"deny-tool", "GLOB", "hide and refuse the tools that match; deny wins", repeated},
      {"memory", "SIZE", "memory limit, or none (default 2g)"},
      {"cpus", "N", "limit in cores, or none (default none)"},
      {"pids", "N", "limit on processes and threads, or none (default 512)"},
      {"max-message", "SIZE", "refuse larger messages (default 64m)"},
      {"audit-sync", "WHEN", "second (the default), or always to sync each call's record first"},
      {"audit-arguments", "HOW", "masked (the default), full, or none to keep only hashes"},
      {"name", "LABEL", "the name in ids and logs"},
      {"bin", "NAME", "which of a package's programs to run"},
      {"digest", "SHA256", "refuse any image but the one with this id or digest"},
      {"registry", "HOST/PATH", "pull a missing image from here before building it"},
      {"ca-cert", "FILE", "also trust these PEM certificates"},
      {"engine", "NAME", "docker, podman, or the path of either"},
      {"transport", "KIND", "auto, direct (passed pipes) or attach (the engine's stream)"},
      {"lazy", "", "start the server on its first call, once its lists are known"},
      {"idle", "DURATION", "stop the server after this long unused, until it is needed"},
      {"restart", "", "after a crash, start the server again on its next call"},
      {"exec", "", "ARGS are a plain command, not an MCP server"},
      {"dry-run", "", "print the engine's command and stop"},
  };
  return table;
}

const Option& run_option(std::string_view name) {
  for (const Option& option : run_options()) {
    if (option.name == name) return option;
  }
  throw std::logic_error("run has no option " + std::string(name));
}

void Options::remove(std::string_view name) {
  std::erase_if(given_, [&](const Given& given) { return given.option.name == name; });
}

void Options::overlay(const Options& others) {
  for (const auto& [option, value] : others.given_) {
    if (option.use == Option::Use::once || option.name == "allow-tool") remove(option.name);
    const bool is_variable = option.name == "env" || option.name == "secret";
    const std::string_view variable = is_variable ? cut(value, '=').first : "";
    std::erase_if(given_, [&](const Given& given) {
      return is_variable && box::has({"env", "secret"}, given.option.name) &&
             cut(given.value, '=').first == variable;
    });
  }
  given_.insert(given_.end(), others.given_.begin(), others.given_.end());
}

std::optional<std::string> Options::one(std::string_view name) const {
  const Strings values = all(name);
  if (values.empty()) return std::nullopt;
  return values.back();
}

Strings Options::all(std::string_view name) const {
  Strings values;
  for (const Given& given : given_) {
    if (given.option.name == name) values.push_back(given.value);
  }
  return values;
}

Strings Options::to_arguments(const Strings& only) const {
  Strings words;
  for (const auto& [option, value] : given_) {
    if (!only.empty() && !box::has(only, option.name)) continue;
    const std::string flag = "--" + std::string(option.name);
    words.push_back(flag);
    if (option.value.empty()) continue;
    words.push_back(anchored(option, value));
  }
  return words;
}

}  // namespace box::config
