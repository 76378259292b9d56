#include "launcher/image/image_pull.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/json/tree.hpp"
#include "base/os/console.hpp"
#include "base/text/excerpt.hpp"
#include "launcher/docker/engine_facts.hpp"

namespace box::launcher {
namespace {

constexpr std::string_view kDockerHub = "docker.io";

// A search list without Docker Hub says that short names are private, and a stranger could have
// published the same name there.
void require_docker_hub(const Engine& podman, const std::string& image) {
  const std::string info = podman.ask({"info", "--format", "{{json .}}"});
  const Strings searched = json::texts_at(json::parse_tree(info), "/registries/search");
  if (searched.empty() || has(searched, kDockerHub)) return;
  throw Failure(
      fmt::format("Podman can't tell which of {} has {}; put the registry in the name, as in {}/{}",
                  join(searched, ", "), image, searched.front(), image));
}

// Podman tries first, so that the aliases and registries in the user's registries.conf hold.
bool pull_short_name(const Engine& podman, const std::string& image) {
  const Captured answer = capture(podman.command({"pull", "--quiet", image}), Capture::kNoLimit);
  if (answer.status == 0) return true;
  if (!contains(answer.err, "Error: short-name ")) {
    say(last_lines(answer.err));
    return false;
  }
  require_docker_hub(podman, image);
  return pull_image(podman, fmt::format("{}/{}", kDockerHub, image));
}

}  // namespace

bool is_short_name(std::string_view image) {
  const std::string_view first = cut(image, '/').first;
  return first == image || (first != "localhost" && first.find_first_of(".:") == std::string::npos);
}

bool pull_image(const Engine& engine, const std::string& image) {
  say("pulling " + image);
  if (is_short_name(image) && FactFinder::ask(engine).podman) return pull_short_name(engine, image);
  return run_with_progress(engine.command({"pull", image}));
}

}  // namespace box::launcher
