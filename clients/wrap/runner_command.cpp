#include "clients/wrap/runner_command.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/os/files.hpp"
#include "clients/wrap/option_reader.hpp"
#include "config/run_options.hpp"
#include "profiles/host_server.hpp"

namespace box::clients {
namespace {

using config::kRun;

// npm has short forms for a repository on GitHub.
std::string npm_package(const std::string& named) {
  if (named.starts_with("file:")) return npm_package(named.substr(5));
  if (named.starts_with("https://github.com/")) return "git+" + named;
  const bool is_short =
      contains(named, "/") && is_made_of(named, "._-/#") && is_made_of(named.substr(0, 1), "");
  if (!is_short && !named.starts_with("github:")) return named;
  return "git+https://github.com/" + named.substr(is_short ? 0 : 7);
}

// A requirement may give a name before its URL, as in "tool @ git+https://...".
std::string python_package(const std::string& named) {
  const size_t url = named.find("git+");
  const bool has_name = url != std::string::npos && trim(named.substr(0, url)).ends_with('@');
  return has_name ? named.substr(url) : replace_all(named, " ", "");
}

bool is_harmless_switch(const OptionReader& reader) {
  return reader.is({"-y",
                    "--yes",
                    "-q",
                    "--quiet",
                    "-s",
                    "--silent",
                    "--prefer-online",
                    "--prefer-offline",
                    "--no-cache",
                    "--refresh",
                    "--isolated",
                    "--no-progress",
                    "--no-update-notifier",
                    "--no-fund",
                    "--no-audit",
                    "--bun",
                    "--native-tls",
                    "--no-install",
                    "--no",
                    "--reinstall",
                    "-U",
                    "--upgrade"});
}

RunnerCommand read_npm_command(OptionReader reader) {
  RunnerCommand command;
  Strings packages;
  while (reader.next()) {
    if (reader.is({"-p", "--package"})) {
      packages.push_back(reader.value());
    } else if (reader.is({"--registry"})) {
      command.source["npm_config_registry"] = reader.value();
    } else if (reader.is({"--loglevel", "--cache"})) {
      reader.value();
    } else if (reader.is({"--node-options"})) {
      command.options.add(kRun.env, "NODE_OPTIONS=" + reader.value());
    } else if (!is_harmless_switch(reader)) {
      reader.refuse();
    }
  }
  // People ask for a newer Node by installing the package of that name beside the server.
  const auto node = std::ranges::find_if(
      packages, [](const std::string& package) { return package.starts_with("node@"); });
  if (node != packages.end() && packages.size() > 1) {
    const std::string major(cut(node->substr(5), '.').first);
    if (is_hex(major)) command.options.add(kRun.node, major);
    packages.erase(node);
  }
  command.server = "npx://" + npm_package(packages.empty() ? reader.operand() : packages[0]);
  if (!packages.empty()) command.options.add(kRun.bin, reader.operand());
  for (size_t at = 1; at < packages.size(); ++at) command.options.add(kRun.with, packages[at]);
  command.args = reader.rest();
  return command;
}

RunnerCommand read_npm_exec(const Strings& words) {
  RunnerCommand command = read_npm_command({words, 2});
  if (!command.args.empty() && command.args[0] == "--") command.args.erase(command.args.begin());
  return command;
}

RunnerCommand read_python_command(OptionReader reader) {
  RunnerCommand command;
  std::string package;
  while (reader.next()) {
    if (package.empty() && reader.is({"--from", "--spec"})) {
      package = reader.value();
    } else if (reader.is({"--with", "-w"})) {
      for (const std::string& requirement : split_requirements(reader.value()))
        command.options.add(kRun.with, requirement);
    } else if (reader.is({"--python", "-p"})) {
      command.options.add(kRun.python, replace_all(reader.value(), "python", ""));
    } else if (reader.is({"--index-url", "-i", "--default-index"})) {
      command.source["UV_DEFAULT_INDEX"] = reader.value();
    } else if (reader.is({"--index", "--extra-index-url"})) {
      std::string& indexes = command.source["UV_INDEX"];
      indexes += (indexes.empty() ? "" : " ") + reader.value();
    } else if (reader.is({"--refresh-package", "--cache-dir", "--link-mode", "--color"})) {
      reader.value();
    } else if (!is_harmless_switch(reader)) {
      reader.refuse();
    }
  }
  command.server = "uvx://" + python_package(package.empty() ? reader.operand() : package);
  if (!package.empty()) command.options.add(kRun.bin, reader.operand());
  command.args = reader.rest();
  return command;
}

// The launcher's own arguments end with the script or module. With neither, they end with the last
// of its options that names the server's code.
size_t count_launcher_args(const std::string& program, const Strings& args) {
  const bool is_interpreter =
      program.starts_with("python") || has({"node", "bun", "deno", "tsx", "ts-node", "ruby", "php",
                                            "perl", "sh", "bash", "mcp", "fastmcp"},
                                           program);
  if (!is_interpreter && !has({"uv", "npm", "pnpm", "yarn", "poetry", "pdm"}, program)) return 0;
  size_t count = 0;
  for (size_t at = 0; at < args.size(); ++at) {
    const std::string before = at == 0 ? "" : args[at - 1];
    if (has({"-r", "--require", "--import", "--loader"}, before)) continue;
    if (has_script_ending(args[at]) || before == "-m") return at + 1;
    const Strings code_flags{"--directory", "--project", "--prefix", "--cwd", "-C"};
    if (has(code_flags, before) || has(code_flags, cut(args[at], '=').first) || before == "run" ||
        (at == 0 && is_interpreter))
      count = at + 1;
    if (before == "run" && !args[at].starts_with('-') &&
        !has({"python", "mcp", "fastmcp"}, args[at]))
      break;
  }
  return count;
}

RunnerCommand read_local_command(const std::string& program, const Strings& words) {
  if (has({"docker", "podman", "docker-compose", "kubectl", "ssh", "wsl", "sudo"}, program)) {
    throw UsageError(fmt::format(
        "it starts its server elsewhere, through {}, which a box must not be able to use",
        program));
  }
  RunnerCommand command{.kind = RunnerCommand::Kind::local,
                        .server = std::string(profiles::kHostScheme) + words[0],
                        .args = {words.begin() + 1, words.end()}};
  command.launcher_arg_count = count_launcher_args(program, command.args);
  return command;
}

}  // namespace

RunnerCommand RunnerCommand::read(const Strings& words) {
  Path name = Path(words.at(0)).filename();
  if (has({".cmd", ".exe"}, name.extension().native())) name = name.stem();
  const std::string& program = name.native();
  const auto is = [&](const Strings& programs, const Strings& next) {
    return has(programs, program) && words.size() > next.size() &&
           std::equal(next.begin(), next.end(), words.begin() + 1);
  };
  if (is({"npx", "bunx", "pnpx"}, {})) return read_npm_command({words, 1});
  if (is({"bun"}, {"x"})) return read_npm_command({words, 2});
  // The options of dlx may come before that word, too.
  const auto action = std::find_if(words.begin() + 1, words.end(),
                                   [](const std::string& word) { return !word.starts_with('-'); });
  if (is({"pnpm", "yarn"}, {}) && action != words.end() && *action == "dlx") {
    Strings rest(words.begin(), action);
    rest.insert(rest.end(), action + 1, words.end());
    return read_npm_command({rest, 1});
  }
  if (is({"npm"}, {"exec"}) || is({"npm"}, {"x"})) return read_npm_exec(words);
  if (is({"uvx"}, {})) return read_python_command({words, 1});
  if (is({"uv"}, {"tool", "run"})) return read_python_command({words, 3});
  if (is({"pipx"}, {"run"})) {
    RunnerCommand command = read_python_command({words, 2});
    command.runs_pipx = true;
    return command;
  }
  if (is({"docker", "podman"}, {"run"})) return read_container_command(words, 2);
  if (is({"docker", "podman"}, {"container", "run"})) return read_container_command(words, 3);
  return read_local_command(program, words);
}

Strings split_requirements(std::string_view text) {
  Strings requirements;
  for (const std::string& part : split(text, ',')) {
    const bool goes_on =
        !requirements.empty() &&
        (!is_made_of(trim(part).substr(0, 1), "") ||
         (contains(requirements.back(), "[") && !contains(requirements.back(), "]")));
    if (goes_on) {
      requirements.back() += "," + part;
    } else {
      requirements.emplace_back(trim(part));
    }
  }
  return requirements;
}

bool has_script_ending(std::string_view path) {
  // `mcp run` takes the name of an object after the file.
  const std::string_view name = cut(path.substr(path.rfind('/') + 1), ':').first;
  return !path.starts_with('-') && !contains(path, "://") &&
         has({".js", ".mjs", ".cjs", ".ts", ".mts", ".py", ".rb", ".php", ".pl", ".sh"},
             Path(name).extension().native());
}

}  // namespace box::clients
