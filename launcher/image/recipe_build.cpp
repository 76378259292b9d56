#include "launcher/image/recipe_build.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/os/paths.hpp"
#include "base/text/excerpt.hpp"
#include "launcher/image/dockerfile_build.hpp"
#include "launcher/image/image.hpp"
#include "launcher/image/mirrors.hpp"

namespace box::launcher {
namespace {

constexpr const char* kDefaultBase = "docker.io/library/debian:trixie-slim";
// The install runs the packages' own scripts. These limits leave room for a compiler.
constexpr int kInstallGibibytes = 4;
constexpr int kInstallProcesses = 2048;
constexpr int kInstallMinutes = 30;
constexpr int kTimeoutStatus = 124;  // What timeout(1) exits with.

// Builds an installer image, runs the install in a container of it, and builds the server's image
// from what that leaves.
struct RecipeBuild : ImageTask {
  void run() {
    say(fmt::format("building the image for {} on {}", server.typed, base()));
    for (const auto& [name, bytes] : recipe.files) {
      make_private_folder((scratch / name).parent_path());
      replace_file(scratch / name, bytes, 0644);
    }
    build(recipe.installer_dockerfile, recipe.installer_image(options.base), {});
    const std::string version = install();
    build(recipe.dockerfile, server.image, {"--label", "mcp-box.version=" + version});
  }

  std::string base() const { return options.base.empty() ? kDefaultBase : options.base; }

  void build(const std::string& dockerfile, const std::string& tag, const Strings& more) const {
    replace_file(scratch / "Dockerfile", dockerfile);
    Strings words{"--build-arg", "BASE=" + base()};
    append(words, more);
    const Command command =
        image_build_command(engine, facts, {scratch, tag, options.network, words});
    const bool is_new = !find_image(engine, tag);
    if (run_with_progress(command)) return;
    // Packages share an installer image. When two builds make a new tag at once, the containerd
    // image store fails one with "already exists". A second try finds every step in the cache.
    if (is_new && find_image(engine, tag) && run_with_progress(command)) return;
    throw Failure(fmt::format(
        "the build for {0} failed. To 'mcp-box build {0}', add --base IMAGE if the base can't be "
        "pulled, or --network host if packages can't be reached",
        server.typed));
  }

  // A shell script that writes the files and runs the install. It has no name on disk.
  Fd install_script() const {
    std::string script = "mkdir /host/recipe\n";
    const auto add = [&](const std::string& path, const std::string& bytes) {
      script += fmt::format("printf %s {} >{}\n", shell_line({bytes}), shell_line({path}));
    };
    for (const auto& [name, bytes] : files) add("/host/" + name, bytes);
    for (const auto& [name, bytes] : recipe.files) add("/host/recipe/" + name, bytes);
    Fd file = nameless_file(scratch);
    write_all(
        file.get(),
        script + fmt::format("exec timeout --kill-after=10 {}m bash /host/start.sh </dev/null\n",
                             kInstallMinutes));
    ::lseek(file.get(), 0, SEEK_SET);
    return file;
  }

  Strings limits() const {
    Strings words;
    if (facts.limits_memory) {
      append(words, {fmt::format("--memory={}g", kInstallGibibytes),
                     fmt::format("--memory-swap={}g", kInstallGibibytes)});
    }
    if (facts.limits_pids) words.push_back(fmt::format("--pids-limit={}", kInstallProcesses));
    if (!facts.limits_memory || !facts.limits_pids)
      say("warning: this engine can't limit the install's memory or processes");
    return words;
  }

  // Leaves server.tar in the scratch folder, and returns the package's version.
  std::string install() const {
    say("installing " + server.typed);
    Strings words{"run", "--rm", "--interactive", "--init", "--user=65534:65534"};
    append(words, {"--cap-drop=ALL", "--security-opt=no-new-privileges", "--log-driver=none"});
    append(words, {"--tmpfs=/host:mode=1777,size=64m", "--entrypoint="});
    append(words, limits());
    append(words, download_options(facts, options.network, "--env"));
    append(words, {recipe.installer_image(options.base), "bash", "-es"});
    const Path output = scratch / "output";
    const Path errors = scratch / "errors";
    const int status = run_to_end(
        engine.command(words), {install_script().get(), open_file(output, O_WRONLY | O_CREAT).get(),
                                open_file(errors, O_WRONLY | O_CREAT).get()});
    if (status == kTimeoutStatus) {
      throw Failure(fmt::format(
          "the install of {} took over the limit of {} minutes; put it in an image of your own, "
          "and use docker://",
          server.typed, kInstallMinutes));
    }
    const std::string said = read_file(errors).value_or("");
    if (status != 0) fail_to_install(said);
    if (const size_t at = said.find("install: warning: "); at != std::string::npos)
      say(head(cut(std::string_view(said).substr(at), '\n').first, 1024));
    std::ifstream stream(output, std::ios::binary);
    std::string version;
    std::getline(stream, version);
    if (!(std::ofstream(scratch / "server.tar", std::ios::binary) << stream.rdbuf()).flush()) {
      fail_with_errno("write to " + scratch.string());
    }
    std::filesystem::remove(output);
    return version.substr(0, 64);
  }

  [[noreturn]] void fail_to_install(const std::string& said) const {
    constexpr std::string_view kMark = "\ninstall: ";
    const std::string lines = "\n" + said;
    const size_t mark = lines.rfind(kMark);
    say(std::string_view(lines).substr(1, mark));
    const std::string text = lower(said);
    throw Failure(fmt::format(
        "{} could not be installed: {}", server.typed,
        contains(text, "certificate") || contains(text, "_cert")
            ? "the registry's certificate is not trusted. If TLS is inspected here, build with "
              "--ca-cert FILE"
            : last_lines(mark == std::string::npos ? said : lines.substr(mark + kMark.size()))));
  }

  const profiles::Recipe& recipe = server.recipe.value();
  profiles::Files files = host_files(server, options.ca_cert);
  EngineFacts facts = FactFinder::ask(engine);
};

}  // namespace

void build_recipe(const ImageTask& task) {
  RecipeBuild{task}.run();
}

}  // namespace box::launcher
