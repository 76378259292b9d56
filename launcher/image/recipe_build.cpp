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
#include "launcher/image/mirrors.hpp"

namespace box::launcher {
namespace {

constexpr const char* kDefaultBase = "docker.io/library/debian:trixie-slim";
// The install runs the packages' own scripts. These limits leave room for a compiler.
constexpr int kInstallGibibytes = 4;
constexpr int kInstallProcesses = 2048;
constexpr int kInstallMinutes = 30;
constexpr int kTimeoutStatus = 124;  // What timeout(1) exits with.

class RecipeBuild {
 public:
  RecipeBuild(const Engine& engine, const profiles::Server& server, const BuildOptions& options,
              const Path& scratch)
      : engine_(engine),
        server_(server),
        recipe_(server.recipe.value()),
        options_(options),
        scratch_(scratch),
        host_files_(host_files(server, options.ca_cert)),
        facts_(FactFinder::ask(engine)) {}

  void run() {
    say(fmt::format("building the image for {} on {}", server_.typed, base()));
    for (const auto& [name, bytes] : recipe_.files) {
      make_private_folder((scratch_ / name).parent_path());
      replace_file(scratch_ / name, bytes, 0644);
    }
    build(recipe_.installer_dockerfile, recipe_.installer_image(options_.base), {});
    const std::string version = install();
    build(recipe_.dockerfile, server_.image, {"--label", "mcp-box.version=" + version});
  }

 private:
  std::string base() const { return options_.base.empty() ? kDefaultBase : options_.base; }

  void build(const std::string& dockerfile, const std::string& tag, const Strings& more) const {
    replace_file(scratch_ / "Dockerfile", dockerfile);
    Strings options{"--build-arg", "BASE=" + base()};
    append(options, more);
    if (build_dockerfile(engine_, facts_, {scratch_, tag, options_.network, options})) return;
    throw Failure(fmt::format(
        "the build for {0} failed. To 'mcp-box build {0}', add --base IMAGE if the base can't be "
        "pulled, or --network host if packages can't be reached",
        server_.typed));
  }

  // A shell script that writes the files and runs the install. It has no name on disk.
  Fd install_script() const {
    std::string script = "mkdir /host/recipe\n";
    const auto add = [&](const std::string& path, const std::string& bytes) {
      script += fmt::format("printf %s {} >{}\n", shell_line({bytes}), shell_line({path}));
    };
    for (const auto& [name, bytes] : host_files_) add("/host/" + name, bytes);
    for (const auto& [name, bytes] : recipe_.files) add("/host/recipe/" + name, bytes);
    Fd file = nameless_file(scratch_);
    write_all(
        file.get(),
        script + fmt::format("exec timeout --kill-after=10 {}m bash /host/start.sh </dev/null\n",
                             kInstallMinutes));
    ::lseek(file.get(), 0, SEEK_SET);
    return file;
  }

  Strings limits() const {
    Strings words;
    if (facts_.limits_memory) {
      append(words, {fmt::format("--memory={}g", kInstallGibibytes),
                     fmt::format("--memory-swap={}g", kInstallGibibytes)});
    }
    if (facts_.limits_pids) words.push_back(fmt::format("--pids-limit={}", kInstallProcesses));
    if (!facts_.limits_memory || !facts_.limits_pids)
      say("warning: this engine can't limit the install's memory or processes");
    return words;
  }

  // Leaves server.tar in the scratch folder, and returns the package's version.
  std::string install() const {
    say("installing " + server_.typed);
    Strings words{"run",
                  "--rm",
                  "--interactive",
                  "--init",
                  "--user=65534:65534",
                  "--cap-drop=ALL",
                  "--security-opt=no-new-privileges",
                  "--log-driver=none",
                  "--tmpfs=/host:mode=1777,size=64m",
                  "--entrypoint="};
    append(words, limits());
    append(words, download_options(facts_, options_.network, "--env"));
    append(words, {recipe_.installer_image(options_.base), "bash", "-es"});
    const Path output = scratch_ / "output";
    const Path errors = scratch_ / "errors";
    const int status =
        run_to_end(engine_.command(words),
                   {install_script().get(), open_file(output, O_WRONLY | O_CREAT).get(),
                    open_file(errors, O_WRONLY | O_CREAT).get()});
    if (status == kTimeoutStatus) {
      throw Failure(fmt::format(
          "the install of {} took over the limit of {} minutes; put it in an image of your own, "
          "and use docker://",
          server_.typed, kInstallMinutes));
    }
    const std::string said = read_file(errors).value_or("");
    if (status != 0) fail_to_install(said);
    if (const size_t at = said.find("install: warning: "); at != std::string::npos)
      say(head(cut(std::string_view(said).substr(at), '\n').first, 1024));
    std::ifstream stream(output, std::ios::binary);
    std::string version;
    std::getline(stream, version);
    if (!(std::ofstream(scratch_ / "server.tar", std::ios::binary) << stream.rdbuf()).flush()) {
      fail_with_errno("write to " + scratch_.string());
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
        "{} could not be installed: {}", server_.typed,
        contains(text, "certificate") || contains(text, "_cert")
            ? "the registry's certificate is not trusted. If TLS is inspected here, build with "
              "--ca-cert FILE"
            : last_lines(mark == std::string::npos ? said : lines.substr(mark + kMark.size()))));
  }

  const Engine& engine_;
  const profiles::Server& server_;
  const profiles::Recipe& recipe_;
  const BuildOptions& options_;
  const Path& scratch_;
  profiles::Files host_files_;
  EngineFacts facts_;
};

}  // namespace

void build_recipe(const Engine& engine, const profiles::Server& server, const BuildOptions& options,
                  const Path& scratch) {
  RecipeBuild(engine, server, options, scratch).run();
}

}  // namespace box::launcher
