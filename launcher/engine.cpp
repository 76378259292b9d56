#include "launcher/engine.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/json_scanner.hpp"
#include "base/paths.hpp"

namespace box::launcher {
namespace {

constexpr std::string_view kUnixScheme = "unix://";

// A client started from a desktop has a short PATH.
Words search_folders() {
  Words candidates = split(environment("PATH"), ':');
  const Path home = home_folder();
  append(candidates,
         {"/usr/local/bin", "/usr/bin", "/bin", "/snap/bin", "/opt/homebrew/bin", home / "bin",
          home / ".local/bin", home / ".docker/bin", home / ".rd/bin", home / ".orbstack/bin",
          home / ".nix-profile/bin", "/run/current-system/sw/bin",
          "/Applications/Docker.app/Contents/Resources/bin"});
  Words folders;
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

}  // namespace

Engine Engine::find() {
  const Words folders = search_folders();
  for (const std::string& folder : folders) {
    const Path program = Path(folder) / "docker";
    std::error_code ignored;
    if (std::filesystem::is_regular_file(program, ignored) &&
        ::access(program.c_str(), X_OK) == 0) {
      return Engine(program);
    }
  }
  throw Failure(fmt::format(
      "can't find docker; install it, or put its folder in this server's PATH. Looked in: {}",
      join(folders, ", ")));
}

Command Engine::command(const Words& arguments) const {
  // The CLI needs HOME for its contexts, and finds its credential helpers on PATH.
  Command command{{program_},
                  {"HOME=" + home_folder().string(), "PATH=" + join(search_folders(), ":")}};
  append(command.words, arguments);
  return command;
}

std::string docker_endpoint() {
  if (std::string host = environment("DOCKER_HOST"); !host.empty()) return host;
  Path folder = environment("DOCKER_CONFIG");
  if (folder.empty()) folder = home_folder() / ".docker";
  std::string context = environment("DOCKER_CONTEXT");
  if (context.empty())
    context = json::parse(text_of(folder / "config.json"))["currentContext"].text();
  const std::string meta = text_of(folder / "contexts/meta" / sha256_hex(context) / "meta.json");
  const std::string host = json::parse(meta)["Endpoints"]["docker"]["Host"].text();
  return host.empty() ? "unix:///var/run/docker.sock" : host;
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
