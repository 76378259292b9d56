#include "launcher/docker/engine.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/json/scanner.hpp"
#include "base/os/paths.hpp"
#include "base/text/digest.hpp"
#include "launcher/docker/diagnosis.hpp"

namespace box::launcher {
namespace {

constexpr std::string_view kUnixScheme = "unix://";

// A client started from a desktop has a short PATH.
Strings search_folders() {
  Strings candidates = split(environment("PATH"), ':');
  const Path home = home_folder();
  append(candidates,
         {"/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/snap/bin", "/opt/homebrew/bin",
          home / "bin", home / ".local/bin", home / ".docker/bin", home / ".rd/bin",
          home / ".orbstack/bin", home / ".nix-profile/bin", "/run/current-system/sw/bin",
          "/nix/var/nix/profiles/default/bin", "/Applications/Docker.app/Contents/Resources/bin"});
  Strings folders;
  for (const std::string& folder : candidates) {
    // A relative entry could lead into a workspace.
    if (folder.starts_with('/') && !has(folders, folder)) folders.push_back(folder);
  }
  return folders;
}

// Docker's CLI reports its own unreadable files.
std::string text_of(const Path& file) {
  try {
    return read_file(file).value_or("");
  } catch (const Error&) {
    return "";
  }
}

Path docker_settings_folder() {
  const Path named = environment("DOCKER_CONFIG");
  return named.empty() ? home_folder() / ".docker" : named;
}

}  // namespace

bool is_program(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && ::access(path.c_str(), X_OK) == 0;
}

std::optional<Path> find_program(const std::string& name) {
  for (const std::string& folder : search_folders()) {
    if (is_program(Path(folder) / name)) return Path(folder) / name;
  }
  return std::nullopt;
}

bool run_with_progress(const Command& command) {
  return run_to_end(command, {Child::kNothing, STDERR_FILENO, STDERR_FILENO}) == 0;
}

std::string Engine::ask(const Strings& arguments) const {
  // Removing a large image takes a while.
  Captured answer = capture(command(arguments), 6 * kQueryLimit);
  if (answer.status != 0) throw Failure(explain_engine_failure(answer));
  return std::move(answer.out);
}

Engine Engine::find(const std::string& wanted) {
  if (contains(wanted, "/")) {
    if (!is_program(wanted))
      throw Failure(fmt::format("the engine {} is not a program; check its path", wanted));
    return Engine(wanted);
  }
  const Strings names = wanted.empty() ? Strings{"docker", "podman"} : Strings{wanted};
  for (const std::string& name : names) {
    if (const auto program = find_program(name)) return Engine(*program);
  }
  throw Failure(
      fmt::format("can't find {}; install it, or give its path with --engine. Looked in: {}",
                  join(names, " or "), join(search_folders(), ", ")));
}

Command Engine::command(const Strings& arguments) const {
  // The CLI needs HOME for its contexts, and finds its credential helpers on PATH.
  Command command{{program_},
                  {"HOME=" + home_folder().string(), "PATH=" + join(search_folders(), ":")}};
  append(command.words, arguments);
  return command;
}

std::string docker_context() {
  if (!environment("DOCKER_HOST").empty()) return "default";
  std::string context = environment("DOCKER_CONTEXT");
  if (!context.empty()) return context;
  const std::string settings = text_of(docker_settings_folder() / "config.json");
  context = json::parse(settings)["currentContext"].text();
  return context.empty() ? "default" : context;
}

std::string docker_endpoint() {
  if (std::string host = environment("DOCKER_HOST"); !host.empty()) return host;
  const std::string meta = text_of(docker_settings_folder() / "contexts/meta" /
                                   sha256_hex(docker_context()) / "meta.json");
  const std::string host = json::parse(meta)["Endpoints"]["docker"]["Host"].text();
  return host.empty() ? "unix:///var/run/docker.sock" : host;
}

bool docker_adds_proxies() {
  return contains(lower(text_of(docker_settings_folder() / "config.json")), "\"proxies\"");
}

std::vector<Path> engine_sockets() {
  Path runtime = environment("XDG_RUNTIME_DIR");
  if (!runtime.is_absolute()) runtime = fmt::format("/run/user/{}", ::getuid());
  std::vector<Path> sockets{"/var/run/docker.sock",    "/run/docker",           "/run/containerd",
                            "/run/podman/podman.sock", runtime / "docker.sock", runtime / "podman"};
  if (const std::string endpoint = docker_endpoint(); endpoint.starts_with(kUnixScheme)) {
    sockets.push_back(std::filesystem::absolute(endpoint.substr(kUnixScheme.size())));
  }
  return sockets;
}

}  // namespace box::launcher
