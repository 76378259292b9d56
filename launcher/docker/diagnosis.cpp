#include "launcher/docker/diagnosis.hpp"

#include <fmt/format.h>

#include <csignal>

#include "base/error.hpp"
#include "base/text/excerpt.hpp"
#include "base/text/units.hpp"

namespace box::launcher {
namespace {

// Returns an empty text if the output shows no trouble that we know.
std::string_view known_engine_trouble(std::string_view output) {
  const std::string text = lower(output);
  const auto says = [&](std::string_view words) { return contains(text, words); };
  if (says("permission denied") && says("connect")) {
    return "you are not permitted to use the engine's socket. Join its group (sudo usermod -aG "
           "docker $USER) and log in again, or use a rootless engine";
  }
  if (says("cannot connect to") || says("failed to connect to") || says("error during connect") ||
      says("error waiting for container")) {
    return "the engine is not running. Start it (sudo systemctl start docker, or open Docker "
           "Desktop), or check DOCKER_HOST and your context";
  }
  return "";
}

std::string explain_kill(const Spec& spec, Killer killer) {
  if (killer == Killer::outside)
    return ": its container was killed or removed from outside mcp-box, through the engine";
  if (!spec.memory)
    return killer == Killer::memory_cap ? ": it was killed, as the machine ran out of memory" : "";
  return fmt::format(": it was killed{} by its memory cap of {}, which --memory raises",
                     killer == Killer::memory_cap ? "" : ", perhaps", format_size(*spec.memory));
}

// Returns a sentence that names the option which often mends such an end, or "".
std::string_view likely_fix(const Spec& spec, std::string_view last_words) {
  const std::string text = lower(last_words);
  const auto says = [&](std::string_view words) { return contains(text, words); };
  const bool misses_file = says("no such file") || says("cannot find module") ||
                           says("not found") || says("no module named");
  if (spec.server.kind == profiles::Server::Kind::host && misses_file)
    return ". --dry-run lists what the box has of your machine, and --mount adds to that";
  if (spec.server.kind != profiles::Server::Kind::image) return "";
  if (says("permission denied")) {
    return spec.uses_image_user
               ? ". --writable FOLDER gives the image's user a copy of a folder that it may write"
               : ". The server runs as you; if it needs the image's own user, add --user image";
  }
  if (misses_file && spec.workspace() != nullptr && spec.workdir.empty())
    return ". The server starts in the image's working folder; --workdir /workspace starts it in "
           "yours";
  return "";
}

}  // namespace

Killer killer_in(std::string_view events) {
  Killer killer = Killer::unknown;
  for (const std::string& event : split(events, '\n')) {
    if (event == "start") killer = Killer::unknown;
    if (event == "oom") killer = Killer::memory_cap;
    if (event == "kill" || event == "stop") killer = Killer::outside;
  }
  return killer;
}

std::string explain_engine_failure(const Captured& answer) {
  if (answer.timed_out) return "the engine does not answer. Restart it, or check DOCKER_HOST";
  const std::string_view known = known_engine_trouble(answer.err);
  return fmt::format("{}. It said: {}", known.empty() ? "the engine failed" : known,
                     last_lines(answer.err));
}

std::string output_of(const Captured& answer) {
  if (answer.status != 0) throw Failure(explain_engine_failure(answer));
  return answer.out;
}

bool says_image_is_missing(const Captured& answer) {
  const std::string text = lower(answer.err);
  return contains(text, "no such image") || contains(text, "image not known");
}

bool says_path_is_missing(const Captured& answer) {
  const std::string text = lower(answer.err);
  return answer.status != 0 &&
         (contains(text, "no such container:path") || contains(text, "could not find the file") ||
          contains(text, "could not be found"));
}

bool says_mount_is_missing(std::string_view output) {
  const std::string text = lower(output);
  return contains(text, "bind source path does not exist") || contains(text, "mounts denied") ||
         (contains(text, "statfs ") && contains(text, "no such file"));
}

std::string explain_exit(const Spec& spec, const EngineFacts& engine, int status,
                         std::string_view last_words, Killer killer) {
  if (engine.snap && status != 0 && contains(last_words, "operation not permitted")) {
    return "snap's Docker can't run containers with no-new-privileges, and mcp-box won't run one "
           "without. Install Docker or Podman from your distribution instead";
  }
  // The guardian has said why it could not prepare the container.
  if (status == kFailureStatus && last_words.starts_with("mcp-box: ") &&
      contains(last_words, "can't"))
    return std::string(trim(cut(last_words, ' ').second));
  const bool engine_spoke = contains(last_words, "docker: ") || contains(last_words, "Error: ") ||
                            !known_engine_trouble(last_words).empty();
  if (status == kFailureStatus && !engine.local && says_mount_is_missing(last_words)) {
    return "the engine does not have a folder of -w, --mount or --data. If it is in a virtual "
           "machine, share that folder with it. If it is remote, name a folder of its machine, or "
           "drop the option. It said: " +
           last_lines(last_words);
  }
  if (status == kFailureStatus && engine_spoke)
    return explain_engine_failure({.err = std::string(last_words)});
  std::string text =
      fmt::format("the {} exited with status {}", spec.exec ? "command" : "server", status);
  if (status == kSignalStatusBase + SIGKILL) text += explain_kill(spec, killer);
  const std::string words = status == 0 ? "" : error_lines(last_words);
  return words.empty()
             ? text
             : fmt::format("{}. Its last words: {}{}", text, words, likely_fix(spec, last_words));
}

}  // namespace box::launcher
