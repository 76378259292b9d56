#include "config/options.hpp"

#include <stdexcept>

#include "base/mount_text.hpp"
#include "base/paths.hpp"
#include "config/secret.hpp"

namespace box::config {

namespace {

std::string anchored(std::string_view option, const std::string& value) {
  const std::string flag = "--" + std::string(option);
  if (option == "secret") return Secret(value).argument();
  if (option == "mount") return MountText::parse(value).str();
  const bool is_path = (option == "policy" && !is_made_of(value, "-")) || option == "workspace" ||
                       option == "ca-cert" || (option == "engine" && contains(value, "/"));
  return is_path ? user_path(value, flag).string() : value;
}

}  // namespace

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
      {"audit-sync", "WHEN",
       "always, to sync each call's record before it goes on (default second)"},
      {"audit-arguments", "HOW", "masked (the default), full, or none to keep only hashes"},
      {"name", "LABEL", "the name in ids and logs"},
      {"bin", "NAME", "which of a package's programs to run"},
      {"digest", "SHA256", "refuse any image but the one with this id or digest"},
      {"registry", "HOST/PATH", "pull a missing image from here before building it"},
      {"ca-cert", "FILE", "also trust these PEM certificates"},
      {"engine", "NAME", "docker, podman, or the path of either"},
      {"transport", "KIND", "auto, direct (passed pipes) or attach (the engine's stream)"},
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

std::optional<std::string> Options::one(std::string_view name) const {
  const Words values = all(name);
  if (values.empty()) return std::nullopt;
  return values.back();
}

Words Options::all(std::string_view name) const {
  Words values;
  for (const Given& given : given_) {
    if (given.option.name == name) values.push_back(given.value);
  }
  return values;
}

Words Options::to_arguments(const Words& only) const {
  Words words;
  for (const auto& [option, value] : given_) {
    if (!only.empty() && !box::has(only, option.name)) continue;
    const std::string flag = "--" + std::string(option.name);
    words.push_back(flag);
    if (option.value.empty()) continue;
    words.push_back(anchored(option.name, value));
  }
  return words;
}

}  // namespace box::config
