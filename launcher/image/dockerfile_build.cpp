#include "launcher/image/dockerfile_build.hpp"

#include "base/os/paths.hpp"
#include "launcher/docker/run_command.hpp"

namespace box::launcher {
namespace {

// These are variables because a Docker without BuildKit would refuse the same things as options.
Strings docker_builder_variables(const std::string& network) {
  // BuildKit refuses every other network, and Docker's classic builder takes them all.
  if (!has(Strings{"", "default", "host", "none"}, network)) return {"DOCKER_BUILDKIT=0"};
  // The engine's own builder is named after its context. A builder that runs in a container can't
  // see local base images, and keeps what it builds to itself.
  return {"BUILDX_BUILDER=" + docker_context(),
          // An attestation holds the time, so it would give an unchanged image a new id.
          "BUILDX_NO_DEFAULT_ATTESTATIONS=1"};
}

}  // namespace

Strings download_options(const EngineFacts& facts, const std::string& network,
                         const char* proxy_flag) {
  Strings words;
  if (!network.empty()) words.push_back("--network=" + network);
  for (const char* proxy :
       {"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"}) {
    if (!environment(proxy).empty()) append(words, {proxy_flag, proxy});
  }
  append(words, runtime_workarounds(facts));
  return words;
}

Command image_build_command(const Engine& engine, const EngineFacts& facts,
                            const DockerfileBuild& build) {
  Strings words{"build", "--force-rm", "--tag", build.tag};
  if (!build.inherits_label) append(words, {"--label", "mcp-box.image=" + build.tag});
  append(words, download_options(facts, build.network, "--build-arg"));
  append(words, build.options);
  words.push_back(build.context);
  Command command = engine.command(words);
  if (!facts.podman) append(command.environment, docker_builder_variables(build.network));
  return command;
}

}  // namespace box::launcher
