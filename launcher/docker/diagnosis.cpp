#include "launcher/docker/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <vector>

#include "base/error.hpp"
#include "base/text/units.hpp"

namespace box::launcher {
namespace {

constexpr size_t kMaxLines = 4;
constexpr size_t kMaxLineBytes = 400;

// Empty if the output is none that we know.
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

// Leaves out the lines that only close a bracket.
std::vector<std::string_view> lines_with_words(std::string_view output) {
  std::vector<std::string_view> lines;
  while (!output.empty()) {
    const auto [line, rest] = cut(output, '\n');
    if (line.find_first_not_of(" \t\r[]{}(),;^~") != std::string_view::npos) lines.push_back(line);
    output = rest;
  }
  return lines;
}

// A runtime prints an error's message at the margin, and indents its stack and its fields.
bool is_error_message(std::string_view line) {
  const std::string start = lower(head(line, kMaxLineBytes));
  return !line.starts_with(' ') && !line.starts_with('\t') &&
         (contains(start, "error") || contains(start, "exception") || contains(start, "panic") ||
          contains(start, "fatal"));
}

// Returns the last few lines or, if the last error's message is further up, that and the last line.
std::string telling_lines(std::string_view output) {
  const std::vector<std::string_view> lines = lines_with_words(output);
  const auto after_message = std::find_if(lines.rbegin(), lines.rend(), is_error_message).base();
  Strings chosen;
  if (after_message != lines.begin() &&
      lines.end() - after_message >= static_cast<ptrdiff_t>(kMaxLines)) {
    chosen.assign(after_message - 1, after_message + 1);
    chosen.emplace_back("…");
    chosen.emplace_back(lines.back());
  } else {
    chosen.assign(lines.begin(), lines.end());
  }
  return last_lines(join(chosen, "\n"));
}

std::string explain_kill(const Spec& spec, Killer killer) {
  if (killer == Killer::outside)
    return ": its container was killed or removed from outside mcp-box, through the engine";
  if (!spec.memory)
    return killer == Killer::memory_cap ? ": it was killed, as the machine ran out of memory" : "";
  return fmt::format(": it was killed{} by its memory cap of {}, which --memory raises",
                     killer == Killer::memory_cap ? "" : ", perhaps", format_size(*spec.memory));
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

std::string last_lines(std::string_view output) {
  Strings lines;
  for (const std::string& line : split(output, '\n')) {
    if (!trim(line).empty()) lines.emplace_back(head(trim(line), kMaxLineBytes));
  }
  if (lines.size() > kMaxLines) lines.erase(lines.begin(), lines.end() - kMaxLines);
  return join(lines, " | ");
}

std::string explain_engine_failure(const Captured& answer) {
  if (answer.timed_out) return "the engine does not answer. Restart it, or check DOCKER_HOST";
  const std::string_view known = known_engine_trouble(answer.err);
  return fmt::format("{}. It said: {}", known.empty() ? "the engine failed" : known,
                     last_lines(answer.err));
}

bool says_image_is_missing(const Captured& answer) {
  const std::string text = lower(answer.err);
  return contains(text, "no such image") || contains(text, "image not known");
}

std::string explain_exit(const Spec& spec, const EngineFacts& engine, int status,
                         std::string_view last_words, Killer killer) {
  if (engine.snap && status != 0 && contains(last_words, "operation not permitted")) {
    return "snap's Docker can't run containers with no-new-privileges, and mcp-box won't run one "
           "without. Install Docker or Podman from your distribution instead";
  }
  const bool engine_spoke = contains(last_words, "docker: ") || contains(last_words, "Error: ") ||
                            !known_engine_trouble(last_words).empty();
  if (status == kFailureStatus && engine_spoke)
    return explain_engine_failure({.err = std::string(last_words)});
  std::string text =
      fmt::format("the {} exited with status {}", spec.exec ? "command" : "server", status);
  if (status == kSignalStatusBase + SIGKILL) text += explain_kill(spec, killer);
  const std::string words = status == 0 ? "" : telling_lines(last_words);
  return words.empty() ? text : text + ". Its last words: " + words;
}

}  // namespace box::launcher
