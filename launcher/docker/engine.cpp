#include "launcher/docker/engine.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/json/tree.hpp"
#include "base/os/paths.hpp"
#include "base/os/programs.hpp"
#include "base/os/system.hpp"
#include "base/text/digest.hpp"
#include "launcher/docker/diagnosis.hpp"

namespace box::launcher {
namespace {

constexpr std::string_view kUnixScheme = "unix://";

// Docker's CLI reports its own unreadable files.
std::string docker_settings(const Path& file) {
  const Path named = environment("DOCKER_CONFIG");
  try {
    return read_file((named.empty() ? home_folder() / ".docker" : named) / file).value_or("");
  } catch (const Error&) {
    return "";
  }
}

}  // namespace

bool run_with_progress(const Command& command) {
  return run_to_end(command, {Child::kNothing, STDERR_FILENO, STDERR_FILENO}) == 0;
}

std::string Engine::ask(const Strings& arguments) const {
  return output_of(capture(command(arguments), kWorkLimit));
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
                  join(names, " or "), join(program_folders(), ", ")));
}

Command Engine::command(const Strings& arguments) const {
  // The CLI needs HOME for its contexts, and finds its credential helpers on PATH.
  Command command{{program_},
                  {"HOME=" + home_folder().string(), "PATH=" + join(program_folders(), ":")}};
  append(command.words, arguments);
  return command;
}

std::string docker_context() {
  if (!environment("DOCKER_HOST").empty()) return "default";
  std::string context = environment("DOCKER_CONTEXT");
  if (!context.empty()) return context;
  context = json::text_at(json::parse_tree(docker_settings("config.json")), "/currentContext");
  return context.empty() ? "default" : context;
}

std::string docker_endpoint() {
  if (std::string host = environment("DOCKER_HOST"); !host.empty()) return host;
  const std::string meta =
      docker_settings("contexts/meta/" + sha256_hex(docker_context()) + "/meta.json");
  const std::string host = json::text_at(json::parse_tree(meta), "/Endpoints/docker/Host");
  return host.empty() ? "unix:///var/run/docker.sock" : host;
}

bool docker_adds_proxies() {
  return contains(lower(docker_settings("config.json")), "\"proxies\"");
}

std::vector<Path> engine_sockets() {
  Path runtime = environment("XDG_RUNTIME_DIR");
  if (!runtime.is_absolute()) runtime = fmt::format("/run/user/{}", ::getuid());
  std::vector<Path> sockets{"/var/run/docker.sock",    "/run/docker",           "/run/containerd",
                            "/run/podman/podman.sock", runtime / "docker.sock", runtime / "podman"};
  // An engine in a virtual machine keeps its sockets, and the keys to that machine, in these.
  for (const char* folder :
       {".docker/run", ".docker/desktop", ".colima", ".config/colima", ".lima", ".orbstack", ".rd"})
    sockets.push_back(home_folder() / folder);
  if (kIsMacOs) sockets.push_back(user_temp_folder() / "podman");
  if (const std::string endpoint = docker_endpoint(); endpoint.starts_with(kUnixScheme)) {
    sockets.push_back(std::filesystem::absolute(endpoint.substr(kUnixScheme.size())));
  }
  return sockets;
}

}  // namespace box::launcher
