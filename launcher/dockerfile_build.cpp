#include "launcher/dockerfile_build.hpp"

#include "base/paths.hpp"
#include "launcher/run_command.hpp"

namespace box::launcher {

Words download_options(const EngineFacts& facts, const std::string& network,
                       const char* proxy_flag) {
  Words words;
  if (!network.empty()) words.push_back("--network=" + network);
  for (const char* proxy :
       {"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"}) {
    if (!environment(proxy).empty()) append(words, {proxy_flag, proxy});
  }
  append(words, runtime_workarounds(facts));
  return words;
}

bool build_dockerfile(const Engine& engine, const EngineFacts& facts,
                      const DockerfileBuild& build) {
  Words words{"build", "--force-rm", "--tag", build.tag, "--label", "mcp-box.image=" + build.tag};
  append(words, download_options(facts, build.network, "--build-arg"));
  append(words, build.options);
  words.push_back(build.context);
  return run_with_progress(engine.command(words));
}

}  // namespace box::launcher
